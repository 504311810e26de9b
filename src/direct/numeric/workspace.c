/* The workspace of a factor's solves: vectors for each sweep, for as many right-hand sides as
 * fit. */
#include "src/base/memory.h"
#include "src/direct/blocks/substitution.h"
#include "src/direct/numeric/gpu_memory.h"
#include "src/direct/plan/distribution.h"

static int64_t slab_count(const ss_factor_plan *plan) {
  return 3 * (int64_t)plan->sweep_count + 2;
}

starsolve_status ss_workspace_open(ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  const int64_t most_buffers = 2 * ((int64_t)plan->part_count + SS_SUBTREES_INPUTS);
  factor->columns = 0;
  SS_CHECK(ss_slab_array_create(slab_count(plan) + most_buffers, &factor->work));
  factor->outputs = factor->work + plan->sweep_count;
  factor->inboxes = factor->outputs + plan->sweep_count;
  factor->solution = factor->inboxes + plan->sweep_count;
  factor->stage_rhs = factor->solution + 1;
  factor->buffers = factor->stage_rhs + 1;
  return STARSOLVE_SUCCESS;
}

static void destroy_slabs(ss_factor *factor) {
  for (int64_t i = 0; factor->work && i < slab_count(factor->plan); i++) {
    ss_slab_destroy(factor->work[i]);
    factor->work[i] = NULL;
  }
  factor->columns = 0;
}

void ss_workspace_close(ss_factor *factor) {
  destroy_slabs(factor);
  ss_free(factor->work);
  factor->work = NULL;
}

void ss_workspace_discard(const ss_factor *factor) {
  for (int64_t i = 0; i < slab_count(factor->plan); i++)
    if (factor->work[i])
      ss_slab_discard(factor->work[i]);
}

/* The rows of slab i on this rank, or -1 if it has none. */
static int64_t rows_of(const ss_factor_plan *plan, int64_t i) {
  enum { WORK, OUTPUT, INBOX };
  const ss_substitution *blocks = plan->substitution;
  if (i + 1 == slab_count(plan))
    return !blocks ? -1 : blocks->stages > 0 ? plan->n : 0;
  if (i + 2 == slab_count(plan))
    return blocks ? plan->pivots + 1 : plan->distribution ? plan->pivots : -1;
  const int64_t kind = i / plan->sweep_count, s = i % plan->sweep_count;
  if (blocks && s < blocks->first_sweep[1])
    return -1;
  const ss_sweep *sweep = &plan->sweeps[s];
  const ss_process_grid *grid = plan->distribution ? &plan->distribution->grids[s] : NULL;
  const int32_t rank = plan->group->rank, parent = plan->clusters[s].parent;
  if (kind == OUTPUT) {
    const bool passes =
        !grid || ss_process_grid_master(grid) == rank ||
        (parent >= 0 && ss_process_grid_master(&plan->distribution->grids[parent]) == rank);
    return passes ? sweep->output_rows : -1;
  }
  if (grid && !ss_process_grid_has(grid, rank))
    return -1;
  if (grid && ss_is_distributed(grid))
    return ss_cyclic_height(grid->layout, 0) +
           (kind == WORK ? grid->layout.rows : sweep->output_rows);
  const int64_t copies = ss_plan_has_levels(plan) ? 2 : 1;
  return kind == WORK ? copies * ss_range_size(sweep->pivots) + sweep->vector_rows : -1;
}

static int64_t bytes_for(const ss_factor_plan *plan, int32_t columns) {
  int64_t bytes = 0;
  for (int64_t i = 0; i < slab_count(plan); i++)
    if (rows_of(plan, i) >= 0)
      bytes += ss_pool_rounded(rows_of(plan, i) * columns * ss_scalar_size(plan->scalar));
  return bytes;
}

static int32_t fewest(const ss_factor_plan *plan, int32_t columns) {
  int64_t least = columns;
  ss_ranks_all_reduce_integers(plan->group, SS_REDUCE_MIN, &least, 1);
  return (int32_t)least;
}

/* Takes fewer columns at a time if the workspace would outgrow the factor, or the memory. */
starsolve_status ss_workspace_reserve(ss_factor *factor, int64_t wanted) {
  const int64_t always_fine = 1 << 28;
  const ss_factor_plan *plan = factor->plan;
  int32_t columns = (int32_t)SS_MIN(wanted, SS_MOST_SWEPT);
  if (columns <= factor->columns)
    return STARSOLVE_SUCCESS;
  while (columns > 2 * SS_SWEEP_GROUP &&
         bytes_for(plan, columns) > SS_MAX(plan->factor_bytes, always_fine))
    columns = ss_tiles(columns / 2, SS_SWEEP_GROUP) * SS_SWEEP_GROUP;
  columns = fewest(plan, columns);
  if (columns <= factor->columns)
    return STARSOLVE_SUCCESS;
  destroy_slabs(factor);
  starsolve_status status = STARSOLVE_SUCCESS;
  while ((status = ss_factor_reserve_workspace(factor, bytes_for(plan, columns), columns > 1)) &&
         columns > 1)
    columns /= 2;
  SS_CHECK(ss_ranks_agree(plan->group, status));
  factor->columns = fewest(plan, columns);
  for (int64_t i = 0; i < slab_count(plan); i++)
    if (rows_of(plan, i) >= 0)
      factor->work[i] =
          ss_slab_create(factor->work_pool,
                         rows_of(plan, i) * factor->columns * ss_scalar_size(plan->scalar), NULL);
  return STARSOLVE_SUCCESS;
}
