/* Finds the cell across each side, by matching the sides' vertices. Checks that the cells at a side
 * are conforming and consistently oriented. */
#include "src/mesh/build.h"
#include "src/mesh/keys.h"
#include "src/mesh/matching.h"
#include "src/operator/term/host.h"

#include <inttypes.h>
#include <math.h>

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

/* Side s of cell c is item c * stride + s, where the first list's cells have the most sides. */
typedef struct {
  const starsolve_mesh *mesh;
  sides all[SS_MOST_SHAPES];
  int32_t stride;
  int32_t *first;     /* of the items with the same vertices */
  atomic_int *second; /* for such a first one: another, or 0 */
  int32_t (*across)[SS_MOST_SIDES];
} pairing;

static ss_group_member side_at(const pairing *work, int32_t item) {
  ss_group_member side = ss_mesh_cell(work->mesh, item / work->stride);
  side.part = work->all[side.list].parts[item % work->stride];
  return side;
}

static int64_t tag_at(const pairing *work, int32_t item) {
  const ss_group_member side = side_at(work, item);
  return work->mesh->cells[side.list].tags[side.cell];
}

static bool key_of_side(const void *argument, int64_t item, int64_t *key) {
  const pairing *work = argument;
  const ss_group_member side = side_at(work, (int32_t)item);
  if (side.part)
    ss_key_of_part(ss_member_vertices(work->mesh, side), side.part, 0, key);
  return side.part;
}

static starsolve_status pair_sides(const void *argument, ss_range run) {
  const pairing *work = argument;
  for (int32_t item = run.begin; item < run.end; item++) {
    const int32_t first = work->first[item];
    const int32_t other =
        first < 0 || first == item ? 0 : atomic_exchange(&work->second[first], item);
    if (other)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "the cells %" PRId64 ", %" PRId64 " and %" PRId64
                      " share one side, so they overlap",
                      tag_at(work, first), tag_at(work, SS_MIN(other, item)),
                      tag_at(work, SS_MAX(other, item)));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_fit(const pairing *work, int32_t first, int32_t second) {
  const starsolve_mesh *mesh = work->mesh;
  const ss_group_member pair[] = {side_at(work, first), side_at(work, second)};
  if (runs_forward(mesh, &work->all[pair[0].list], pair[0]) ==
      runs_forward(mesh, &work->all[pair[1].list], pair[1]))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the cells %" PRId64 " and %" PRId64
                    " are tangled: one is folded over the other",
                    tag_at(work, first), tag_at(work, second));
  if (mesh->degree > 1 && !curves_agree(mesh, work->all, pair))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the cells %" PRId64 " and %" PRId64 " curve their common side differently",
                    tag_at(work, first), tag_at(work, second));
  return STARSOLVE_SUCCESS;
}

static starsolve_status link_cells(const void *argument, ss_range run) {
  const pairing *work = argument;
  memset(work->across + run.begin, -1, sizeof *work->across * (size_t)ss_range_size(run));
  for (int32_t cell = run.begin; cell < run.end; cell++)
    for (int32_t side = 0, item = cell * work->stride; side < work->stride; side++, item++) {
      const int32_t second = atomic_load_explicit(&work->second[item], memory_order_relaxed);
      const int32_t other = second ? second : work->first[item];
      if (other >= 0 && other != item)
        work->across[cell][side] = other / work->stride;
      if (second)
        SS_CHECK(check_fit(work, item, second));
    }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_mesh_find_neighbours(const starsolve_mesh *mesh, int32_t **neighbours) {
  const int32_t cells = ss_mesh_own_cells(mesh);
  starsolve_status status = STARSOLVE_SUCCESS;
  pairing work = {.mesh = mesh};
  for (int32_t list = 0; list < mesh->lists; list++)
    list_sides(mesh->cells[list].shape, mesh->degree, &work.all[list]);
  work.stride = work.all[0].count;
  const int32_t items = cells * work.stride;
  SS_TRY(SS_NEW(*neighbours, (int64_t)cells * SS_MOST_SIDES));
  work.across = (int32_t(*)[SS_MOST_SIDES]) * neighbours;
  SS_TRY(SS_NEW(work.first, items));
  SS_TRY(ss_match_keys(mesh->context, items, work.all[0].corner_count, key_of_side, &work,
                       work.first));
  SS_TRY(SS_NEW_ZEROED(work.second, items));
  SS_TRY(ss_for_items(mesh->context, items, 4, pair_sides, &work));
  SS_TRY(ss_for_items(mesh->context, cells, 64, link_cells, &work));
done:
  ss_free(work.first);
  ss_free(work.second);
  return status;
}
