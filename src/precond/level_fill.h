/* What an incomplete factorization needs beyond the matrix's own entries. */
#ifndef SS_PRECOND_LEVEL_FILL_H
#define SS_PRECOND_LEVEL_FILL_H

#include "src/matrix/matrix.h"

/* The diagonal blocks of a square matrix, with zeros stored for its missing diagonal entries and
 * for the fill up to `level`. The result is to be freed after a failure too. Not collective. */
starsolve_status ss_level_fill(const ss_host_csr *matrix, const ss_cut *blocks, int32_t level,
                               ss_host_csr *filled);

/* For each of the rank's rows of a sparse matrix: 0, or if its diagonal entry is zero or missing,
 * an estimate of its pivot. The array is NULL if no rank has such a row, and otherwise the caller
 * frees it, also after a failure. Collective, and agreed. */
starsolve_status ss_estimate_pivots(const starsolve_matrix *matrix, double **estimates);

#endif
