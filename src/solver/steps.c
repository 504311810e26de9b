/* The public steps, which the solver's engine carries out. */
#include "src/solver/solver.h"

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

starsolve_status starsolve_solver_solve(starsolve_solver *solver, const starsolve_vector *b,
                                        starsolve_vector *x) {
  SS_REQUIRE(solver);
  SS_REQUIRE(b);
  SS_REQUIRE(x);
  const starsolve_matrix *matrix = solver->matrix;
  SS_CHECK(
      ss_vector_check_spread(b, "the right-hand side", matrix->scalar, matrix->rows, b->columns));
  SS_CHECK(ss_vector_check_spread(x, "the solution", matrix->scalar, matrix->rows, b->columns));
  solver->results.backward_error = solver->results.iterations = NAN;
  return solver->engine->solve(solver, b, x);
}

starsolve_status starsolve_solver_solve_array(starsolve_solver *solver, int64_t columns,
                                              const void *b, void *x) {
  SS_REQUIRE(solver);
  if (columns > 0 && solver->matrix->rows.own > 0) {
    SS_REQUIRE(b);
    SS_REQUIRE(x);
  }
  SS_CHECK(keep_like_b(solver, columns, &solver->b));
  SS_CHECK(keep_like_b(solver, columns, &solver->x));
  SS_CHECK(starsolve_vector_set_values(solver->b, 0, b));
  const starsolve_status status = starsolve_solver_solve(solver, solver->b, solver->x);
  if (!status || status == STARSOLVE_ERROR_TOLERANCE)
    SS_CHECK(starsolve_vector_get_values(solver->x, 0, x));
  return status;
}

starsolve_status starsolve_matrix_solve(starsolve_matrix *matrix, const void *b, void *x) {
  starsolve_solver *solver = NULL;
  SS_CHECK(starsolve_solver_create(matrix, NULL, &solver));
  const starsolve_status status = starsolve_solver_solve_array(solver, 1, b, x);
  starsolve_solver_destroy(solver);
  return status;
}
