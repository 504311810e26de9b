/* The calls of starsolve/factors.h that give the factors, the permutations and the diagonal of the
 * inverse, and the factorization that all of that header's calls start with. */
#include "src/direct/query/queries.h"

#include "src/base/memory.h"
#include "src/direct/delegate/delegate.h"
#include "src/direct/sparse/sparse.h"
#include "src/matrix/sparse/sparse.h"

static void free_queries(ss_queries *queries) {
  if (!queries)
    return;
  for (int32_t which = 0; which < SS_SMALL_FACTORS; which++)
    for (int32_t k = 0; k < 4; k++)
      starsolve_matrix_destroy(queries->small[which][k / 2][k % 2]);
  starsolve_vector_destroy(queries->work[0]);
  starsolve_vector_destroy(queries->work[1]);
  ss_pivot_table_free(&queries->table);
  ss_free(queries);
}

starsolve_status ss_queries_factor(starsolve_solver *solver, starsolve_status status,
                                   starsolve_solver **factored) {
  if (!status && solver->engine->is_iterative)
    status = SS_ERROR(STARSOLVE_ERROR_STATE,
                      "an iterative solver has no factors; give method=cholesky, ldlt or lu");
  SS_CHECK(ss_ranks_agree(solver->matrix->context, status));
  SS_CHECK(ss_delegate_update(solver));
  starsolve_solver *own = *factored = ss_solver_delegate(solver);
  if (own->engine == &ss_sparse_engine && ss_mixed_factor_scalar(own) != own->matrix->scalar) {
    SS_CHECK(ss_sparse_create_state(own));
    ss_mixed_fall_back(own);
  }
  return starsolve_solver_factor(own);
}

/* An order that was found for the diagonal blocks alone would fill in everywhere else. */
starsolve_status ss_queries_factor_whole(starsolve_solver *solver, ss_factor_use use) {
  SS_CHECK(ss_sparse_create_state(solver));
  ss_analysis *analysis = &ss_sparse_of(solver)->analysis;
  const bool had_blocks = analysis->plan.substitution != NULL;
  if (had_blocks)
    ss_sparse_drop_analysis(solver);
  analysis->is_whole = true;
  const starsolve_status status = starsolve_solver_factor(solver);
  if (!status)
    return ss_sparse_make_explicit(solver, use);
  if (status != STARSOLVE_ERROR_MEMORY || !had_blocks)
    return status;
  ss_sparse_drop_analysis(solver);
  analysis->is_whole = false;
  return SS_ERROR(
      status,
      "this call needs the whole matrix as L D U, while solves factor only the diagonal "
      "blocks of its block triangular form, and still work; but %s",
      starsolve_error_detail());
}

/* Such a factor is that of another matrix, and serves only with its deflation. */
static starsolve_status refuse_deflated(starsolve_solver *factored) {
  starsolve_solver *own = ss_queries_holder(factored);
  if (own == factored && !ss_direct_of(own)->deflation)
    return STARSOLVE_SUCCESS;
  if (ss_direct_of(own)->singularity == SS_SINGULAR)
    return ss_singularity_refuse(own);
  return SS_ERROR(STARSOLVE_ERROR_SINGULAR,
                  "the matrix is so nearly singular that its factors serve only for solves, which "
                  "correct them; regularize it more");
}

starsolve_status ss_queries_open(starsolve_solver *solver, starsolve_status status,
                                 ss_factor_use use, starsolve_solver **factored) {
  SS_CHECK(ss_queries_factor(solver, status, factored));
  starsolve_solver *own = *factored;
  ss_direct *direct = own->state;
  const bool is_sparse = own->engine == &ss_sparse_engine;
  if (is_sparse)
    SS_CHECK(ss_queries_factor_whole(own, use));
  SS_CHECK(ss_queries_refuse_singular(own));
  if (direct->queries && direct->queries->version == own->version)
    return STARSOLVE_SUCCESS;
  ss_queries *made = NULL;
  free_queries(direct->queries);
  direct->queries = NULL;
  SS_TRY(ss_ranks_agree(own->group, SS_NEW_ZEROED(made, 1)));
  made->version = own->version;
  made->reader = is_sparse ? &ss_sparse_reader : &ss_dense_reader;
  SS_TRY(made->reader->read_pivots(own, &made->table));
  direct->queries = made;
  direct->free_queries = free_queries;
done:
  if (status)
    free_queries(made);
  return status;
}

starsolve_status ss_queries_refuse_singular(starsolve_solver *factored) {
  SS_CHECK(factored->engine->test_singularity(factored));
  return ss_direct_of(factored)->singularity == SS_SINGULAR
             ? ss_singularity_refuse(ss_queries_holder(factored))
             : refuse_deflated(factored);
}

starsolve_status ss_queries_solve(starsolve_solver *factored, starsolve_transposition transposition,
                                  starsolve_vector *vector, bool *overflows) {
  const ss_options options = factored->options;
  const ss_results results = factored->results;
  factored->options.rtol = 1000 * ss_scalar_epsilon(factored->matrix->scalar);
  factored->options.backward_only = true;
  factored->options.refine = SS_MAX(options.refine, 10);
  const starsolve_status status =
      starsolve_solver_solve_as(factored, transposition, vector, vector);
  *overflows = status == STARSOLVE_ERROR_TOLERANCE && isinf(factored->results.backward_error);
  factored->options = options;
  factored->results.backward_error = results.backward_error;
  factored->results.componentwise_error = results.componentwise_error;
  factored->results.iterations = results.iterations;
  factored->results.solve_seconds = results.solve_seconds;
  return status;
}

starsolve_status starsolve_solver_get_factor(starsolve_solver *solver, starsolve_factor factor,
                                             starsolve_matrix **matrix) {
  if (matrix)
    *matrix = NULL;
  SS_REQUIRE(solver);
  const starsolve_matrix *like = solver->matrix;
  const starsolve_status status =
      matrix ? ss_factor_check(factor)
             : SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: matrix is NULL", __func__);
  starsolve_solver *factored = NULL;
  SS_CHECK(ss_ranks_agree_on(like->context, status, "the factor", &(int64_t){factor}, 1));
  SS_CHECK(ss_queries_open(solver, status, SS_FOR_EXPORT, &factored));
  const ss_queries *queries = ss_direct_of(factored)->queries;
  const int32_t side = factor > STARSOLVE_FACTOR_D;
  if (factor == STARSOLVE_FACTOR_L || factor == STARSOLVE_FACTOR_U)
    return queries->reader->export_side(factored, &queries->table, side, like, matrix);
  return ss_small_factor_create(&queries->table,
                                factor == STARSOLVE_FACTOR_D ? SS_SMALL_D : SS_SMALL_P, side,
                                side == 1, like, matrix);
}

starsolve_status starsolve_solver_get_permutations(starsolve_solver *solver, uint32_t flags,
                                                   void *rows, void *columns) {
  SS_REQUIRE(solver);
  const ss_layout own = solver->matrix->rows;
  starsolve_solver *factored = NULL;
  SS_CHECK(
      ss_queries_open(solver, ss_flags_check(flags, SS_INDEX_FLAGS), SS_FOR_EXPORT, &factored));
  const ss_pivot_side *sides = ss_direct_of(factored)->queries->table.sides;
  const starsolve_status status =
      ss_indices_export(sides[0].order + own.first, 1, own.own, flags, rows);
  return ss_ranks_agree(
      solver->matrix->context,
      status ? status : ss_indices_export(sides[1].order + own.first, 1, own.own, flags, columns));
}

static starsolve_status check_diagonal(const starsolve_matrix *matrix,
                                       const starsolve_vector *diagonal) {
  if (!diagonal)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "starsolve_solver_get_inverse_diagonal: diagonal is NULL");
  SS_CHECK(ss_vector_check_layout(diagonal, "the diagonal", matrix->scalar, matrix->rows, 1));
  return ss_vector_check_free(diagonal, "the diagonal", true);
}

/* Rounds the rank's values to the matrix's type. */
static starsolve_status take_own(const starsolve_matrix *matrix, const double complex *values,
                                 void *own) {
  const int32_t base = ss_index_base(matrix->flags);
  for (int64_t i = 0; i < matrix->rows.own; i++) {
    ss_complex_store(matrix->scalar, own, i, values[matrix->rows.first + i]);
    if (!isfinite(cabs(ss_complex_load(matrix->scalar, own, i))))
      return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE,
                      "the inverse overflows in row %lld, counting from %d; the matrix is nearly "
                      "singular, or needs scaling",
                      (long long)(matrix->rows.first + i + base), base);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_solver_get_inverse_diagonal(starsolve_solver *solver,
                                                       starsolve_vector *diagonal) {
  SS_REQUIRE(solver);
  const starsolve_matrix *matrix = solver->matrix;
  starsolve_solver *factored = NULL;
  double complex *values = NULL;
  char *own = NULL;
  SS_CHECK(ss_queries_open(solver, check_diagonal(matrix, diagonal), SS_FOR_INVERSION, &factored));
  starsolve_status status = SS_NEW(values, matrix->rows.total);
  SS_TRY(ss_ranks_agree(matrix->context, status ? status : SS_NEW(own, ss_vector_bytes(diagonal))));
  const starsolve_status outcome = ss_direct_of(factored)->queries->reader->invert(
      factored, &ss_direct_of(factored)->queries->table, values);
  SS_TRY(outcome == STARSOLVE_ERROR_TOLERANCE ? STARSOLVE_SUCCESS : outcome);
  SS_TRY(ss_ranks_agree(matrix->context, take_own(matrix, values, own)));
  SS_TRY(ss_ranks_agree(matrix->context, starsolve_vector_set_values(diagonal, 0, own)));
  status = outcome;
done:
  ss_free(values);
  ss_free(own);
  return status;
}
