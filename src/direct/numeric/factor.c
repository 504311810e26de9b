/* Creates and frees a sparse factor: reserves its memory, and registers the plan's tables and
 * parts as slabs. */
#include "src/direct/numeric/factor.h"

#include "src/base/memory.h"
#include "src/direct/numeric/gpu_memory.h"
#include "src/direct/numeric/local_factor.h"
#include "src/direct/plan/budget.h"
#include "src/task/data/pager.h"
#include "src/task/program.h"

static void share_tables(ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  const int64_t n = plan->n;
  ss_entry *second_entries = plan->form == SS_LU ? plan->entries + plan->entry_count : NULL;
  double *row_scales = plan->scales ? plan->scales + 2 * n : NULL;
  double *column_scales = plan->scales ? plan->scales + 3 * n : NULL;
#define TABLE(array, count)                                                                        \
  { array, (int64_t)sizeof *(array) * (count) }
  const struct {
    void *array;
    int64_t bytes;
  } tables[SS_TABLES] = {TABLE(plan->fronts, plan->front_count),
                         TABLE(plan->contributions, plan->contribution_count),
                         TABLE(plan->child_vectors, plan->child_vector_count),
                         TABLE(plan->maps, plan->map_count),
                         TABLE(plan->entries, plan->entry_count),
                         TABLE(second_entries, plan->entry_count),
                         TABLE(plan->items, plan->item_count),
                         TABLE(plan->order, plan->pivots),
                         TABLE(plan->row_order, plan->pivots),
                         TABLE(plan->first_pivot, plan->sweep_count + 1),
                         TABLE(plan->scales, 2 * n),
                         TABLE(row_scales, n),
                         TABLE(column_scales, n)};
#undef TABLE
  for (int32_t t = 0; t < SS_TABLES; t++) {
    if (!tables[t].array)
      continue;
    factor->tables[t] = ss_slab_create(factor->factor_pool, tables[t].bytes, tables[t].array);
    factor->table_bytes += ss_pool_rounded(tables[t].bytes);
  }
}

/* A device writes a report for each thread block of its last kernel. */
static starsolve_status allocate_reports(ss_factor *factor) {
  const int32_t pivots_each = 1024, most = 256;
  const ss_factor_plan *plan = factor->plan;
  int32_t count = 0;
  SS_CHECK(SS_NEW(factor->first_report, plan->part_count + 1));
  for (int32_t part = 0; part < plan->part_count; part++) {
    const ss_front_cluster *cluster = &plan->clusters[plan->parts[part].cluster];
    const int32_t blocks = ss_tiles(ss_range_size(plan->parts[part].pivots), pivots_each);
    factor->first_report[part] = count;
    if (!ss_cluster_is_schur(plan, cluster))
      count += SS_MIN(ss_cluster_is_subtrees(cluster) ? most : 1, blocks);
  }
  factor->first_report[plan->part_count] = count;
  const size_t bytes = (count + 1) * sizeof *factor->reports + 2 * sizeof *factor->norms;
  SS_CHECK(ss_plan_has_levels(plan)
               ? ss_device_allocate_shared((int64_t)bytes, (void **)&factor->reports)
               : SS_NEW(factor->reports, count + 1));
  factor->reports[count] = ss_report_empty();
  if (ss_plan_has_levels(plan))
    factor->norms = (ss_residual_norms *)(factor->reports + count + 1);
  return STARSOLVE_SUCCESS;
}

static void create_slabs(ss_factor *factor, int32_t side) {
  const ss_factor_plan *plan = factor->plan;
  const int64_t size = ss_scalar_size(plan->scalar);
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    const ss_front_cluster *cluster = &plan->clusters[p];
    for (int32_t part = cluster->factor.begin; part < cluster->blocks.end; part++)
      factor->parts[side][part] =
          ss_slab_create(part < cluster->factor.end ? factor->factor_pool : factor->work_pool,
                         plan->parts[part].size * size, NULL);
    if (ss_cluster_is_subtrees(cluster))
      factor->scratch[side][p] =
          ss_slab_create(factor->work_pool, cluster->scratch_size * size, NULL);
    if (p < plan->window && side == 0)
      factor->tokens[p] = ss_slab_create_token();
  }
}

/* Host pages cost nothing until they are touched, so the host gets twice the peak, against
 * fragmentation. */
static starsolve_status reserve(ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  if (plan->place == SS_ON_CUDA)
    return ss_factor_reserve_devices(factor);
  const bool confined = ss_memory_is_confined();
  SS_CHECK(ss_pool_reserve(factor->factor_pool, STARPU_MAIN_RAM, plan->factor_bytes));
  if (!confined && !ss_pool_reserve(factor->work_pool, STARPU_MAIN_RAM, 2 * plan->most_work_bytes))
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_pool_reserve(factor->work_pool, STARPU_MAIN_RAM, plan->most_work_bytes));
  return ss_budget_check_blas();
}

static starsolve_status fill(ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  SS_CHECK(ss_pool_create(true, &factor->factor_pool));
  SS_CHECK(ss_pool_create(true, &factor->work_pool));
  for (int32_t side = 0; side < ss_form_sides(plan->form); side++) {
    SS_CHECK(ss_slab_array_create(plan->part_count, &factor->parts[side]));
    SS_CHECK(ss_slab_array_create(plan->cluster_count, &factor->scratch[side]));
  }
  SS_CHECK(ss_slab_array_create(plan->cluster_count, &factor->tokens));
  SS_CHECK(ss_workspace_open(factor));
  SS_CHECK(allocate_reports(factor));
  share_tables(factor);
  ss_factor_share_block_tables(factor);
  SS_CHECK(reserve(factor));
  for (int32_t side = 0; side < ss_form_sides(plan->form); side++)
    create_slabs(factor, side);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_factor_create(const ss_factor_plan *plan, ss_factor **factor) {
  ss_factor *made = NULL;
  starsolve_status status = SS_NEW_ZEROED(made, 1);
  if (!status) {
    made->plan = plan;
    status = fill(made);
  }
  status = ss_local_create(plan, status, made);
  if (status)
    ss_factor_destroy(made);
  else
    *factor = made;
  return status;
}

void ss_factor_destroy(ss_factor *factor) {
  if (!factor)
    return;
  const ss_factor_plan *plan = factor->plan;
  ss_program_destroy(factor->program);
  for (int32_t side = 0; side < 2; side++) {
    ss_slab_array_destroy(factor->parts[side], plan->part_count);
    ss_slab_array_destroy(factor->scratch[side], plan->cluster_count);
  }
  ss_slab_array_destroy(factor->tokens, plan->cluster_count);
  ss_workspace_close(factor);
  ss_local_destroy(plan, factor->local);
  for (int32_t t = 0; t < SS_TABLES; t++)
    ss_slab_destroy(factor->tables[t]);
  if (ss_plan_has_levels(plan))
    ss_device_free_shared(factor->reports);
  else
    ss_free(factor->reports);
  ss_pager_destroy(factor->pager);
  ss_pool_destroy(factor->factor_pool);
  ss_pool_destroy(factor->work_pool);
  ss_free(factor->first_report);
  ss_free(factor);
}

double ss_factor_peak_bytes(const ss_factor *factor, bool on_device) {
  const ss_pager *pager = factor->pager;
  const int64_t arenas = pager ? ss_pager_devices(pager) * ss_pager_bytes(pager) : 0;
  return (double)(ss_pool_peak(factor->factor_pool, on_device) +
                  ss_pool_peak(factor->work_pool, on_device) +
                  (on_device ? arenas : factor->table_bytes));
}
