/* Numbers the nodes and places the vertices of the bent box. */
#include "bench/operators/box.h"

#include "bench/harness/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t count_nodes(const int32_t sides[3], int64_t degree) {
  return (sides[0] * degree + 1) * (sides[1] * degree + 1) * (sides[2] * degree + 1);
}

/* Grows one side after another, for as long as that comes closer. */
static void choose_sides(double nodes, int32_t degree, int32_t sides[3]) {
  sides[0] = sides[1] = sides[2] = 1;
  for (int32_t axis = 0;; axis = (axis + 1) % 3) {
    const double before = (double)count_nodes(sides, degree);
    sides[axis]++;
    if (before * (double)count_nodes(sides, degree) > nodes * nodes) {
      sides[axis]--;
      return;
    }
  }
}

static int32_t *list_nodes(const int32_t sides[3], const int32_t *order, int32_t degree,
                           int32_t components) {
  const int32_t cells = sides[0] * sides[1] * sides[2], line = degree + 1;
  const int32_t width = sides[0] * degree + 1, depth = sides[1] * degree + 1;
  int32_t *offsets = allocate((int64_t)cells * line * line * line, sizeof *offsets),
          *next = offsets;
  for (int32_t cell = 0; cell < cells; cell++) {
    const int32_t x = order[cell] % sides[0] * degree,
                  y = order[cell] / sides[0] % sides[1] * degree;
    const int32_t z = order[cell] / sides[0] / sides[1] * degree;
    for (int32_t k = z; k < z + line; k++)
      for (int32_t j = y; j < y + line; j++)
        for (int32_t i = x; i < x + line; i++)
          *next++ = ((k * depth + j) * width + i) * components;
  }
  return offsets;
}

static void number_as_met(box *mesh) {
  int32_t *rows = allocate(mesh->rows, sizeof *rows), used = 0;
  memset(rows, -1, (size_t)mesh->rows * sizeof *rows);
  for (int64_t i = 0; i < (int64_t)mesh->cells * mesh->cell_nodes; i++) {
    if (rows[mesh->offsets[i]] < 0)
      rows[mesh->offsets[i]] = mesh->components * used++;
    mesh->offsets[i] = rows[mesh->offsets[i]];
  }
  free(rows);
}

static double *place_vertices(const int32_t sides[3]) {
  double *coordinates = allocate(3 * count_nodes(sides, 1), sizeof *coordinates),
         *next = coordinates;
  for (int32_t k = 0; k <= sides[2]; k++)
    for (int32_t j = 0; j <= sides[1]; j++)
      for (int32_t i = 0; i <= sides[0]; i++) {
        const double x = (double)i / sides[0], y = (double)j / sides[1], z = (double)k / sides[2];
        *next++ = x + 0.2 * y * z * (1 + x);
        *next++ = y + 0.2 * z * x * (1 + z);
        *next++ = z + 0.2 * x * y * (1 + y * z);
      }
  return coordinates;
}

box box_create(double rows, int32_t degree, int32_t components, bool shuffled) {
  int32_t sides[3];
  choose_sides(rows / components, degree, sides);
  box mesh = {.cells = sides[0] * sides[1] * sides[2],
              .cell_nodes = (degree + 1) * (degree + 1) * (degree + 1),
              .components = components,
              .rows = (int32_t)count_nodes(sides, degree) * components,
              .vertices = (int32_t)count_nodes(sides, 1),
              .coordinates = place_vertices(sides)};
  int32_t *order = allocate(mesh.cells, sizeof *order);
  uint64_t state = 1;
  for (int32_t cell = 0; cell < mesh.cells; cell++) {
    const int32_t other = shuffled ? (int32_t)(next_random(&state) * (cell + 1)) : cell;
    order[cell] = cell;
    order[cell] = order[other];
    order[other] = cell;
  }
  mesh.offsets = list_nodes(sides, order, degree, components);
  mesh.corners = list_nodes(sides, order, 1, 3);
  free(order);
  if (shuffled)
    number_as_met(&mesh);
  return mesh;
}

void box_free(box *mesh) {
  free(mesh->offsets);
  free(mesh->corners);
  free(mesh->coordinates);
}
