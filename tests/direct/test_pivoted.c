/* LDL and LU against dense LAPACK. STARSOLVE_TEST_SWEEP=N repeats the random cases for N seeds. */
#include "tests/direct/general.h"

static starsolve_context *context;

static double solve_error(starsolve_solver *solver, const general *a, starsolve_transposition how,
                          int columns) {
  void *b = random_array(a->scalar, (size_t)a->n * (size_t)columns);
  void *x = zeros((size_t)a->n * (size_t)columns, size_of(a->scalar));
  starsolve_vector *both = NULL;
  MUST(starsolve_vector_create(context, a->scalar, a->n, columns, &both));
  MUST(starsolve_vector_set_values(both, 0, b));
  const starsolve_status status = starsolve_solver_solve_as(solver, how, both, both);
  if (status)
    tap_note("%s", starsolve_error_detail());
  MUST(starsolve_vector_get_values(both, 0, x));
  const double error = status ? INFINITY : general_error(a, how, columns, b, x);
  starsolve_vector_destroy(both);
  free(b);
  free(x);
  return error;
}

static bool uses(const starsolve_solver *solver, const char *name, const char *wanted) {
  const char *text = "";
  starsolve_solver_get_stat_text(solver, name, &text);
  return strcmp(text, wanted) == 0;
}

static bool agrees(starsolve_solver *solver, const general *a, reference wanted) {
  const double epsilon = epsilon_of(a->scalar);
  double error = 0;
  for (int how = STARSOLVE_PLAIN; how <= STARSOLVE_ADJOINT; how++)
    error = worse(error, solve_error(solver, a, how, how == STARSOLVE_TRANSPOSED ? 11 : 1));
  const double complex sign =
      stat_of(solver, "det_sign.real") + stat_of(solver, "det_sign.imaginary") * I;
  const double gap =
      worse(fabs(stat_of(solver, "log_abs_det") - wanted.log_abs_det), cabs(sign - wanted.sign));
  const double negative = stat_of(solver, "inertia.negative");
  const bool has_inertia = a->kind == HERMITIAN && !uses(solver, "method", "lu");
  const bool passed = error < 50 * epsilon && gap < 1e3 * epsilon * (a->n + wanted.condition) &&
                      gap < 0.1 && (has_inertia ? negative == wanted.negative : isnan(negative));
  if (!passed)
    tap_note("error %g, determinant off by %g, %g negative of %d, condition %g, %g factorizations",
             error, gap, negative, wanted.negative, wanted.condition,
             stat_of(solver, "factorizations"));
  return passed;
}

/* Draws until the matrix is well within the type's reach. */
static general draw_regular(shape form, symmetry kind, starsolve_scalar scalar, int n, int seed,
                            reference *found) {
  for (;; seed += 1000) {
    const general a = make_general(form, kind, scalar, n, seed);
    *found = reference_of(&a);
    if (found->condition < 1e-2 / epsilon_of(scalar))
      return a;
    free(a.value);
  }
}

static void check_random(const char *const *places, int count, starsolve_scalar scalar,
                         symmetry kind, shape form, int seed) {
  static const char *const cuts[] = {"", FINE_TASKS, "ordering=natural pivot_threshold=0.1"};
  reference wanted;
  const general a = draw_regular(form, kind, scalar, 100 + 2 * ((37 * seed + 11 * (int)form) % 50),
                                 seed, &wanted);
  starsolve_matrix *matrix = general_matrix(context, &a);
  const bool is_symmetric = kind != UNSYMMETRIC || form == LAYERS;
  general seen = a;
  seen.kind = form == LAYERS || (form == SIGNS && kind == SYMMETRIC) ? HERMITIAN : kind;
  wanted = seen.kind == kind ? wanted : reference_of(&seen);
  for (int p = 0; p < count; p++) {
    bool passed = true;
    for (int c = 0; c < COUNT(cuts); c++) {
      starsolve_solver *solver = solver_of(matrix, places[p], cuts[c]);
      if (form == LAYERS && kind == UNSYMMETRIC)
        MUST(starsolve_solver_set_options(solver, "method=lu"));
      passed = agrees(solver, &seen, wanted) && passed &&
               uses(solver, "method", is_symmetric && kind != UNSYMMETRIC ? "ldlt" : "lu") &&
               (form != LAYERS || c != 2 || stat_of(solver, "delayed_pivots") > 32);
      starsolve_solver_destroy(solver);
    }
    tap_ok(passed, "%s %s: %s, %s, n = %d", places[p], scalar_names[scalar], symmetry_names[kind],
           shape_names[form], a.n);
  }
  starsolve_matrix_destroy(matrix);
  free(a.value);
}

static void set_general(starsolve_matrix *matrix, const general *pattern, const general *a) {
  void *values = NULL;
  list_entries(pattern, a, NULL, NULL, &values);
  MUST(starsolve_matrix_set_values(matrix, values));
  free(values);
}

static void shift(general *a, double amount) {
  for (int i = 0; i < a->n; i++)
    *at(a, i, i) += amount;
}

/* One solver, through values that need each method in turn. */
static void check_changes(const char *place) {
  const general pattern = make_general(SCATTERED, HERMITIAN, STARSOLVE_F64, 150, 1);
  general a = copy_general(&pattern), none = copy_general(&pattern);
  starsolve_matrix *matrix = general_matrix(context, &pattern);
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  memset(none.value, 0, sizeof *none.value * 150 * 150);
  set_general(matrix, &pattern, &none);
  tap_ok(!starsolve_solver_analyse(solver) && stat_of(solver, "memory.estimate") > 0 &&
             stat_of(solver, "factor_flops") > 0 && isnan(stat_of(solver, "memory.host")),
         "%s: analysis takes zeros for values, and estimates before it allocates", place);
  shift(&a, 16);
  set_general(matrix, &pattern, &a);
  tap_ok(agrees(solver, &a, reference_of(&a)) && uses(solver, "method", "cholesky"),
         "%s: auto takes Cholesky for a definite matrix stored as general", place);
  shift(&a, -14.875);
  set_general(matrix, &pattern, &a);
  tap_ok(agrees(solver, &a, reference_of(&a)) && uses(solver, "method", "ldlt") &&
             stat_of(solver, "factorizations") >= 2 && stat_of(solver, "inertia.negative") > 0,
         "%s: and moves to LDLt when that fails", place);
  shift(&a, 0.0625);
  set_general(matrix, &pattern, &a);
  tap_ok(agrees(solver, &a, reference_of(&a)) && stat_of(solver, "factorizations") == 1,
         "%s: new values then take one factorization", place);
  for (int k = 0; k < 150 * 150; k++)
    a.value[k] = k % 151 ? pattern.value[k] * 0x1p-80 : 0;
  set_general(matrix, &pattern, &a);
  tap_ok(agrees(solver, &a, reference_of(&a)), "%s: tiny values without a diagonal", place);
  for (int k = 0; k < 150 * 150; k++)
    a.value[k] = pattern.value[k] * (1 + k % 7);
  a.kind = UNSYMMETRIC;
  set_general(matrix, &pattern, &a);
  tap_ok(agrees(solver, &a, reference_of(&a)) && uses(solver, "method", "lu"),
         "%s: unsymmetric values get LU", place);
  MUST(starsolve_solver_set_options(solver, "method=ldlt"));
  tap_fails(starsolve_solver_factor(solver), STARSOLVE_ERROR_NOT_SYMMETRIC,
            "LDLt needs a symmetric", "%s: method=ldlt refuses them", place);
  for (int k = 0; k < 150 * 150; k++)
    a.value[k] *= ldexp(1, 9 * (k % 150 % 13) - 11 * (k / 150 % 11));
  set_general(matrix, &pattern, &a);
  MUST(starsolve_solver_set_options(solver, "method=lu"));
  tap_ok(solve_error(solver, &a, STARSOLVE_PLAIN, 1) < 1e-14 &&
             solve_error(solver, &a, STARSOLVE_ADJOINT, 1) < 1e-14,
         "%s: rows and columns of very different sizes", place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(a.value);
  free(none.value);
  free(pattern.value);
}

static void check_mixed(const char *place, starsolve_scalar scalar, symmetry kind) {
  reference wanted;
  general a = draw_regular(SADDLE, kind, is_complex(scalar) ? STARSOLVE_C32 : STARSOLVE_F32, 120, 2,
                           &wanted);
  a.scalar = scalar;
  starsolve_matrix *matrix = general_matrix(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, "precision=mixed");
  tap_ok(solve_error(solver, &a, STARSOLVE_PLAIN, 3) < 1e-14 &&
             solve_error(solver, &a, STARSOLVE_TRANSPOSED, 1) < 1e-14 &&
             uses(solver, "precision", "mixed") && isnan(stat_of(solver, "log_abs_det")) &&
             isnan(stat_of(solver, "inertia.negative")),
         "%s %s: mixed precision, %s, claims no determinant", place, scalar_names[scalar],
         symmetry_names[kind]);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(a.value);
}

static void refuse(const general *a, const char *place, const char *words, int rank,
                   const char *what) {
  starsolve_matrix *matrix = general_matrix(context, a);
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  tap_fails(starsolve_solver_factor(solver), STARSOLVE_ERROR_SINGULAR, words, "%s: %s, %s", place,
            symmetry_names[a->kind], what);
  const double zero = stat_of(solver, "inertia.zero");
  if (!tap_ok(
          stat_of(solver, "rank") == rank && stat_of(solver, "failed_column") >= 0 &&
              isnan(stat_of(solver, "log_abs_det")) &&
              (isnan(zero) ? a->kind != HERMITIAN : a->kind != UNSYMMETRIC && zero == a->n - rank),
          "%s: it has a rank and a place, and no determinant", place))
    tap_note("rank %g, not %d", stat_of(solver, "rank"), rank);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

/* Makes row and column v the sum of two others. */
static void make_dependent(const general *a, int v, int first, int second) {
  for (int j = 0; j < a->n; j++)
    *at(a, v, j) = *at(a, first, j) + *at(a, second, j);
  for (int i = 0; i < a->n && a->kind != UNSYMMETRIC; i++)
    *at(a, i, v) = *at(a, i, first) + *at(a, i, second);
}

static void check_singular(const char *place, symmetry kind) {
  const int n = 144, side = 12;
  const general a =
      make_general(SCATTERED, kind, kind == SYMMETRIC ? STARSOLVE_C64 : STARSOLVE_F64, n, 3);
  make_dependent(&a, 5, 70, 120);
  refuse(&a, place, "singular to working precision", n - 1, "a dependent row");
  make_dependent(&a, 90, 31, 33);
  make_dependent(&a, 143, 0, 60);
  refuse(&a, place, "rank is 141 of 144", n - 3, "three");
  memset(a.value, 0, sizeof *a.value * n * n);
  for (int i = 0; i < n; i++)
    for (int step = 1; step <= side; step += side - 1)
      if (i + step < n && (step > 1 || (i + 1) % side)) {
        const double weight = 1 + random_below(64) / 64.0, back = kind == UNSYMMETRIC ? 2 : weight;
        *at(&a, i, i) += weight, *at(&a, i, i + step) = -weight;
        *at(&a, i + step, i + step) += back, *at(&a, i + step, i) = -back;
      }
  refuse(&a, place, "rank is 143", n - 1, "a Laplacian without a boundary");
  for (int i = 0; i < n; i++)
    *at(&a, i, 17) = *at(&a, 17, i) = 0;
  refuse(&a, place, "and column 17,", n - 1, "an empty column");
  free(a.value);
}

/* A square grid's adjacency matrix has as many zero eigenvalues as the grid has rows, and singular
 * blocks at every level of the tree. */
static void check_cancelling(const char *place) {
  enum { SIDE = 40, N = SIDE * SIDE };
  const general a = {STARSOLVE_F64, HERMITIAN, N, zeros((size_t)N * N, sizeof(double complex))};
  for (int i = 0; i < N; i++)
    for (int step = 1; step <= SIDE; step += SIDE - 1)
      if (i + step < N && (step > 1 || (i + 1) % SIDE))
        *at(&a, i, i + step) = *at(&a, i + step, i) = 1;
  refuse(&a, place, "rank is 1560", N - SIDE, "a grid without a diagonal");
  free(a.value);
}

/* B^T W B for a B with rows (2, -1), and so with a row too few. Its null vector doubles from each
 * unknown to the next, which keeps every pivot large. */
static general make_hidden_singular(int n) {
  const general a = {STARSOLVE_F64, HERMITIAN, n, zeros((size_t)n * n, sizeof(double complex))};
  for (int k = 0; k + 1 < n; k++) {
    const double weight = 2 + k % 2;
    *at(&a, k, k) += 4 * weight, *at(&a, k + 1, k + 1) += weight;
    *at(&a, k, k + 1) = *at(&a, k + 1, k) = -2 * weight;
  }
  return a;
}

static void set_shifted(starsolve_matrix *matrix, const general *pattern, general *a, double amount,
                        double scale) {
  for (int k = 0; k < a->n * a->n; k++)
    a->value[k] = scale * pattern->value[k];
  shift(a, scale * amount);
  set_general(matrix, pattern, a);
}

/* A refactorization on a GPU is probed before the host has seen its values. The probe must be of
 * these values, whatever their size, and whatever was begun before. */
static void check_singular_later(const char *place, int n, const char *options) {
  const general pattern = make_hidden_singular(n);
  general a = copy_general(&pattern);
  starsolve_matrix *matrix = general_matrix(context, &pattern);
  starsolve_solver *solver = solver_of(matrix, place, options);
  const double scales[] = {1, 0x1p-80, 0x1p80};
  bool passed = true;
  for (int turn = 0; turn < 4 * COUNT(scales); turn++) {
    const bool is_singular = turn % 2, interrupts = turn / 2 % 2;
    for (int amount = 1; amount <= 2; amount++) {
      set_shifted(matrix, &pattern, &a, amount, 1);
      passed = !starsolve_solver_factor(solver) && passed;
    }
    if (interrupts) {
      set_shifted(matrix, &pattern, &a, is_singular, 1);
      MUST(starsolve_solver_factor_begin(solver));
    }
    set_shifted(matrix, &pattern, &a, !is_singular, scales[turn / 4]);
    passed = (is_singular ? starsolve_solver_factor(solver) == STARSOLVE_ERROR_SINGULAR
                          : agrees(solver, &a, reference_of(&a))) &&
             passed;
  }
  tap_ok(passed, "%s, %s: each set of values has its own verdict", place, options);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(a.value);
  free(pattern.value);
}

/* An arrow whose rows have different sizes. Its long row spans the runs of entries that a GPU's
 * blocks scale, and at n = 1366 the entries end with a run. */
static void check_long_row(const char *place, int n, const char *options) {
  const int hub = n / 3;
  const double coupling = 0.01;
  int32_t *start = zeros((size_t)n + 1, sizeof *start),
          *index = zeros(3 * (size_t)n, sizeof *index);
  double *values = zeros(3 * (size_t)n, sizeof *values);
  double wanted = log(1 - (n - 1) * coupling * coupling);
  for (int i = 0, count = 0; i < n; start[++i] = count) {
    wanted += 2 * (i % 11) * log(2);
    for (int j = 0; j < n; j++)
      if (i == j || i == hub || j == hub) {
        index[count] = j;
        values[count++] = ldexp(i == j ? 1 : coupling, i % 11 + j % 11);
      }
  }
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_csr(context, STARSOLVE_F64, n, n, start, index, values, 0, &matrix));
  starsolve_solver *solver = solver_of(matrix, place, options);
  tap_ok(!starsolve_solver_factor(solver) && fabs(stat_of(solver, "log_abs_det") - wanted) < 1e-7,
         "%s, %s: the determinant of a scaled arrow, n = %d", place, options, n);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(start), free(index), free(values);
}

static void check_hidden_singular(const char *place, int n, const char *options) {
  const general a = make_hidden_singular(n);
  starsolve_matrix *matrix = general_matrix(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, options);
  tap_fails(starsolve_solver_factor(solver), STARSOLVE_ERROR_SINGULAR, "singular",
            "%s, %s: singular without a small pivot, n = %d", place, options, n);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(a.value);
}

static void check_refusals(void) {
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, 3, 3, 6, (int[]){0, 0, 0, 1, 2, 2},
                                   (int[]){0, 1, 2, 0, 0, 2}, (double[]){1, 1, 1, 1, 1, 0}, 0,
                                   &matrix));
  starsolve_solver *solver = solver_of(matrix, NULL, "precision=mixed");
  tap_fails(starsolve_solver_solve_as(solver, 3, NULL, NULL), STARSOLVE_ERROR_ARGUMENT,
            "3 is not a transposition", "a bad transposition");
  tap_ok(starsolve_solver_factor(solver) == STARSOLVE_ERROR_SINGULAR &&
             stat_of(solver, "rank") == 2,
         "a singular matrix has a rank in mixed precision too");
  MUST(starsolve_matrix_set_values(matrix, (double[]){1, 1, 1, 1, 1, 1}));
  tap_ok(isnan(stat_of(solver, "rank")), "which new values do not inherit");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

int main(void) {
  const char *places[3], *sweep = getenv("STARSOLVE_TEST_SWEEP");
  const int seeds = sweep ? (int)strtol(sweep, NULL, 10) : 1;
  MUST(starsolve_context_create(NULL, &context));
  const int count = list_places(context, places);
  for (int seed = 1; seed <= seeds; seed++)
    for (int s = 0; s < COUNT(scalars); s++)
      for (symmetry kind = HERMITIAN; kind <= UNSYMMETRIC; kind++)
        for (shape form = 0; form < SHAPES && (kind != SYMMETRIC || is_complex(scalars[s])); form++)
          check_random(places, count, scalars[s], kind, form, seed);
  for (int p = 0; p < count; p++) {
    check_changes(places[p]);
    check_cancelling(places[p]);
    check_hidden_singular(places[p], 10, "method=auto");
    check_hidden_singular(places[p], 40, "method=ldlt");
    check_hidden_singular(places[p], 100, "method=lu");
    check_singular_later(places[p], 10, "method=auto");
    check_singular_later(places[p], 40, "method=ldlt");
    check_singular_later(places[p], 100, "method=lu");
    check_long_row(places[p], 1366, "method=ldlt");
    check_long_row(places[p], 3000, "method=lu");
    for (symmetry kind = HERMITIAN; kind <= UNSYMMETRIC; kind++) {
      check_mixed(places[p], kind == HERMITIAN ? STARSOLVE_F64 : STARSOLVE_C64, kind);
      check_singular(places[p], kind);
    }
  }
  check_refusals();
  starsolve_context_destroy(context);
  return tap_finish();
}
