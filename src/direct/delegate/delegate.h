/* Engines that hand their work to a delegate: a sparse solver for a copy of the matrix.
 *
 * For a distributed matrix the copy is replicated on every rank. The delegates then take the same
 * decisions and see whole vectors, and only the factor and the work on it are distributed. For
 * method=ldlt on a dense matrix it is a sparse matrix with every entry stored. */
#ifndef SS_DIRECT_DELEGATE_DELEGATE_H
#define SS_DIRECT_DELEGATE_DELEGATE_H

#include "src/direct/direct.h"

/* All are collective. The solver's `version` is that of the values in the copy. */

/* Brings the delegate up to date, if the engine has one. */
starsolve_status ss_delegate_update(starsolve_solver *solver);

/* The steps of both engines. */
void ss_delegate_reset(starsolve_solver *solver);
void ss_delegate_describe(const starsolve_solver *solver, ss_description *description);

/* dense_ldlt.c: creates a solver for a sparse copy of a dense solver's matrix, or if there is one,
 * gives it the present values. */
starsolve_status ss_dense_copy_to_sparse(const starsolve_solver *solver, starsolve_solver **sparse);

typedef starsolve_status (*ss_replicated_step)(starsolve_solver *delegate,
                                               const starsolve_vector *b, starsolve_vector *x,
                                               void *argument);

/* distributed.c: runs `step` on whole vectors, with the solver that has the factor. That must be up
 * to date. If the matrix is distributed, it gathers b first and keeps its own rows of x. */
starsolve_status ss_run_replicated(starsolve_solver *solver, ss_replicated_step step,
                                   const starsolve_vector *b, starsolve_vector *x, void *argument);

#endif
