/* Builds and caches an operator's plans: the vectors that it reads and writes, its cell sets,
 * and the star forests of its halos. */
#include "src/operator/plan/plan.h"

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/comm/forest/scatter.h"
#include "src/vector/vector.h"

#include <string.h>

/* An operator's own option `device` wins over that of whoever uses it. */
static ss_place place_for(const starsolve_matrix *matrix, ss_place wanted) {
  const ss_operator *op = matrix->state;
  ss_options options = op->options;
  if (options.device == SS_DEVICE_AUTO && wanted != SS_ON_ANY)
    return wanted;
  options.placement = SS_PLACEMENT_AUTO;
  return ss_context_place(&options,
                          (int64_t)matrix->bytes + (matrix->rows.own + matrix->columns.own) *
                                                       ss_scalar_size(matrix->scalar));
}

ss_map_use ss_plan_default_use(const starsolve_matrix *matrix) {
  const ss_place place = place_for(matrix, SS_ON_ANY);
  const int32_t blocks = ((const ss_operator *)matrix->state)->options.blocks;
  return (ss_map_use){SS_PLAIN, place, blocks == SS_AUTO ? 1 : blocks, 1};
}

int32_t ss_plan_vector_of(const ss_operator_plan *plan, ss_side side, const ss_binding *binding) {
  int32_t p = binding->vector ? 2 : (int32_t)side;
  while (p < plan->vector_count &&
         (plan->vectors[p].passive != binding->vector || plan->vectors[p].side != side))
    p++;
  return p;
}

static starsolve_status list_vectors(const starsolve_matrix *matrix, ss_map_use use,
                                     ss_operator_plan *plan) {
  const ss_operator *op = matrix->state;
  int64_t most = 2;
  for (int32_t m = 0; m < op->count; m++)
    most += op->summands[m].term->counts[SS_IN] + op->summands[m].term->counts[SS_OUT];
  SS_CHECK(SS_NEW_ZEROED(plan->vectors, most));
  plan->vectors[SS_IN] = (ss_plan_vector){
      .side = SS_IN, .layout = matrix->columns, .cut = ss_map_cut(matrix->columns.own, use)};
  plan->vectors[SS_OUT] = (ss_plan_vector){
      .side = SS_OUT, .layout = matrix->rows, .cut = ss_map_cut(matrix->rows.own, use)};
  plan->vector_count = 2;
  for (int32_t m = 0; m < op->count; m++)
    for (ss_side side = SS_IN; side <= SS_OUT; side++)
      for (int32_t k = 0; k < op->summands[m].term->counts[side]; k++) {
        const ss_binding *binding = &op->summands[m].term->bindings[side][k];
        if (ss_plan_vector_of(plan, side, binding) == plan->vector_count)
          plan->vectors[plan->vector_count++] =
              (ss_plan_vector){.side = side,
                               .passive = binding->vector,
                               .layout = binding->vector->layout,
                               .cut = ss_cut_evenly(binding->vector->rows, 1)};
      }
  return STARSOLVE_SUCCESS;
}

static starsolve_status mark_identity_rows(const ss_operator *op, ss_operator_plan *plan) {
  const ss_cut *cut = &plan->vectors[SS_OUT].cut;
  for (int32_t b = 0; op->identity_rows && b < plan->blocks; b++) {
    SS_CHECK(ss_host_array_create(plan->context->pool, (ss_cut_rows(cut, b) / 32 + 1) * 4,
                                  &plan->identity_rows[b]));
    const bool *flags = op->identity_rows + cut->start[b];
    const int64_t rows = ss_cut_rows(cut, b);
    for (int64_t i = ss_next_set(flags, 0, rows); i < rows; i = ss_next_set(flags, i + 1, rows))
      ((uint32_t *)plan->identity_rows[b].data)[i / 32] |= 1U << i % 32;
  }
  return STARSOLVE_SUCCESS;
}

/* Cell sets on halos come after the others, but write elsewhere. */
static bool write_together(const ss_operator_plan *plan, const ss_cell_set *a,
                           const ss_cell_set *b) {
  const ss_kernel *first = &a->loop.backend->kernel, *second = &b->loop.backend->kernel;
  for (int32_t i = 0; i < first->output_count; i++)
    for (int32_t j = 0; j < second->output_count; j++) {
      const int32_t vector = a->vectors[first->input_count + i];
      if (vector == b->vectors[second->input_count + j] &&
          (plan->vectors[vector].passive || (a->block == b->block && a->on_halos == b->on_halos)))
        return true;
    }
  return false;
}

static starsolve_status check_device_memory(const starsolve_matrix *matrix,
                                            const ss_operator_plan *plan) {
  const ss_machine *machine = ss_runtime_machine();
  int64_t bytes = 0;
  for (int32_t p = 0; p < plan->set_count; p++)
    bytes += plan->sets[p].bytes;
  for (int32_t p = 0; p < plan->vector_count; p++)
    bytes += plan->vectors[p].layout.own * ss_scalar_size(matrix->scalar);
  if (plan->place != SS_ON_CUDA ||
      bytes / SS_MAX(SS_MIN(plan->blocks, machine->devices), 1) <= machine->device_bytes)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the operator and its vectors take %.3g GB, and a GPU has %.3g; try "
                  "geometry=recomputed or device=cpu",
                  1e-9 * (double)bytes, 1e-9 * (double)machine->device_bytes);
}

static starsolve_status make_cell_sets(const starsolve_matrix *matrix, ss_operator_plan *plan) {
  const ss_operator *op = matrix->state;
  const int64_t most = 2 * (int64_t)plan->blocks * op->count;
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t **lists = NULL;
  SS_TRY(SS_NEW_ZEROED(lists, most));
  SS_TRY(SS_NEW_ZEROED(plan->sets, most));
  SS_TRY(ss_plan_divide(op, plan, lists));
  plan->place = plan->set_count > 0 ? SS_ON_CPU : plan->wanted;
  for (int32_t p = 0; p < plan->set_count; p++) {
    ss_cell_set *set = &plan->sets[p];
    SS_TRY(ss_cell_set_build(plan, set, lists[p]));
    if (set->loop.backend->cuda)
      plan->place = SS_ON_CUDA;
    for (int32_t other = 0; other < p; other++) {
      const bool is_later = set->on_halos >= plan->sets[other].on_halos;
      if (write_together(plan, set, &plan->sets[other]))
        (is_later ? set : &plan->sets[other])->accumulates = true;
    }
  }
  SS_TRY(mark_identity_rows(op, plan));
  SS_TRY(check_device_memory(matrix, plan));
done:
  for (int64_t p = 0; lists && p < most; p++)
    ss_free(lists[p]);
  ss_free(lists);
  return status;
}

/* Collective. */
static starsolve_status connect(const ss_operator_plan *plan, ss_plan_vector *vector) {
  int64_t leaves = vector->halo_cut.start[plan->blocks], *roots = NULL;
  if (ss_ranks_combine(plan->context, SS_REDUCE_MAX, leaves) == 0)
    return STARSOLVE_SUCCESS;
  starsolve_status status = SS_NEW(roots, leaves);
  for (int32_t b = 0; b < plan->blocks; b++) {
    if (!status && vector->halos[b].count > 0)
      memcpy(roots + vector->halo_cut.start[b], vector->halos[b].rows,
             sizeof *roots * vector->halos[b].count);
    ss_free(vector->halos[b].rows);
    vector->halos[b] = (ss_row_set){0};
  }
  status = ss_forest_of_ghosts(plan->context, status, vector->layout.own, leaves, roots,
                               STARSOLVE_INDEX64, &vector->forest);
  ss_free(roots);
  return status;
}

static starsolve_status create(const starsolve_matrix *matrix, ss_map_use use,
                               ss_operator_plan **made) {
  const double start = ss_clock_seconds();
  starsolve_status status = SS_NEW_ZEROED(*made, 1);
  ss_operator_plan *plan = *made;
  if (!status) {
    *plan =
        (ss_operator_plan){.wanted = use.place, .context = matrix->context, .blocks = use.blocks};
    status = list_vectors(matrix, use, plan);
  }
  SS_CHECK(ss_ranks_agree(matrix->context, status ? status : make_cell_sets(matrix, plan)));
  SS_CHECK(ss_ranks_agree_on(matrix->context, status, "the passive vectors of an operator",
                             &(int64_t){plan->vector_count}, 1));
  for (int32_t p = 0; p < plan->vector_count; p++)
    SS_CHECK(connect(plan, &plan->vectors[p]));
  plan->seconds = ss_clock_seconds() - start;
  return STARSOLVE_SUCCESS;
}

static bool matches(const ss_operator_plan *plan, ss_map_use use) {
  bool same = plan->wanted == use.place && plan->blocks == use.blocks;
  for (int32_t side = SS_IN; side <= SS_OUT; side++) {
    const ss_cut cut = ss_map_cut(plan->vectors[side].layout.own, use);
    for (int32_t b = 0; same && b < use.blocks; b++)
      same = cut.start[b] == plan->vectors[side].cut.start[b];
  }
  return same;
}

starsolve_status ss_plan_find(const starsolve_matrix *matrix, ss_map_use use,
                              const ss_operator_plan **plan) {
  ss_operator *op = matrix->state;
  starsolve_status status = STARSOLVE_SUCCESS;
  use.place = place_for(matrix, use.place);
  pthread_mutex_lock(&op->plan_mutex);
  ss_operator_plan *found = op->plans;
  while (found && !ss_ranks_combine(matrix->context, SS_REDUCE_MIN, matches(found, use)))
    found = found->next;
  if (!found) {
    SS_TRY(create(matrix, use, &found));
    found->next = op->plans;
    op->plans = found;
  }
  *plan = op->latest = found;
done:
  pthread_mutex_unlock(&op->plan_mutex);
  if (status)
    ss_plan_destroy(found);
  return status;
}

void ss_plan_destroy(ss_operator_plan *plan) {
  if (!plan)
    return;
  for (int32_t p = 0; p < plan->set_count; p++)
    ss_cell_set_free(&plan->sets[p]);
  for (int32_t b = 0; b < plan->blocks; b++) {
    ss_host_array_destroy(&plan->identity_rows[b]);
    for (int32_t p = 0; p < plan->vector_count; p++)
      ss_free(plan->vectors[p].halos[b].rows);
  }
  for (int32_t p = 0; p < plan->vector_count; p++)
    starsolve_forest_destroy(plan->vectors[p].forest);
  ss_free(plan->vectors);
  ss_free(plan->sets);
  ss_free(plan);
}
