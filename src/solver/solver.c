/* A solver's life and its options. */
#include "src/solver/solver.h"

#include "src/base/memory.h"
#include "src/direct/dense/engine.h"
#include "src/direct/distributed.h"
#include "src/matrix/sparse/sparse.h"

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
  if (!has_entries)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "a direct method cannot factor %s; give method=cg, minres, gmres or bicgstab",
                    matrix->kind->name);
  *engine = is_dense ? &ss_dense_engine : is_sparse ? &ss_sparse_engine : &ss_distributed_engine;
  if (is_dense && method == SS_METHOD_LDLT)
    *engine = &ss_dense_ldlt_engine;
  return STARSOLVE_SUCCESS;
}

void ss_solver_reset(starsolve_solver *solver) {
  solver->engine->reset(solver);
  ss_queries_free(solver->queries);
  solver->queries = NULL;
  solver->stage = SS_STAGE_NEW;
  solver->singularity = SS_UNTESTED;
  solver->results =
      (ss_results){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NULL};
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

starsolve_status ss_solver_create_beside(const starsolve_solver *other, starsolve_matrix *matrix,
                                         const ss_options *options, starsolve_solver **solver) {
  SS_CHECK(ss_solver_create(matrix, options, solver));
  (*solver)->group = (*solver)->sequence.context = other->group;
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
  while (solver && !ss_runtime_is_inherited() && --solver->references == 0) {
    starsolve_solver *inner = solver->precond_solver;
    ss_solver_reset(solver);
    ss_sequence_close(&solver->sequence);
    ss_slab_destroy(solver->inspection_slab);
    starsolve_vector_destroy(solver->residual);
    starsolve_vector_destroy(solver->norms);
    starsolve_vector_destroy(solver->b);
    starsolve_vector_destroy(solver->x);
    starsolve_vector_destroy(solver->prepared);
    for (int32_t v = 0; v < SS_LENGTH(solver->probe.vectors); v++)
      starsolve_vector_destroy(solver->probe.vectors[v]);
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
  const ss_layout alone = {0, rows, rows, (uint64_t)rows};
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
  if (solver->engine == &ss_sparse_engine || solver->engine == &ss_distributed_engine)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_STATE,
                  "only a direct method on a sparse matrix has an elimination order");
}

starsolve_status ss_solver_copy_unknowns(const starsolve_solver *solver, uint32_t flags,
                                         int32_t count, const void *given, const char *name,
                                         int32_t **copy) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int64_t n = solver->matrix->rows.total, base = ss_index_base(flags);
  int32_t *seen_at = NULL;
  ss_array list = {0};
  SS_TRY(ss_array_open(given, count, ss_index_size(flags), name, &list));
  SS_TRY(SS_NEW(*copy, count));
  SS_TRY(SS_NEW_ZEROED(seen_at, n));
  for (int32_t k = 0; k < count; k++) {
    const int64_t unknown = ss_index_at(list.data, flags, k);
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

starsolve_status ss_solver_agree_on_unknowns(const starsolve_solver *solver,
                                             starsolve_status status, const char *what,
                                             const int32_t *unknowns, int64_t count) {
  uint64_t digest = 0;
  for (int64_t k = 0; k < count && !status; k++)
    digest = digest * 1099511628211U + (uint64_t)unknowns[k];
  return ss_ranks_agree_on(solver->matrix->context, status, what,
                           (int64_t[]){count, (int64_t)(digest >> 2)}, 2);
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
  const ss_plan *plan = &ss_solver_inner(solver)->analysis.plan;
  return ss_ranks_agree(context, ss_indices_export(plan->order, 1, plan->n, flags, order));
}
