/* Distributes a plan over ranks: maps the clusters to ranks proportionally, arranges the ranks
 * of each large front as a process grid, and cuts its panels into slices. */
#include "src/direct/plan/distribution.h"

#include "src/base/memory.h"
#include "src/direct/plan/stages.h"

int64_t ss_slice_size(const ss_factor_plan *plan, const ss_process_grid *grid,
                      const ss_slice *slice) {
  const int64_t values = ss_extent_size(slice->extent);
  const bool is_factor = slice->extent.origin < grid->layout.pivots && values > 0;
  return is_factor ? ss_plan_size_with_records(plan, values, slice->extent.columns) : values;
}

/* The P x Q grid is as nearly square as the count allows. An update needs a block row of L both
 * along a process row and, transposed, along a process column. With a period of lcm(P, Q) a rank
 * receives only the rows that it needs, but each row class is a message; so a long period gives
 * way to P. */
static ss_process_grid shape_grid(const ss_factor_plan *plan, int32_t p, ss_range ranks) {
  const int32_t count = ss_range_size(ranks), short_period = 6;
  const ss_front *front = &plan->fronts[plan->clusters[p].fronts.begin];
  int32_t process_rows = 1;
  for (int32_t tried = 2; tried * tried <= count; tried++)
    process_rows = count % tried == 0 ? tried : process_rows;
  int32_t period = process_rows;
  while (period % (count / process_rows) != 0)
    period += process_rows;
  return (ss_process_grid){.ranks = ranks,
                           .process_rows = process_rows,
                           .rotation = p % count,
                           .layout = {front->rows, front->pivots, plan->clusters[p].panel_width,
                                      period <= short_period ? period : process_rows}};
}

static void cut_panel(const ss_process_grid *grid, int32_t panel, int32_t part, ss_slice *slices) {
  const ss_block_cyclic layout = grid->layout;
  const int32_t period = layout.period;
  for (int32_t kind = SS_DIAGONAL_BLOCK; kind < period; kind++) {
    const int32_t row_class = kind == SS_DIAGONAL_BLOCK ? panel % period : kind;
    const ss_range blocks =
        kind == SS_DIAGONAL_BLOCK
            ? (ss_range){panel, panel + 1}
            : (ss_range){panel + 1 + (row_class + period - (panel + 1) % period) % period,
                         ss_cyclic_blocks(layout)};
    const int32_t first = ss_cyclic_before(layout, row_class, blocks.begin);
    slices[ss_slice_index(grid, panel, kind)] =
        (ss_slice){.rank = ss_process_grid_rank(grid, row_class, panel),
                   .part = part,
                   .row_class = row_class,
                   .blocks = blocks,
                   .extent = {ss_cyclic_start(layout, panel), ss_cyclic_height(layout, panel),
                              first, ss_cyclic_before(layout, row_class, blocks.end) - first}};
  }
}

static starsolve_status make_grids(ss_factor_plan *plan, const ss_range *ranks) {
  ss_factor_distribution *distribution = plan->distribution;
  SS_CHECK(SS_NEW(distribution->grids, plan->cluster_count));
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    ss_process_grid *grid = &distribution->grids[p];
    *grid = shape_grid(plan, p, ranks[p]);
    grid->first_slice = distribution->slice_count;
    if (!ss_is_distributed(grid))
      continue;
    distribution->slice_count += ss_cyclic_blocks(grid->layout) * (grid->layout.period + 1);
    distribution->widest = SS_MAX(distribution->widest, ss_cyclic_height(grid->layout, 0));
    distribution->longest_period = SS_MAX(distribution->longest_period, grid->layout.period);
  }
  SS_CHECK(SS_NEW(distribution->slices, distribution->slice_count));
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    const ss_range parts = ss_cluster_parts(&plan->clusters[p]);
    for (int32_t part = parts.begin; part < parts.end && ss_plan_is_distributed(plan, p); part++)
      cut_panel(&distribution->grids[p], part - parts.begin, part, distribution->slices);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_plan_distribute(ss_factor_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_range *ranks = NULL;
  if (plan->group->ranks == 1)
    return status;
  SS_TRY(SS_NEW_ZEROED(plan->distribution, 1));
  SS_TRY(SS_NEW(ranks, plan->cluster_count));
  SS_TRY(ss_proportional_mapping(plan, plan->group->ranks, ranks));
  SS_TRY(make_grids(plan, ranks));
  plan->distribution->all_pivots[1] = plan->pivots;
done:
  ss_free(ranks);
  return status;
}
