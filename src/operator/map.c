/* Submits the tasks of y = A x, overlapping communication with the interior cells: begin the
 * broadcast of x to the halos; initialize y; loop over the interior cells; end the broadcast;
 * loop over the cells on halos; add the halos of y to their owners. */
#include "src/base/memory.h"
#include "src/comm/forest/scatter.h"
#include "src/operator/operator.h"
#include "src/operator/plan/plan.h"
#include "src/vector/vector.h"

/* One map's buffers for a vector of the plan. */
typedef struct {
  ss_column values; /* of the application being submitted */
  ss_column halo;
  ss_scatter *scatter;
} vector_state;

typedef struct {
  ss_map map;
  const ss_operator_plan *plan;
  starsolve_scalar scalar;
  vector_state vectors[];
} operator_map;

/* Other ranks wait for this one's messages, so submission goes on after a failure. */
static void keep_first_error(starsolve_status *first, starsolve_status status) {
  *first = *first ? *first : status;
}

/* A task costs a GPU as much as half a million rows do. So a block's first cell set initializes y
 * itself if it can. Returns that cell set, or NULL. */
static const ss_cell_set *find_initializer(const ss_operator_plan *plan, int32_t block, bool adds) {
  for (const ss_cell_set *set = plan->sets; set < plan->sets + plan->set_count; set++) {
    const ss_kernel *kernel = &set->loop.backend->kernel;
    if (set->block == block && !set->on_halos)
      return !adds && set->loop.backend->cuda && kernel->output_count == 1 &&
                     set->vectors[kernel->input_count] == SS_OUT
                 ? set
                 : NULL;
  }
  return NULL;
}

static starsolve_status submit_cell_sets(const operator_map *map, ss_queue queue, bool on_halos,
                                         bool adds, const ss_span *dots) {
  const ss_operator_plan *plan = map->plan;
  for (const ss_cell_set *set = plan->sets; set < plan->sets + plan->set_count; set++) {
    const ss_kernel *kernel = &set->loop.backend->kernel;
    ss_span values[SS_MOST_OPERANDS];
    if (set->on_halos != on_halos)
      continue;
    for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
      const int32_t p = set->vectors[k];
      if (p >= 0 && on_halos && ss_operand_at(kernel, k)->access == SS_INDEXED)
        values[k] = map->vectors[p].halo.spans[set->block];
      else if (p >= 0)
        values[k] = map->vectors[p].values.spans[plan->vectors[p].passive ? 0 : set->block];
    }
    const int32_t b = set->block;
    const ss_start start = {ss_cut_rows(&plan->vectors[SS_OUT].cut, b),
                            map->vectors[SS_IN].values.spans[b], plan->identity_rows[b].slab};
    SS_CHECK(ss_cell_loop_submit(ss_queue_for(queue, b), &set->loop, adds || set->accumulates,
                                 values, dots ? &dots[b] : NULL,
                                 set == find_initializer(plan, b, adds) ? &start : NULL));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status start_output(const operator_map *map, ss_queue queue, int32_t p, bool adds,
                                     const ss_span *dots) {
  const vector_state *vector = &map->vectors[p];
  const bool is_y = p == SS_OUT;
  for (int32_t b = 0; b < vector->values.cut.blocks; b++)
    if (!is_y || !find_initializer(map->plan, b, adds))
      SS_CHECK(ss_start_submit(
          ss_queue_for(queue, b), map->scalar, ss_cut_rows(&vector->values.cut, b), adds,
          vector->values.spans[b], map->vectors[SS_IN].values.spans[b],
          is_y ? map->plan->identity_rows[b].slab : NULL, is_y && dots ? &dots[b] : NULL));
  for (int32_t b = 0; b < vector->halo.cut.blocks; b++)
    if (ss_cut_rows(&vector->halo.cut, b) > 0)
      SS_CHECK(ss_start_submit(ss_queue_for(queue, b), map->scalar,
                               ss_cut_rows(&vector->halo.cut, b), false, vector->halo.spans[b],
                               vector->halo.spans[b], NULL, NULL));
  return STARSOLVE_SUCCESS;
}

static starsolve_status exchange(const operator_map *map, ss_queue queue, ss_side side, bool ends) {
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int32_t p = 0; p < map->plan->vector_count; p++) {
    const vector_state *vector = &map->vectors[p];
    if (!vector->scatter || map->plan->vectors[p].side != side)
      continue;
    keep_first_error(&status,
                     ends ? ss_scatter_end(vector->scatter, queue)
                     : side == SS_IN
                         ? ss_scatter_begin(vector->scatter, queue, SS_TO_LEAVES,
                                            STARSOLVE_OP_REPLACE, &vector->values, &vector->halo)
                         : ss_scatter_begin(vector->scatter, queue, SS_TO_ROOTS, STARSOLVE_OP_SUM,
                                            &vector->halo, &vector->values));
  }
  return status;
}

/* StarPU lets no task read a slab that has never been written. This needs no memory yet. */
static void default_to_zero(const ss_column *column) {
  for (int32_t b = 0; b < column->cut.blocks; b++)
    ss_slab_default_to_zero(column->spans[b].slab);
}

static starsolve_status start_outputs(const operator_map *map, ss_queue queue,
                                      starsolve_status status, bool adds, const ss_span *dots) {
  for (int32_t p = 0; p < map->plan->vector_count; p++) {
    if (map->plan->vectors[p].side == SS_IN)
      continue;
    if (!status)
      status = start_output(map, queue, p, adds, dots);
    if (status && map->vectors[p].scatter && !queue.sequence->recording) {
      default_to_zero(&map->vectors[p].halo);
      if (p == SS_OUT && !adds)
        default_to_zero(&map->vectors[p].values);
    }
  }
  return status;
}

/* x or y is NULL if there is none. */
starsolve_status ss_operator_submit(ss_map *opened, ss_queue queue, const ss_column *x,
                                    const ss_column *y, const ss_span *dots, bool adds) {
  operator_map *map = (operator_map *)opened;
  map->vectors[SS_IN].values = x ? *x : (ss_column){0};
  map->vectors[SS_OUT].values = y ? *y : (ss_column){0};
  queue.place = map->plan->place;
  starsolve_status status =
      start_outputs(map, queue, exchange(map, queue, SS_IN, false), adds, dots);
  if (!status)
    status = submit_cell_sets(map, queue, false, adds, dots);
  keep_first_error(&status, exchange(map, queue, SS_IN, true));
  if (!status)
    status = submit_cell_sets(map, queue, true, adds, dots);
  keep_first_error(&status, exchange(map, queue, SS_OUT, false));
  keep_first_error(&status, exchange(map, queue, SS_OUT, true));
  return status;
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  return ss_operator_submit(map, queue, x, y, dots, false);
}

static void close_map(ss_map *map) {
  operator_map *opened = (operator_map *)map;
  for (int32_t p = 0; p < opened->plan->vector_count; p++) {
    ss_scatter_close(opened->vectors[p].scatter);
    ss_column_destroy(&opened->vectors[p].halo);
  }
  ss_free(opened);
}

static starsolve_status open_vector(const operator_map *map, const ss_plan_vector *vector,
                                    vector_state *opened) {
  if (vector->passive)
    opened->values = ss_column_over(ss_vector_span(vector->passive, 0), map->scalar, &vector->cut);
  if (!vector->forest)
    return STARSOLVE_SUCCESS;
  opened->halo = ss_column_create(map->plan->context->pool, map->scalar, &vector->halo_cut);
  return ss_scatter_open(vector->forest, STARSOLVE_SUCCESS, map->scalar, 1, map->plan->place,
                         &vector->cut, &vector->halo_cut, &opened->scatter);
}

starsolve_status ss_operator_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map) {
  const ss_operator *op = matrix->state;
  const ss_operator_plan *plan = NULL;
  if (use.transposition != SS_PLAIN && !matrix->hermitian)
    return ss_matrix_refuse(matrix, "be transposed, unless it is known to be symmetric");
  SS_CHECK(ss_ranks_agree(matrix->context, ss_operator_check_passive(matrix, NULL, NULL)));
  SS_CHECK(ss_plan_find(matrix, use, &plan));
  starsolve_status status = STARSOLVE_SUCCESS;
  operator_map *made =
      ss_memory_allocate(1, sizeof *made + plan->vector_count * sizeof made->vectors[0], true);
  if (made) {
    made->map = (ss_map){.apply = apply,
                         .close = close_map,
                         .rows = plan->vectors[SS_OUT].cut,
                         .columns = plan->vectors[SS_IN].cut,
                         .gives_dots = op->same_constraints};
    made->plan = plan;
    made->scalar = matrix->scalar;
  }
  SS_TRY(ss_ranks_agree(matrix->context, made ? status : STARSOLVE_ERROR_MEMORY));
  for (int32_t m = 0; m < op->count; m++)
    made->map.gives_dots &= ss_term_gives_dot(op->summands[m].term);
  for (int32_t p = 0; p < plan->vector_count; p++)
    SS_TRY(open_vector(made, &plan->vectors[p], &made->vectors[p]));
  *map = &made->map;
done:
  if (status && made)
    close_map(&made->map);
  return status;
}
