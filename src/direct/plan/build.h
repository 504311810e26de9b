/* From the assembly tree to a plan. */
#ifndef SS_DIRECT_PLAN_BUILD_H
#define SS_DIRECT_PLAN_BUILD_H

#include "src/direct/plan/budget.h"

typedef struct ss_plan_input {
  const ss_elimination *elimination;
  ss_supernodes *supernodes;
  const ss_options *options;
  ss_place allowed;
  ss_csr_shape matrix;
  ss_budget budget;
  const ss_plan_parameters *imposed; /* NULL, or another rank's, to be used as they are */
} ss_plan_input;

/* The plan comes with its scalar, form, group, n and schur_size. If nothing fits the budget, the
 * result is the plan that needs least. It overwrites the supernodes. After a failure, free the
 * plan. */
starsolve_status ss_plan_build(ss_jobs *jobs, const ss_plan_input *input, const ss_pattern *pattern,
                               ss_factor_plan *plan);

/* The first half of that: it chooses the workers, the GPUs and the grain, and plans as far as the
 * sizes. `front_of` gets the front of each supernode. */
starsolve_status ss_plan_fit(const ss_plan_input *input, ss_factor_plan *plan, int32_t *front_of);

#endif
