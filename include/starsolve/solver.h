/* Solvers. Each step runs the earlier ones that are still due: solve, factor, analyse. */
#ifndef STARSOLVE_SOLVER_H
#define STARSOLVE_SOLVER_H

#include <starsolve/core.h>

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
 * STARSOLVE_INDEX64 and STARSOLVE_ONE_BASED. NULL returns to the option. */
STARSOLVE_API starsolve_status starsolve_solver_set_ordering(starsolve_solver *solver,
                                                             uint32_t layout, const void *order);

/** Copies out the elimination order that the analysis settled on, in the same form. */
STARSOLVE_API starsolve_status starsolve_solver_get_ordering(starsolve_solver *solver,
                                                             uint32_t layout, void *order);

/** Orders the pattern and plans the tasks. Judges no value and allocates no factor; the statistics
 * then give the flops and the memory that factoring will take. */
STARSOLVE_API starsolve_status starsolve_solver_analyse(starsolve_solver *solver);

/** Factors the matrix's present values, unless that is done, and waits for the outcome.
 * With precision=mixed, success says only that the rounded matrix is positive definite. */
STARSOLVE_API starsolve_status starsolve_solver_factor(starsolve_solver *solver);

/** Submits that factorization and returns. It may refuse the matrix at once; otherwise the next
 * factor or solve call reports the outcome. */
STARSOLVE_API starsolve_status starsolve_solver_factor_begin(starsolve_solver *solver);

/** Solves A x = b for every column of b, and waits for the backward error. x may be b.
 *
 * Success means that each column meets the option rtol: for a direct method, in its backward error.
 * After STARSOLVE_ERROR_TOLERANCE, x holds the last iterate. When the matrix is refused, x keeps
 * its values, and b always does unless a solution replaces it. */
STARSOLVE_API starsolve_status starsolve_solver_solve(starsolve_solver *solver,
                                                      const starsolve_vector *b,
                                                      starsolve_vector *x);

/** The same for plain arrays of `columns` columns, each right after the one before. */
STARSOLVE_API starsolve_status starsolve_solver_solve_array(starsolve_solver *solver,
                                                            int64_t columns, const void *b,
                                                            void *x);

/** Reads a numeric statistic, such as "backward_error" or "log_abs_det". One that no step has
 * produced yet gives STARSOLVE_ERROR_STATE. The manual lists them all. */
STARSOLVE_API starsolve_status starsolve_solver_get_stat(const starsolve_solver *solver,
                                                         const char *name, double *value);

/** Reads a text statistic, what the analysis chose: "method", "ordering", "precision", "device"
 * ("cpu", "cuda" or "cpu+cuda"). The text is a constant. */
STARSOLVE_API starsolve_status starsolve_solver_get_stat_text(const starsolve_solver *solver,
                                                              const char *name, const char **text);

#endif
