/* Deals a plan's clusters out to ranks, cuts the shared ones into slices, and adds up the memory.
 */
#include "src/direct/plan/distribution.h"

#include "src/base/memory.h"
#include "src/direct/plan/proportional_mapping.h"

int64_t ss_slice_size(const ss_factor_plan *plan, const ss_process_grid *grid,
                      const ss_slice *slice) {
  const int64_t values = ss_extent_size(slice->extent);
  if (plan->form == SS_CHOLESKY || slice->extent.origin >= grid->layout.pivots || values == 0)
    return values;
  return ss_records_start(values) +
         slice->extent.columns * (int64_t)sizeof(ss_pivot_record) / ss_scalar_size(plan->scalar);
}

/* As nearly square as the count allows. With a suit for each place in a row and a column of the
 * grid, a rank receives only rows that it needs; but each suit costs messages. */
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

static void cut_panel(const ss_process_grid *grid, int32_t panel, ss_slice *slices) {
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
  for (const ss_process_grid *grid = distribution->grids;
       grid < distribution->grids + plan->cluster_count; grid++)
    for (int32_t panel = 0; ss_is_distributed(grid) && panel < ss_cyclic_blocks(grid->layout);
         panel++)
      cut_panel(grid, panel, distribution->slices);
  return STARSOLVE_SUCCESS;
}

static int64_t bytes_of(const ss_factor_plan *plan, int64_t values) {
  return ss_form_sides(plan->form) * ss_pool_rounded(values * ss_scalar_size(plan->scalar));
}

/* What `rank` has of some of cluster p's parts. */
static int64_t held_bytes(const ss_factor_plan *plan, int32_t p, ss_range parts, int32_t rank) {
  const ss_process_grid *grid = &plan->distribution->grids[p];
  int64_t bytes = 0;
  for (int32_t part = parts.begin; part < parts.end && ss_process_grid_has(grid, rank); part++) {
    if (!ss_is_distributed(grid))
      bytes += bytes_of(plan, plan->parts[part].size);
    for (int32_t row_class = SS_DIAGONAL_BLOCK;
         row_class < grid->layout.period && ss_is_distributed(grid); row_class++) {
      const ss_slice *slice =
          &plan->distribution
               ->slices[ss_slice_index(grid, part - plan->clusters[p].factor.begin, row_class)];
      bytes += slice->rank == rank ? bytes_of(plan, ss_slice_size(plan, grid, slice)) : 0;
    }
  }
  return bytes;
}

/* What this rank needs of a cluster only while the cluster is under way. */
static int64_t passing_bytes(const ss_factor_plan *plan, int32_t p) {
  const ss_front_cluster *cluster = &plan->clusters[p];
  int64_t bytes = ss_plan_owns(plan, p) ? bytes_of(plan, cluster->scratch_size) : 0;
  for (int32_t c = cluster->children.begin; c < cluster->children.end; c++) {
    const ss_range blocks = plan->clusters[plan->children[c]].blocks;
    for (int32_t part = blocks.begin; part < blocks.end; part++)
      if (ss_plan_owns(plan, p) && !ss_plan_owns(plan, plan->children[c]))
        bytes += bytes_of(plan, plan->parts[part].size);
  }
  return bytes;
}

/* As on one rank, the peak if each cluster frees its inputs `extent` clusters late. */
static int64_t work_bytes(const ss_factor_plan *plan, int32_t extent) {
  const int32_t rank = plan->group->rank;
  int64_t alive = 0, peak = 0;
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    if (p >= extent) {
      const ss_range children = plan->clusters[p - extent].children;
      alive -= passing_bytes(plan, p - extent);
      for (int32_t c = children.begin; c < children.end; c++)
        alive -=
            held_bytes(plan, plan->children[c], plan->clusters[plan->children[c]].blocks, rank);
    }
    alive += passing_bytes(plan, p) + held_bytes(plan, p, plan->clusters[p].blocks, rank);
    peak = SS_MAX(peak, alive);
  }
  return peak + 2 * plan->distribution->message_bytes;
}

/* A rank receives about half of each panel, so this lets it work several panels ahead. */
static void add_up(ss_factor_plan *plan) {
  const int32_t panels_in_transit = 2;
  ss_factor_distribution *distribution = plan->distribution;
  for (int32_t p = 0; p < plan->cluster_count; p++)
    if (ss_is_distributed(&distribution->grids[p]))
      distribution->message_bytes = SS_MAX(
          distribution->message_bytes,
          panels_in_transit * bytes_of(plan, plan->parts[plan->clusters[p].factor.begin].size));
  for (int32_t rank = 0; rank < plan->group->ranks; rank++) {
    int64_t bytes = 0;
    for (int32_t p = 0; p < plan->cluster_count; p++)
      bytes += held_bytes(plan, p, plan->clusters[p].factor, rank);
    distribution->factor_bytes += bytes;
    distribution->most_factor_bytes = SS_MAX(distribution->most_factor_bytes, bytes);
    plan->factor_bytes = rank == plan->group->rank ? bytes : plan->factor_bytes;
  }
  plan->least_work_bytes = work_bytes(plan, 1);
  plan->most_work_bytes = work_bytes(plan, plan->window);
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
  plan->distribution->all_pivots[1] = plan->n;
  add_up(plan);
done:
  ss_free(ranks);
  return status;
}

void ss_distribution_free(ss_factor_distribution *distribution) {
  if (!distribution)
    return;
  void *const arrays[] = {distribution->grids,     distribution->slices,   distribution->transfers,
                          distribution->subblocks, distribution->row_maps, distribution->entries[0],
                          distribution->entries[1]};
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    ss_free(arrays[i]);
  ss_free(distribution);
}
