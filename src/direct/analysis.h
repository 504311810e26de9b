/* From a matrix's pattern to a plan. */
#ifndef SS_DIRECT_ANALYSIS_H
#define SS_DIRECT_ANALYSIS_H

#include "src/direct/plan.h"

typedef struct ss_analysis {
  ss_plan plan;
  const char *ordering;
  double factor_nnz, factor_flops; /* without the zeros of relaxed supernodes */
  double memory_bytes;             /* where the factorization will run */
  double order_seconds;
} ss_analysis;

/* `scalar` is the factor's. `given_order` is NULL or a permutation. After a failure there is
 * nothing to free. */
starsolve_status ss_analyse(const starsolve_matrix *matrix, starsolve_scalar scalar,
                            const ss_options *options, const int32_t *given_order,
                            ss_analysis *analysis);

#endif
