/* The size of a slab of L, and the release of a plan. */
#include "src/direct/plan/plan.h"

#include "src/base/memory.h"
#include "src/direct/blocks/substitution.h"
#include "src/direct/plan/distribution.h"

int64_t ss_plan_size_with_records(const ss_factor_plan *plan, int64_t values, int32_t pivots) {
  const int64_t each = (int64_t)sizeof(ss_pivot_record) / ss_scalar_size(plan->scalar);
  return plan->form == SS_CHOLESKY ? values : ss_records_start(values) + pivots * each;
}

bool ss_plan_is_brief(const ss_factor_plan *plan) {
  const int64_t little = 64 << 20;
  bool is_brief =
      ss_plan_has_one_sweep(plan) && plan->form != SS_CHOLESKY && plan->most_work_bytes <= little;
  for (int32_t p = 0; p < plan->cluster_count; p++)
    is_brief =
        is_brief && ss_cluster_is_subtrees(&plan->clusters[p]) && plan->clusters[p].parent < 0;
  return is_brief;
}

static void free_distribution(ss_factor_distribution *distribution) {
  if (!distribution)
    return;
  void *const arrays[] = {distribution->grids,     distribution->slices,   distribution->transfers,
                          distribution->subblocks, distribution->row_maps, distribution->entries[0],
                          distribution->entries[1]};
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    ss_free(arrays[i]);
  ss_free(distribution);
}

void ss_plan_free(ss_factor_plan *plan) {
  void *const arrays[] = {plan->fronts,        plan->tree,          plan->clusters, plan->children,
                          plan->sweeps,        plan->first_pivot,   plan->parts,    plan->inputs,
                          plan->contributions, plan->child_vectors, plan->order,    plan->maps,
                          plan->entries,       plan->launches,      plan->items,    plan->row_order,
                          plan->scales};
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    ss_free(arrays[i]);
  free_distribution(plan->distribution);
  ss_substitution_free(plan->substitution);
  *plan = (ss_factor_plan){0};
}
