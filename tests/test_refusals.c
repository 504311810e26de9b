/* Systems that cannot be solved: each gets its status and its place, and the solver recovers. */
#include "tests/systems.h"

static starsolve_context *context;

static void check_indefinite(const char *place, starsolve_scalar scalar, const char *cut) {
  test_system a = make_system(GRID, 2000, scalar);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, cut);
  int order[2000];
  MUST(starsolve_solver_set_options(solver, "method=cholesky"));
  MUST(starsolve_solver_get_ordering(solver, 0, order));
  /* In a leaf, in the middle and in the root; a later bad pivot must not be the one reported. */
  static const int positions[] = {0, 1111, 1900, 1998};
  bool named = true;
  for (int p = 0; p < COUNT(positions); p++) {
    const int column = order[positions[p]], later = order[(positions[p] + 2000) / 2];
    const double complex kept = a.value[column], kept_later = a.value[later];
    char words[32];
    snprintf(words, sizeof words, "column %d,", column);
    a.value[later] = -1;
    a.value[column] = p % 2 ? -1 : 0;
    update_matrix(matrix, &a);
    named = named && starsolve_solver_factor(solver) == STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE &&
            strstr(starsolve_error_detail(), words) && stat_of(solver, "failed_column") == column &&
            isnan(stat_of(solver, "log_abs_det"));
    a.value[column] = kept;
    a.value[later] = kept_later;
  }
  update_matrix(matrix, &a);
  tap_ok(named && solve_and_check(solver, &a, 2) < 45 * epsilon_of(scalar) &&
             isnan(stat_of(solver, "failed_column")),
         "%s %s %s: the first bad pivot is named, and good values then solve", scalar_names[scalar],
         place, cut);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

/* [4 1 0; 1 4 1; 0 1 4] in full, counting from 1, with a lone zero stored at (3, 1). */
static const int row_start[] = {1, 3, 6, 9}, column_index[] = {1, 2, 1, 2, 3, 1, 2, 3};
static const double good[] = {4, 1, 1, 4, 1, 0, 1, 4};

static starsolve_status solve_with(starsolve_matrix *matrix, starsolve_solver *solver, int position,
                                   double value, double x[3]) {
  const double b[] = {6, 12, 14};
  double values[8];
  memcpy(values, good, sizeof values);
  values[position] = value;
  MUST(starsolve_matrix_set_values(matrix, values));
  return starsolve_solver_solve_array(solver, 1, b, x);
}

static void check_values(const char *place) {
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_csr(context, STARSOLVE_F64, 3, 3, row_start, column_index, good,
                                   STARSOLVE_ONE_BASED, &matrix));
  starsolve_solver *solver = solver_of(matrix, place, "method=cholesky");
  double x[3] = {7, 7, 7};
  for (int analysed = 0; analysed < 2; analysed++) {
    tap_fails(solve_with(matrix, solver, 4, NAN, x), STARSOLVE_ERROR_NOT_FINITE, "A(2,3) is nan",
              "%s: NaN", place);
    tap_fails(solve_with(matrix, solver, 7, INFINITY, x), STARSOLVE_ERROR_NOT_FINITE,
              "A(3,3) is inf", "%s: infinity", place);
    tap_fails(solve_with(matrix, solver, 6, 1.5, x), STARSOLVE_ERROR_NOT_SYMMETRIC,
              "A(2,3) = 1 and A(3,2) = 1.5", "%s: unequal mirror images", place);
    tap_fails(solve_with(matrix, solver, 5, 2, x), STARSOLVE_ERROR_NOT_SYMMETRIC,
              "A(3,1) = 2 and A(1,3) = 0", "%s: an entry without a mirror image", place);
    tap_fails(solve_with(matrix, solver, 3, -4, x), STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
              "column 2, counting from 1", "%s: a negative pivot", place);
  }
  tap_ok(x[0] == 7 && x[1] == 7 && x[2] == 7, "%s: x is untouched by a refused matrix", place);
  tap_ok(!solve_with(matrix, solver, 6, 1 + 2 * DBL_EPSILON, x) &&
             fabs(x[0] - 1) + fabs(x[1] - 2) + fabs(x[2] - 3) < 1e-14,
         "%s: a lone zero and a rounding's worth of asymmetry are accepted", place);

  starsolve_vector *both = NULL;
  double b[] = {1, 2, 3, 4, NAN, 6};
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 3, 2, &both));
  MUST(starsolve_vector_set_values(both, 0, b));
  tap_fails(starsolve_solver_solve(solver, both, both), STARSOLVE_ERROR_NOT_FINITE,
            "NaN at row 2 of column 2", "%s: NaN in the right-hand side", place);
  MUST(starsolve_vector_get_values(both, 0, b));
  tap_ok(b[0] == 1 && b[5] == 6, "%s: a refused solve in place keeps b", place);
  MUST(starsolve_vector_set_values(both, 0, (double[]){6, 12, 14, 0, 0, 0}));
  MUST(starsolve_solver_solve(solver, both, both));
  MUST(starsolve_vector_get_values(both, 0, b));
  tap_ok(fabs(b[2] - 3) < 1e-14 && b[3] == 0, "%s: a solve in place, with a column of zeros",
         place);
  starsolve_vector_destroy(both);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static starsolve_status solve_small(const char *place, starsolve_scalar scalar, int n, int entries,
                                    const int *rows, const int *columns, const void *values,
                                    uint32_t layout) {
  starsolve_matrix *matrix = NULL;
  double b[8] = {1e300, 1, 1, 1}, x[8];
  MUST(starsolve_matrix_create_coo(context, scalar, n, n, entries, rows, columns, values, layout,
                                   &matrix));
  starsolve_solver *solver = solver_of(matrix, place, "method=cholesky");
  const starsolve_status status = starsolve_solver_solve_array(solver, 1, b, x);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  return status;
}

static void check_small(const char *place) {
  const int rows[] = {0, 1, 1}, columns[] = {0, 1, 0};
  tap_fails(solve_small(place, STARSOLVE_F64, 2, 0, NULL, NULL, NULL, 0),
            STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "column 0", "%s: no entries at all", place);
  tap_fails(solve_small(place, STARSOLVE_F64, 3, 2, rows, columns, (double[]){1, 1}, 0),
            STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "column 2", "%s: a missing diagonal", place);
  tap_fails(
      solve_small(place, STARSOLVE_F64, 2, 3, rows, columns, (double[]){1, 1, 1}, STARSOLVE_LOWER),
      STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "column", "%s: a singular matrix", place);
  tap_fails(solve_small(place, STARSOLVE_C64, 2, 3, rows, columns, (double[]){4, 0, 4, 1, 1, 0},
                        STARSOLVE_LOWER),
            STARSOLVE_ERROR_NOT_SYMMETRIC, "A(1,1) = 4+1i is not real", "%s: a complex diagonal",
            place);
  tap_fails(solve_small(place, STARSOLVE_C64, 2, 3, rows, columns, (double[]){4, 0, 4, 0, 1, 1},
                        STARSOLVE_LOWER | STARSOLVE_SYMMETRIC),
            STARSOLVE_ERROR_NOT_SYMMETRIC, "Hermitian", "%s: complex symmetric", place);
  tap_fails(solve_small(place, STARSOLVE_F64, 2, 3, rows, columns, (double[]){1e30, 2, -1}, 0),
            STARSOLVE_ERROR_NOT_SYMMETRIC, "A(1,0) = -1", "%s: a penalised row hides no asymmetry",
            place);
  tap_fails(solve_small(place, STARSOLVE_F64, 1, 1, rows, columns, (double[]){1e-300}, 0),
            STARSOLVE_ERROR_TOLERANCE, "overflows", "%s: a solution that overflows", place);
}

static void check_tolerance(const char *place) {
  test_system a = make_system(GRID, 4000, STARSOLVE_F64);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, "rtol=1e-30 refine=0");
  double *b = random_array(a.scalar, 4000), *x = zeros(4000, sizeof *x);
  tap_fails(starsolve_solver_solve_array(solver, 1, b, x), STARSOLVE_ERROR_TOLERANCE,
            "rtol is 1e-30", "%s: a tolerance out of reach", place);
  const double plain = backward_error(&a, 1, b, x);
  tap_ok(fabs(stat_of(solver, "backward_error") - plain) < DBL_EPSILON / 2,
         "%s: the reported error is the true one, %.2e", place, plain);
  MUST(starsolve_solver_set_options(solver, "refine=10"));
  starsolve_solver_solve_array(solver, 1, b, x);
  const double refined = backward_error(&a, 1, b, x), steps = stat_of(solver, "iterations");
  tap_ok(refined < 0.6 * plain && steps >= 1 && steps < 10,
         "%s: refinement lowers it to %.2e, and stops when it stalls", place, refined);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(b), free(x);
  free_system(&a);
}

/* In its own order, this arrow fills completely: 2.6 TB. */
static void check_too_large(const char *place) {
  test_system a = make_system(ARROW, 1600000, STARSOLVE_F64);
  starsolve_matrix *matrix = matrix_of(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, "ordering=natural");
  tap_fails(starsolve_solver_factor(solver), STARSOLVE_ERROR_MEMORY, "bytes",
            "%s: a factor too large for memory is refused with its size", place);
  MUST(starsolve_solver_set_options(solver, "ordering=auto"));
  tap_ok(!starsolve_solver_factor(solver), "%s: and a better ordering then fits", place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

static void check_arguments(void) {
  starsolve_matrix *matrix = NULL;
  starsolve_solver *solver = NULL;
  starsolve_vector *short_one = NULL, *single = NULL;
  double value = 0;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, 2, 3, 0, NULL, NULL, NULL, 0, &matrix));
  tap_fails(starsolve_solver_create(matrix, NULL, &solver), STARSOLVE_ERROR_ARGUMENT,
            "2 rows and 3 columns", "a matrix that is not square");
  starsolve_matrix_destroy(matrix);
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:2", &matrix));
  solver = solver_of(matrix, NULL, NULL);
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 3, 1, &short_one));
  MUST(starsolve_vector_create(context, STARSOLVE_F32, 4, 1, &single));
  tap_fails(starsolve_solver_solve(solver, short_one, short_one), STARSOLVE_ERROR_ARGUMENT,
            "is 3 x 1, but must be 4 x 1", "a right-hand side of the wrong size");
  tap_fails(starsolve_solver_solve(solver, single, single), STARSOLVE_ERROR_ARGUMENT, "f32",
            "a right-hand side of the wrong type");
  tap_fails(starsolve_solver_solve(solver, NULL, single), STARSOLVE_ERROR_ARGUMENT, "b is NULL",
            "a null right-hand side");
  tap_fails(starsolve_solver_set_ordering(solver, 0, (int[]){0, 1, 2, 4}), STARSOLVE_ERROR_ARGUMENT,
            "order[3] is 4", "an ordering with an unknown out of range");
  tap_fails(starsolve_solver_set_ordering(solver, 0, (int[]){0, 1, 2, 1}), STARSOLVE_ERROR_ARGUMENT,
            "order[1] and order[3]", "an ordering with an unknown twice");
  tap_fails(starsolve_solver_get_stat(solver, "log_abs_det", &value), STARSOLVE_ERROR_STATE,
            "no value yet", "a statistic before its step");
  tap_fails(starsolve_solver_get_stat(solver, "backward_eror", &value), STARSOLVE_ERROR_OPTION,
            "'backward_error'", "a mistyped statistic");
  starsolve_vector_destroy(short_one);
  starsolve_vector_destroy(single);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

int main(void) {
  const char *places[3];
  MUST(starsolve_context_create(NULL, &context));
  for (int place = 0, count = list_places(context, places); place < count; place++) {
    for (int s = 0; s < COUNT(scalars); s++) {
      check_indefinite(places[place], scalars[s], "");
      check_indefinite(places[place], scalars[s], FINE_TASKS);
    }
    check_values(places[place]);
    check_small(places[place]);
    check_tolerance(places[place]);
    if (place == 0)
      check_too_large(places[place]);
  }
  check_arguments();
  starsolve_context_destroy(context);
  return tap_finish();
}
