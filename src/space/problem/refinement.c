/* Iterative refinement against the matrix-free operator.
 *
 * A thin wall or a slender bar moves far and strains little. Rounding an assembled matrix's entries
 * then changes the solution in its fifth digit, and rounding the solution alone leaves a large
 * residual. The operator takes gradients first and has no such error, so the corrections converge,
 * and their size measures the error where the residual cannot. */
#include "src/engine/engine.h"
#include "src/space/problem/problem.h"

#include <starsolve/matrix.h>

enum { MOST_STEPS = 8 };

/* Whether the solve has ended at the limit of rounding, with no tolerance from the caller. */
static bool has_stagnated(const starsolve_solver *solver, starsolve_status status) {
  const char *reason = solver->results.reason;
  return status == STARSOLVE_ERROR_TOLERANCE && solver->options.rtol == SS_AUTO && reason &&
         strcmp(reason, "stagnation") == 0 && solver->results.residual < 0.1;
}

/* Adds one correction to x, and gives its size over that of x. `total` has the solves so far. */
static starsolve_status correct(const starsolve_problem *problem, const starsolve_vector *b,
                                starsolve_vector *x, starsolve_vector *const work[2],
                                ss_results *total, double *change) {
  starsolve_solver *solver = problem->solver;
  const starsolve_context *context = problem->space->context;
  const ss_results *latest = &ss_solver_delegate(solver)->results;
  double size = 0;
  SS_CHECK(starsolve_matrix_apply(problem->matrix, x, work[0]));
  SS_CHECK(ss_ranks_agree(context, starsolve_vector_axpby(work[0], 1, 0, b, -1, 0)));
  const starsolve_status status = starsolve_solver_solve(solver, work[0], work[1]);
  total->solve_seconds += latest->solve_seconds;
  total->iterations += latest->iterations;
  SS_CHECK(has_stagnated(solver, status) ? STARSOLVE_SUCCESS : status);
  SS_CHECK(ss_ranks_agree(context, starsolve_vector_axpy(x, 1, 0, work[1])));
  SS_CHECK(starsolve_vector_norm(work[1], STARSOLVE_NORM_INFINITY, change));
  SS_CHECK(starsolve_vector_norm(x, STARSOLVE_NORM_INFINITY, &size));
  *change = *change == 0 ? 0 : *change / size;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_problem_refine(const starsolve_problem *problem, starsolve_status status,
                                   const starsolve_vector *b, starsolve_vector *x) {
  const double wanted = 1e-7, accepted = 1e-5;
  starsolve_solver *solver = problem->solver;
  const bool is_direct = !solver->engine->is_iterative;
  if (!(is_direct ? !status : has_stagnated(solver, status)))
    return status;
  ss_results *results = &ss_solver_delegate(solver)->results, total = *results;
  starsolve_vector *work[2] = {NULL, NULL};
  double change = 1, before = INFINITY;
  for (int32_t k = 0; k < 2; k++)
    SS_TRY(starsolve_vector_create(problem->space->context, STARSOLVE_F64, b->rows, 1, &work[k]));
  for (int32_t step = 0; step < MOST_STEPS && change > wanted && change < before / 2; step++) {
    before = change;
    SS_TRY(correct(problem, b, x, work, &total, &change));
  }
  if (!(change <= accepted))
    SS_TRY(SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                    "the problem is too ill-conditioned for double precision: refinement still "
                    "changes the solution by %.1e of its size; give its thinnest parts, or its "
                    "materials, less extreme proportions",
                    change));
  total.reason = is_direct ? total.reason : "rounding limit";
  *results = total;
done:
  starsolve_vector_destroy(work[0]);
  starsolve_vector_destroy(work[1]);
  return status;
}
