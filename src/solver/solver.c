/* Creates and destroys a solver, and takes its options and its elimination order. */
#include "src/solver/solver.h"

#include "src/base/memory.h"
#include "src/matrix/sparse/sparse.h"

#include <inttypes.h>

void ss_solver_reset(starsolve_solver *solver) {
  solver->engine->reset(solver);
  solver->stage = SS_STAGE_NEW;
  solver->results.reason = NULL;
  ss_statistics_clear(&solver->results, offsetof(ss_results, reason));
}

starsolve_status ss_solver_create(starsolve_matrix *matrix, const ss_options *options,
                                  starsolve_solver **solver) {
  const ss_engine *engine = NULL;
  if (matrix->rows.total != matrix->columns.total)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the matrix has %" PRId64 " rows and %" PRId64
                    " columns, but a solver needs a square one",
                    matrix->rows.total, matrix->columns.total);
  if (matrix->rows.signature != matrix->columns.signature)
    return SS_ERROR(
        STARSOLVE_ERROR_ARGUMENT,
        "a solver needs a matrix whose columns are distributed over the ranks like its rows");
  SS_CHECK(ss_solver_choose_engine(matrix, options, false, &engine));
  starsolve_solver *made = NULL;
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  made->references = 1;
  made->engine = engine;
  made->matrix = ss_matrix_retain(matrix);
  made->group = matrix->context;
  made->options = *options;
  ss_sequence_init(&made->sequence, matrix->context);
  ss_solver_reset(made);
  *solver = made;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_solver_create(starsolve_matrix *matrix, const char *options,
                                         starsolve_solver **solver) {
  SS_REQUIRE(solver);
  *solver = NULL;
  SS_REQUIRE(matrix);
  ss_options parsed = matrix->context->options;
  starsolve_status status = ss_options_parse(&parsed, options);
  status =
      ss_ranks_agree(matrix->context, status ? status : ss_solver_create(matrix, &parsed, solver));
  if (status) {
    starsolve_solver_destroy(*solver);
    *solver = NULL;
  }
  return status;
}

starsolve_status starsolve_solver_destroy(starsolve_solver *solver) {
  while (solver && !ss_process_is_inherited() && --solver->references == 0) {
    starsolve_solver *inner = solver->precond_solver;
    ss_solver_reset(solver);
    ss_sequence_close(&solver->sequence);
    starsolve_vector_destroy(solver->b);
    starsolve_vector_destroy(solver->x);
    starsolve_matrix_destroy(solver->precond_matrix);
    starsolve_matrix_destroy(solver->precond_source);
    starsolve_matrix_destroy(solver->matrix);
    ss_free(solver->given_order);
    ss_free(solver);
    solver = inner;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_solver_set_options(starsolve_solver *solver, const char *options) {
  SS_REQUIRE(solver);
  const starsolve_context *context = solver->matrix->context;
  const bool preconditioned =
      solver->precond_solver || solver->precond_matrix || solver->precond_source;
  const ss_engine *engine = solver->engine;
  ss_options parsed = solver->options;
  const starsolve_status status = ss_options_parse(&parsed, options);
  SS_CHECK(ss_ranks_agree(
      context,
      status ? status : ss_solver_choose_engine(solver->matrix, &parsed, preconditioned, &engine)));
  int64_t outdates = !ss_options_same_analysis(&parsed, &solver->options);
  ss_ranks_all_reduce_integers(context, SS_REDUCE_MAX, &outdates, 1);
  if (outdates) {
    ss_solver_reset(solver);
    solver->fell_back = false;
  }
  solver->options = parsed;
  solver->engine = engine;
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_has_ordering(const starsolve_solver *solver) {
  if (solver->engine->elimination_order)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_STATE,
                  "only a direct method on a sparse matrix has an elimination order");
}

starsolve_status starsolve_solver_set_ordering(starsolve_solver *solver, uint32_t flags,
                                               const void *order) {
  SS_REQUIRE(solver);
  const int64_t n = order ? solver->matrix->rows.total : 0;
  int32_t *copy = NULL;
  starsolve_status status = check_has_ordering(solver);
  status = status ? status : ss_flags_check(flags, SS_INDEX_FLAGS);
  status = status ? status : ss_matrix_check_size(solver->matrix->scalar, n, n, 0);
  if (order && !status)
    status = ss_solver_copy_unknowns(solver, flags, (int32_t)n, order, "order", &copy);
  SS_TRY(ss_solver_agree_on_unknowns(solver, status, "the order", copy, n));
  ss_solver_reset(solver);
  ss_free(solver->given_order);
  solver->given_order = copy;
  copy = NULL;
done:
  ss_free(copy);
  return status;
}

static starsolve_status check_gets_ordering(const starsolve_solver *solver, uint32_t flags,
                                            const void *order) {
  SS_CHECK(check_has_ordering(solver));
  if (solver->matrix->rows.total > 0 && !order)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "starsolve_solver_get_ordering: order is NULL");
  return ss_flags_check(flags, SS_INDEX_FLAGS);
}

starsolve_status starsolve_solver_get_ordering(starsolve_solver *solver, uint32_t flags,
                                               void *order) {
  SS_REQUIRE(solver);
  const starsolve_context *context = solver->matrix->context;
  SS_CHECK(ss_ranks_agree(context, check_gets_ordering(solver, flags, order)));
  SS_CHECK(starsolve_solver_analyse(solver));
  const int32_t *found = solver->engine->elimination_order(solver);
  return ss_ranks_agree(context,
                        ss_indices_export(found, 1, solver->matrix->rows.total, flags, order));
}
