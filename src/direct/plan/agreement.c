/* Makes ranks agree on the choices of an analysis, and compares their plans by a hash. */
#include "src/direct/plan/agreement.h"

#include "src/comm/ranks.h"
#include "src/direct/plan/distribution.h"

#include <math.h>

bool ss_agree_on_answer(const starsolve_context *group, bool answer) {
  ss_ranks_broadcast(group, 0, &answer, sizeof answer);
  return answer;
}

starsolve_status ss_agree_on_place(const starsolve_context *group, starsolve_status status,
                                   ss_place *allowed) {
  SS_CHECK(ss_ranks_agree(group, status));
  int64_t common[] = {*allowed & SS_ON_CPU, *allowed & SS_ON_CUDA};
  ss_ranks_all_reduce_integers(group, SS_REDUCE_MIN, common, 2);
  *allowed = (ss_place)(common[0] | common[1]);
  if (common[0] || common[1])
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_DEVICE,
                  "a direct method needs the same kind of worker on all ranks, but one has only "
                  "cores and another only a GPU; give them the same option device");
}

static uint64_t mix(uint64_t digest, int64_t number) {
  return (digest ^ digest >> 29 ^ (uint64_t)number) * UINT64_C(0x9e3779b97f4a7c15);
}

static int64_t signature_of(const ss_factor_plan *plan) {
  uint64_t digest = plan->place;
  for (int32_t k = 0; k < plan->n; k++)
    digest = mix(digest, plan->order[k]);
  for (int32_t k = 0; k < plan->n && plan->row_order; k++)
    digest = mix(digest, plan->row_order[k]);
  for (int64_t k = 0; k < 2 * (int64_t)plan->n && plan->scales; k++)
    digest = mix(digest, ilogb(plan->scales[k]));
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    const ss_front_cluster *cluster = &plan->clusters[p];
    const ss_range ranks = plan->distribution->grids[p].ranks;
    const int64_t numbers[] = {cluster->parent,      cluster->panel_width, cluster->fronts.end,
                               cluster->factor_size, ranks.begin,          ranks.end};
    for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++)
      digest = mix(digest, numbers[k]);
  }
  return (int64_t)(digest >> 1);
}

bool ss_plans_agree(const ss_factor_plan *plan, ss_plan_parameters *imposed) {
  const starsolve_context *group = plan->group;
  if (!plan->distribution)
    return true;
  const int64_t capacity = plan->place == SS_ON_CPU ? 0 : plan->paging.arena > 0 ? 1 : 2;
  const int64_t signature = signature_of(plan);
  int64_t least[] = {signature, -signature, capacity * group->ranks + group->rank};
  ss_ranks_all_reduce_integers(group, SS_REDUCE_MIN, least, 3);
  if (least[0] == -least[1])
    return true;
  *imposed = (ss_plan_parameters){plan->place, plan->paging, plan->grain};
  ss_ranks_broadcast(group, (int32_t)(least[2] % group->ranks), imposed, sizeof *imposed);
  return false;
}
