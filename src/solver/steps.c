/* The public steps: analyse, factor and solve. They check their arguments and call the engine. */
#include "src/direct/delegate/delegate.h"
#include "src/solver/solver.h"

starsolve_status starsolve_solver_analyse(starsolve_solver *solver) {
  SS_REQUIRE(solver);
  SS_CHECK(ss_delegate_update(solver));
  return ss_solver_delegate(solver)->engine->analyse(ss_solver_delegate(solver));
}

starsolve_status starsolve_solver_factor_begin(starsolve_solver *solver) {
  SS_REQUIRE(solver);
  SS_CHECK(ss_delegate_update(solver));
  return ss_solver_delegate(solver)->engine->factor_begin(ss_solver_delegate(solver));
}

starsolve_status starsolve_solver_factor(starsolve_solver *solver) {
  SS_REQUIRE(solver);
  SS_CHECK(ss_delegate_update(solver));
  return ss_solver_delegate(solver)->engine->factor(ss_solver_delegate(solver));
}

static bool has_result(starsolve_status status) {
  return !status || status == STARSOLVE_ERROR_TOLERANCE || status == STARSOLVE_ERROR_STOPPED;
}

/* For an engine that works on whole slabs. */
static starsolve_status solve_views(starsolve_solver *solver, ss_transposition transposition,
                                    const starsolve_vector *b, starsolve_vector *x) {
  SS_CHECK(ss_solver_keep_columns(solver, b->columns, &solver->b));
  SS_CHECK(ss_solver_keep_columns(solver, b->columns, &solver->x));
  SS_CHECK(starsolve_vector_copy(b, solver->b));
  const starsolve_status status =
      solver->engine->solve(solver, transposition, solver->b, solver->x);
  if (has_result(status))
    SS_CHECK(starsolve_vector_copy(solver->x, x));
  return status;
}

starsolve_status starsolve_solver_solve_as(starsolve_solver *solver,
                                           starsolve_transposition transposition,
                                           const starsolve_vector *b, starsolve_vector *x) {
  SS_REQUIRE(solver);
  const starsolve_status status =
      ss_solver_check_solve("starsolve_solver_solve", solver->matrix, transposition, b, x);
  SS_CHECK(ss_ranks_agree_on(solver->matrix->context, status,
                             "the number of right-hand sides, or the transposition",
                             (int64_t[]){b ? b->columns : 0, transposition}, 2));
  SS_CHECK(status);
  ss_results *results = &ss_solver_delegate(solver)->results;
  results->backward_error = results->componentwise_error = NAN;
  results->iterations = results->residual = NAN;
  results->reason = NULL;
  SS_CHECK(ss_delegate_update(solver));
  if (!solver->engine->is_iterative && !solver->engine->update_delegate &&
      (b->partial || x->partial || (b != x && b->slab == x->slab)))
    return solve_views(solver, (ss_transposition)transposition, b, x);
  return solver->engine->solve(solver, (ss_transposition)transposition, b, x);
}

starsolve_status starsolve_solver_solve(starsolve_solver *solver, const starsolve_vector *b,
                                        starsolve_vector *x) {
  SS_REQUIRE(solver);
  return starsolve_solver_solve_as(solver, STARSOLVE_PLAIN, b, x);
}

static starsolve_status take_arrays(starsolve_solver *solver, int64_t columns, const void *b,
                                    const void *x) {
  if (columns > 0 && solver->matrix->rows.own > 0 && (!b || !x))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "starsolve_solver_solve_array: %s is NULL",
                    b ? "x" : "b");
  if (columns < 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the number of right-hand sides is negative: %lld",
                    (long long)columns);
  SS_CHECK(ss_solver_keep_columns(solver, columns, &solver->b));
  SS_CHECK(ss_solver_keep_columns(solver, columns, &solver->x));
  /* An iteration may start from x, or be stopped before it has set every column. */
  if (solver->engine->is_iterative)
    SS_CHECK(starsolve_vector_set_values(solver->x, 0, x));
  return starsolve_vector_set_values(solver->b, 0, b);
}

starsolve_status starsolve_solver_solve_array(starsolve_solver *solver, int64_t columns,
                                              const void *b, void *x) {
  SS_REQUIRE(solver);
  const starsolve_context *context = solver->matrix->context;
  SS_CHECK(ss_ranks_agree(context, take_arrays(solver, columns, b, x)));
  const starsolve_status status = starsolve_solver_solve(solver, solver->b, solver->x);
  if (has_result(status))
    SS_CHECK(ss_ranks_agree(context, starsolve_vector_get_values(solver->x, 0, x)));
  return status;
}

starsolve_status starsolve_matrix_solve(starsolve_matrix *matrix, const void *b, void *x) {
  starsolve_solver *solver = NULL;
  SS_CHECK(starsolve_solver_create(matrix, NULL, &solver));
  const starsolve_status status = starsolve_solver_solve_array(solver, 1, b, x);
  starsolve_solver_destroy(solver);
  return status;
}
