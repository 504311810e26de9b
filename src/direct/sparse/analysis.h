/* From a matrix's pattern to a plan. */
#ifndef SS_DIRECT_SPARSE_ANALYSIS_H
#define SS_DIRECT_SPARSE_ANALYSIS_H

#include "src/direct/pivot/pivoting.h"
#include "src/engine/engine.h"

typedef struct ss_analysis {
  ss_factor_plan plan;
  const char *ordering;
  double factor_nnz, factor_flops; /* without the zeros of relaxed supernodes */
  double memory_bytes;             /* where the factorization will run */
  double order_seconds;
  bool is_whole; /* asked of each analysis: LU is not to use the block triangular form */
} ss_analysis;

/* Plans a factor of type `scalar`. `pivoting` is NULL for Cholesky, and keeps the order that is
 * found. After a failure there is nothing to free. */
starsolve_status ss_analyse(const starsolve_solver *solver, starsolve_scalar scalar,
                            ss_pivoting *pivoting, ss_analysis *analysis);

#endif
