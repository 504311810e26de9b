/* Finds the connected components of a mesh: concurrent union-find (Anderson and Woll) on each rank,
 * and then label propagation between ranks until the largest label covers each component. */
#include "src/space/connected.h"

#include "src/base/memory.h"
#include "src/operator/term/host.h"

/* With path halving. A parent is below its child, and any ancestor will do for it. */
static int32_t root_of(atomic_int *parents, int32_t cell) {
  for (;;) {
    const int32_t parent = atomic_load_explicit(&parents[cell], memory_order_relaxed);
    const int32_t above = atomic_load_explicit(&parents[parent], memory_order_relaxed);
    if (above == parent)
      return parent;
    atomic_store_explicit(&parents[cell], above, memory_order_relaxed);
    cell = above;
  }
}

static void unite(atomic_int *parents, int32_t a, int32_t b) {
  for (;;) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    int higher = SS_MAX(a, b);
    if (a == b || atomic_compare_exchange_weak(&parents[higher], &higher, SS_MIN(a, b)))
      return;
  }
}

/* Among the cells of all lists. */
static int32_t first_cell(const ss_topology *topology, int32_t entity) {
  const ss_slot_position place = ss_topology_place(topology, topology->first[entity]);
  return place.cell + (place.list ? (int32_t)topology->mesh->cells[0].count : 0);
}

typedef struct {
  const ss_topology *topology;
  int32_t shared_dimension;
  atomic_int *parents;
} forest;

static starsolve_status join_cells(const void *argument, ss_range run) {
  const forest *work = argument;
  const int32_t in_first = (int32_t)work->topology->mesh->cells[0].count;
  for (int32_t cell = run.begin; cell < run.end; cell++) {
    const int32_t list = cell >= in_first;
    const ss_slots *slots = &work->topology->slots[list];
    const int32_t *entities = ss_topology_cell(work->topology, list, cell - list * in_first);
    for (int32_t slot = 0; slot < slots->count; slot++)
      if (ss_shape_dimension((starsolve_cell)slots->shapes[slot]) == work->shared_dimension)
        unite(work->parents, cell, first_cell(work->topology, entities[slot]));
  }
  return STARSOLVE_SUCCESS;
}

/* Sets each cell's component on this rank, and counts them. */
static starsolve_status join_own(forest work, int32_t cells, int32_t *of_cell, int32_t *count) {
  SS_CHECK(SS_NEW(work.parents, cells));
  for (int32_t cell = 0; cell < cells; cell++)
    atomic_init(&work.parents[cell], cell);
  const starsolve_status status =
      ss_for_items(work.topology->mesh->context, cells, 16, join_cells, &work);
  for (int32_t cell = 0; cell < cells; cell++) {
    const int32_t parent = atomic_load_explicit(&work.parents[cell], memory_order_relaxed);
    of_cell[cell] = parent == cell ? (*count)++ : of_cell[parent];
  }
  ss_free(work.parents);
  return status;
}

static starsolve_status propagate_labels(const ss_topology *topology, int32_t shared_dimension,
                                         const int32_t *of_cell, int32_t *labels) {
  const starsolve_context *context = topology->mesh->context;
  int32_t *seen = NULL;
  starsolve_status status = SS_NEW(seen, topology->count);
  SS_TRY(ss_ranks_agree(context, status));
  for (int64_t changed = 1; changed;) {
    for (int32_t entity = 0; entity < topology->count; entity++)
      seen[entity] = ss_shape_dimension(ss_topology_shape(topology, entity)) == shared_dimension
                         ? labels[of_cell[first_cell(topology, entity)]]
                         : -1;
    SS_TRY(ss_topology_max(topology, status, 1, seen));
    changed = 0;
    for (int32_t entity = 0; entity < topology->count; entity++) {
      int32_t *label = &labels[of_cell[first_cell(topology, entity)]];
      changed |= seen[entity] > *label;
      *label = SS_MAX(*label, seen[entity]);
    }
    ss_ranks_all_reduce_integers(context, SS_REDUCE_MAX, &changed, 1);
  }
done:
  ss_free(seen);
  return status;
}

starsolve_status ss_connected_components_find(const ss_topology *topology, int32_t shared_dimension,
                                              ss_connected_components *components) {
  const starsolve_mesh *mesh = topology->mesh;
  const int64_t cells = mesh->cells[0].count + (mesh->lists > 1 ? mesh->cells[1].count : 0);
  int32_t *labels = NULL;
  ss_layout layout;
  starsolve_status status = SS_NEW(components->cells[0], cells);
  int32_t own = 0;
  if (!status)
    status = join_own((forest){topology, shared_dimension, NULL}, (int32_t)cells,
                      components->cells[0], &own);
  SS_TRY(ss_ranks_agree(mesh->context, status ? status : SS_NEW(labels, own)));
  SS_TRY(ss_layout_create(mesh->context, status, own, &layout));
  if (layout.total > INT32_MAX)
    SS_TRY(SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "the mesh falls into over %d parts", INT32_MAX));
  components->count = (int32_t)layout.total;
  components->cells[1] = components->cells[0] + mesh->cells[0].count;
  for (int32_t k = 0; k < own; k++)
    labels[k] = (int32_t)layout.first + k;
  if (mesh->context->ranks > 1)
    SS_TRY(propagate_labels(topology, shared_dimension, components->cells[0], labels));
  for (int64_t cell = 0; cell < cells; cell++)
    components->cells[0][cell] = labels[components->cells[0][cell]];
done:
  ss_free(labels);
  return status;
}
