#include "src/direct/plan/agreement.h"

#include "src/comm/ranks.h"
#include "src/direct/plan/division.h"

#include <math.h>

bool ss_accord_decide(const starsolve_context *group, bool answer) {
  ss_ranks_broadcast(group, 0, &answer, sizeof answer);
  return answer;
}

starsolve_status ss_accord_allow(const starsolve_context *group, starsolve_status status,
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

static int64_t signature_of(const ss_plan *plan) {
  uint64_t digest = plan->place;
  for (int32_t k = 0; k < plan->n; k++)
    digest = mix(digest, plan->order[k]);
  for (int32_t k = 0; k < plan->n && plan->row_order; k++)
    digest = mix(digest, plan->row_order[k]);
  for (int64_t k = 0; k < 2 * (int64_t)plan->n && plan->scales; k++)
    digest = mix(digest, ilogb(plan->scales[k]));
  for (int32_t p = 0; p < plan->piece_count; p++) {
    const ss_piece *piece = &plan->pieces[p];
    const ss_range ranks = plan->division->grids[p].ranks;
    const int64_t numbers[] = {piece->parent,      piece->panel_width, piece->fronts.end,
                               piece->factor_size, ranks.begin,        ranks.end};
    for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++)
      digest = mix(digest, numbers[k]);
  }
  return (int64_t)(digest >> 1);
}

bool ss_accord_compare(const ss_plan *plan, ss_choices *model) {
  const starsolve_context *group = plan->group;
  if (!plan->division)
    return true;
  const int64_t room = plan->place == SS_ON_CPU ? 0 : plan->paging.arena > 0 ? 1 : 2;
  const int64_t signature = signature_of(plan);
  int64_t least[] = {signature, -signature, room * group->ranks + group->rank};
  ss_ranks_all_reduce_integers(group, SS_REDUCE_MIN, least, 3);
  if (least[0] == -least[1])
    return true;
  *model = (ss_choices){plan->place, plan->paging, plan->grain};
  ss_ranks_broadcast(group, (int32_t)(least[2] % group->ranks), model, sizeof *model);
  return false;
}
