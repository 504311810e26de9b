/* From a matrix's pattern to a plan. */
#ifndef SS_DIRECT_SPARSE_ANALYSIS_H
#define SS_DIRECT_SPARSE_ANALYSIS_H

#include "src/direct/pivot/pivoting.h"

typedef struct ss_analysis {
  ss_factor_plan plan;
  const char *ordering;
  double factor_nnz, factor_flops; /* without the zeros of relaxed supernodes */
  double memory_bytes;             /* where the factorization will run */
  double order_seconds;
} ss_analysis;

typedef struct ss_analysis_input {
  const starsolve_matrix *matrix;
  starsolve_context *group; /* as in the plan */
  starsolve_scalar scalar;  /* of the factor */
  const ss_options *options;
  const int32_t *given_order; /* NULL or a permutation */
  ss_pivoting *pivoting;      /* NULL for Cholesky. It keeps the order that is found. */
} ss_analysis_input;

/* After a failure there is nothing to free. */
starsolve_status ss_analyse(const ss_analysis_input *input, ss_analysis *analysis);

#endif
