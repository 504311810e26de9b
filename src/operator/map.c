/* The graph of an application. */
#include "src/base/memory.h"
#include "src/comm/forest/scatter.h"
#include "src/operator/plan/plan.h"
#include "src/vector/vector.h"

/* What one user has of a port. */
typedef struct {
  ss_column values; /* of the application being submitted */
  ss_column halo;
  ss_scatter *scatter;
} opening;

typedef struct {
  ss_map map;
  const ss_operator_plan *plan;
  starsolve_scalar scalar;
  opening ports[];
} operator_map;

/* Other ranks wait for this one's messages, so submission goes on after a failure. */
static void keep(starsolve_status *first, starsolve_status status) {
  *first = *first ? *first : status;
}

/* A task costs a GPU as much as half a million rows do. So a block's first patch starts y itself if
 * it can. Returns that patch, or NULL. */
static const ss_patch *find_starter(const ss_operator_plan *plan, int32_t block, bool adds) {
  for (const ss_patch *patch = plan->patches; patch < plan->patches + plan->patch_count; patch++) {
    const ss_kernel *kernel = &patch->batch.engine->kernel;
    if (patch->block == block && !patch->on_halos)
      return !adds && patch->batch.engine->cuda && kernel->output_count == 1 &&
                     patch->ports[kernel->input_count] == SS_OUT
                 ? patch
                 : NULL;
  }
  return NULL;
}

static starsolve_status submit_patches(const operator_map *map, ss_queue queue, bool on_halos,
                                       bool adds, const ss_span *dots) {
  const ss_operator_plan *plan = map->plan;
  for (const ss_patch *patch = plan->patches; patch < plan->patches + plan->patch_count; patch++) {
    const ss_kernel *kernel = &patch->batch.engine->kernel;
    ss_span values[SS_MOST_OPERANDS];
    if (patch->on_halos != on_halos)
      continue;
    for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
      const int32_t p = patch->ports[k];
      if (p >= 0 && on_halos && ss_kernel_operand(kernel, k)->access == SS_INDEXED)
        values[k] = map->ports[p].halo.spans[patch->block];
      else if (p >= 0)
        values[k] = map->ports[p].values.spans[plan->ports[p].vector ? 0 : patch->block];
    }
    const int32_t b = patch->block;
    const ss_start start = {ss_cut_rows(&plan->ports[SS_OUT].cut, b),
                            map->ports[SS_IN].values.spans[b], plan->kept[b].slab};
    SS_CHECK(ss_batch_submit(ss_queue_for(queue, b), &patch->batch, adds || patch->follows, values,
                             dots ? &dots[b] : NULL,
                             patch == find_starter(plan, b, adds) ? &start : NULL));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status start_output(const operator_map *map, ss_queue queue, int32_t p, bool adds,
                                     const ss_span *dots) {
  const opening *port = &map->ports[p];
  const bool is_y = p == SS_OUT;
  for (int32_t b = 0; b < port->values.cut.blocks; b++)
    if (!is_y || !find_starter(map->plan, b, adds))
      SS_CHECK(
          ss_start_submit(ss_queue_for(queue, b), map->scalar, ss_cut_rows(&port->values.cut, b),
                          adds, port->values.spans[b], map->ports[SS_IN].values.spans[b],
                          is_y ? map->plan->kept[b].slab : NULL, is_y && dots ? &dots[b] : NULL));
  for (int32_t b = 0; b < port->halo.cut.blocks; b++)
    if (ss_cut_rows(&port->halo.cut, b) > 0)
      SS_CHECK(ss_start_submit(ss_queue_for(queue, b), map->scalar, ss_cut_rows(&port->halo.cut, b),
                               false, port->halo.spans[b], port->halo.spans[b], NULL, NULL));
  return STARSOLVE_SUCCESS;
}

static starsolve_status exchange(const operator_map *map, ss_queue queue, ss_side side, bool ends) {
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int32_t p = 0; p < map->plan->port_count; p++) {
    const opening *port = &map->ports[p];
    if (!port->scatter || map->plan->ports[p].side != side)
      continue;
    keep(&status, ends ? ss_scatter_end(port->scatter, queue)
                  : side == SS_IN
                      ? ss_scatter_begin(port->scatter, queue, SS_TO_LEAVES, STARSOLVE_OP_REPLACE,
                                         &port->values, &port->halo)
                      : ss_scatter_begin(port->scatter, queue, SS_TO_ROOTS, STARSOLVE_OP_SUM,
                                         &port->halo, &port->values));
  }
  return status;
}

/* StarPU lets no task read a slab that has never been written. This needs no memory yet. */
static void give_any_value(const ss_column *column) {
  for (int32_t b = 0; b < column->cut.blocks; b++)
    ss_slab_default_to_zero(column->spans[b].slab);
}

static starsolve_status start_outputs(const operator_map *map, ss_queue queue,
                                      starsolve_status status, bool adds, const ss_span *dots) {
  for (int32_t p = 0; p < map->plan->port_count; p++) {
    if (map->plan->ports[p].side == SS_IN)
      continue;
    if (!status)
      status = start_output(map, queue, p, adds, dots);
    if (status && map->ports[p].scatter && !queue.sequence->recording) {
      give_any_value(&map->ports[p].halo);
      if (p == SS_OUT && !adds)
        give_any_value(&map->ports[p].values);
    }
  }
  return status;
}

/* x or y is NULL if there is none. */
static starsolve_status submit(operator_map *map, ss_queue queue, const ss_column *x,
                               const ss_column *y, const ss_span *dots, bool adds) {
  map->ports[SS_IN].values = x ? *x : (ss_column){0};
  map->ports[SS_OUT].values = y ? *y : (ss_column){0};
  queue.place = map->plan->place;
  starsolve_status status =
      start_outputs(map, queue, exchange(map, queue, SS_IN, false), adds, dots);
  if (!status)
    status = submit_patches(map, queue, false, adds, dots);
  keep(&status, exchange(map, queue, SS_IN, true));
  if (!status)
    status = submit_patches(map, queue, true, adds, dots);
  keep(&status, exchange(map, queue, SS_OUT, false));
  keep(&status, exchange(map, queue, SS_OUT, true));
  return status;
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  return submit((operator_map *)map, queue, x, y, dots, false);
}

static void close_map(ss_map *map) {
  operator_map *opened = (operator_map *)map;
  for (int32_t p = 0; p < opened->plan->port_count; p++) {
    ss_scatter_close(opened->ports[p].scatter);
    ss_column_destroy(&opened->ports[p].halo);
  }
  ss_free(opened);
}

static starsolve_status open_port(const operator_map *map, const ss_port *port, opening *opened) {
  if (port->vector)
    opened->values = ss_column_over(ss_vector_span(port->vector, 0), map->scalar, &port->cut);
  if (!port->forest)
    return STARSOLVE_SUCCESS;
  opened->halo = ss_column_create(map->plan->context->pool, map->scalar, &port->halo_cut);
  return ss_scatter_open(port->forest, STARSOLVE_SUCCESS, map->scalar, 1, map->plan->place,
                         &port->cut, &port->halo_cut, &opened->scatter);
}

starsolve_status ss_operator_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map) {
  const ss_operator *op = matrix->state;
  const ss_operator_plan *plan = NULL;
  if (use.transposition != SS_PLAIN && !matrix->hermitian)
    return ss_matrix_refuse(matrix, "be transposed, unless it is known to be symmetric");
  SS_CHECK(ss_ranks_agree(matrix->context, ss_operator_check_passive(op, NULL, NULL)));
  SS_CHECK(ss_plan_find(matrix, use, &plan));
  starsolve_status status = STARSOLVE_SUCCESS;
  operator_map *made =
      ss_memory_allocate(1, sizeof *made + plan->port_count * sizeof made->ports[0], true);
  if (made) {
    made->map = (ss_map){.apply = apply,
                         .close = close_map,
                         .rows = plan->ports[SS_OUT].cut,
                         .columns = plan->ports[SS_IN].cut,
                         .gives_dots = op->is_balanced};
    made->plan = plan;
    made->scalar = matrix->scalar;
  }
  SS_TRY(ss_ranks_agree(matrix->context, made ? status : STARSOLVE_ERROR_MEMORY));
  for (int32_t m = 0; m < op->count; m++)
    made->map.gives_dots &= ss_term_gives_dot(op->members[m].term);
  for (int32_t p = 0; p < plan->port_count; p++)
    SS_TRY(open_port(made, &plan->ports[p], &made->ports[p]));
  *map = &made->map;
done:
  if (status && made)
    close_map(&made->map);
  return status;
}

starsolve_status ss_operator_submit(ss_map *map, ss_queue queue, const ss_column *x,
                                    const ss_column *y, bool adds) {
  return submit((operator_map *)map, queue, x, y, NULL, adds);
}
