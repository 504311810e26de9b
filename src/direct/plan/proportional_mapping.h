/* Divides a plan's clusters among ranks, or among the GPUs of one. */
#ifndef SS_DIRECT_PLAN_PROPORTIONAL_MAPPING_H
#define SS_DIRECT_PLAN_PROPORTIONAL_MAPPING_H

#include "src/direct/plan/plan.h"

/* Gives each cluster a run of the `processors`; a forest gets one. It needs the clusters' costs and
 * sizes.
 */
starsolve_status ss_proportional_mapping(const ss_factor_plan *plan, int32_t processors,
                                         ss_range *processors_of_cluster);

#endif
