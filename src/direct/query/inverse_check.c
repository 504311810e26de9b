/* The diagonal of a sparse matrix's inverse. Selected inversion amplifies rounding errors by the
 * square of a pivot's multipliers, and nothing refines it. So a sample of entries, at the worst
 * pivots, is compared with refined solves. If they differ, it is repeated with strict pivoting. */
#include "src/base/memory.h"
#include "src/direct/query/inverse.h"
#include "src/direct/query/queries.h"
#include "src/direct/sparse/sparse.h"

#include <string.h>

/* A first factor must pass by a margin, for the sake of the values that are not compared. */
enum { SAMPLE_SIZE = 8, MARGIN = 32 };

/* Unknowns, the worst first, with the capacity to join two lists. */
typedef struct {
  int32_t count, unknowns[2 * SAMPLE_SIZE];
  double amplifications[SAMPLE_SIZE + 1];
} sample;

static void add_to_sample(sample *list, int32_t unknown, double amplification) {
  int32_t at = list->count;
  for (; at > 0 && list->amplifications[at - 1] < amplification; at--) {
    list->unknowns[at] = list->unknowns[at - 1];
    list->amplifications[at] = list->amplifications[at - 1];
  }
  list->unknowns[at] = unknown;
  list->amplifications[at] = amplification;
  list->count = SS_MIN(list->count + 1, SAMPLE_SIZE);
}

static void join(sample *list, const sample *other) {
  for (int32_t c = 0; c < other->count; c++) {
    int32_t at = 0;
    while (at < list->count && list->unknowns[at] != other->unknowns[c])
      at++;
    list->unknowns[at] = other->unknowns[c];
    list->count += at == list->count;
  }
}

static starsolve_status choose_sample(const starsolve_solver *solver, const ss_pivot_table *table,
                                      const double complex *diagonal, sample *list) {
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const double harmless = 100;
  const double least_smallness = 1 / sqrt(ss_scalar_epsilon(plan->scalar)) / MARGIN;
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_pivot_record *records = NULL;
  sample tiny = {0};
  if (table->form == SS_CHOLESKY)
    return status;
  SS_TRY(ss_factor_read_records(ss_sparse_of(solver)->factor, &records));
  double largest = DBL_MIN;
  for (int32_t v = 0; v < table->n; v++)
    largest = fmax(largest, cabs(diagonal[v]));
  for (int32_t k = 0; k < table->n; k++) {
    const int32_t v = table->sides[1].order[k];
    const double growth = (double)records[k].largest[0] * records[k].largest[table->form == SS_LU] /
                          ss_record_magnitude(&records[k]);
    /* An error that is small in the factor's scales may be large in A's. */
    const double scale = ss_plan_side_scale(plan, 0, v) * ss_plan_side_scale(plan, 1, v);
    const double amplification = fmax(growth, scale / largest);
    if (amplification > harmless)
      add_to_sample(list, v, amplification);
    /* And a value that is tiny in the factor's scales may have no digit left. */
    const double smallness = scale / fmax(cabs(diagonal[v]), DBL_MIN);
    if (smallness > least_smallness && !solver->options.is_strict)
      add_to_sample(&tiny, v, smallness);
  }
  join(list, &tiny);
done:
  ss_free(records);
  return status;
}

/* The error of diagonal entry v. At first it is relative to the entry itself. With strict pivoting
 * it is relative to the largest entry of the inverse's column, since the diagonal may well be zero.
 * Which entry that is depends on the scaling, so the smaller of the factor's and the caller's
 * counts. */
static double difference(const starsolve_solver *solver, const void *column, int32_t v,
                         double complex value) {
  const ss_factor_plan *plan = ss_sparse_plan(solver);
  const double complex solved = ss_complex_load(plan->scalar, column, v);
  double plain = fmax(cabs(solved), DBL_MIN), scaled = plain;
  for (int32_t i = 0; i < plan->n && solver->options.is_strict; i++) {
    const double entry = cabs(ss_complex_load(plan->scalar, column, i));
    plain = fmax(plain, entry);
    scaled = fmax(scaled, entry / ss_plan_side_scale(plan, 1, i) * ss_plan_side_scale(plan, 1, v));
  }
  const double gap = cabs(value - solved) / fmin(plain, scaled);
  return isnan(gap) ? INFINITY : gap;
}

/* The sample's columns of the inverse, or of its transpose. */
static starsolve_status solve_units(starsolve_solver *solver, const sample *list,
                                    starsolve_transposition transposition, starsolve_vector *x,
                                    char *columns) {
  const int64_t bytes = x->rows * ss_scalar_size(x->scalar);
  memset(columns, 0, (size_t)(list->count * bytes));
  for (int32_t c = 0; c < list->count; c++)
    ss_complex_store(x->scalar, columns + c * bytes, list->unknowns[c], 1);
  SS_CHECK(ss_ranks_agree(solver->group, starsolve_vector_set_values(x, 0, columns)));
  SS_CHECK(ss_queries_solve(solver, transposition, x, &(bool){false}));
  return ss_ranks_agree(solver->group, starsolve_vector_get_values(x, 0, columns));
}

/* The same columns, with corrected diagonal entries. Refinement cannot recover what the factor's
 * scaling has rounded away, but the error of x(v) is A^-1(v,:) r. */
static starsolve_status solve_sample(starsolve_solver *solver, const sample *list, char *columns) {
  const starsolve_scalar scalar = solver->matrix->scalar;
  const int64_t n = solver->matrix->rows.own, bytes = list->count * n * ss_scalar_size(scalar);
  const ss_form form = ss_sparse_plan(solver)->form;
  starsolve_vector *x = NULL;
  char *rows = NULL, *residuals = NULL;
  starsolve_status status = ss_solver_keep_vector(solver, scalar, n, list->count, &x);
  status = status || form != SS_LU ? status : SS_NEW(rows, bytes);
  SS_TRY(ss_ranks_agree(solver->group, status ? status : SS_NEW(residuals, bytes)));
  if (form == SS_LU) /* in the other forms, the columns mirror the rows */
    SS_TRY(solve_units(solver, list, STARSOLVE_TRANSPOSED, x, rows));
  SS_TRY(solve_units(solver, list, STARSOLVE_PLAIN, x, columns));
  SS_TRY(ss_ranks_agree(solver->group,
                        starsolve_vector_get_values(ss_direct_of(solver)->residual, 0, residuals)));
  for (int32_t c = 0; c < list->count; c++) {
    const int64_t at = c * n + list->unknowns[c];
    double complex error = 0;
    for (int64_t i = c * n; i < (c + 1) * n; i++) {
      const double complex entry = ss_complex_load(scalar, form == SS_LU ? rows : columns, i);
      error += (form == SS_LDLH ? conj(entry) : entry) * ss_complex_load(scalar, residuals, i);
    }
    ss_complex_store(scalar, columns, at, ss_complex_load(scalar, columns, at) + error);
  }
done:
  starsolve_vector_destroy(x);
  ss_free(rows);
  ss_free(residuals);
  return status;
}

static starsolve_status compare(starsolve_solver *solver, const sample *list,
                                const double complex *diagonal) {
  const starsolve_scalar scalar = solver->matrix->scalar;
  const int64_t bytes = solver->matrix->rows.own * ss_scalar_size(scalar);
  const double margin = solver->options.is_strict ? 1 : MARGIN;
  const double allowed = sqrt(ss_scalar_epsilon(scalar)) / margin;
  starsolve_status status = STARSOLVE_SUCCESS;
  char *columns = NULL;
  double error = 0;
  SS_TRY(ss_ranks_agree(solver->group, SS_NEW(columns, list->count * bytes)));
  SS_TRY(solve_sample(solver, list, columns));
  for (int32_t c = 0; c < list->count; c++) {
    const int32_t v = list->unknowns[c];
    error = fmax(error, difference(solver, columns + c * bytes, v, diagonal[v]));
  }
  ss_ranks_all_reduce(solver->group, SS_REDUCE_MAX, &error, 1);
  if (error > allowed)
    status = SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                      "the diagonal of the inverse differs from checked solves by %.2g, which is "
                      "more than %.2g: the matrix is ill-conditioned, or its pivots are small",
                      error, allowed);
done:
  ss_free(columns);
  return status;
}

static starsolve_status attempt(starsolve_solver *solver, const ss_pivot_table *table,
                                double complex *diagonal, bool *is_incomplete) {
  ss_inversion inversion = {0};
  ss_place allowed = SS_ON_CPU;
  sample list = {0};
  starsolve_status status = ss_context_allowed_place(&solver->options, &allowed);
  SS_TRY(ss_ranks_agree(solver->group,
                        status ? status : ss_inversion_plan(ss_sparse_plan(solver), &inversion)));
  *is_incomplete = inversion.is_incomplete;
  if (inversion.is_incomplete)
    SS_TRY(SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "the diagonal of the inverse is not within the pattern of the factor"));
  SS_TRY(ss_inversion_run(&inversion, ss_sparse_of(solver)->factor, table->signs, &solver->sequence,
                          allowed, diagonal));
  SS_TRY(choose_sample(solver, table, diagonal, &list));
  if (list.count > 0)
    SS_TRY(compare(solver, &list, diagonal));
done:
  ss_inversion_free(&inversion);
  return status;
}

/* The same matrix, with its whole diagonal stored. */
static starsolve_status pad_diagonal(const starsolve_matrix *matrix, starsolve_matrix **padded) {
  const int64_t n = matrix->rows.own, nnz = matrix->csr.shape.nnz;
  const int64_t size = ss_scalar_size(matrix->scalar);
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *rows = NULL, *columns = NULL;
  char *values = NULL;
  SS_TRY(SS_NEW(rows, nnz + n));
  SS_TRY(SS_NEW(columns, nnz + n));
  SS_TRY(SS_NEW_ZEROED(values, (nnz + n) * size));
  SS_TRY(starsolve_matrix_get_csr(matrix, 0, NULL, columns, values));
  for (int32_t i = 0; i < n; i++) {
    rows[nnz + i] = columns[nnz + i] = i;
    for (int32_t p = matrix->host.start[i]; p < matrix->host.start[i + 1]; p++)
      rows[p] = i;
  }
  SS_TRY(starsolve_matrix_create_coo(matrix->context, matrix->scalar, n, n, nnz + n, rows, columns,
                                     values, 0, padded));
done:
  ss_free(rows);
  ss_free(columns);
  ss_free(values);
  return status;
}

/* With a second factor. An entry that its matrix stores is in its pattern, wherever the matching
 * takes it. */
static starsolve_status attempt_again(const starsolve_solver *solver, const ss_options *options,
                                      double complex *diagonal) {
  starsolve_matrix *padded = NULL;
  starsolve_solver *second = NULL;
  ss_pivot_table table = {0};
  starsolve_status status = pad_diagonal(solver->matrix, &padded);
  SS_TRY(ss_ranks_agree(
      solver->group, status ? status : ss_solver_create_beside(solver, padded, options, &second)));
  SS_TRY(ss_queries_factor_whole(second, SS_FOR_INVERSION));
  SS_TRY(ss_pivot_table_read(second, &table));
  SS_TRY(attempt(second, &table, diagonal, &(bool){false}));
done:
  ss_pivot_table_free(&table);
  starsolve_solver_destroy(second);
  starsolve_matrix_destroy(padded);
  return status;
}

starsolve_status ss_queries_invert(starsolve_solver *solver, const ss_pivot_table *table,
                                   double complex *diagonal) {
  ss_options options = solver->options;
  options.method = SS_METHOD_LU;
  options.precision = SS_PRECISION_FULL;
  bool is_incomplete = false;
  starsolve_status status = attempt(solver, table, diagonal, &is_incomplete);
  if (is_incomplete)
    status = attempt_again(solver, &options, diagonal);
  if (status != STARSOLVE_ERROR_TOLERANCE || solver->options.is_strict)
    return status;
  options = ss_strict_options(options);
  return attempt_again(solver, &options, diagonal);
}
