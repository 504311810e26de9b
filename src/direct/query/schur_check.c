/* Checks a Schur complement S without the factor that gave it. For the chosen unknowns s, the rest
 * r and a random v, S v = A(s,s) v - A(s,r) z,  where  A(r,r) z = A(r,s) v. A second solver finds
 * z, or finds that A(r,r) is singular.
 *
 * The check runs twice. In the factor's scaling it sees the entries of A's small rows and columns.
 * But one tiny entry can make that scaling uneven and hide an entry of S that is large in the
 * caller's units, so it is repeated unscaled. */
#include "src/base/memory.h"
#include "src/direct/query/queries.h"
#include "src/direct/sparse/sparse.h"

typedef struct {
  const starsolve_matrix *matrix;
  char *values, *z; /* A's, and n of its type */
  bool *is_kept;
  double complex *w;    /* v in the chosen unknowns, and -z in the rest */
  const double *scales; /* of the rows and then the columns, or NULL for the caller's units */
  starsolve_matrix *rest;
  starsolve_solver *solver;
  starsolve_vector *solution;
} check;

static double scale_of(const check *test, int32_t side, int32_t unknown) {
  return test->scales ? test->scales[side * test->matrix->rows.own + unknown] : 1;
}

/* Row i of A times w. `size` gets the sum of the terms' magnitudes. */
static double complex multiply_row(const check *test, int32_t i, double *size) {
  const starsolve_matrix *matrix = test->matrix;
  double complex sum = 0;
  *size = 0;
  for (int32_t p = matrix->host.start[i]; p < matrix->host.start[i + 1]; p++) {
    const double complex term =
        ss_complex_load(matrix->scalar, test->values, p) * test->w[matrix->host.index[p]];
    sum += term;
    *size += cabs(term);
  }
  return sum;
}

/* A(r,r), with `diagonal` for the chosen unknowns so that messages keep A's numbering. */
static starsolve_status create_rest(const check *test, double diagonal, starsolve_matrix **rest) {
  const starsolve_matrix *matrix = test->matrix;
  const ss_weights whole = {matrix->scalar, (int32_t)matrix->rows.own, matrix->host.start,
                            matrix->host.index, test->values};
  ss_weights masked;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_weights_mask(whole, test->is_kept, diagonal, &masked));
  SS_TRY(starsolve_matrix_create_csr(matrix->context, masked.scalar, masked.n, masked.n,
                                     masked.start, masked.index, masked.values, 0, rest));
  (*rest)->flags |= matrix->flags & STARSOLVE_ONE_BASED;
done:
  ss_weights_free_masked(masked);
  return status;
}

static starsolve_status open_check(const starsolve_solver *partial, check *test) {
  const ss_sparse_state *sparse = partial->state;
  const starsolve_matrix *matrix = test->matrix = partial->matrix;
  const int64_t n = matrix->rows.own, size = ss_scalar_size(matrix->scalar);
  SS_CHECK(SS_NEW(test->values, matrix->csr.shape.nnz * size));
  SS_CHECK(SS_NEW(test->z, n * size));
  SS_CHECK(SS_NEW_ZEROED(test->is_kept, n));
  SS_CHECK(SS_NEW(test->w, n));
  SS_CHECK(starsolve_matrix_get_csr(matrix, 0, NULL, NULL, test->values));
  for (int32_t k = 0; k < sparse->kept_count; k++)
    test->is_kept[sparse->kept[k]] = true;
  SS_CHECK(create_rest(test, sparse->found.norm, &test->rest));
  SS_CHECK(ss_solver_create_beside(partial, test->rest, &partial->options, &test->solver));
  test->solver->given_order = sparse->pivoting.found;
  return ss_solver_keep_vector(test->solver, matrix->scalar, n, 1, &test->solution);
}

static void close_check(check *test) {
  if (test->solver)
    test->solver->given_order = NULL;
  starsolve_vector_destroy(test->solution);
  starsolve_solver_destroy(test->solver);
  starsolve_matrix_destroy(test->rest);
  ss_free(test->values);
  ss_free(test->z);
  ss_free(test->is_kept);
  ss_free(test->w);
}

/* Draws v in the scale of the columns, and completes w. */
static starsolve_status solve_rest(const starsolve_solver *partial, const check *test) {
  const int64_t n = test->matrix->rows.own;
  const starsolve_scalar scalar = test->matrix->scalar;
  uint64_t state = 1;
  for (int32_t j = 0; j < n; j++)
    test->w[j] = test->is_kept[j] ? scale_of(test, 1, j) * ss_probe_draw(&state) : 0;
  for (int32_t i = 0; i < n; i++)
    ss_complex_store(scalar, test->z, i,
                     test->is_kept[i] ? 0 : multiply_row(test, i, &(double){0}));
  SS_CHECK(ss_ranks_agree(partial->group, starsolve_vector_set_values(test->solution, 0, test->z)));
  SS_CHECK(ss_queries_solve(test->solver, STARSOLVE_PLAIN, test->solution, &(bool){false}));
  SS_CHECK(ss_queries_refuse_singular(test->solver));
  SS_CHECK(ss_ranks_agree(partial->group, starsolve_vector_get_values(test->solution, 0, test->z)));
  for (int32_t i = 0; i < n; i++)
    if (!test->is_kept[i])
      test->w[i] = -ss_complex_load(scalar, test->z, i);
  return STARSOLVE_SUCCESS;
}

/* What the terms could be without any cancellation in z. Scaled entries are about 1. */
static double uncancelled_size(const check *test) {
  const starsolve_matrix *matrix = test->matrix;
  double entry = 0, unknown = 0;
  if (test->scales)
    return 1;
  for (int32_t i = 0; i < matrix->rows.own; i++) {
    unknown = fmax(unknown, cabs(test->w[i]));
    for (int32_t p = matrix->host.start[i]; p < matrix->host.start[i + 1] && test->is_kept[i]; p++)
      entry = fmax(entry, cabs(ss_complex_load(matrix->scalar, test->values, p)));
  }
  return entry * unknown;
}

/* max |A(s,:) w - S v| with scaled rows, relative to the size of the terms of A(s,:) w. Those may
 * all have cancelled, so with strict pivoting it is relative to what they could be. */
static double difference(const starsolve_solver *partial, const check *test,
                         const void *complement) {
  const ss_sparse_state *sparse = partial->state;
  const int64_t count = sparse->kept_count;
  double gap = 0, largest = partial->options.is_strict ? uncancelled_size(test) : 0;
  for (int64_t i = 0; i < count; i++) {
    const double scale = scale_of(test, 0, sparse->kept[i]);
    double size = 0;
    double complex sum = multiply_row(test, sparse->kept[i], &size);
    for (int64_t j = 0; j < count; j++)
      sum -= ss_complex_load(test->matrix->scalar, complement, i + j * count) *
             test->w[sparse->kept[j]];
    gap = isfinite(cabs(sum)) ? fmax(gap, scale * cabs(sum)) : INFINITY;
    largest = fmax(largest, scale * size);
  }
  return gap / fmax(largest, DBL_MIN);
}

starsolve_status ss_schur_check(const starsolve_solver *partial, const void *complement) {
  const double allowed = sqrt(ss_scalar_epsilon(partial->matrix->scalar));
  const double *const scalings[] = {ss_sparse_of(partial)->pivoting.scales, NULL};
  starsolve_status status = STARSOLVE_SUCCESS;
  check test = {0};
  SS_TRY(ss_ranks_agree(partial->group, open_check(partial, &test)));
  for (int32_t k = 0; k < SS_LENGTH(scalings); k++) {
    test.scales = scalings[k];
    SS_TRY(solve_rest(partial, &test));
    double error = difference(partial, &test, complement);
    ss_ranks_all_reduce(partial->group, SS_REDUCE_MAX, &error, 1);
    if (!(error <= allowed))
      SS_TRY(SS_ERROR(
          STARSOLVE_ERROR_TOLERANCE,
          "the Schur complement differs from a checked solve by %.2g, which is more than %.2g: the "
          "rest of the matrix is ill-conditioned, or its pivots are small",
          error, allowed));
  }
done:
  close_check(&test);
  return status;
}
