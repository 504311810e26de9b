/* The factorization and the solves, against dense LAPACK and an independent residual. Refinement is
 * off, so that it cannot hide a wrong factor. */
#include "tests/systems.h"

#include <lapacke.h>

static starsolve_context *context;
static const char *places[3];
static int place_count;

static double dense_log_det(const test_system *a) {
  const size_t n = (size_t)a->n;
  double complex *dense = zeros(n * n, sizeof *dense);
  for (int e = 0; e < a->entries; e++)
    dense[(size_t)a->row[e] + n * (size_t)a->column[e]] += a->value[e];
  double sum = n > 0 && LAPACKE_zpotrf(LAPACK_COL_MAJOR, 'L', a->n, dense, a->n) ? NAN : 0;
  for (size_t i = 0; i < n; i++)
    sum += 2 * log(creal(dense[i + n * i]));
  free(dense);
  return sum;
}

static void check_family(family kind, int n, starsolve_scalar scalar) {
  static const char *const cuts[] = {"", FINE_TASKS, "task_flops=3e6 panel_width=192 ordering=amd"};
  static const int widths[] = {1, 3, 70};
  test_system a = make_system(kind, n, scalar);
  starsolve_matrix *matrix = matrix_of(context, &a);
  const double expected = dense_log_det(&a), epsilon = epsilon_of(scalar);
  for (int place = 0; place < place_count; place++) {
    double error = 0, gap = 0;
    for (int cut = 0; cut < COUNT(cuts); cut++) {
      starsolve_solver *solver = solver_of(matrix, places[place], cuts[cut]);
      MUST(starsolve_solver_set_options(solver, "refine=0 rtol=1"));
      for (int width = 0; width < COUNT(widths) - (cut == 2); width++)
        error = worse(error, solve_and_check(solver, &a, widths[width]));
      gap = worse(gap, fabs(stat_of(solver, "log_abs_det") - expected));
      starsolve_solver_destroy(solver);
    }
    tap_ok(error <= 40 * epsilon && gap <= 40 * epsilon * (n + fabs(expected)),
           "%s %d, %s, %s: backward error %.1e, log det off by %.1e", family_names[kind], n,
           scalar_names[scalar], places[place], error, gap);
  }
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

/* Too large for a dense reference, but with levels wide enough for every size class of a GPU. */
static void check_large(family kind, int n, starsolve_scalar scalar) {
  test_system a = make_system(kind, n, scalar);
  starsolve_matrix *matrix = matrix_of(context, &a);
  for (int place = 0; place < place_count; place++) {
    starsolve_solver *solver = solver_of(matrix, places[place], kind == ARROW ? "" : "refine=0");
    const double error = worse(solve_and_check(solver, &a, 1), solve_and_check(solver, &a, 9));
    tap_ok(error <= 45 * epsilon_of(scalar), "%s %d, %s, %s: backward error %.1e",
           family_names[kind], n, scalar_names[scalar], places[place], error);
    starsolve_solver_destroy(solver);
  }
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

static void check_refactor(const char *place) {
  test_system a = make_system(GRID, 3000, STARSOLVE_F64);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, FINE_TASKS " refine=0");
  double *b = random_array(a.scalar, 3000), *x = zeros(3000, sizeof *x),
         *y = zeros(3000, sizeof *y);
  MUST(starsolve_solver_solve_array(solver, 1, b, x));
  const double log_det = stat_of(solver, "log_abs_det"),
               analysed = stat_of(solver, "seconds.analyse");

  for (int e = 0; e < a.entries; e++)
    a.value[e] *= 4;
  update_matrix(matrix, &a);
  MUST(starsolve_solver_factor_begin(solver));
  tap_ok(solve_and_check(solver, &a, 2) < 1e-14 &&
             fabs(stat_of(solver, "log_abs_det") - log_det - 3000 * log(4)) < 1e-8 &&
             stat_of(solver, "seconds.analyse") == analysed,
         "%s: new values are factored without a new analysis", place);

  for (int e = 0; e < a.entries; e++)
    a.value[e] /= 4;
  update_matrix(matrix, &a);
  MUST(starsolve_solver_solve_array(solver, 1, b, y));
  int differences = 0;
  for (int i = 0; i < a.n; i++)
    differences += x[i] != y[i];
  if (strcmp(place, "placement=free") != 0)
    tap_ok(differences == 0 && stat_of(solver, "log_abs_det") == log_det,
           "%s: the first values give the first bits again", place);

  const double tasks = stat_of(solver, "tasks.cpu") + stat_of(solver, "tasks.cuda");
  MUST(starsolve_solver_factor(solver));
  tap_ok(tasks > 100 && stat_of(solver, "tasks.cpu") + stat_of(solver, "tasks.cuda") == tasks,
         "%s: unchanged values are not factored twice", place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(b), free(x), free(y);
  free_system(&a);
}

static bool is_mixed(const starsolve_solver *solver) {
  const char *precision = "";
  MUST(starsolve_solver_get_stat_text(solver, "precision", &precision));
  return strcmp(precision, "mixed") == 0;
}

static void check_mixed(const char *place, starsolve_scalar scalar) {
  test_system a = make_system(GRID, 1000, scalar);
  for (int e = 0; e < a.entries; e++)
    a.value[e] *= 1e60 / 3; /* past the range of single precision, and not exact in it */
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, "precision=mixed " FINE_TASKS);
  const double error = worse(solve_and_check(solver, &a, 1), solve_and_check(solver, &a, 70));
  tap_ok(error < 1e-14 && is_mixed(solver) && stat_of(solver, "iterations") >= 1 &&
             isnan(stat_of(solver, "log_abs_det")) &&
             stat_of(solver, "factor_bytes") ==
                 stat_of(solver, "factor_nnz") * (double)size_of(scalar) / 2,
         "%s, %s: a single-precision factor refines to %.1e", scalar_names[scalar], place, error);
  MUST(starsolve_solver_set_options(solver, "refine=0"));
  tap_ok(solve_and_check(solver, &a, 1) < 1e-14 && !is_mixed(solver),
         "%s, %s: refinement that falls short falls back", scalar_names[scalar], place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);

  a = make_system(CHAIN, 2, scalar);
  a.value[0] = a.value[1] = 1;
  a.value[2] = 1 - 1e-12;
  matrix = matrix_of(context, &a);
  solver = solver_of(matrix, place, "precision=mixed");
  tap_ok(solve_and_check(solver, &a, 1) < 1e-14 && !is_mixed(solver),
         "%s, %s: and so does a matrix that is singular in single precision", scalar_names[scalar],
         place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

/* A penalty of 1e20 makes any x that satisfies its rows look good in the plain backward error. */
static void check_penalty(const char *place) {
  enum { N = 3000 };
  test_system a = make_system(GRID, N, STARSOLVE_F64);
  for (int i = 0; i < N; i += 50)
    a.value[i] = 1e20;
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *full = solver_of(matrix, place, NULL);
  starsolve_solver *mixed = solver_of(matrix, place, "precision=mixed");
  double *b = random_array(a.scalar, N), x[N], y[N], gap = 0;
  MUST(starsolve_solver_solve_array(full, 1, b, x));
  MUST(starsolve_solver_solve_array(mixed, 1, b, y));
  for (int i = 0; i < N; i++)
    gap = worse(gap, fabs(x[i] - y[i]));
  tap_ok(gap < 1e-12 && is_mixed(mixed), "%s: with penalised rows, mixed is %.1e from full", place,
         gap);
  update_matrix(matrix, &a);
  tap_ok(isnan(stat_of(full, "log_abs_det")), "%s: new values withdraw the determinant", place);
  starsolve_solver_destroy(full);
  starsolve_solver_destroy(mixed);
  starsolve_matrix_destroy(matrix);
  free(b);
  free_system(&a);
}

/* Eliminates a dense pattern of booleans in the given order. */
static double count_fill(const test_system *a, const int64_t *order) {
  const int n = a->n;
  bool *filled = zeros((size_t)n * (size_t)n, sizeof *filled);
  int *position = zeros((size_t)n, sizeof *position);
  double count = 0;
  for (int k = 0; k < n; k++)
    position[order[k] - 1] = k;
  for (int e = 0; e < a->entries; e++) {
    const int i = position[a->row[e]], j = position[a->column[e]];
    filled[i * n + j] = filled[j * n + i] = true;
  }
  for (int k = 0; k < n; k++)
    for (int i = k; i < n; i++) {
      count += filled[k * n + i];
      for (int j = i; j < n && i > k && filled[k * n + i]; j++)
        filled[i * n + j] |= filled[k * n + j];
    }
  free(filled);
  free(position);
  return count;
}

static void check_orderings(void) {
  static const char *const names[] = {"natural", "amd", "metis", "dissection"};
  test_system a = make_system(GRID, 700, STARSOLVE_C64);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, NULL, NULL);
  int64_t order[700];
  double natural_fill = 0;
  for (int k = 0; k <= COUNT(names); k++) {
    const char *name = k < COUNT(names) ? names[k] : "user", *used = "";
    char option[32];
    snprintf(option, sizeof option, "ordering=%s", name);
    for (int i = 0; i < a.n; i++)
      order[i] = 1 + i * 333 % a.n;
    MUST(k < COUNT(names) ? starsolve_solver_set_options(solver, option)
                          : starsolve_solver_set_ordering(
                                solver, STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED, order));
    const double given_fill = count_fill(&a, order);
    MUST(starsolve_solver_get_ordering(solver, STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED, order));
    MUST(starsolve_solver_get_stat_text(solver, "ordering", &used));
    const double fill = stat_of(solver, "factor_nnz");
    natural_fill = k == 0 ? fill : natural_fill;
    tap_ok(strcmp(used, name) == 0 && fill == count_fill(&a, order) &&
               (k == COUNT(names) ? fill == given_fill : k == 0 || fill < 0.6 * natural_fill) &&
               solve_and_check(solver, &a, 1) < 1e-14,
           "ordering %s solves, and its %.0f entries of L are those of an elimination", name, fill);
  }
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

int main(void) {
  static const struct {
    family kind;
    int n;
  } cases[] = {{DIAGONAL, 0}, {DIAGONAL, 1}, {DIAGONAL, 300}, {CHAIN, 2},   {CHAIN, 500},
               {ARROW, 700},  {DENSE, 33},   {DENSE, 97},     {DENSE, 301}, {GRID, 1400},
               {RANDOM, 900}, {COMB, 800},   {ISLANDS, 1000}};
  MUST(starsolve_context_create(NULL, &context));
  place_count = list_places(context, places);
  for (int s = 0; s < COUNT(scalars); s++) {
    for (int c = 0; c < COUNT(cases); c++)
      check_family(cases[c].kind, cases[c].n, scalars[s]);
    check_large(GRID, 30000, scalars[s]);
  }
  check_large(ARROW, 100000, STARSOLVE_F64);
  for (int place = 0; place < place_count; place++) {
    check_refactor(places[place]);
    check_mixed(places[place], STARSOLVE_F64);
    check_mixed(places[place], STARSOLVE_C64);
    check_penalty(places[place]);
  }
  check_orderings();
  starsolve_context_destroy(context);
  return tap_finish();
}
