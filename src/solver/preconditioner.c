/* What a caller gives an iterative solver beside its options: a preconditioner of their own, as a
 * solver, a matrix or a matrix to build it from, and a monitor. */
#include "src/solver/solver.h"

#include <inttypes.h>

/* If `may_be_local`, a matrix of a single rank stands for this rank's diagonal block. */
static starsolve_status check_matches(const starsolve_matrix *matrix, const starsolve_matrix *other,
                                      bool may_be_local) {
  const bool is_local = may_be_local && other->context->ranks == 1;
  if (other->scalar != matrix->scalar)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the preconditioner holds %s values, but the matrix %s",
                    ss_scalar_name(other->scalar), ss_scalar_name(matrix->scalar));
  if (other->rows.own != matrix->rows.own || other->columns.own != matrix->rows.own)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the preconditioner is %" PRId64 " x %" PRId64 ", but the matrix has %" PRId64
                    " rows",
                    other->rows.own, other->columns.own, matrix->rows.own);
  if (!is_local && other->context != matrix->context &&
      (other->context->ranks > 1 || matrix->context->ranks > 1))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "a preconditioner on several ranks must have the matrix's context");
  return STARSOLVE_SUCCESS;
}

static starsolve_status replace(starsolve_solver *solver, starsolve_status status,
                                starsolve_solver *inner, starsolve_matrix *inverse,
                                starsolve_matrix *source) {
  const ss_engine *engine = NULL;
  const int64_t given[] = {inner != NULL, inverse != NULL, source != NULL,
                           inner && inner->matrix->context->ranks == 1};
  if (!status)
    status = ss_solver_choose_engine(solver->matrix, &solver->options, inner || inverse || source,
                                     &engine);
  SS_CHECK(
      ss_ranks_agree_on(solver->matrix->context, status, "the kind of preconditioner", given, 4));
  SS_CHECK(status);
  ss_solver_reset(solver);
  if (inner)
    inner->references++;
  if (inverse)
    ss_matrix_retain(inverse);
  if (source)
    ss_matrix_retain(source);
  starsolve_solver_destroy(solver->precond_solver);
  starsolve_matrix_destroy(solver->precond_matrix);
  starsolve_matrix_destroy(solver->precond_source);
  solver->precond_solver = inner;
  solver->precond_matrix = inverse;
  solver->precond_source = source;
  solver->engine = engine;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_solver_set_precond_solver(starsolve_solver *solver,
                                                     starsolve_solver *inner) {
  SS_REQUIRE(solver);
  starsolve_status status =
      inner ? check_matches(solver->matrix, inner->matrix, true) : STARSOLVE_SUCCESS;
  for (const starsolve_solver *link = inner; link; link = link->precond_solver)
    if (link == solver)
      status = SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                        "a solver cannot precondition itself, even through others");
  return replace(solver, status, inner, NULL, NULL);
}

starsolve_status starsolve_solver_set_precond_matrix(starsolve_solver *solver,
                                                     starsolve_matrix *inverse) {
  SS_REQUIRE(solver);
  return replace(solver,
                 inverse ? check_matches(solver->matrix, inverse, false) : STARSOLVE_SUCCESS, NULL,
                 inverse, NULL);
}

starsolve_status starsolve_solver_set_precond_source(starsolve_solver *solver,
                                                     starsolve_matrix *source) {
  SS_REQUIRE(solver);
  return replace(solver, source ? check_matches(solver->matrix, source, false) : STARSOLVE_SUCCESS,
                 NULL, NULL, source);
}

starsolve_status starsolve_solver_set_monitor(starsolve_solver *solver,
                                              starsolve_monitor_callback callback, void *user) {
  SS_REQUIRE(solver);
  solver->monitor = callback;
  solver->monitor_user = user;
  return STARSOLVE_SUCCESS;
}
