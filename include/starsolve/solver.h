/* Solvers. Each step runs the earlier ones that are still due: solve, factor, analyse. For an
 * iterative method, to factor is to set up the preconditioner and the workspace. On several ranks
 * every call but those that read a statistic or set the monitor is collective, and arrays hold the
 * rank's rows. */
#ifndef STARSOLVE_SOLVER_H
#define STARSOLVE_SOLVER_H

#include <starsolve/matrix.h>

/** Solves A x = b once, for one right-hand side in a plain array, with the context's options.
 * x may be b. */
STARSOLVE_API starsolve_status starsolve_matrix_solve(starsolve_matrix *matrix, const void *b,
                                                      void *x);

/** Creates a solver, which keeps a reference to the matrix. `options` is NULL or overrides the
 * context's. */
STARSOLVE_API starsolve_status starsolve_solver_create(starsolve_matrix *matrix,
                                                       const char *options,
                                                       starsolve_solver **solver);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_solver_destroy(starsolve_solver *solver);

/** Changes options: all that are given or, on an error, none. Work that they outdate is redone
 * at the solver's next use. */
STARSOLVE_API starsolve_status starsolve_solver_set_options(starsolve_solver *solver,
                                                            const char *options);

/** Gives the elimination order, in place of the option `ordering`: order[k] is the unknown to
 * eliminate k-th. The solver may regroup it in ways that keep its fill. `layout` may hold
 * STARSOLVE_INDEX64 and STARSOLVE_ONE_BASED. NULL returns to the option. On several ranks each
 * gives the whole order. */
STARSOLVE_API starsolve_status starsolve_solver_set_ordering(starsolve_solver *solver,
                                                             uint32_t layout, const void *order);

/** Copies out the elimination order that the analysis settled on, in the same form: all of it, on
 * every rank. */
STARSOLVE_API starsolve_status starsolve_solver_get_ordering(starsolve_solver *solver,
                                                             uint32_t layout, void *order);

/* These three give an iterative method its preconditioner, and make method=auto choose one. Each
 * keeps a reference, notices later changes, and replaces what any of them gave before. NULL returns
 * to the option `precond`. */

/** Preconditions with another solver: a factor without refinement, or an iteration from zero that
 * may miss its own rtol. If that solver has one rank and this rank's size, the result is block
 * Jacobi. */
STARSOLVE_API starsolve_status starsolve_solver_set_precond_solver(starsolve_solver *solver,
                                                                   starsolve_solver *inner);

/** Preconditions with the product of a matrix that approximates the inverse, such as a callback. */
STARSOLVE_API starsolve_status starsolve_solver_set_precond_matrix(starsolve_solver *solver,
                                                                   starsolve_matrix *inverse);

/** Builds the option `precond` from the entries of another matrix, which approximates the solver's.
 */
STARSOLVE_API starsolve_status starsolve_solver_set_precond_source(starsolve_solver *solver,
                                                                   starsolve_matrix *source);

/** Told |b - A x| / |b| for one column of b: the true value at iteration 0, and after each
 * iteration the method's own. Returning anything but 0, on any rank, ends the solve. */
typedef int32_t (*starsolve_monitor_callback)(int64_t column, int64_t iteration, double residual,
                                              void *user);

/** Sets the monitor of an iterative method, or removes it with NULL. It runs on the calling thread,
 * which then waits for every iteration, and must not use the solver. */
STARSOLVE_API starsolve_status starsolve_solver_set_monitor(starsolve_solver *solver,
                                                            starsolve_monitor_callback callback,
                                                            void *user);

/** Orders the pattern and plans the tasks. Refuses no value and allocates no factor; the statistics
 * then give the flops and the memory that factoring will take. The present values choose the
 * method, the scales and the matching; factoring analyses again if other values need that. */
STARSOLVE_API starsolve_status starsolve_solver_analyse(starsolve_solver *solver);

/** Factors the matrix's present values, unless that is done, and waits for the outcome.
 * Unless the option singular is solve, a singular matrix gives STARSOLVE_ERROR_SINGULAR, here or in
 * the first solve. It then has a rank and an inertia, but no determinant. With precision=mixed,
 * success says only that the rounded matrix has a factor. */
STARSOLVE_API starsolve_status starsolve_solver_factor(starsolve_solver *solver);

/** Submits that factorization and returns. It may refuse the matrix at once; otherwise the next
 * factor or solve call reports the outcome. */
STARSOLVE_API starsolve_status starsolve_solver_factor_begin(starsolve_solver *solver);

/** Solves A x = b for every column of b, and waits for the backward error. x may be b.
 *
 * Success means that each column meets the option rtol: for a direct method, in its backward error,
 * with a small componentwise one too; for an iterative one, in |b - A x| / |b| with the residual
 * computed afresh, or else the option atol. After STARSOLVE_ERROR_STOPPED, x holds the last
 * iterate; after _TOLERANCE, that or an iteration's initial guess, whichever has the smaller
 * residual. With singular=solve, a singular system gets its solution of least norm, or
 * STARSOLVE_ERROR_SINGULAR if it is inconsistent. When the system is refused, x keeps its values,
 * and b always does unless a solution replaces it. */
STARSOLVE_API starsolve_status starsolve_solver_solve(starsolve_solver *solver,
                                                      const starsolve_vector *b,
                                                      starsolve_vector *x);

/** The same with A, its transpose or its adjoint, from the one factor of a direct method. */
STARSOLVE_API starsolve_status starsolve_solver_solve_as(starsolve_solver *solver,
                                                         starsolve_transposition transposition,
                                                         const starsolve_vector *b,
                                                         starsolve_vector *x);

/** Solves A x = b for plain arrays of `columns` columns, each right after the one before. */
STARSOLVE_API starsolve_status starsolve_solver_solve_array(starsolve_solver *solver,
                                                            int64_t columns, const void *b,
                                                            void *x);

/** Computes the dense Schur complement  A(s,s) - A(s,r) A(r,r)^-1 A(r,s)  of a sparse matrix, where
 * s is the `count` distinct `unknowns`, in their order, and r is the rest. Only A(r,r) must be
 * nonsingular. Column j starts at values[j * stride]; a stride of 0 means `count`. `layout` is as
 * for the order. Every rank gives the same unknowns and gets all the values. It takes a partial
 * factorization of its own, and leaves the solver's as it is.
 *
 * The result is compared with a checked solve. If they differ in the first half of their digits,
 * even with more careful pivoting, the values are set and the status is STARSOLVE_ERROR_TOLERANCE.
 */
STARSOLVE_API starsolve_status starsolve_solver_get_schur_complement(starsolve_solver *solver,
                                                                     int64_t count,
                                                                     const void *unknowns,
                                                                     uint32_t layout,
                                                                     int64_t stride, void *values);

/** Reads a numeric statistic, such as "backward_error" or "log_abs_det". One that no step has
 * produced yet gives STARSOLVE_ERROR_STATE. The first to read a factor's determinant, inertia or
 * rank may wait for a test of singularity. The manual lists them all. */
STARSOLVE_API starsolve_status starsolve_solver_get_stat(const starsolve_solver *solver,
                                                         const char *name, double *value);

/** Reads a text statistic, what the analysis chose: "method", "ordering", "precision", "precond",
 * "device" ("cpu", "cuda" or "cpu+cuda"); or "reason", why the latest iteration ended. The text is
 * a constant. */
STARSOLVE_API starsolve_status starsolve_solver_get_stat_text(const starsolve_solver *solver,
                                                              const char *name, const char **text);

#endif
