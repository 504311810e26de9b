/* The public steps, which the solver's engine carries out. */
#include "src/direct/distributed.h"

#include <inttypes.h>
#include <math.h>

static starsolve_status keep_like_b(const starsolve_solver *solver, int64_t columns,
                                    starsolve_vector **kept) {
  return ss_solver_keep_vector(solver, solver->matrix->scalar, solver->matrix->rows.own, columns,
                               kept);
}

starsolve_status starsolve_solver_analyse(starsolve_solver *solver) {
  SS_REQUIRE(solver);
  return solver->engine->analyse(solver);
}

starsolve_status starsolve_solver_factor_begin(starsolve_solver *solver) {
  SS_REQUIRE(solver);
  return solver->engine->factor_begin(solver);
}

starsolve_status starsolve_solver_factor(starsolve_solver *solver) {
  SS_REQUIRE(solver);
  return solver->engine->factor(solver);
}

starsolve_status ss_solver_check_vectors(const starsolve_matrix *matrix, const starsolve_vector *b,
                                         const starsolve_vector *x) {
  if (!b || !x)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "starsolve_solver_solve: %s is NULL", b ? "x" : "b");
  SS_CHECK(
      ss_vector_check_layout(b, "the right-hand side", matrix->scalar, matrix->rows, b->columns));
  SS_CHECK(ss_vector_check_layout(x, "the solution", matrix->scalar, matrix->rows, b->columns));
  SS_CHECK(ss_vector_check_free(x, "the solution", true));
  if (matrix->kind->check)
    SS_CHECK(matrix->kind->check(matrix, b, x));
  if (ss_vectors_overlap(b, x) && !ss_vectors_coincide(b, x))
    return SS_ERROR(
        STARSOLVE_ERROR_ARGUMENT,
        "the solution overlaps the right-hand side in part; it must be the same or apart");
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_solver_refuse_right_side(const starsolve_solver *solver,
                                             const starsolve_vector *b, int64_t column) {
  const int32_t base = ss_index_base(solver->matrix->flags);
  const char *values =
      (const char *)ss_slab_acquire(b->slab, STARPU_R) + ss_vector_span(b, column).offset;
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int64_t row = 0; row < b->rows && !status; row++) {
    const ss_number value = ss_scalar_load(b->scalar, values, row);
    if (!isfinite(hypot(value.real, value.imaginary)))
      status = SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                        "the right-hand side is %s at row %" PRId64 " of column %" PRId64
                        ", counting from %d",
                        isnan(value.real) || isnan(value.imaginary) ? "NaN" : "infinite",
                        b->layout.first + row + base, column + base, base);
  }
  ss_slab_release(b->slab);
  SS_CHECK(ss_ranks_agree(b->context, status));
  return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "the right-hand side is not finite");
}

static bool has_result(starsolve_status status) {
  return !status || status == STARSOLVE_ERROR_TOLERANCE || status == STARSOLVE_ERROR_STOPPED;
}

static starsolve_status solve_whole(starsolve_solver *solver, ss_transposition transposition,
                                    const starsolve_vector *b, starsolve_vector *x) {
  if (transposition == SS_PLAIN)
    return solver->engine->solve(solver, b, x);
  if (!solver->engine->solve_as)
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "only a direct method solves with the transpose or the adjoint");
  return solver->engine->solve_as(solver, transposition, b, x);
}

/* A direct method works on whole slabs. */
static starsolve_status solve_views(starsolve_solver *solver, ss_transposition transposition,
                                    const starsolve_vector *b, starsolve_vector *x) {
  SS_CHECK(keep_like_b(solver, b->columns, &solver->b));
  SS_CHECK(keep_like_b(solver, b->columns, &solver->x));
  SS_CHECK(starsolve_vector_copy(b, solver->b));
  const starsolve_status status = solve_whole(solver, transposition, solver->b, solver->x);
  if (has_result(status))
    SS_CHECK(starsolve_vector_copy(solver->x, x));
  return status;
}

starsolve_status starsolve_solver_solve_as(starsolve_solver *solver,
                                           starsolve_transposition transposition,
                                           const starsolve_vector *b, starsolve_vector *x) {
  SS_REQUIRE(solver);
  const starsolve_status status =
      (uint32_t)transposition > STARSOLVE_ADJOINT
          ? SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                     "%d is not a transposition; give STARSOLVE_PLAIN, _TRANSPOSED or _ADJOINT",
                     (int)transposition)
          : ss_solver_check_vectors(solver->matrix, b, x);
  SS_CHECK(ss_ranks_agree_on(solver->matrix->context, status,
                             "the number of right-hand sides, or the transposition",
                             (int64_t[]){b ? b->columns : 0, transposition}, 2));
  SS_CHECK(status);
  solver->results.backward_error = solver->results.iterations = solver->results.residual = NAN;
  solver->results.componentwise_error = NAN;
  solver->results.reason = NULL;
  if (solver->engine != &ss_iterative_engine && solver->engine != &ss_distributed_engine &&
      (b->partial || x->partial || (b != x && b->slab == x->slab)))
    return solve_views(solver, (ss_transposition)transposition, b, x);
  return solve_whole(solver, (ss_transposition)transposition, b, x);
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
  SS_CHECK(keep_like_b(solver, columns, &solver->b));
  SS_CHECK(keep_like_b(solver, columns, &solver->x));
  /* An iteration may start from x, or be stopped before it has set every column. */
  if (solver->engine == &ss_iterative_engine)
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
