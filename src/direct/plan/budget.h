/* The memory budget of a factorization. On GPUs the factor is held whole, or else it is paged
 * (out of core): its slabs pass through an arena on the GPU, and the host keeps the rest. */
#ifndef SS_DIRECT_PLAN_BUDGET_H
#define SS_DIRECT_PLAN_BUDGET_H

#include "src/direct/plan/plan.h"
#include "src/matrix/matrix.h"

/* The available memory, in bytes. What the matrix has taken counts as available. */
typedef struct ss_budget {
  int32_t devices;
  double device; /* on the fullest GPU */
  double spare;  /* of that, what must be left to CUDA */
  double host;
} ss_budget;

/* It leaves out the GPUs from the first that is much fuller than those before it, and all of them
 * unless the place has them. */
ss_budget ss_budget_measure(const starsolve_matrix *matrix, ss_place place);

/* The arena for a plan that was made to be held whole, and does not fit. */
ss_paging ss_budget_choose_paging(const ss_factor_plan *whole, const ss_supernodes *supernodes,
                                  ss_csr_shape matrix, ss_budget budget);

/* The most memory that factoring takes, on the workers' side and, if it is paged, on the host. */
double ss_plan_bytes(const ss_factor_plan *plan, ss_csr_shape matrix);

/* Refuses a plan that exceeds the budget. An arena may shrink to fit. */
starsolve_status ss_budget_enforce(ss_factor_plan *plan, ss_csr_shape matrix, ss_budget budget);

/* Whether the GPUs' free memory has changed so much that a plan should be made again. */
bool ss_budget_has_changed(ss_factor_plan *plan, ss_csr_shape matrix, ss_budget budget);

/* Refuses a factorization of so many bytes, if that is more than the place has now. */
starsolve_status ss_budget_check_fits(ss_place place, double bytes);

/* Refuses a limit on the address space that leaves too little for BLAS's buffers. */
starsolve_status ss_budget_check_blas(void);

#endif
