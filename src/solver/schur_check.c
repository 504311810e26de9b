/* A test of a Schur complement S that does not rest on the factor that gave it:
 *   S v = A(s,s) v - A(s,r) z,  where  A(r,r) z = A(r,s) v,
 * for a random v. A solver of its own finds z, or finds that A(r,r) is singular. */
#include "src/runtime/memory.h"
#include "src/solver/queries.h"
#include "src/solver/sparse.h"

typedef struct {
  const starsolve_matrix *matrix;
  char *values, *z; /* A's, and n of its type */
  bool *is_kept;
  double complex *w; /* v in the chosen unknowns, and -z in the rest */
} trial;

/* Row i of A times w. `size` gets the sum of the terms' magnitudes. */
static double complex multiply_row(const trial *test, int32_t i, double *size) {
  const starsolve_matrix *matrix = test->matrix;
  double complex sum = 0;
  *size = 0;
  for (int32_t p = matrix->row_start[i]; p < matrix->row_start[i + 1]; p++) {
    const double complex term =
        ss_complex_load(matrix->scalar, test->values, p) * test->w[matrix->column_index[p]];
    sum += term;
    *size += cabs(term);
  }
  return sum;
}

/* Draws v in the scale of the columns, and leaves A(r,s) v in z. */
static starsolve_status open_trial(const starsolve_solver *partial, trial *test) {
  const starsolve_matrix *matrix = test->matrix = partial->matrix;
  const int64_t n = matrix->rows.own, size = ss_scalar_size(matrix->scalar);
  const double *column_scales = partial->pivoting.scales + n;
  uint64_t state = 1;
  SS_CHECK(SS_NEW(test->values, matrix->csr.shape.nnz * size));
  SS_CHECK(SS_NEW_ZEROED(test->z, n * size));
  SS_CHECK(SS_NEW_ZEROED(test->is_kept, n));
  SS_CHECK(SS_NEW_ZEROED(test->w, n));
  SS_CHECK(starsolve_matrix_get_csr(matrix, 0, NULL, NULL, test->values));
  for (int32_t k = 0; k < partial->kept_count; k++) {
    const int32_t j = partial->kept[k];
    test->is_kept[j] = true;
    test->w[j] = column_scales[j] * ss_probe_draw(&state);
  }
  for (int32_t i = 0; i < n; i++)
    if (!test->is_kept[i])
      ss_complex_store(matrix->scalar, test->z, i, multiply_row(test, i, &(double){0}));
  return STARSOLVE_SUCCESS;
}

/* A(r,r), with `diagonal` for the chosen unknowns so that messages keep A's numbering. */
static starsolve_status create_rest(const trial *test, double diagonal, starsolve_matrix **rest) {
  const starsolve_matrix *matrix = test->matrix;
  const int64_t n = matrix->rows.own, most = matrix->csr.shape.nnz + n;
  const starsolve_scalar scalar = matrix->scalar;
  const int32_t base = ss_index_base(matrix->layout);
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *rows = NULL, *columns = NULL;
  char *values = NULL;
  int64_t count = 0;
  SS_TRY(SS_NEW(rows, most));
  SS_TRY(SS_NEW(columns, most));
  SS_TRY(SS_NEW(values, most * ss_scalar_size(scalar)));
  for (int32_t i = 0; i < n; i++) {
    if (test->is_kept[i]) {
      rows[count] = columns[count] = i + base;
      ss_complex_store(scalar, values, count++, diagonal);
      continue;
    }
    for (int32_t p = matrix->row_start[i]; p < matrix->row_start[i + 1]; p++)
      if (!test->is_kept[matrix->column_index[p]]) {
        rows[count] = i + base;
        columns[count] = matrix->column_index[p] + base;
        ss_complex_store(scalar, values, count++, ss_complex_load(scalar, test->values, p));
      }
  }
  SS_TRY(starsolve_matrix_create_coo(matrix->context, scalar, n, n, count, rows, columns, values,
                                     base ? STARSOLVE_ONE_BASED : 0, rest));
done:
  ss_free(rows);
  ss_free(columns);
  ss_free(values);
  return status;
}

static starsolve_status solve_rest(const starsolve_solver *partial, const trial *test) {
  const int64_t n = test->matrix->rows.own;
  starsolve_matrix *rest = NULL;
  starsolve_solver *solver = NULL;
  starsolve_vector *z = NULL;
  starsolve_status status = create_rest(test, partial->found.norm, &rest);
  status = status ? status : ss_solver_create_beside(partial, rest, &partial->options, &solver);
  status = status ? status : ss_solver_keep_vector(solver, rest->scalar, n, 1, &z);
  SS_TRY(
      ss_ranks_agree(partial->group, status ? status : starsolve_vector_set_values(z, 0, test->z)));
  solver->given_order = partial->pivoting.found;
  SS_TRY(ss_queries_solve(solver, STARSOLVE_PLAIN, z, &(bool){false}));
  SS_TRY(ss_ranks_agree(partial->group, starsolve_vector_get_values(z, 0, test->z)));
  for (int32_t i = 0; i < n; i++)
    if (!test->is_kept[i])
      test->w[i] = -ss_complex_load(rest->scalar, test->z, i);
done:
  if (solver)
    solver->given_order = NULL;
  starsolve_vector_destroy(z);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(rest);
  return status;
}

/* Between the two sides, in the scale of the rows and relative to their terms. Those may all have
 * cancelled, so a careful factor answers only to the scaled matrix, whose entries are about 1. */
static double difference(const starsolve_solver *partial, const trial *test,
                         const void *complement) {
  const int64_t count = partial->kept_count;
  double gap = 0, largest = ss_solver_is_careful(partial) ? 1 : DBL_MIN;
  for (int64_t i = 0; i < count; i++) {
    const double scale = partial->pivoting.scales[partial->kept[i]];
    double size = 0;
    double complex sum = multiply_row(test, partial->kept[i], &size);
    for (int64_t j = 0; j < count; j++)
      sum -= ss_complex_load(test->matrix->scalar, complement, i + j * count) *
             test->w[partial->kept[j]];
    gap = isfinite(cabs(sum)) ? fmax(gap, scale * cabs(sum)) : INFINITY;
    largest = fmax(largest, scale * size);
  }
  return gap / largest;
}

starsolve_status ss_schur_check(const starsolve_solver *partial, const void *complement) {
  const double allowed = sqrt(ss_scalar_epsilon(partial->matrix->scalar));
  starsolve_status status = STARSOLVE_SUCCESS;
  trial test = {0};
  SS_TRY(ss_ranks_agree(partial->group, open_trial(partial, &test)));
  SS_TRY(solve_rest(partial, &test));
  double error = difference(partial, &test, complement);
  ss_ranks_combine(partial->group, SS_COMBINE_MAX, &error, 1);
  if (!(error <= allowed))
    status =
        SS_ERROR(STARSOLVE_ERROR_TOLERANCE,
                 "the Schur complement differs from a checked solve by %.2g, which is more "
                 "than %.2g: the rest of the matrix is ill-conditioned, or its pivots are small",
                 error, allowed);
done:
  ss_free(test.values);
  ss_free(test.z);
  ss_free(test.is_kept);
  ss_free(test.w);
  return status;
}
