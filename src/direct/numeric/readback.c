/* Reads a finished factorization on the host: the summary and the records of its pivots, parts
 * of L, and the Schur front. On several ranks, the owner broadcasts what is read. */
#include "src/base/memory.h"
#include "src/direct/numeric/local_factor.h"

#include <string.h>

static starsolve_status read_tail(ss_slab slab, int64_t count, ss_pivot_record *records) {
  const int64_t bytes = count * (int64_t)sizeof *records;
  return ss_slab_read_region(slab, (ss_region){ss_slab_bytes(slab) - bytes, bytes, 1, bytes, true},
                             records, bytes);
}

/* Leaves a distributed panel's records in local->records on the rank that has its diagonal
 * block, with the largest entries of all slices. Those that cannot be read count as infinite. */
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

/* A distributed panel's report needs the multipliers in all its slices. */
static void finish_reports(const ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  for (int32_t p = 0; p < plan->cluster_count && plan->form != SS_CHOLESKY; p++) {
    const ss_front_cluster *cluster = &plan->clusters[p];
    if (!ss_plan_is_distributed(plan, p) || ss_cluster_is_schur(plan, cluster))
      continue;
    const ss_process_grid *grid = &plan->distribution->grids[p];
    for (int32_t panel = 0; panel < ss_range_size(cluster->factor); panel++) {
      ss_report *report = &factor->reports[factor->first_report[cluster->factor.begin + panel]];
      merge_records(factor, grid, panel);
      if (diagonal_rank(plan, grid, panel) != plan->group->rank)
        continue;
      *report = ss_report_empty();
      for (int32_t j = 0; j < ss_cyclic_height(grid->layout, panel); j++)
        *report = ss_report_merge(
            *report, ss_report_of(&factor->local->records[j], plan->form, plan->scalar));
    }
  }
}

ss_report ss_factor_outcome(const ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  const int32_t count = factor->first_report[plan->part_count];
  ss_report own = ss_report_empty(), all = factor->reports[count];
  own.failed_column = factor->failed_column;
  finish_reports(factor);
  for (int32_t i = 0; i < count && own.failed_column == SS_NO_FAILURE; i++)
    own = ss_report_merge(own, factor->reports[i]);
  /* In the ranks' order, so that all get the same bits. */
  for (int32_t rank = 0; rank < plan->group->ranks; rank++) {
    ss_report other = own;
    ss_ranks_broadcast(plan->group, rank, &other, sizeof other);
    all = ss_report_merge(all, other);
  }
  return all;
}

static starsolve_status read_records(const ss_factor *factor, int32_t part,
                                     ss_pivot_record *records) {
  const ss_factor_plan *plan = factor->plan;
  const int32_t p = plan->parts[part].cluster, panel = part - plan->clusters[p].factor.begin;
  const int64_t count = ss_range_size(plan->parts[part].pivots);
  int32_t root = ss_plan_owners(plan, p).begin;
  starsolve_status status = STARSOLVE_SUCCESS;
  if (ss_plan_is_distributed(plan, p)) {
    const ss_process_grid *grid = &plan->distribution->grids[p];
    root = diagonal_rank(plan, grid, panel);
    status = merge_records(factor, grid, panel);
    memcpy(records, factor->local->records, (size_t)count * sizeof *records);
  } else if (root == plan->group->rank) {
    status = read_tail(factor->parts[0][part], count, records);
  }
  SS_CHECK(ss_ranks_agree(plan->group, status));
  ss_ranks_broadcast(plan->group, root, records, count * (int64_t)sizeof *records);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_factor_read_records(const ss_factor *factor, ss_pivot_record **records) {
  const ss_factor_plan *plan = factor->plan;
  SS_CHECK(ss_ranks_agree(plan->group, SS_NEW_ZEROED(*records, plan->pivots)));
  for (int32_t i = 0; i < plan->part_count; i++) {
    const ss_part *part = &plan->parts[i];
    if (ss_part_is_factor(part) && !ss_cluster_is_schur(plan, &plan->clusters[part->cluster]))
      SS_CHECK(read_records(factor, i, *records + part->pivots.begin));
  }
  return STARSOLVE_SUCCESS;
}

/* The first `bytes` of a slab that `root` has. */
static starsolve_status share_slab(const ss_factor_plan *plan, int32_t root, ss_slab slab,
                                   int64_t bytes, void *values) {
  starsolve_status status = STARSOLVE_SUCCESS;
  if (root == plan->group->rank)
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

starsolve_status ss_factor_read_part(const ss_factor *factor, int32_t side, int32_t part,
                                     void *values) {
  const ss_factor_plan *plan = factor->plan;
  const ss_front_panel shape = plan->parts[part].shape;
  const int64_t size = ss_scalar_size(plan->scalar), entries = (int64_t)shape.rows * shape.columns;
  const int32_t p = plan->parts[part].cluster;
  if (!ss_plan_is_distributed(plan, p))
    return share_slab(plan, ss_plan_owners(plan, p).begin, factor->parts[side][part],
                      plan->parts[part].size * size, values);
  const ss_range slices = ss_plan_slices(plan, p, (ss_range){part, part + 1});
  char *copy = NULL;
  starsolve_status status = ss_ranks_agree(plan->group, SS_NEW(copy, entries * size));
  for (int32_t s = slices.begin; s < slices.end && !status; s++) {
    const ss_slice *slice = &plan->distribution->slices[s];
    status = share_slab(plan, slice->rank, factor->local->slices[side][s],
                        ss_extent_size(slice->extent) * size, copy);
    if (!status)
      insert_slice(plan->distribution->grids[p].layout, slice, size, copy, values);
  }
  ss_free(copy);
  if (status || side > 0 || plan->form == SS_CHOLESKY)
    return status;
  return read_records(factor, part,
                      (ss_pivot_record *)((char *)values + ss_records_start(entries) * size));
}

/* Side 0 gives the lower triangle, and the last side the upper one. */
static void copy_panel(const ss_factor_plan *plan, ss_front_panel shape, const void *panel,
                       bool upper, void *values) {
  for (int64_t j = 0; j < shape.columns; j++)
    for (int64_t i = j + upper; i < shape.rows; i++) {
      ss_number value = ss_scalar_load(plan->scalar, panel, i + j * shape.rows);
      const int64_t row = shape.origin + (upper ? j : i), column = shape.origin + (upper ? i : j);
      if (upper && plan->form != SS_LDLT)
        value.imaginary = -value.imaginary;
      if (i == j && plan->form <= SS_LDLH)
        value.imaginary = 0;
      ss_scalar_store(plan->scalar, values, row + column * plan->schur_size, value);
    }
}

starsolve_status ss_factor_read_schur(const ss_factor *factor, char **values) {
  const ss_factor_plan *plan = factor->plan;
  const ss_range parts = plan->clusters[plan->cluster_count - 1].factor;
  const int64_t size = ss_scalar_size(plan->scalar);
  char *panel = NULL;
  starsolve_status status = SS_NEW(*values, size * plan->schur_size * plan->schur_size);
  SS_TRY(ss_ranks_agree(plan->group,
                        status ? status : SS_NEW(panel, plan->parts[parts.begin].size * size)));
  for (int32_t p = parts.begin; p < parts.end; p++)
    for (int32_t upper = 0; upper < 2; upper++) {
      if (upper < ss_form_sides(plan->form))
        SS_TRY(ss_factor_read_part(factor, upper, p, panel));
      copy_panel(plan, plan->parts[p].shape, panel, upper, *values);
    }
done:
  ss_free(panel);
  return status;
}
