/* The calls of starsolve/factors.h against dense LAPACK, alone and on several ranks. */
#include "tests/direct/queries.h"

enum { P = STARSOLVE_FACTOR_P, L, D, U, Q };

/* Errors are in roundings. Threshold pivoting may cost a thousand, and a mistake far more. */
static const double allowed = 5e3;

static bool has_shapes(const table *factors, kind of, int *pairs) {
  const table l = factors[L], d = factors[D], u = factors[U];
  const starsolve_transposition mirror = of == SYMMETRIC ? STARSOLVE_TRANSPOSED : STARSOLVE_ADJOINT;
  bool right = true;
  for (int j = 0; j < l.rows; j++) {
    const bool starts_pair = j + 1 < l.rows && AT(d, j + 1, j) != 0;
    *pairs += starts_pair;
    right &= !starts_pair || ((of == INDEFINITE || of == SYMMETRIC) && AT(l, j + 1, j) == 0 &&
                              (j == 0 || AT(d, j, j - 1) == 0));
    right &= of != DEFINITE || creal(AT(d, j, j)) > 0;
    for (int i = 0; i < l.rows; i++) {
      right &= i > j || (AT(l, i, j) == (i == j) && AT(u, j, i) == (i == j));
      right &= abs(i - j) <= (of < GENERAL) || AT(d, i, j) == 0;
      right &= of >= GENERAL || (AT(u, i, j) == entry_as(l, mirror, i, j) &&
                                 AT(d, i, j) == entry_as(d, mirror, i, j) &&
                                 AT(factors[Q], i, j) == AT(factors[P], j, i));
    }
  }
  return right;
}

/* Of P A Q = L D U. NaN if the lists are not those of P and Q. */
static double product_error(starsolve_solver *solver, problem given, const table *factors) {
  const int n = given.a.rows, first = first_row(n, rank);
  int64_t *rows = zeros((size_t)n, sizeof *rows), *columns = zeros((size_t)n, sizeof *columns);
  double *lists = zeros(2 * (size_t)n, sizeof *lists), error = 0;
  MUST(starsolve_solver_get_permutations(solver, STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED, rows,
                                         columns));
  for (int i = 0; i < own_rows(n); i++) {
    lists[first + i] = (double)rows[i] - 1;
    lists[n + first + i] = (double)columns[i] - 1;
  }
  ranks_sum(lists, 2 * n);
  const table product = times(times(copy_of(factors[L]), factors[D]), factors[U]);
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      const int row = (int)lists[i], column = (int)lists[n + j];
      const bool listed =
          AT(factors[P], i, j) == (row == j) && AT(factors[Q], i, j) == (column == i);
      const double change = cabs(AT(product, i, j) - AT(given.a, row, column));
      error = worse(error, listed ? change / given.scales[0][row] / given.scales[1][column] : NAN);
    }
  free(rows), free(columns), free(lists), free(product.at);
  return error / 4 / epsilon_of(given.a.scalar);
}

/* Plain solves go from b to x, and the others work in place. Factor 0 is A itself. */
static double solve_error(starsolve_context *context, starsolve_solver *solver,
                          const table *factors) {
  double error = 0;
  for (int factor = 0; factor <= Q; factor++)
    for (starsolve_transposition how = STARSOLVE_PLAIN; how <= STARSOLVE_ADJOINT; how++) {
      const table b =
          random_table(factors[0].scalar, factors[0].rows, how == STARSOLVE_ADJOINT ? 1 : 2);
      starsolve_vector *from = vector_of(context, b), *to = how ? from : vector_of(context, b);
      MUST(factor ? starsolve_solver_solve_factor(solver, (starsolve_factor)factor, how, from, to)
                  : starsolve_solver_solve_as(solver, how, from, to));
      const table x = table_of_vector(to, b);
      error = worse(error, residual_error(factors[factor], how, b, x));
      starsolve_vector_destroy(from);
      starsolve_vector_destroy(how ? NULL : to);
      free(b.at), free(x.at);
    }
  return error;
}

static table inverse_diagonal(starsolve_context *context, starsolve_solver *solver, table a) {
  const table nothing = zero_table(a.scalar, a.rows, 1);
  starsolve_vector *vector = vector_of(context, nothing);
  MUST(starsolve_solver_get_inverse_diagonal(solver, vector));
  const table diagonal = table_of_vector(vector, nothing);
  starsolve_vector_destroy(vector);
  free(nothing.at);
  return diagonal;
}

/* Against the first columns of the inverse, whose largest entry sets the scale. */
static double diagonal_error(problem given, table diagonal, table columns, int step) {
  double error = 0, largest = DBL_MIN;
  for (int c = 0, j = 0; c < columns.columns; c++, j += step) {
    for (int i = 0; i < columns.rows; i++)
      largest = worse(largest, cabs(AT(columns, i, c)) * given.scales[1][i] * given.scales[0][j]);
    error = worse(error, cabs(diagonal.at[j] - AT(columns, j, c)) * given.scales[1][j] *
                             given.scales[0][j]);
  }
  free(diagonal.at);
  return error / largest / epsilon_of(columns.scalar);
}

static bool estimates_well(starsolve_solver *solver, table a, table inverse) {
  bool right = true;
  for (int by_rows = 0; by_rows < 2 && a.rows > 0; by_rows++) {
    const char letter = by_rows ? 'I' : '1';
    const double truth =
        LAPACKE_zlange(LAPACK_COL_MAJOR, letter, a.rows, a.rows, a.at, a.rows) *
        LAPACKE_zlange(LAPACK_COL_MAJOR, letter, a.rows, a.rows, inverse.at, a.rows);
    double estimate = NAN;
    MUST(starsolve_solver_estimate_condition(
        solver, by_rows ? STARSOLVE_NORM_INFINITY : STARSOLVE_NORM_1, &estimate));
    right &= estimate <= 1.01 * truth && estimate >= truth / 3;
    if (!right)
      tap_note("the estimate is %g, for %g", estimate, truth);
  }
  return right;
}

static bool answers(starsolve_context *context, starsolve_solver *solver, problem given,
                    int *pairs) {
  double complex sign = 0;
  const table a = given.a, inverse = lapack_inverse(a, &sign);
  table factors[Q + 1] = {a};
  for (int factor = P; factor <= Q; factor++) {
    starsolve_matrix *matrix = NULL;
    MUST(starsolve_solver_get_factor(solver, (starsolve_factor)factor, &matrix));
    factors[factor] = table_of_matrix(matrix, a.scalar, a.rows);
    starsolve_matrix_destroy(matrix);
  }
  const bool shaped = has_shapes(factors, given.kind, pairs);
  const bool estimated = estimates_well(solver, a, inverse);
  const double product = product_error(solver, given, factors);
  const double solves = solve_error(context, solver, factors);
  const double diagonal = diagonal_error(given, inverse_diagonal(context, solver, a), inverse, 1);
  const double turn =
      cabs(stat_of(solver, "det_sign.real") + I * stat_of(solver, "det_sign.imaginary") - sign) /
      epsilon_of(a.scalar);
  const bool right =
      shaped && estimated && worse(worse(product, solves), worse(diagonal, turn)) < allowed;
  if (!right || getenv("VERBOSE"))
    tap_note("n = %d: shapes %d, product %.3g, solves %.3g, diagonal %.3g, sign %.3g", a.rows,
             shaped, product, solves, diagonal, turn);
  for (int factor = P; factor <= Q; factor++)
    free(factors[factor].at);
  free(inverse.at);
  return right;
}

static void check_kind(starsolve_context *context, const char *place, starsolve_scalar scalar,
                       kind of, bool dense) {
  static const struct {
    int n, hub;
    const char *options;
  } cases[] = {{0, 0, NULL}, {2, 0, NULL}, {150, 0, "ordering=amd"}, {230, 140, FINE_TASKS}};
  bool right = true;
  int pairs = 0;
  for (int k = 0; k < COUNT(cases); k++) {
    if ((dense && k == 2) || (ranks > 1 && k < 2 && scalar != STARSOLVE_F64))
      continue;
    const problem given = make_problem(of, scalar, cases[k].n, cases[k].hub);
    starsolve_matrix *matrix = dense ? dense_of(context, given.a, 0) : sparse_of(context, given);
    starsolve_solver *solver = solver_of(matrix, place, cases[k].options);
    MUST(starsolve_solver_set_options(solver, kind_methods[of]));
    right &= answers(context, solver, given, &pairs);
    starsolve_solver_destroy(solver);
    starsolve_matrix_destroy(matrix);
    free_problem(given);
  }
  all_ok(right && (pairs > 0) == (of == INDEFINITE || of == SYMMETRIC), "%s, %s, %s: %s", place,
         scalar_names[scalar], dense ? "dense" : "sparse", kind_names[of]);
}

/* A front that is large enough for teams and for cuBLAS, against checked solves. */
static void check_large(starsolve_context *context, const char *place, starsolve_scalar scalar,
                        kind of, const char *options) {
  const int n = 1300, step = 57;
  const problem given = make_problem(of, scalar, n, 1130);
  const table units = zero_table(scalar, n, n / step);
  for (int c = 0; c < units.columns; c++)
    AT(units, c * step, c) = 1;
  starsolve_matrix *matrix = sparse_of(context, given);
  starsolve_solver *solver = solver_of(matrix, place, options);
  starsolve_vector *x = vector_of(context, units);
  MUST(starsolve_solver_set_options(solver, kind_methods[of]));
  MUST(starsolve_solver_set_options(solver, "pivot_threshold=0.05"));
  MUST(starsolve_solver_solve(solver, x, x));
  const table columns = table_of_vector(x, units);
  const double error =
      diagonal_error(given, inverse_diagonal(context, solver, given.a), columns, step);
  all_ok(error < allowed, "%s, %s, %s: the inverse of a large front, within %.0f roundings", place,
         scalar_names[scalar], kind_names[of], error);
  starsolve_vector_destroy(x);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(units.at), free(columns.at), free_problem(given);
}

/* The first tile has a tiny pivot, whose partner is in the second. */
static void check_small_pivot(starsolve_context *context, const char *place, const char *method) {
  const problem given = make_problem(DEFINITE, STARSOLVE_F64, 50, 50);
  for (int i = 0; i < 32; i++)
    AT(given.a, i, 0) = AT(given.a, 0, i) =
        i == 0 ? 3e-7 * given.scales[0][0] * given.scales[0][0] : 0;
  const table inverse = lapack_inverse(given.a, &(double complex){0});
  starsolve_matrix *matrix = sparse_of(context, given);
  starsolve_solver *solver = solver_of(matrix, place, "ordering=natural pivot_threshold=1e-9");
  MUST(starsolve_solver_set_options(solver, method));
  const double error =
      diagonal_error(given, inverse_diagonal(context, solver, given.a), inverse, 1);
  all_ok(error < allowed, "%s, %s: the inverse despite a small pivot, within %.0f roundings", place,
         method, error);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(inverse.at), free_problem(given);
}

/* The second pivot nearly cancels, and its row goes on only in the second tile. Solves bear that.
 */
static void check_exported_growth(starsolve_context *context, const char *place) {
  const problem given = make_problem(DEFINITE, STARSOLVE_F64, 50, 50);
  for (int j = 0; j < 2; j++)
    for (int i = j; i < 32; i++)
      AT(given.a, i, j) = AT(given.a, j, i) =
          (i < 2) * (1 + (j == 1) * 1e-5) * given.scales[0][i] * given.scales[0][j];
  starsolve_matrix *matrix = sparse_of(context, given), *factor = NULL;
  starsolve_solver *solver = solver_of(matrix, place, "method=ldlt ordering=natural");
  MUST(starsolve_solver_factor(solver));
  const bool is_borne = stat_of(solver, "factorizations") == 1;
  MUST(starsolve_solver_get_factor(solver, STARSOLVE_FACTOR_L, &factor));
  const table l = table_of_matrix(factor, STARSOLVE_F64, 50);
  const double largest = LAPACKE_zlange(LAPACK_COL_MAJOR, 'M', 50, 50, l.at, 50);
  all_ok(is_borne && largest < 1000, "%s: an exported L has no large entry: %.0f", place, largest);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(factor);
  starsolve_matrix_destroy(matrix);
  free(l.at), free_problem(given);
}

/* [a 1; 1 0] has the inverse [0 1; 1 -a]. It is factored with `first` for a, and then asked with
 * `last`. */
static void check_corner(starsolve_context *context, const char *place, double first, double last) {
  starsolve_matrix *matrix = NULL;
  starsolve_vector *vector = NULL;
  double diagonal[2] = {NAN, NAN};
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, 2, 2, 2, (int[]){0, 1}, (int[]){0, 0},
                                   (double[]){first, 1}, STARSOLVE_LOWER, &matrix));
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  MUST(starsolve_solver_factor(solver));
  MUST(starsolve_matrix_set_values(matrix, (double[]){last, 1}));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 2, 1, &vector));
  MUST(starsolve_solver_get_inverse_diagonal(solver, vector));
  MUST(starsolve_vector_get_values(vector, 0, diagonal));
  all_ok(fabs(diagonal[0]) + fabs(diagonal[1] + last) < 1e-14,
         "%s: the inverse with %g in a corner, after %g", place, last, first);
  starsolve_vector_destroy(vector);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static void check_changes(starsolve_context *context, const char *place, kind of, bool dense) {
  const problem given = make_problem(of, STARSOLVE_F64, 80, 20);
  starsolve_matrix *matrix = dense ? dense_of(context, given.a, 0) : sparse_of(context, given);
  starsolve_solver *solver = solver_of(matrix, place, "precision=mixed");
  const char *precision = "";
  MUST(starsolve_solver_set_options(solver, kind_methods[of]));
  MUST(starsolve_solver_factor(solver));
  bool right = answers(context, solver, given, &(int){0});
  MUST(starsolve_solver_get_stat_text(solver, "precision", &precision));
  MUST(starsolve_matrix_scale(matrix, 3, 0));
  for (size_t k = 0; k < count_of(given.a); k++)
    given.a.at[k] *= 3;
  right &= answers(context, solver, given, &(int){0});
  MUST(starsolve_solver_set_options(solver, "ordering=natural"));
  right &= answers(context, solver, given, &(int){0});
  all_ok(right && !strcmp(precision, "full"),
         "%s, %s, %s: full precision, also after new values and new options", place,
         dense ? "dense" : "sparse", kind_names[of]);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_problem(given);
}

static starsolve_status ask_all(starsolve_solver *solver, starsolve_vector *x) {
  starsolve_matrix *factor = NULL;
  starsolve_status status = starsolve_solver_get_factor(solver, STARSOLVE_FACTOR_U, &factor);
  starsolve_matrix_destroy(factor);
  if (!status)
    status = starsolve_solver_solve_factor(solver, STARSOLVE_FACTOR_L, STARSOLVE_PLAIN, x, x);
  if (!status)
    status = starsolve_solver_estimate_condition(solver, STARSOLVE_NORM_1, &(double){0});
  return status ? status : starsolve_solver_get_inverse_diagonal(solver, x);
}

static void check_refusals(starsolve_context *context) {
  const problem given = make_problem(INDEFINITE, STARSOLVE_F64, 12, 4);
  const table one = random_table(STARSOLVE_F64, 12, 1), two = random_table(STARSOLVE_F64, 12, 2);
  starsolve_matrix *matrix = sparse_of(context, given), *factor = matrix;
  starsolve_solver *solver = solver_of(matrix, "device=auto", "method=ldlt");
  starsolve_vector *x = vector_of(context, one), *wide = vector_of(context, two);
  const starsolve_status bad = STARSOLVE_ERROR_ARGUMENT;
  all_fail(starsolve_solver_get_factor(solver, (starsolve_factor)(rank ? L : 9), &factor), bad,
           "9 is not a factor", "an unknown factor");
  all_ok(!factor, "leaves no matrix");
  all_fail(starsolve_solver_get_permutations(solver, STARSOLVE_LOWER, NULL, NULL), bad, "layout",
           "a bad layout");
  all_fail(starsolve_solver_solve_factor(solver, STARSOLVE_FACTOR_L, STARSOLVE_PLAIN, x, wide), bad,
           "the solution", "a solution of another shape");
  all_fail(
      starsolve_solver_solve_factor(solver, STARSOLVE_FACTOR_L, (starsolve_transposition)3, x, x),
      bad, "3 is not a transposition", "an unknown transposition");
  all_fail(starsolve_solver_estimate_condition(solver, STARSOLVE_NORM_2, &(double){0}), bad,
           "STARSOLVE_NORM_1", "the 2-norm");
  all_fail(starsolve_solver_get_inverse_diagonal(solver, wide), bad, "the diagonal",
           "a diagonal of two columns");
  MUST(starsolve_solver_set_options(solver, "method=minres"));
  all_fail(ask_all(solver, x), STARSOLVE_ERROR_STATE, "iterative", "an iterative solver");
  MUST(starsolve_solver_set_options(solver, "method=cholesky"));
  all_fail(ask_all(solver, x), STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "pivot",
           "a factorization that fails");
  MUST(starsolve_solver_set_options(solver, "method=ldlt"));
  all_ok(!ask_all(solver, x), "the solver is still usable");
  starsolve_vector_destroy(x);
  starsolve_vector_destroy(wide);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(one.at), free(two.at), free_problem(given);
}

/* Each allocation fails in turn, on the last rank. */
static void check_allocations(starsolve_context *context, kind of, bool dense) {
  const problem given = make_problem(of, STARSOLVE_F64, 12, 4);
  const table b = random_table(STARSOLVE_F64, 12, 1);
  starsolve_matrix *matrix = dense ? dense_of(context, given.a, 0) : sparse_of(context, given);
  starsolve_vector *x = vector_of(context, b);
  bool clean = true;
  int64_t countdown = 0, live = 0;
  for (double left = 0; left == 0 && clean; countdown += ranks > 1 ? 17 : 1) {
    starsolve_solver *solver = solver_of(matrix, "device=cpu", kind_methods[of]);
    MUST(starsolve_solver_factor(solver));
    ss_memory_fail_after(rank == ranks - 1 ? countdown : 0);
    const starsolve_status status = ask_all(solver, x);
    double found[] = {(double)ss_memory_fail_after(0), 0};
    starsolve_solver_destroy(solver);
    live = countdown == 0 ? ss_memory_live_count() : live;
    found[1] = (status && status != STARSOLVE_ERROR_MEMORY) ||
               (ranks == 1 && ss_memory_live_count() > live);
    if (found[1] != 0)
      tap_note("allocation %d: %s", (int)countdown, starsolve_error_detail());
    ranks_sum(found, 2);
    left = found[0];
    clean = found[1] == 0;
  }
  all_ok(clean && countdown > 20, "%s, %s: any of %d allocations may fail",
         dense ? "dense" : "sparse", kind_names[of], (int)countdown);
  starsolve_vector_destroy(x);
  starsolve_matrix_destroy(matrix);
  free(b.at), free_problem(given);
}

int main(void) {
  ranks_begin();
  starsolve_context *context = ranks_context(NULL);
  const bool has_gpu = context_stat(context, "workers.cuda") > 0;
  const char *const places[] = {"device=cpu", "device=cuda", "placement=free"};
  if (!has_gpu && rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  for (int p = 0; p < (has_gpu ? 3 : 1); p++) {
    for (kind of = DEFINITE; of < KINDS; of++)
      for (int s = 0; s < COUNT(scalars); s++) {
        if ((of == SYMMETRIC && !is_complex(scalars[s])) ||
            ((ranks > 1 || p == 2) && s != 1 + (int)of % 3))
          continue;
        check_kind(context, places[p], scalars[s], of, false);
        if (ranks == 1 && of != GENERAL)
          check_kind(context, places[p], scalars[s], of, true);
        if (p == 1 && of != HOLLOW)
          check_large(context, places[p], scalars[s], of,
                      s % 2 ? NULL : "task_flops=1e7 panel_width=256");
      }
    check_small_pivot(context, places[p], "method=ldlt");
    check_exported_growth(context, places[p]);
    check_changes(context, places[p], DEFINITE, false);
    check_changes(context, places[p], HOLLOW, false);
    if (ranks == 1) {
      check_changes(context, places[p], INDEFINITE, true);
      check_corner(context, places[p], 1e20, 1);
      check_corner(context, places[p], 1, 3e-12);
    }
  }
  if (ranks == 1) {
    check_large(context, places[0], STARSOLVE_F64, DEFINITE, NULL);
    check_allocations(context, GENERAL, true);
  }
  check_allocations(context, HOLLOW, false);
  check_refusals(context);
  starsolve_context_destroy(context);
  return ranks_finish();
}
