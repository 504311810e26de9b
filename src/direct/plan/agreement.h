/* How ranks whose cores, GPUs, memory or options differ come to one plan. These calls are
 * collective, and do nothing on one rank. */
#ifndef SS_DIRECT_PLAN_AGREEMENT_H
#define SS_DIRECT_PLAN_AGREEMENT_H

#include "src/direct/plan/plan.h"

/* The first rank's answer. */
bool ss_agree_on_answer(const starsolve_context *group, bool answer);

/* Leaves the kinds of workers that all allow. It agrees on `status` first. */
starsolve_status ss_agree_on_place(const starsolve_context *group, starsolve_status status,
                                   ss_place *allowed);

/* Whether all have the same clusters, on the same ranks. If not, `imposed` gets the parameters
 * of the rank with the least memory on its GPU, for all to plan with again. */
bool ss_plans_agree(const ss_factor_plan *plan, ss_plan_parameters *imposed);

#endif
