/* What p-multigrid asks of finite elements beyond a discretization's levels. These are declared
 * here and defined in src/space/problem. Those that return a status are collective, and agreed. */
#ifndef SS_PRECOND_PMG_PROBLEM_H
#define SS_PRECOND_PMG_PROBLEM_H

#include "src/matrix/matrix.h"

/* Whether it is an operator with a term on a space's restriction. */
bool ss_matrix_is_on_space(const starsolve_matrix *matrix);

/* The discretization of such an operator, with its present parameters, in double precision alone.
 * The caller destroys it, before the operator. */
starsolve_status ss_discretization_derive(const starsolve_matrix *matrix,
                                          ss_discretization **discretization);

/* The rows of the cells that the diagonal cannot smooth. `matrix` is R A R', and the others are the
 * sparse R, which picks those rows, and R'. */
typedef struct ss_subdomain {
  starsolve_matrix *matrix, *restriction, *extension;
} ss_subdomain;

/* Leaves it zero unless factoring it is expected to save time on these workers. The caller destroys
 * the matrices, also after a failure. */
starsolve_status ss_discretization_subdomain(ss_discretization *discretization, ss_place place,
                                             ss_subdomain *subdomain);

#endif
