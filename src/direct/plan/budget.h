/* Fits a factorization to the memory that there is. On GPUs it is held whole, or else it is paged:
 * its slabs take turns in an arena, and the host keeps the rest. */
#ifndef SS_DIRECT_PLAN_BUDGET_H
#define SS_DIRECT_PLAN_BUDGET_H

#include "src/direct/numeric/factor.h"
#include "src/matrix/matrix.h"

/* The memory to be had, in bytes. What the matrix has taken counts as free. */
typedef struct ss_budget {
  int32_t devices;
  double device; /* on the fullest GPU */
  double spare;  /* of that, what must be left to CUDA */
  double host;
} ss_budget;

/* It leaves out the GPUs from the first that is much fuller than those before it, and all of them
 * unless the place has them. */
ss_budget ss_budget_measure(const starsolve_matrix *matrix, ss_place place);

typedef struct ss_plan_input {
  const ss_elimination *elimination;
  const ss_supernodes *supernodes;
  const ss_options *options;
  ss_place allowed;
  ss_csr_shape matrix;
  ss_budget budget;
  const ss_plan_parameters *imposed; /* NULL, or another rank's, which then stand */
} ss_plan_input;

/* Chooses the place, the GPUs and the grain, and plans as far as the sizes. The plan comes with its
 * scalar, form, group, n and schur_size. If nothing fits, it is the plan that needs least. */
starsolve_status ss_plan_fit(const ss_plan_input *input, ss_factor_plan *plan, int32_t *front_of);

/* The most memory that factoring takes, on the workers' side and, if it is paged, on the host. */
double ss_plan_bytes(const ss_factor_plan *plan, ss_csr_shape matrix);

/* Refuses a plan that needs more than is offered. An arena may shrink to fit. */
starsolve_status ss_budget_enforce(ss_factor_plan *plan, ss_csr_shape matrix, ss_budget budget);

/* Whether the room on the GPUs has changed so much that a plan should be made again. */
bool ss_budget_has_changed(ss_factor_plan *plan, ss_csr_shape matrix, ss_budget budget);

/* How many GPUs a plan uses, of `present`. */
static inline int32_t ss_plan_devices(const ss_factor_plan *plan, int32_t present) {
  return plan->blocks > 1 && present > 1 ? (plan->blocks < present ? plan->blocks : present) : 1;
}

/* reserve.c: takes the memory of a factor whose place is the GPUs, before its parts are made. */
starsolve_status ss_factor_reserve_devices(ss_factor *factor);

/* Makes sure of a solve's workspace. One that cannot be made `smaller` is allowed more. */
starsolve_status ss_factor_reserve_workspace(ss_factor *factor, int64_t bytes, bool smaller);

/* Before a factorization, so that the last one's L is not copied to the host. */
void ss_factor_discard_paged(const ss_factor *factor);

/* The factorization has no more use for a part of L, so it is the first to go to the host. */
void ss_factor_page_out(const ss_factor *factor, int32_t part);

#endif
