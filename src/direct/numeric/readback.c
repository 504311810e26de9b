/* What the host reads of a finished factorization: its pivots' records, and its Schur front. */
#include "src/base/memory.h"
#include "src/direct/numeric/local_factor.h"

starsolve_status ss_factor_read_records(const ss_factor *factor, ss_pivot_record *records) {
  const ss_factor_plan *plan = factor->plan;
  const int64_t size = ss_scalar_size(plan->scalar);
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++)
    for (int32_t p = cluster->factor.begin;
         p < cluster->factor.end && !ss_cluster_is_schur(plan, cluster); p++) {
      const ss_part *part = &plan->parts[p];
      const int64_t count =
          ss_cluster_is_subtrees(cluster) ? ss_range_size(cluster->pivots) : part->shape.columns;
      const int64_t bytes = count * (int64_t)sizeof *records;
      const ss_region tail = {part->size * size - bytes, bytes, 1, bytes, true};
      ss_pivot_record *own = records + cluster->pivots.begin + part->shape.origin;
      SS_CHECK(factor->local
                   ? ss_local_read_records(factor, (int32_t)(cluster - plan->clusters), p, own)
                   : ss_slab_read_region(factor->parts[0][p], tail, own, bytes));
    }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_factor_read_part(const ss_factor *factor, int32_t side, int32_t part,
                                     void *values) {
  const ss_factor_plan *plan = factor->plan;
  const int64_t bytes = plan->parts[part].size * ss_scalar_size(plan->scalar);
  if (!factor->local)
    return ss_slab_read_region(factor->parts[side][part], (ss_region){0, bytes, 1, bytes, true},
                               values, bytes);
  int32_t cluster = 0;
  while (plan->clusters[cluster].blocks.end <= part)
    cluster++;
  return ss_local_read_part(factor, side, cluster, part, values);
}

/* Side 0 gives the lower triangle, and the last side the upper one. */
static void copy_panel(const ss_factor_plan *plan, ss_panel_shape shape, const void *panel,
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

starsolve_status ss_factor_read_schur(const ss_factor *factor, void *values) {
  const ss_factor_plan *plan = factor->plan;
  const ss_range parts = plan->clusters[plan->cluster_count - 1].factor;
  starsolve_status status = STARSOLVE_SUCCESS;
  char *panel = NULL;
  SS_TRY(ss_ranks_agree(
      plan->group, SS_NEW(panel, plan->parts[parts.begin].size * ss_scalar_size(plan->scalar))));
  for (int32_t p = parts.begin; p < parts.end; p++)
    for (int32_t upper = 0; upper < 2; upper++) {
      if (upper < ss_form_sides(plan->form))
        SS_TRY(ss_factor_read_part(factor, upper, p, panel));
      copy_panel(plan, plan->parts[p].shape, panel, upper, values);
    }
done:
  ss_free(panel);
  return status;
}
