/* The preconditioners behind ss_precond_open(). Each is collective and agreed, and on failure may
 * leave a half-built map, which its caller closes. */
#ifndef SS_PRECOND_KINDS_H
#define SS_PRECOND_KINDS_H

#include "src/precond/precond.h"

starsolve_status ss_jacobi_open(const ss_precond_request *request, ss_map **map);
starsolve_status ss_point_block_open(const ss_precond_request *request, ss_map **map);
starsolve_status ss_chebyshev_open(const ss_precond_request *request, double *largest_eigenvalue,
                                   ss_map **map);
/* IC(0) if `cholesky`, or else ILU(0). */
starsolve_status ss_incomplete_open(const ss_precond_request *request, bool cholesky, double *shift,
                                    ss_map **map);

/* The inverse of the matrix's diagonal, as Jacobi has it. The caller destroys the column, also
 * after a failure. */
starsolve_status ss_jacobi_scale(const ss_precond_request *request, ss_column *scale);

/* The number by which the caller knows one of this rank's rows. */
static inline long long ss_precond_row_name(const starsolve_matrix *matrix, int64_t row) {
  return matrix->rows.first + row + ss_index_base(matrix->flags);
}

/* Waits for the set-up's tasks, and agrees on the first failure. */
starsolve_status ss_precond_settle(const ss_precond_request *request, starsolve_status status);

#endif
