/* Computes the coordinates of the nodes, each from the first cell that has it. */
#include "src/base/memory.h"
#include "src/space/nodes.h"
#include "src/space/samples.h"

#include <string.h>

typedef struct {
  const ss_nodes *nodes;
  int32_t list;
  const uint8_t *wanted;
  ss_node_visitor visit;
  void *argument;
  ss_cell_sampler sampler;
  uint8_t *slots; /* of each node of a cell */
} traversal;

static starsolve_status visit_cell(const void *argument, ss_samples *samples, int32_t cell) {
  const traversal *work = argument;
  const ss_topology *topology = work->nodes->topology;
  const int32_t use = ss_topology_use(topology, work->list, cell);
  const int32_t *entities = topology->entities + use;
  uint32_t due = 0;
  for (int32_t slot = 0; slot < topology->slots[work->list].count; slot++)
    if (entities[slot] < topology->ghosts.layout.own &&
        (!work->wanted || work->wanted[entities[slot]]) &&
        topology->first[entities[slot]] == use + slot)
      due |= 1U << slot;
  if (!due)
    return STARSOLVE_SUCCESS;
  ss_samples_locate(samples, &topology->mesh->cells[work->list], cell, NULL, SS_SAMPLE_VALUES);
  for (int32_t n = 0; n < work->nodes->sizes[work->list]; n++)
    if (due >> work->slots[n] & 1) {
      double x[3];
      ss_samples_position(samples, n, x);
      SS_CHECK(work->visit(work->argument, entities[work->slots[n]],
                           ss_nodes_cell(work->nodes, work->list, cell)[n], x));
    }
  return STARSOLVE_SUCCESS;
}

static starsolve_status visit_list(traversal work) {
  const ss_nodes *nodes = work.nodes;
  const starsolve_mesh *mesh = nodes->topology->mesh;
  const ss_cells *cells = &mesh->cells[work.list];
  const int32_t size = nodes->sizes[work.list];
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_cell_sampler_create(mesh, cells->shape, nodes->degree, 1, 0, &work.sampler));
  SS_TRY(SS_NEW_ZEROED(work.slots, size));
  for (int32_t n = 0; n < size; n++) {
    const uint8_t part = ss_shape_support(cells->shape, nodes->degree, n);
    while (nodes->topology->slots[work.list].parts[work.slots[n]] != part)
      work.slots[n]++;
  }
  SS_TRY(ss_samples_for(mesh->context, &work.sampler, (int32_t)cells->count, 3 * (int64_t)size,
                        visit_cell, &work));
done:
  ss_cell_sampler_free(&work.sampler);
  ss_free(work.slots);
  return status;
}

starsolve_status ss_nodes_visit(const ss_nodes *nodes, const uint8_t *wanted, ss_node_visitor visit,
                                void *argument) {
  for (int32_t list = 0; list < nodes->topology->mesh->lists; list++)
    SS_CHECK(visit_list((traversal){
        .nodes = nodes, .list = list, .wanted = wanted, .visit = visit, .argument = argument}));
  return STARSOLVE_SUCCESS;
}

static starsolve_status store(void *coordinates, int32_t entity, int32_t node, const double x[3]) {
  (void)entity;
  memcpy((double *)coordinates + 3 * (int64_t)node, x, 3 * sizeof *x);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_nodes_coordinates(const ss_nodes *nodes, double *coordinates) {
  return ss_nodes_visit(nodes, NULL, store, coordinates);
}
