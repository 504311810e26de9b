/* Finds the connected components of a mesh: union-find on each rank, and then label propagation
 * between ranks until the largest label covers each component. */
#include "src/space/connected.h"

#include "src/base/memory.h"

static int32_t root_of(int32_t *parent, int32_t cell) {
  while (parent[cell] != cell)
    cell = parent[cell] = parent[parent[cell]];
  return cell;
}

/* Among the cells of all lists. */
static int32_t first_cell(const ss_topology *topology, int32_t entity) {
  const ss_slot_position place = ss_topology_place(topology, topology->first[entity]);
  return place.cell + (place.list ? (int32_t)topology->mesh->cells[0].count : 0);
}

/* Leaves each cell's component on this rank in `parent`, and returns their count. */
static int32_t join_own(const ss_topology *topology, int32_t shared_dimension, int32_t *parent) {
  int32_t cells = 0, count = 0;
  for (int32_t list = 0; list < topology->mesh->lists; list++) {
    const ss_slots *slots = &topology->slots[list];
    for (int32_t cell = 0; cell < topology->mesh->cells[list].count; cell++, cells++) {
      const int32_t *entities = ss_topology_cell(topology, list, cell);
      parent[cells] = cells;
      for (int32_t slot = 0; slot < slots->count; slot++) {
        if (ss_shape_dimension((starsolve_cell)slots->shapes[slot]) != shared_dimension)
          continue;
        const int32_t a = root_of(parent, cells);
        const int32_t b = root_of(parent, first_cell(topology, entities[slot]));
        parent[SS_MAX(a, b)] = SS_MIN(a, b);
      }
    }
  }
  for (int32_t cell = 0; cell < cells; cell++)
    parent[cell] = parent[cell] == cell ? count++ : parent[parent[cell]];
  return count;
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
  const int32_t own = status ? 0 : join_own(topology, shared_dimension, components->cells[0]);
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
