/* Lets multigrid take a singular matrix that is positive semidefinite. */
#ifndef SS_PRECOND_MULTIGRID_NULL_PIVOTS_H
#define SS_PRECOND_MULTIGRID_NULL_PIVOTS_H

#include "codelets/precond/precond.h"
#include "src/precond/precond.h"

/* The values of v^H C v / v^H S v that count as zero. */
ss_null_range ss_null_range_of(starsolve_scalar scalar);

/* After the Galerkin product of the request's matrix: finds the `diagonal_sizes` of the coarse
 * one, and replaces those of its diagonal entries that are only rounding errors. Collective,
 * and agreed. */
starsolve_status ss_level_carry_sizes(const ss_precond_request *request,
                                      const starsolve_matrix *restriction,
                                      starsolve_matrix *coarse);

/* Gives them to the copy that the first rank has gathered; `whole` is NULL on the others.
 * Collective, and agreed. */
starsolve_status ss_gather_sizes(const starsolve_matrix *matrix, starsolve_matrix *whole);

/* The inverse of a Hermitian sparse matrix of one rank, or a generalized inverse that is positive
 * definite. A request that `is_general` takes any matrix with a stored diagonal. It changes the
 * diagonal of `whole`. The request gives the options and the place. */
starsolve_status ss_semidefinite_open(const ss_precond_request *request, starsolve_matrix *whole,
                                      ss_map **map);

#endif
