/* Divides a plan's pieces among ranks, or among the GPUs of one. */
#ifndef SS_DIRECT_PLAN_PROPORTIONAL_MAPPING_H
#define SS_DIRECT_PLAN_PROPORTIONAL_MAPPING_H

#include "src/direct/plan/plan.h"

/* Gives each piece a run of the `takers`; a forest gets one. It needs the pieces' costs and sizes.
 */
starsolve_status ss_plan_share(const ss_plan *plan, int32_t takers, ss_range *takers_of_piece);

#endif
