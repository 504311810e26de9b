/* Schur complements and inverses of well-conditioned matrices with a few tiny diagonal entries, as
 * a regularised saddle point has. Those make a factor's scales uneven. */
#include "src/base/memory.h"
#include "tests/direct/general.h"

enum { MOST = 9, TRIALS = 400 };

static starsolve_context *context;

/* Inverts the leading block of this order in place. False if it is ill-conditioned. */
static bool invert(const general *a, int order) {
  int pivots[MOST];
  return LAPACKE_zgetrf(LAPACK_COL_MAJOR, order, order, a->value, a->n, pivots) == 0 &&
         LAPACKE_zgetri(LAPACK_COL_MAJOR, order, a->value, a->n, pivots) == 0 &&
         LAPACKE_zlange(LAPACK_COL_MAJOR, 'M', order, order, a->value, a->n) < 10;
}

static general draw_matrix(symmetry kind) {
  static const double tiny[] = {0, 1e-9, 1e-12, 1e-16, 1e-20};
  const int n = 3 + (int)random_below(MOST - 2);
  const general a = {STARSOLVE_F64, kind, n, zeros((size_t)n * n, sizeof(double complex))};
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      const double value = random_below(2) ? random_below(7) - 3.0 : 0;
      *at(&a, i, j) = i < j && kind == HERMITIAN ? *at(&a, j, i)
                      : i == j && value == 0     ? tiny[random_below(5)]
                                                 : value;
    }
  return a;
}

/* Of the unknowns from `rest` on, given the inverse of the others' block. */
static double schur_gap(starsolve_solver *solver, const general *a, const general *inverse,
                        int rest) {
  const int count = a->n - rest;
  int unknowns[MOST];
  double values[MOST * MOST], gap = 0;
  for (int k = 0; k < count; k++)
    unknowns[k] = rest + k;
  if (starsolve_solver_get_schur_complement(solver, count, unknowns, 0, 0, values))
    return INFINITY;
  for (int k = 0; k < count * count; k++) {
    const int i = rest + k % count, j = rest + k / count;
    double complex value = *at(a, i, j);
    for (int p = 0; p < rest * rest; p++)
      value -= *at(a, i, p % rest) * *at(inverse, p % rest, p / rest) * *at(a, p / rest, j);
    gap = worse(gap, cabs(value - values[k]));
  }
  return gap;
}

/* Relative to the largest of the expected values, if that is above 1, once the scaling by
 * 2^`exponents` is undone. */
static double inverse_gap(starsolve_solver *solver, const general *a, const int *exponents,
                          const double *expected) {
  starsolve_vector *vector = NULL;
  const int n = a->n;
  union {
    double full[MOST];
    float single[MOST];
  } diagonal;
  double gap = 0, size = 1;
  MUST(starsolve_vector_create(context, a->scalar, n, 1, &vector));
  const starsolve_status status = starsolve_solver_get_inverse_diagonal(solver, vector);
  MUST(starsolve_vector_get_values(vector, 0, &diagonal));
  starsolve_vector_destroy(vector);
  for (int i = 0; i < n; i++) {
    const double value = a->scalar == STARSOLVE_F32 ? diagonal.single[i] : diagonal.full[i];
    gap = worse(gap, fabs(ldexp(value, 2 * exponents[i]) - expected[i]));
    size = worse(size, fabs(expected[i]));
  }
  if (status)
    tap_note("%s", starsolve_error_detail());
  /* In single precision, rounding decides whether the solver refuses such a matrix as singular. */
  if (a->scalar == STARSOLVE_F32 && status == STARSOLVE_ERROR_SINGULAR)
    return 0;
  return status ? INFINITY : gap / size;
}

/* Of A's inverse, with row and column i scaled by 2^`exponents[i]`. It is measured with
 * 2^`undone[i]` taken out again. */
static double scaled_gap(const char *place, const general *a, const int *exponents,
                         const int *undone, const double *expected) {
  const general scaled = copy_general(a);
  for (int k = 0; k < a->n * a->n; k++)
    scaled.value[k] *= ldexp(1, exponents[k % a->n] + exponents[k / a->n]);
  starsolve_matrix *matrix = general_matrix(context, &scaled);
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  const double gap = inverse_gap(solver, a, undone, expected);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(scaled.value);
  return gap;
}

static void check_random(const char *place, symmetry kind) {
  double gaps[3] = {0, 0, 0};
  for (int done = 0; done < TRIALS;) {
    const general a = draw_matrix(kind), whole = copy_general(&a), block = copy_general(&a);
    const int rest = 2 + (int)random_below(a.n - 2);
    if (invert(&whole, a.n) && invert(&block, rest)) {
      double expected[MOST];
      int exponents[MOST] = {0};
      for (int i = 0; i < a.n; i++) {
        expected[i] = creal(*at(&whole, i, i));
        exponents[i] = (int)random_below(41) - 20;
      }
      starsolve_matrix *matrix = general_matrix(context, &a);
      starsolve_solver *solver = solver_of(matrix, place, NULL);
      gaps[0] = worse(gaps[0], schur_gap(solver, &a, &block, rest));
      gaps[1] = worse(gaps[1], inverse_gap(solver, &a, (int[MOST]){0}, expected));
      gaps[2] = worse(gaps[2], scaled_gap(place, &a, exponents, exponents, expected));
      starsolve_solver_destroy(solver);
      starsolve_matrix_destroy(matrix);
      done++;
    }
    free(a.value), free(whole.value), free(block.value);
  }
  tap_ok(gaps[0] < 1e-5, "%s: %d Schur complements, %s, within %.1g", place, TRIALS,
         symmetry_names[kind], gaps[0]);
  tap_ok(gaps[1] < 1e-6, "%s: and their inverses, within %.1g", place, gaps[1]);
  tap_ok(gaps[2] < 1e-6, "%s: and in mixed units, within %.1g", place, gaps[2]);
}

/* `lower` has the rows of a symmetric matrix, each up to its diagonal, and `expected` the diagonal
 * of its inverse. It must hold in the units before the scaling and after. */
static void check_inverse(const char *place, const char *name, starsolve_scalar scalar, int n,
                          const double *lower, const int *exponents, const double *expected) {
  const general a = {scalar, HERMITIAN, n, zeros((size_t)n * n, sizeof(double complex))};
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      *at(&a, i, j) = *at(&a, j, i) = *lower++;
  double scaled[MOST] = {0};
  for (int i = 0; i < n; i++)
    scaled[i] = ldexp(expected[i], -2 * exponents[i]);
  const double gap = worse(scaled_gap(place, &a, exponents, exponents, expected),
                           scaled_gap(place, &a, exponents, (int[MOST]){0}, scaled));
  tap_ok(gap < (scalar == STARSOLVE_F32 ? 1e-4 : 1e-8), "%s: %s, within %.1g", place, name, gap);
  free(a.value);
}

/* This inverse is compared with solves, and repeated with strict pivoting. */
static void check_allocations(void) {
  const int rows[] = {0, 1, 1, 2, 3, 3, 4, 4}, columns[] = {0, 0, 1, 2, 0, 3, 3, 4};
  const double values[] = {-1, 3, 1e-9, 3, -2, -1, 3, 1e-16};
  starsolve_matrix *matrix = NULL;
  starsolve_vector *diagonal = NULL;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, 5, 5, 8, rows, columns, values,
                                   STARSOLVE_LOWER, &matrix));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 5, 1, &diagonal));
  bool clean = true;
  int64_t countdown = 0, live = 0;
  for (int64_t left = 0; clean && left == 0; countdown++) {
    starsolve_solver *solver = solver_of(matrix, "device=cpu", NULL);
    MUST(starsolve_solver_factor(solver));
    ss_memory_fail_after(countdown);
    const starsolve_status status = starsolve_solver_get_inverse_diagonal(solver, diagonal);
    left = ss_memory_fail_after(0);
    starsolve_solver_destroy(solver);
    live = countdown == 0 ? ss_memory_live_count() : live;
    clean = (!status || status == STARSOLVE_ERROR_MEMORY) && ss_memory_live_count() <= live;
  }
  tap_ok(clean && countdown > 100, "any of %d allocations of a second try may fail",
         (int)countdown);
  starsolve_vector_destroy(diagonal);
  starsolve_matrix_destroy(matrix);
}

int main(void) {
  const char *places[3];
  MUST(starsolve_context_create(NULL, &context));
  const int count = list_places(context, places);
  for (int p = 0; p < count; p++) {
    check_random(places[p], HERMITIAN);
    check_random(places[p], UNSYMMETRIC);
    check_inverse(places[p], "an inverse that LU from the diagonal's scales misses too",
                  STARSOLVE_F64, 4, (double[]){0, -3, 1e-20, 3, 3, 0, 0, 0, -2, 1e-12}, (int[4]){0},
                  (double[]){0, 0, 0, -1.5});
    check_inverse(places[p], "an inverse whose error an unrefined solve shares", STARSOLVE_F64, 3,
                  (double[]){1e-15, 2, 0, -1, 0, 3}, (int[]){-16, 12, 16},
                  (double[]){0, 1.0 / 12, 1.0 / 3});
    check_inverse(places[p], "one whose error a refined solve shares", STARSOLVE_F32, 9,
                  (double[]){1e-20, -3, 0,  0, 1,  1e-12, 0, 3, -3, 1e-06, 0, -2, 3,  3, 1e-09,
                             0,     0,  1,  0, -3, -3,    0, 0, -3, 0,     0, 2,  -2, 0, 0,
                             0,     -3, -3, 0, 1,  1e-12, 0, 0, 3,  0,     0, 0,  0,  0, 1e-12},
                  (int[]){-7, -1, 5, 0, -8, 6, 6, -8, 1},
                  (double[]){-3.29630174287, -1.11111111111e-21, -1.11111111112e-13, -1.66666944546,
                             -0.666667667118, -3.66667211293, -3.00000400103, -0.66666711156,
                             -9.29631142481});
    check_inverse(places[p], "one with a small entry that the factor's scales lose", STARSOLVE_F64,
                  5, (double[]){-1, 3, 1e-9, 0, 0, 3, -2, 0, 0, -1, 0, 0, 0, 3, 1e-16},
                  (int[]){7, -12, -21, -18, 11},
                  (double[]){-1.11111111099e-10, 0.111111111099, 0.333333333333, -1.11111111111e-17,
                             0.111111111062});
  }
  check_allocations();
  starsolve_context_destroy(context);
  return tap_finish();
}
