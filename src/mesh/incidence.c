/* Builds the vertex-to-cell incidence, and from it finds the cells that have given vertices. */
#include "src/mesh/incidence.h"

#include <string.h>

static void list_parts(starsolve_cell shape, int8_t part_dimension[256]) {
  memset(part_dimension, -1, 256);
  for (int8_t dimension = 0; dimension <= 3; dimension++) {
    uint8_t parts[12];
    for (int32_t k = ss_shape_parts(shape, dimension, parts); k-- > 0;)
      part_dimension[parts[k]] = dimension;
  }
}

typedef struct {
  int32_t vertex, cell;
} use;

static starsolve_status list_uses(const bool *wanted, ss_incidence *incidence, use **uses,
                                  int64_t *count) {
  const starsolve_mesh *mesh = incidence->mesh;
  int64_t capacity = 0;
  for (int32_t index = 0; index < ss_mesh_own_cells(mesh); index++) {
    const ss_group_member cell = ss_mesh_cell(mesh, index);
    const int64_t *vertices = ss_member_vertices(mesh, cell);
    for (int32_t corner = 0; corner < mesh->cells[cell.list].corners; corner++) {
      if (wanted && !wanted[vertices[corner]])
        continue;
      SS_CHECK(SS_GROW(*uses, capacity, *count + 1));
      use *added = &(*uses)[(*count)++];
      added->cell = index;
      SS_CHECK(ss_keys_add(&incidence->vertices, &vertices[corner], &added->vertex));
    }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_incidence_create(const starsolve_mesh *mesh, const bool *wanted,
                                     ss_incidence *incidence) {
  *incidence = (ss_incidence){.mesh = mesh, .vertices.width = 1};
  starsolve_status status = STARSOLVE_SUCCESS;
  use *uses = NULL;
  int64_t count = 0;
  for (int32_t list = 0; list < mesh->lists; list++)
    list_parts(mesh->cells[list].shape, incidence->part_dimension[list]);
  SS_TRY(list_uses(wanted, incidence, &uses, &count));
  SS_TRY(SS_NEW(incidence->cells, count));
  SS_TRY(SS_NEW_ZEROED(incidence->start, incidence->vertices.count + 2));
  int64_t *next = incidence->start + 1;
  for (int64_t k = 0; k < count; k++)
    next[uses[k].vertex + 1]++;
  for (int32_t vertex = 0; vertex < incidence->vertices.count; vertex++)
    next[vertex + 1] += next[vertex];
  for (int64_t k = 0; k < count; k++)
    incidence->cells[next[uses[k].vertex]++] = uses[k].cell;
done:
  ss_free(uses);
  return status;
}

void ss_incidence_free(ss_incidence *incidence) {
  ss_keys_free(&incidence->vertices);
  ss_free(incidence->start);
  ss_free(incidence->cells);
}

static uint8_t corners_among(const starsolve_mesh *mesh, ss_group_member cell,
                             const int64_t *vertices, int32_t count) {
  const int64_t *own = ss_member_vertices(mesh, cell);
  uint8_t corners = 0;
  for (int32_t corner = 0; corner < mesh->cells[cell.list].corners; corner++)
    for (int32_t k = 0; k < count; k++)
      corners |= (uint8_t)((own[corner] == vertices[k]) << corner);
  return corners;
}

/* Of the first two vertices it searches round the one with fewer cells, so that the hub of a fan
 * costs nothing. */
int32_t ss_incidence_find(const ss_incidence *incidence, int32_t dimension, const int64_t *vertices,
                          int32_t count, int32_t most, ss_group_member *found) {
  const int64_t *run = NULL;
  for (int32_t k = 0; k < SS_MIN(count, 2); k++) {
    const int32_t vertex = ss_keys_find(&incidence->vertices, &vertices[k]);
    if (vertex < 0)
      return 0;
    const int64_t *own = incidence->start + vertex;
    run = run && run[1] - run[0] <= own[1] - own[0] ? run : own;
  }
  int32_t hits = 0;
  for (int64_t k = run ? run[0] : 0; run && k < run[1] && hits < most; k++) {
    ss_group_member cell = ss_mesh_cell(incidence->mesh, incidence->cells[k]);
    cell.part = corners_among(incidence->mesh, cell, vertices, count);
    if (incidence->part_dimension[cell.list][cell.part] == dimension &&
        __builtin_popcount(cell.part) == count)
      found[hits++] = cell;
  }
  return hits;
}
