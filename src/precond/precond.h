/* Preconditioners: maps that approximate the inverse of a square matrix. */
#ifndef SS_PRECOND_PRECOND_H
#define SS_PRECOND_PRECOND_H

#include "src/matrix/matrix.h"

typedef struct ss_precond_request {
  const starsolve_matrix *matrix; /* whose entries are used */
  ss_map *map;                    /* the matrix, open; it outlives the preconditioner */
  const ss_options *options;
  ss_queue queue; /* for the set-up, which may wait on its sequence */
  bool definite;  /* the method needs a Hermitian positive definite preconditioner */
} ss_precond_request;

/* What a set-up found out. NaN where it does not apply. */
typedef struct ss_precond_facts {
  double largest_eigenvalue; /* Chebyshev's estimate */
  double shift;              /* added to the diagonal, as a fraction of it, for IC(0) to exist */
} ss_precond_facts;

/* Sets up the one that `kind`, a value of the option precond, names: Jacobi, point-block Jacobi,
 * Chebyshev, IC(0) or ILU(0). It is cut like the request's map. Collective, and agreed. */
starsolve_status ss_precond_open(int32_t kind, const ss_precond_request *request,
                                 ss_precond_facts *facts, ss_map **map);

#endif
