/* What every rank reads of a factor that several share. */
#include "src/base/memory.h"
#include "src/direct/numeric/local_factor.h"

#include <string.h>

static starsolve_status read_tail(ss_slab slab, int64_t count, ss_pivot_record *records) {
  const int64_t bytes = count * (int64_t)sizeof *records;
  return ss_slab_read_region(slab, (ss_region){ss_slab_bytes(slab) - bytes, bytes, 1, bytes, true},
                             records, bytes);
}

/* Leaves a panel's records in the portion of the rank that has its corner, with the largest entries
 * of all slices. Those that cannot be read count as infinite. */
static starsolve_status merge_records(const ss_factor *factor, const ss_process_grid *grid,
                                      int32_t panel) {
  const ss_factor_plan *plan = factor->plan;
  const ss_local_factor *local = factor->local;
  const int64_t columns = ss_cyclic_height(grid->layout, panel);
  starsolve_status status = STARSOLVE_SUCCESS;
  memset(local->peaks, 0, 2 * (size_t)columns * sizeof *local->peaks);
  for (int32_t row_class = grid->layout.period - 1; row_class >= SS_DIAGONAL_BLOCK; row_class--) {
    const int32_t s = ss_slice_index(grid, panel, row_class);
    if (plan->distribution->slices[s].rank != plan->group->rank || !local->slices[0][s])
      continue;
    status = status ? status : read_tail(local->slices[0][s], columns, local->records);
    for (int64_t i = 0; i < 2 * columns; i++) {
      const double largest = status ? INFINITY : local->records[i / 2].largest[i % 2];
      local->peaks[i] = largest <= local->peaks[i] ? local->peaks[i] : largest;
    }
  }
  ss_ranks_all_reduce(plan->group, SS_REDUCE_MAX, local->peaks, 2 * columns);
  for (int64_t i = 0; i < 2 * columns; i++)
    local->records[i / 2].largest[i % 2] = (float)local->peaks[i];
  return status;
}

static int32_t diagonal_rank(const ss_factor_plan *plan, const ss_process_grid *grid,
                             int32_t panel) {
  return plan->distribution->slices[ss_slice_index(grid, panel, SS_DIAGONAL_BLOCK)].rank;
}

void ss_local_finish_reports(const ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  const bool is_complex = ss_scalar_is_complex(plan->scalar);
  for (int32_t p = 0; p < plan->cluster_count && plan->form != SS_CHOLESKY; p++) {
    const ss_front_cluster *cluster = &plan->clusters[p];
    const ss_process_grid *grid = &plan->distribution->grids[p];
    if (!ss_is_distributed(grid) || ss_cluster_is_schur(plan, cluster))
      continue;
    for (int32_t panel = 0; panel < ss_range_size(cluster->factor); panel++) {
      ss_report *report = &factor->reports[factor->first_report[cluster->factor.begin + panel]];
      merge_records(factor, grid, panel);
      if (diagonal_rank(plan, grid, panel) != plan->group->rank)
        continue;
      *report = ss_report_empty();
      for (int32_t j = 0; j < ss_cyclic_height(grid->layout, panel); j++)
        *report = ss_report_merge(*report,
                                  ss_report_of(&factor->local->records[j], plan->form, is_complex));
    }
  }
}

/* In the ranks' order, so that all get the same bits. */
ss_report ss_local_merge(const ss_factor_plan *plan, ss_report own) {
  ss_report all = ss_report_empty();
  for (int32_t rank = 0; rank < plan->group->ranks; rank++) {
    ss_report other = own;
    ss_ranks_broadcast(plan->group, rank, &other, sizeof other);
    all = ss_report_merge(all, other);
  }
  return all;
}

starsolve_status ss_local_read_records(const ss_factor *factor, int32_t cluster, int32_t part,
                                       ss_pivot_record *records) {
  const ss_factor_plan *plan = factor->plan;
  const ss_process_grid *grid = &plan->distribution->grids[cluster];
  const int32_t panel = part - plan->clusters[cluster].factor.begin;
  const int64_t count = ss_cluster_is_subtrees(&plan->clusters[cluster])
                            ? ss_range_size(plan->clusters[cluster].pivots)
                            : plan->parts[part].shape.columns;
  const int32_t root =
      ss_is_distributed(grid) ? diagonal_rank(plan, grid, panel) : grid->ranks.begin;
  starsolve_status status = STARSOLVE_SUCCESS;
  if (ss_is_distributed(grid)) {
    status = merge_records(factor, grid, panel);
    memcpy(records, factor->local->records, (size_t)count * sizeof *records);
  } else if (root == plan->group->rank) {
    status = read_tail(factor->parts[0][part], count, records);
  }
  SS_CHECK(ss_ranks_agree(plan->group, status));
  ss_ranks_broadcast(plan->group, root, records, count * (int64_t)sizeof *records);
  return STARSOLVE_SUCCESS;
}

/* The first `bytes` of a slab that `root` has. */
static starsolve_status share_slab(const ss_factor_plan *plan, starsolve_status status,
                                   int32_t root, ss_slab slab, int64_t bytes, void *values) {
  if (!status && root == plan->group->rank)
    status = ss_slab_read_region(slab, (ss_region){0, bytes, 1, bytes, true}, values, bytes);
  SS_CHECK(ss_ranks_agree(plan->group, status));
  ss_ranks_broadcast(plan->group, root, values, bytes);
  return STARSOLVE_SUCCESS;
}

static void insert_slice(ss_block_cyclic layout, const ss_slice *slice, int64_t size,
                         const char *values, char *panel) {
  const int64_t origin = slice->extent.origin, stride = layout.rows - origin;
  for (int64_t j = 0; j < slice->extent.columns; j++)
    for (int32_t block = slice->blocks.begin; block < slice->blocks.end; block += layout.period) {
      const int64_t bytes = ss_cyclic_height(layout, block) * size;
      memcpy(panel + (j * stride + ss_cyclic_start(layout, block) - origin) * size, values,
             (size_t)bytes);
      values += bytes;
    }
}

starsolve_status ss_local_read_part(const ss_factor *factor, int32_t side, int32_t cluster,
                                    int32_t part, void *values) {
  const ss_factor_plan *plan = factor->plan;
  const ss_process_grid *grid = &plan->distribution->grids[cluster];
  const ss_panel_shape shape = plan->parts[part].shape;
  const int64_t size = ss_scalar_size(plan->scalar), entries = (int64_t)shape.rows * shape.columns;
  if (!ss_is_distributed(grid))
    return share_slab(plan, STARSOLVE_SUCCESS, grid->ranks.begin, factor->parts[side][part],
                      plan->parts[part].size * size, values);
  char *copy = NULL;
  starsolve_status status = ss_ranks_agree(plan->group, SS_NEW(copy, entries * size));
  for (int32_t row_class = SS_DIAGONAL_BLOCK; row_class < grid->layout.period && !status;
       row_class++) {
    const int32_t s = ss_slice_index(grid, part - plan->clusters[cluster].factor.begin, row_class);
    const ss_slice *slice = &plan->distribution->slices[s];
    status = share_slab(plan, status, slice->rank, factor->local->slices[side][s],
                        ss_extent_size(slice->extent) * size, copy);
    if (!status)
      insert_slice(grid->layout, slice, size, copy, values);
  }
  ss_free(copy);
  if (status || side > 0 || plan->form == SS_CHOLESKY)
    return status;
  return ss_local_read_records(
      factor, cluster, part,
      (ss_pivot_record *)((char *)values + ss_records_start(entries) * size));
}
