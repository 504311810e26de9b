/* One step of smoothed aggregation. */
#ifndef SS_PRECOND_AMG_COARSEN_H
#define SS_PRECOND_AMG_COARSEN_H

#include "src/matrix/matrix.h"

/* Refuses a sparse matrix whose diagonal is not positive, or that is not Hermitian up to rounding.
 * Collective, and agreed. */
starsolve_status ss_amg_check(const starsolve_matrix *matrix);

/* P, its adjoint, and P^H A P with its near-null space. Where a column of P is zero, that has 1 on
 * the diagonal. They are all NULL if no point needs an aggregate, or if the step `stalls`. */
typedef struct ss_coarsening {
  starsolve_matrix *prolongation, *restriction, *coarse;
  bool stalls; /* too many points have their neighbours on other ranks */
} ss_coarsening;

/* The matrix has a positive diagonal. `largest` is about the largest eigenvalue of D^-1 A.
 * Collective, and agreed. The caller destroys the matrices, after a failure too. */
starsolve_status ss_amg_coarsen(const starsolve_matrix *matrix, ss_modes modes, double threshold,
                                double largest, ss_coarsening *result);

#endif
