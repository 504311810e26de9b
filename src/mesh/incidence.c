/* Builds the vertex-to-cell incidence, and from it finds the cell across each side. Checks that
 * the cells at a side are conforming and consistently oriented. */
#include "src/mesh/incidence.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void list_parts(starsolve_cell shape, int8_t part_dimension[256]) {
  memset(part_dimension, -1, 256);
  for (int8_t dimension = 0; dimension <= 3; dimension++) {
    uint8_t parts[12];
    for (int32_t k = ss_shape_parts(shape, dimension, parts); k-- > 0;)
      part_dimension[parts[k]] = dimension;
  }
}

starsolve_status ss_incidence_create(const starsolve_mesh *mesh, ss_incidence *incidence) {
  *incidence = (ss_incidence){.mesh = mesh, .vertices.width = 1};
  starsolve_status status = STARSOLVE_SUCCESS;
  int64_t uses = 0;
  for (int32_t list = 0; list < mesh->lists; list++) {
    list_parts(mesh->cells[list].shape, incidence->part_dimension[list]);
    uses += mesh->cells[list].count * mesh->cells[list].corners;
  }
  int32_t *local = NULL;
  SS_TRY(SS_NEW_ZEROED(local, uses));
  SS_TRY(SS_NEW(incidence->cells, uses));
  for (int64_t list = 0, use = 0; list < mesh->lists; list++)
    for (int64_t k = 0; k < mesh->cells[list].count * mesh->cells[list].corners; k++)
      SS_TRY(ss_keys_add(&incidence->vertices, &mesh->cells[list].vertices[k], &local[use++]));
  SS_TRY(SS_NEW_ZEROED(incidence->start, incidence->vertices.count + 2));
  int64_t *next = incidence->start + 1, use = 0;
  for (int64_t k = 0; k < uses; k++)
    next[local[k] + 1]++;
  for (int32_t vertex = 0; vertex < incidence->vertices.count; vertex++)
    next[vertex + 1] += next[vertex];
  for (int32_t index = 0; use < uses; index++)
    for (int32_t corner = 0; corner < mesh->cells[ss_mesh_cell(mesh, index).list].corners; corner++)
      incidence->cells[next[local[use++]]++] = index;
done:
  ss_free(local);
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

/* A shape's sides, each with its corners and its geometry's nodes as seen from outside. */
typedef struct {
  int32_t count, corner_count, node_count;
  uint8_t parts[12], side_of[256];
  int32_t corners[SS_MOST_SIDES][4], nodes[SS_MOST_SIDES][9];
} sides;

static void list_sides(starsolve_cell shape, int32_t degree, sides *s) {
  s->count = ss_shape_parts(shape, ss_shape_dimension(shape) - 1, s->parts);
  for (int32_t side = 0; side < s->count; side++) {
    s->side_of[s->parts[side]] = (uint8_t)side;
    s->corner_count = ss_part_nodes(shape, s->parts[side], 1, s->corners[side]);
    s->node_count = ss_part_nodes(shape, s->parts[side], degree, s->nodes[side]);
  }
}

/* Which way a side's vertices run. The two cells at a side must see it the opposite way. */
static bool runs_forward(const starsolve_mesh *mesh, const sides *s, ss_group_member side) {
  const int64_t *vertices = ss_member_vertices(mesh, side);
  const int32_t *corners = s->corners[s->side_of[side.part]], n = s->corner_count;
  if (n < 3)
    return vertices[corners[0]] < vertices[corners[1]];
  int64_t ring[4] = {0};
  int32_t least = 0;
  for (int32_t k = 0; k < n; k++) {
    ring[k] = vertices[corners[n == 4 ? k ^ k >> 1 : k]];
    least = ring[k] < ring[least] ? k : least;
  }
  return ring[(least + 1) % n] < ring[(least + n - 1) % n];
}

/* Whether two cells curve their common side alike, judged by the sums of its nodes. */
static bool curves_agree(const starsolve_mesh *mesh, const sides *all,
                         const ss_group_member pair[2]) {
  const int64_t d = mesh->dimension;
  const double *x[2] = {ss_member_coordinates(mesh, pair[0]), ss_member_coordinates(mesh, pair[1])};
  const sides *s = &all[pair[0].list], *t = &all[pair[1].list];
  const int32_t *a = s->nodes[s->side_of[pair[0].part]], *b = t->nodes[t->side_of[pair[1].part]];
  double gap = 0, size = 0;
  for (int32_t axis = 0; axis < d; axis++) {
    double sum = 0;
    for (int32_t k = 0; k < s->node_count; k++) {
      sum += x[0][a[k] * d + axis] - x[1][b[k] * d + axis];
      size += fabs(x[0][a[k] * d + axis] - x[0][a[0] * d + axis]);
    }
    gap += fabs(sum);
  }
  return gap <= 1e-5 * size;
}

static starsolve_status check_fit(const starsolve_mesh *mesh, const sides *all,
                                  const ss_group_member *found, int32_t count) {
  int64_t tags[3] = {0};
  for (int32_t k = 0; k < count; k++)
    tags[k] = mesh->cells[found[k].list].tags[found[k].cell];
  if (count > 2)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the cells %" PRId64 ", %" PRId64 " and %" PRId64
                    " share one side, so they overlap",
                    tags[0], tags[1], tags[2]);
  if (runs_forward(mesh, &all[found[0].list], found[0]) ==
      runs_forward(mesh, &all[found[1].list], found[1]))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the cells %" PRId64 " and %" PRId64
                    " are tangled: one is folded over the other",
                    tags[0], tags[1]);
  if (mesh->degree > 1 && !curves_agree(mesh, all, found))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the cells %" PRId64 " and %" PRId64 " curve their common side differently",
                    tags[0], tags[1]);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_incidence_neighbours(const ss_incidence *incidence, int32_t **neighbours) {
  const starsolve_mesh *mesh = incidence->mesh;
  const int64_t cells = ss_mesh_own_cells(mesh);
  sides all[SS_MOST_SHAPES] = {0};
  for (int32_t list = 0; list < mesh->lists; list++)
    list_sides(mesh->cells[list].shape, mesh->degree, &all[list]);
  SS_CHECK(SS_NEW(*neighbours, cells * SS_MOST_SIDES));
  int32_t(*across)[SS_MOST_SIDES] = (int32_t(*)[SS_MOST_SIDES]) * neighbours;
  memset(across, -1, sizeof *across * (size_t)cells);
  for (int32_t index = 0; index < cells; index++) {
    const ss_group_member cell = ss_mesh_cell(mesh, index);
    const sides *s = &all[cell.list];
    for (int32_t side = 0; side < s->count; side++) {
      if (across[index][side] >= 0)
        continue;
      int64_t key[4];
      ss_group_member found[3];
      ss_key_of_part(ss_member_vertices(mesh, cell), s->parts[side], 0, key);
      const int32_t count =
          ss_incidence_find(incidence, mesh->dimension - 1, key, s->corner_count, 3, found);
      if (count < 2)
        continue;
      SS_CHECK(check_fit(mesh, all, found, count));
      const int32_t other = ss_member_index(mesh, found[1]);
      across[index][side] = other;
      across[other][all[found[1].list].side_of[found[1].part]] = index;
    }
  }
  return STARSOLVE_SUCCESS;
}
