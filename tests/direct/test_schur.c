/* Schur complements, against dense LAPACK and exact values. */
#include "tests/direct/general.h"

static starsolve_context *context;

/* The unknowns are every third from the last, downwards. */
static double schur_gap(const general *a, int count, const void *given, int stride) {
  const int n = a->n, rest = n - count;
  int *order = zeros((size_t)n, sizeof *order), *pivots = zeros((size_t)n, sizeof *pivots);
  const general b = copy_general(a);
  for (int v = n - 1, chosen = 0, other = 0; v >= 0; v--)
    order[(n - 1 - v) % 3 == 0 && chosen < count ? rest + chosen++ : other++] = v;
  for (int k = 0; k < n * n; k++)
    b.value[k] = *at(a, order[k % n], order[k / n]);
  LAPACKE_zgesv(LAPACK_COL_MAJOR, rest, count, b.value, n, pivots, at(&b, 0, rest), n);
  double gap = 0, size = 0;
  for (int j = 0; j < count; j++)
    for (int i = 0; i < count; i++) {
      double complex value = *at(&b, rest + i, rest + j);
      for (int k = 0; k < rest; k++)
        value -= *at(&b, rest + i, k) * *at(&b, k, rest + j);
      gap = worse(gap, cabs(value - widen(a->scalar, given, (size_t)i + (size_t)j * stride)));
      size = worse(size, cabs(value));
    }
  free(order);
  free(pivots);
  free(b.value);
  return gap / size;
}

static void check_schur(const char *place, starsolve_scalar scalar, symmetry kind, shape form,
                        int count, const char *options) {
  const general a = make_general(form, kind, scalar, 240, 4);
  int64_t unknowns[80];
  for (int k = 0; k < count; k++)
    unknowns[k] = a.n - 3 * k;
  if (form == LAYERS) /* leaves a partner for each of the others */
    for (int k = 0; k < count; k++)
      *at(&a, 3 * k, 3 * k) = 0.5;
  starsolve_matrix *matrix = general_matrix(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, options);
  void *values = zeros((size_t)count * 81, size_of(scalar));
  MUST(starsolve_solver_get_schur_complement(solver, count, unknowns,
                                             STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED, 81, values));
  const double gap = schur_gap(&a, count, values, 81);
  if (!tap_ok(gap < (is_single(scalar) ? 2e-2 : 1e-9), "%s %s: a Schur complement of %d, %s, %s",
              place, scalar_names[scalar], count, symmetry_names[kind], shape_names[form]))
    tap_note("off by %g", gap);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(values);
  free(a.value);
}

static void check_schur_refusals(void) {
  starsolve_matrix *matrix = NULL;
  double value[4] = {0};
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, 2, 2, 3, (int[]){0, 1, 0},
                                   (int[]){0, 0, 1}, (double[]){2, 4, 3}, 0, &matrix));
  starsolve_solver *solver = solver_of(matrix, NULL, NULL);
  tap_ok(!starsolve_solver_get_schur_complement(solver, 1, (int[]){1}, 0, 0, value) &&
             fabs(value[0] + 6) < 1e-14 &&
             !starsolve_solver_get_schur_complement(solver, 2, (int[]){1, 0}, 0, 0, value) &&
             value[0] == 0 && value[1] == 3 && value[2] == 4 && value[3] == 2 &&
             !starsolve_solver_get_schur_complement(solver, 0, NULL, 0, 0, NULL),
         "Schur complements of one, all and no unknowns");
  tap_fails(starsolve_solver_get_schur_complement(solver, 1, (int[]){0}, 0, 0, value),
            STARSOLVE_ERROR_SINGULAR, "without the chosen unknowns", "a singular remainder");
  tap_fails(starsolve_solver_get_schur_complement(solver, 2, (int[]){1, 1}, 0, 0, value),
            STARSOLVE_ERROR_ARGUMENT, "are both 1", "an unknown chosen twice");
  tap_fails(starsolve_solver_get_schur_complement(solver, 1, (int[]){2}, 0, 0, value),
            STARSOLVE_ERROR_ARGUMENT, "unknowns[0] is 2", "an unknown out of range");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

/* The rest is a weighted graph's Laplacian, to which rounding gives a tiny last pivot and not 0. */
static void check_schur_of_singular_rest(const char *place, const char *method) {
  enum { SIDE = 12, REST = SIDE * SIDE, MOST = 8 * REST + 3 };
  int rows[MOST] = {REST, REST, 0}, columns[MOST] = {REST, 0, REST}, count = 3;
  double values[MOST] = {1, 1, 1}, complement = 0;
  for (int i = 0; i < REST; i++)
    for (int step = 1; step <= SIDE && i + step < REST; step += SIDE - 1)
      for (int k = 0; k < 4; k++) {
        rows[count] = i + k / 2 * step;
        columns[count] = i + k % 2 * step;
        values[count++] = (k % 3 ? -1 : 1) * exp(5 * sin(i * step));
      }
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, REST + 1, REST + 1, count, rows, columns,
                                   values, 0, &matrix));
  starsolve_solver *solver = solver_of(matrix, place, method);
  tap_fails(starsolve_solver_get_schur_complement(solver, 1, (int[]){REST}, 0, 0, &complement),
            STARSOLVE_ERROR_SINGULAR, "without the chosen unknowns",
            "a remainder that is singular but for rounding");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

/* Of unknown 2, in the identity of order n that starts with this symmetric 3 x 3 block. */
static starsolve_status condense_block(const char *place, starsolve_scalar scalar, int n,
                                       const double block[9], double *complement) {
  const general a = {scalar, HERMITIAN, n, zeros((size_t)n * n, sizeof(double complex))};
  for (int i = 3; i < n; i++)
    *at(&a, i, i) = 1;
  for (int k = 0; k < 9; k++)
    *at(&a, k % 3, k / 3) = block[k];
  starsolve_matrix *matrix = general_matrix(context, &a);
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  double value = 0;
  const starsolve_status status =
      starsolve_solver_get_schur_complement(solver, 1, (int[]){2}, 0, 0, &value);
  *complement = creal(widen(scalar, &value, 0));
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free(a.value);
  return status;
}

static void check_extremes(const char *place) {
  const double near = 1 + 0x1p-12;
  double value = 0;
  MUST(condense_block(place, STARSOLVE_F64, 3, (double[]){0, 1, 1e-9, 1, 0, 1e9, 1e-9, 1e9, 0},
                      &value));
  tap_ok(fabs(value + 2) < 1e-14, "%s: a 2 x 2 pivot with unbalanced couplings", place);
  MUST(
      condense_block(place, STARSOLVE_F32, 1000, (double[]){1, 1, 0, 1, near, 1, 0, 1, 1}, &value));
  tap_ok(fabs(value + 4095) < 1, "%s: a small pivot in a large matrix", place);
  tap_fails(condense_block(place, STARSOLVE_F32, 3, (double[]){1, 0, 0, 0, 1e-10, 1e20, 0, 1e20, 1},
                           &value),
            STARSOLVE_ERROR_NOT_FINITE, "overflows", "%s: a complement that overflows", place);
}

static void check_cancelled(const char *place) {
  starsolve_matrix *matrix = NULL;
  float complement = 1;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F32, 3, 3, 7, (int[]){1, 2, 0, 1, 2, 1, 2},
                                   (int[]){0, 0, 1, 1, 1, 2, 2}, (float[]){1, 1, -1, -1, 1, -1, -1},
                                   0, &matrix));
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  tap_ok(!starsolve_solver_get_schur_complement(solver, 1, (int[]){0}, 0, 0, &complement) &&
             fabsf(complement) < 1e-6F,
         "%s: a complement that cancels to zero", place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

int main(void) {
  const char *places[3];
  MUST(starsolve_context_create(NULL, &context));
  const int count = list_places(context, places);
  for (int p = 0; p < count; p++) {
    for (symmetry kind = HERMITIAN; kind <= UNSYMMETRIC; kind++)
      check_schur(places[p], STARSOLVE_C64, kind, SCATTERED, 80, FINE_TASKS);
    check_schur(places[p], STARSOLVE_F32, HERMITIAN, SCATTERED, 7, NULL);
    check_schur(places[p], STARSOLVE_F64, UNSYMMETRIC, SCATTERED, 40, NULL);
    check_schur(places[p], STARSOLVE_F64, HERMITIAN, LAYERS, 5, "ordering=natural");
    check_schur_of_singular_rest(places[p], "method=ldlt");
    check_schur_of_singular_rest(places[p], "method=lu");
    check_extremes(places[p]);
    check_cancelled(places[p]);
  }
  check_schur_refusals();
  starsolve_context_destroy(context);
  return tap_finish();
}
