/* A solver's life and its options. */
#include "src/solver/solver.h"

#include "src/runtime/memory.h"
#include "src/solver/dense.h"

#include <inttypes.h>
#include <math.h>

starsolve_status ss_solver_choose_engine(const starsolve_matrix *matrix, const ss_options *options,
                                         bool preconditioned, const ss_engine **engine) {
  const int32_t method = options->method;
  const bool is_dense = matrix->kind == &ss_dense_kind, is_sparse = matrix->kind == &ss_sparse_kind;
  const bool has_entries = is_dense || ss_matrix_is_sparse(matrix);
  ss_place place = SS_ON_CPU;
  SS_CHECK(ss_context_allowed_place(options, &place));
  *engine = &ss_iterative_engine;
  if (ss_options_is_iterative(method) ||
      (method == SS_METHOD_AUTO &&
       (preconditioned || options->precond != SS_PRECOND_AUTO || !has_entries)))
    return STARSOLVE_SUCCESS;
  if (preconditioned)
    return SS_ERROR(STARSOLVE_ERROR_OPTION,
                    "method=%s takes no preconditioner; give an iterative method, or auto",
                    ss_options_method_name(method));
  if (!is_dense && !is_sparse)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "a direct method cannot factor %s; give method=cg, minres, gmres or bicgstab",
                    matrix->kind->name);
  *engine = is_dense ? &ss_dense_engine : &ss_cholesky_engine;
  if (is_dense && method == SS_METHOD_LDLT)
    *engine = &ss_dense_ldlt_engine;
  return STARSOLVE_SUCCESS;
}

void ss_solver_reset(starsolve_solver *solver) {
  solver->engine->reset(solver);
  ss_queries_free(solver->queries);
  solver->queries = NULL;
  solver->stage = SS_STAGE_NEW;
  solver->results =
      (ss_results){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NULL};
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
        "a solver needs a matrix whose columns are spread over the ranks like its rows");
  SS_CHECK(ss_solver_choose_engine(matrix, options, false, &engine));
  starsolve_solver *made = NULL;
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  made->references = 1;
  made->engine = engine;
  made->matrix = ss_matrix_retain(matrix);
  made->group = matrix->context;
  made->options = *options;
  made->inspected_version = -1;
  made->inspection_slab =
      ss_slab_create(matrix->context->pool, sizeof made->inspection, &made->inspection);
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
  while (solver && --solver->references == 0) {
    starsolve_solver *inner = solver->precond_solver;
    ss_solver_reset(solver);
    ss_sequence_close(&solver->sequence);
    ss_slab_destroy(solver->inspection_slab);
    starsolve_vector_destroy(solver->residual);
    starsolve_vector_destroy(solver->norms);
    starsolve_vector_destroy(solver->b);
    starsolve_vector_destroy(solver->x);
    starsolve_vector_destroy(solver->prepared);
    for (int32_t v = 0; v < SS_LENGTH(solver->probe); v++)
      starsolve_vector_destroy(solver->probe[v]);
    for (int32_t t = 0; t < SS_LENGTH(solver->transposed); t++)
      starsolve_matrix_destroy(solver->transposed[t]);
    starsolve_vector_destroy(solver->narrow);
    starsolve_matrix_destroy(solver->precond_matrix);
    starsolve_matrix_destroy(solver->precond_source);
    starsolve_matrix_destroy(solver->matrix);
    ss_free(solver->given_order);
    ss_free(solver);
    solver = inner;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_solver_keep_vector(const starsolve_solver *solver, starsolve_scalar scalar,
                                       int64_t rows, int64_t columns, starsolve_vector **kept) {
  const starsolve_matrix *matrix = solver->matrix;
  const ss_spread alone = {0, rows, rows, (uint64_t)rows};
  if (*kept && (*kept)->columns == columns && (*kept)->rows == rows && (*kept)->scalar == scalar)
    return STARSOLVE_SUCCESS;
  starsolve_vector_destroy(*kept);
  *kept = NULL;
  return ss_vector_create(matrix->context, scalar, rows == matrix->rows.own ? matrix->rows : alone,
                          columns, kept);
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
  ss_ranks_combine_integers(context, SS_COMBINE_MAX, &outdates, 1);
  if (outdates) {
    ss_solver_reset(solver);
    solver->fell_back = false;
  }
  solver->options = parsed;
  solver->engine = engine;
  return STARSOLVE_SUCCESS;
}

static starsolve_status check_has_ordering(const starsolve_solver *solver) {
  if (solver->engine == &ss_cholesky_engine)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_STATE,
                  "only a direct method on a sparse matrix has an elimination order");
}

starsolve_status ss_solver_copy_unknowns(const starsolve_solver *solver, uint32_t layout,
                                         int32_t count, const void *given, const char *name,
                                         int32_t **copy) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int64_t n = solver->matrix->rows.total, base = ss_index_base(layout);
  int32_t *seen_at = NULL;
  ss_array list = {NULL, NULL};
  SS_TRY(ss_array_open(given, count, ss_index_size(layout), name, &list));
  SS_TRY(SS_NEW(*copy, count));
  SS_TRY(SS_NEW_ZEROED(seen_at, n));
  for (int32_t k = 0; k < count; k++) {
    const int64_t unknown = ss_index_at(list.data, layout, k);
    if (unknown < base || unknown - base >= n)
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s[%d] is %" PRId64 ", but the unknowns run from %" PRId64 " to %" PRId64,
                      name, k, unknown, base, n - 1 + base));
    const int32_t v = (*copy)[k] = (int32_t)(unknown - base);
    if (seen_at[v])
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                      "%s[%d] and %s[%d] are both %" PRId64 "; each unknown must come once", name,
                      seen_at[v] - 1, name, k, unknown));
    seen_at[v] = k + 1;
  }
done:
  ss_free(list.copy);
  ss_free(seen_at);
  return status;
}

starsolve_status starsolve_solver_set_ordering(starsolve_solver *solver, uint32_t layout,
                                               const void *order) {
  SS_REQUIRE(solver);
  SS_CHECK(check_has_ordering(solver));
  SS_CHECK(ss_layout_check(layout, SS_INDEX_LAYOUT));
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *copy = NULL;
  if (order)
    SS_TRY(ss_solver_copy_unknowns(solver, layout, (int32_t)solver->matrix->rows.total, order,
                                   "order", &copy));
  ss_solver_reset(solver);
  ss_free(solver->given_order);
  solver->given_order = copy;
  copy = NULL;
done:
  ss_free(copy);
  return status;
}

starsolve_status starsolve_solver_get_ordering(starsolve_solver *solver, uint32_t layout,
                                               void *order) {
  SS_REQUIRE(solver);
  SS_CHECK(check_has_ordering(solver));
  if (solver->matrix->csr.shape.rows > 0)
    SS_REQUIRE(order);
  SS_CHECK(ss_layout_check(layout, SS_INDEX_LAYOUT));
  SS_CHECK(starsolve_solver_analyse(solver));
  return ss_indices_export(solver->analysis.plan.order, solver->analysis.plan.n, layout, order);
}
