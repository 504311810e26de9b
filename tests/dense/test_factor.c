/* Dense Cholesky and LU: against LAPACK and by residuals, on bad input, and short of memory. */
#include "src/base/memory.h"
#include "src/task/runtime/activity.h"
#include "tests/dense/reference.h"

#include <lapacke.h>

static const char *text_of(const starsolve_solver *solver, const char *name) {
  const char *text = "";
  starsolve_solver_get_stat_text(solver, name, &text);
  return text;
}

static double lapack_log_abs_det(table a) {
  double complex *lu = narrow(STARSOLVE_C64, a.at, count_of(a));
  lapack_int *pivots = zeros((size_t)a.rows, sizeof *pivots);
  double sum = 0;
  ss_activity_hold(); /* keeps BLAS to one thread, as other tests may be running */
  if (a.rows > 0 && LAPACKE_zgetrf(LAPACK_COL_MAJOR, a.rows, a.rows, lu, a.rows, pivots))
    abort();
  ss_activity_release();
  for (int k = 0; k < a.rows; k++)
    sum += log(cabs(lu[k + (size_t)k * (size_t)a.rows]));
  free(lu), free(pivots);
  return sum;
}

/* The backward error, in roundings. NaN if the solver failed, or reports another. */
static double solve_for(starsolve_solver *solver, table a, int columns) {
  const size_t count = (size_t)a.rows * (size_t)columns;
  void *b = random_array(a.scalar, count), *x = zeros(count, size_of(a.scalar));
  const starsolve_status status = starsolve_solver_solve_array(solver, columns, b, x);
  const double error = dense_error(a, columns, b, x);
  const bool agrees = fabs(stat_of(solver, "backward_error") - error) <= 4 * DBL_EPSILON;
  if (status)
    tap_note("n = %d: %s", a.rows, starsolve_error_detail());
  free(b), free(x);
  return !status && agrees ? error / epsilon_of(a.scalar) : NAN;
}

/* Without refinement, which would hide a poor factor. */
static void check_sizes(starsolve_context *context, const char *place, starsolve_scalar scalar,
                        bool definite) {
  static const struct {
    int n, columns;
    const char *options;
  } cases[] = {{0, 1, NULL},
               {1, 1, NULL},
               {2, 0, NULL},
               {63, 2, "panel_width=64"},
               {64, 1, "panel_width=64"},
               {65, 530, "panel_width=1"},
               {193, 5, "panel_width=64"},
               {257, 9, NULL},
               {610, 1, "panel_width=320"},
               {610, 2, "panel_width=64"}};
  const char *method = definite ? "cholesky" : "lu";
  double error = 0, determinant = 0;
  bool described = true;
  for (int k = 0; k < COUNT(cases); k++) {
    const int n = cases[k].n;
    table a = definite ? definite_table(scalar, n) : random_table(scalar, n, n);
    starsolve_matrix *matrix = dense_of(context, a, 0);
    starsolve_solver *solver = solver_of(matrix, place, cases[k].options);
    MUST(starsolve_solver_set_options(solver, "refine=0 rtol=1e-4"));
    MUST(starsolve_solver_set_options(solver, definite ? "method=auto" : "method=lu"));
    error = worse(error, solve_for(solver, a, cases[k].columns));
    determinant = worse(determinant, fabs(stat_of(solver, "log_abs_det") - lapack_log_abs_det(a)) /
                                         ((n + 1) * (n + 1) * epsilon_of(scalar)));
    const double positive = stat_of(solver, "inertia.positive");
    described &= strcmp(text_of(solver, "method"), method) == 0 &&
                 (definite ? positive == n : isnan(positive)) &&
                 stat_of(solver, "factor_nnz") == (definite ? n * (n + 1) / 2 : n * n);
    starsolve_solver_destroy(solver);
    starsolve_matrix_destroy(matrix);
    free(a.at);
  }
  tap_ok(error < 45 && determinant < 1 && described,
         "%s, %s, %s: backward error %.1f roundings, determinant within %.1e n^2 of them", place,
         scalar_names[scalar], method, error, determinant);
}

static bool solves_by(starsolve_solver *solver, table a, const char *method) {
  return solve_for(solver, a, 2) < 46 && strcmp(text_of(solver, "method"), method) == 0;
}

/* One solver, while its matrix goes from one kind to another. */
static void check_changes(starsolve_context *context, const char *place, starsolve_scalar scalar) {
  const char *name = scalar_names[scalar];
  table a = definite_table(scalar, 150);
  starsolve_matrix *matrix = dense_of(context, a, STARSOLVE_ONE_BASED);
  starsolve_solver *solver = solver_of(matrix, place, "panel_width=64");
  starsolve_solver *strict = solver_of(matrix, place, "panel_width=64 method=cholesky");
  MUST(starsolve_solver_factor_begin(solver));
  AT(a, 100, 100) = -3;
  replace_values(matrix, a);
  bool chosen = solves_by(solver, a, "lu");
  tap_fails(starsolve_solver_factor(strict), STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
            "column 101, counting from 1", "%s, %s: Cholesky names a negative pivot", place, name);
  AT(a, 100, 100) = 40;
  AT(a, 5, 9) += 8 * epsilon_of(scalar);
  replace_values(matrix, a);
  chosen &= isnan(stat_of(solver, "log_abs_det")) && solves_by(solver, a, "cholesky") &&
            solves_by(strict, a, "cholesky");
  AT(a, 140, 70) = 2, AT(a, 70, 140) = 3, AT(a, 90, 80) = 4;
  replace_values(matrix, a);
  tap_ok(chosen && solves_by(solver, a, "lu"), "%s, %s: auto follows the values", place, name);
  tap_fails(starsolve_solver_factor(strict), STARSOLVE_ERROR_NOT_SYMMETRIC, "A(71,141) = 3",
            "%s, %s: Cholesky names the first asymmetry", place, name);
  for (int i = 0; i < a.rows; i++)
    AT(a, i, 77) = AT(a, i, 130) = 0;
  replace_values(matrix, a);
  tap_ok(starsolve_solver_factor(solver) == STARSOLVE_ERROR_SINGULAR &&
             stat_of(solver, "failed_column") == 78,
         "%s, %s: LU names the first zero pivot", place, name);
  AT(a, 131, 2) = INFINITY, AT(a, 130, 66) = NAN;
  replace_values(matrix, a);
  tap_fails(starsolve_solver_factor(solver), STARSOLVE_ERROR_NOT_FINITE, "A(131,67) is nan",
            "%s, %s: NaN is named", place, name);
  starsolve_solver_destroy(strict);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(a.at);
}

/* Partial pivoting doubles this matrix's last column at each step. */
static starsolve_matrix *growing_matrix(starsolve_context *context, table *a,
                                        starsolve_scalar scalar, int n) {
  *a = random_table(scalar, n, n);
  for (int j = 0; j < n - 1; j++)
    for (int i = 0; i < n; i++)
      AT(*a, i, j) = i == j ? 1 : i > j ? -0.9375 : 0;
  return dense_of(context, *a, 0);
}

static void check_growth(starsolve_context *context, const char *place) {
  table a;
  starsolve_matrix *matrix = growing_matrix(context, &a, STARSOLVE_F64, 40);
  starsolve_solver *solver = solver_of(matrix, place, "refine=0");
  double *b = random_array(STARSOLVE_F64, 80), x[80];
  tap_fails(starsolve_solver_solve_array(solver, 2, b, x), STARSOLVE_ERROR_TOLERANCE,
            "backward error", "%s: an unstable factor alone misses rtol", place);
  MUST(starsolve_solver_set_options(solver, "refine=10"));
  tap_ok(solve_for(solver, a, 12) < 46 && stat_of(solver, "iterations") > 0,
         "%s: refinement mends that", place);
  b[47] = NAN;
  tap_fails(starsolve_solver_solve_array(solver, 2, b, x), STARSOLVE_ERROR_NOT_FINITE,
            "NaN at row 7 of column 1", "%s: NaN in b is named", place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(a.at), free(b);

  matrix = growing_matrix(context, &a, STARSOLVE_F32, 200);
  solver = solver_of(matrix, place, "panel_width=64");
  tap_fails(starsolve_solver_factor(solver), STARSOLVE_ERROR_NOT_FINITE,
            "overflows in single precision at column 199", "%s: overflow is named", place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(a.at);
}

/* Picks up where an earlier attempt failed. */
static starsolve_status attempt(starsolve_context *context, table a, const char *options,
                                starsolve_matrix **matrix, starsolve_solver **solver, void *x) {
  if (!*matrix)
    SS_CHECK(starsolve_matrix_create_dense(context, a.scalar, a.rows, a.rows, 0, a.at,
                                           STARSOLVE_LOWER, matrix));
  if (!*solver)
    SS_CHECK(starsolve_solver_create(*matrix, options, solver));
  return starsolve_solver_solve_array(*solver, 1, a.at, x);
}

/* The matrix is indefinite, so both factorizations run. */
static void check_allocations(starsolve_context *context, const char *place) {
  table a = hermitian_table(STARSOLVE_C64, 70, 1);
  const int64_t live = ss_memory_live_count();
  int turn = 0, refusals = 0, faults = 0;
  char options[64];
  snprintf(options, sizeof options, "%s panel_width=64", place);
  for (bool reached = true; reached;) {
    starsolve_matrix *matrix = NULL;
    starsolve_solver *solver = NULL;
    double complex x[70] = {0};
    ss_memory_fail_after(++turn);
    starsolve_status status = attempt(context, a, options, &matrix, &solver, x);
    reached = ss_memory_fail_after(0) <= 0;
    refusals += status == STARSOLVE_ERROR_MEMORY;
    if (status == STARSOLVE_ERROR_MEMORY)
      status = attempt(context, a, options, &matrix, &solver, x);
    starsolve_solver_destroy(solver);
    starsolve_matrix_destroy(matrix);
    MUST(ss_sequence_wait(&context->sequence, NULL));
    faults += status || !(dense_error(a, 1, a.at, x) < 1e-14) || ss_memory_live_count() != live;
  }
  tap_ok(faults == 0 && refusals > 20, "%s: %d allocations failed in turn, %d of them refused",
         place, turn - 1, refusals);
  free(a.at);
}

/* Returns a solution, whose bits must not depend on the scheduler. */
static double *check_scheduler(const char *scheduler, table general, table definite) {
  starsolve_context *context = NULL;
  const size_t n = (size_t)general.rows;
  double *x = zeros(2 * n, sizeof *x), error = 0;
  setenv("STARPU_SCHED", scheduler, 1);
  MUST(starsolve_context_create("panel_width=64 placement=free", &context));
  for (size_t k = 0; k < 2; k++) {
    starsolve_matrix *matrix = dense_of(context, k ? general : definite, 0);
    starsolve_solver *solver = solver_of(matrix, NULL, NULL);
    error = worse(error, solve_for(solver, k ? general : definite, 3));
    MUST(starsolve_solver_set_options(solver, "placement=auto"));
    x[k * n] = 1;
    MUST(starsolve_solver_solve_array(solver, 1, x + k * n, x + k * n));
    starsolve_solver_destroy(solver);
    starsolve_matrix_destroy(matrix);
  }
  tap_ok(error < 46, "%s: backward error %.1f roundings", scheduler, error);
  starsolve_context_destroy(context);
  return x;
}

static void check_schedulers(void) {
  table general = random_table(STARSOLVE_F64, 400, 400);
  table definite = definite_table(STARSOLVE_F64, 400);
  double *first = check_scheduler("lws", general, definite);
  double *second = check_scheduler("dmdas", general, definite);
  bool same = true;
  for (int i = 0; i < 2 * general.rows; i++)
    same &= first[i] == second[i];
  tap_ok(same, "both give the same bits");
  unsetenv("STARPU_SCHED");
  free(general.at), free(definite.at), free(first), free(second);
}

static void check_small_gpu(void) {
  starsolve_context *context = NULL;
  table a = random_table(STARSOLVE_F64, 2400, 2400);
  setenv("STARPU_LIMIT_CUDA_MEM", "64", 1);
  MUST(starsolve_context_create(NULL, &context));
  starsolve_matrix *matrix = dense_of(context, a, 0);
  starsolve_solver *solver = solver_of(matrix, "device=cuda", NULL);
  tap_fails(starsolve_solver_factor(solver), STARSOLVE_ERROR_MEMORY, "bytes",
            "device=cuda refuses a factor that the GPU has no room for");
  MUST(starsolve_solver_set_options(solver, "device=auto"));
  tap_ok(solves_by(solver, a, "lu") && strcmp(text_of(solver, "device"), "cpu") == 0,
         "device=auto takes it to the cores");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  starsolve_context_destroy(context);
  free(a.at);
}

int main(void) {
  starsolve_context *context = NULL;
  const char *places[3];
  MUST(starsolve_context_create(NULL, &context));
  const int count = list_places(context, places);
  for (int p = 0; p < count; p++) {
    for (int s = 0; s < COUNT(scalars); s++) {
      check_sizes(context, places[p], scalars[s], true);
      check_sizes(context, places[p], scalars[s], false);
      check_changes(context, places[p], scalars[s]);
    }
    check_growth(context, places[p]);
    check_allocations(context, places[p]);
  }
  starsolve_context_destroy(context);
  check_schedulers();
  if (count == 3)
    check_small_gpu();
  return tap_finish();
}
