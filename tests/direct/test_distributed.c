/* The direct methods on any number of ranks, against residuals computed here and against one rank.
 */
#include "src/base/memory.h"
#include "tests/direct/distributed.h"

static starsolve_context *context, *alone;
static const char *device;
static double complex x[MOST_ROWS * MOST_COLUMNS];

/* Tasks so small that the top fronts of these systems lie on grids. */
static starsolve_solver *solver_of(starsolve_matrix *matrix, const char *more) {
  char options[200];
  starsolve_solver *solver = NULL;
  snprintf(options, sizeof options, "device=%s task_flops=1e5 panel_width=64 %s", device, more);
  MUST(starsolve_solver_create(matrix, options, &solver));
  MUST(starsolve_matrix_destroy(matrix));
  return solver;
}

static double tolerance_of(problem p) {
  return ss_scalar_is_single(p.scalar) ? 1e-5 : 1e-13;
}

static bool solves(starsolve_solver *solver, problem p, starsolve_transposition how, int columns) {
  starsolve_vector *b = NULL;
  MUST(starsolve_vector_create(context, p.scalar, own_count(p), columns, &b));
  MUST(starsolve_vector_set_values(b, 0, own_right_sides(p, columns)));
  const starsolve_status status = starsolve_solver_solve_as(solver, how, b, b);
  if (status)
    tap_note("%s", starsolve_error_detail());
  MUST(starsolve_vector_get_values(b, 0, x));
  MUST(starsolve_vector_destroy(b));
  const double error = backward_error(p, how, columns, x), steps = stat_of(solver, "iterations");
  const char *precision = "";
  starsolve_solver_get_stat_text(solver, "precision", &precision);
  /* Refinement could hide a factor that is only nearly right. */
  const bool passed = !status && error <= tolerance_of(p) && steps <= (*precision == 'm' ? 9 : 2);
  if (!passed && rank == 0)
    tap_note("backward error %g after %g steps", error, steps);
  return passed;
}

static bool has_determinant(const starsolve_solver *solver, problem p) {
  static const char *const names[] = {"log_abs_det", "det_sign.real", "det_sign.imaginary",
                                      "inertia.negative", "inertia.positive"};
  starsolve_solver *reference = solver_of(matrix_of(alone, p, true), "device=cpu task_flops=1e12");
  MUST(starsolve_solver_factor(reference));
  bool same = !isnan(stat_of(solver, names[0]));
  for (int k = 0; k < SS_LENGTH(names); k++) {
    const double found = stat_of(solver, names[k]), expected = stat_of(reference, names[k]);
    if (!isnan(found) && !(fabs(found - expected) < (ss_scalar_is_single(p.scalar) ? 0.3 : 1e-7))) {
      tap_note("%s is %.15g, but on one rank %.15g", names[k], found, expected);
      same = false;
    }
  }
  MUST(starsolve_solver_destroy(reference));
  return same;
}

static void check_forms(void) {
  static const char *const methods[] = {"cholesky", "ldlt", "ldlt", "lu"};
  static const char *const scalars[] = {"", "f32", "f64", "c32", "c64"};
  for (nature kind = DEFINITE; kind <= GENERAL; kind++)
    for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_C64; scalar++) {
      const bool is_its_turn = (kind + scalar + ranks) % 3 == 0 || strcmp(device, "cpu") != 0;
      if ((kind == SYMMETRIC && !ss_scalar_is_complex(scalar)) || !is_its_turn)
        continue;
      const problem p = {12, 11, 0, kind, scalar, 1};
      const char *method = "";
      starsolve_solver *solver = solver_of(matrix_of(context, p, false), "ordering=dissection");
      bool passed = solves(solver, p, STARSOLVE_PLAIN, 1) & has_determinant(solver, p);
      passed &=
          solves(solver, p, STARSOLVE_TRANSPOSED, 3) & solves(solver, p, STARSOLVE_ADJOINT, 1);
      MUST(starsolve_solver_get_stat_text(solver, "method", &method));
      all_ok(passed && strcmp(method, methods[kind]) == 0 &&
                 stat_of(solver, "factor_share") < 1.0 / ranks + 0.2,
             "%s: %s in %s, with at most %.2f of the factor on a rank", device, method,
             scalars[scalar], stat_of(solver, "factor_share"));
      MUST(starsolve_solver_destroy(solver));
    }
}

static void check_trees(void) {
  static const struct {
    problem p;
    const char *options, *name;
    int columns;
  } cases[] = {
      {{12, 4, 300, DEFINITE, STARSOLVE_F64, 2}, "ordering=natural", "a band, then a path", 2},
      {{12, 3, 100, GENERAL, STARSOLVE_F64, 2}, "ordering=natural", "the same by LU", 1},
      {{11, 11, 0, DEFINITE, STARSOLVE_F64, 3}, "ordering=amd", "many right-hand sides", 70},
      {{12, 8, 0, DEFINITE, STARSOLVE_F64, 4}, "precision=mixed", "mixed precision", 2},
      {{12, 8, 0, GENERAL, STARSOLVE_F64, 4}, "precision=mixed", "mixed precision by LU", 1},
      {{2, 1, 0, DEFINITE, STARSOLVE_C64, 5}, "method=ldlt", "too little work to share", 1},
      {{1, 1, 0, DEFINITE, STARSOLVE_F64, 6}, "method=lu", "one unknown", 1},
      {{0, 0, 0, DEFINITE, STARSOLVE_F64, 7}, "", "no unknowns", 1}};
  for (int k = 0; k < SS_LENGTH(cases); k++) {
    starsolve_solver *solver = solver_of(matrix_of(context, cases[k].p, false), cases[k].options);
    all_ok(solves(solver, cases[k].p, STARSOLVE_PLAIN, cases[k].columns), "%s: %s", device,
           cases[k].name);
    MUST(starsolve_solver_destroy(solver));
  }
}

static void check_new_values(void) {
  problem p = {12, 8, 0, DEFINITE, STARSOLVE_F64, 1};
  starsolve_matrix *matrix = matrix_of(context, p, false);
  starsolve_solver *solver = NULL;
  char options[100];
  snprintf(options, sizeof options, "device=%s task_flops=1e5 panel_width=64", device);
  MUST(starsolve_solver_create(matrix, options, &solver));
  MUST(starsolve_solver_factor(solver));
  p.seed++;
  MUST(starsolve_matrix_set_values(matrix, own_rows(p)->values));
  all_ok(isnan(stat_of(solver, "log_abs_det")), "%s: new values void the determinant", device);
  MUST(starsolve_solver_factor_begin(solver));
  all_ok(solves(solver, p, STARSOLVE_PLAIN, 1) & has_determinant(solver, p), "%s: and are factored",
         device);

  MUST(starsolve_solver_set_options(solver, "method=cholesky"));
  rows *own = own_rows(p);
  if (rank == ranks - 1)
    put(p, own->values, own->start[own_count(p)] - 1, -1);
  MUST(starsolve_matrix_set_values(matrix, own->values));
  all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE, "column 1151",
           "%s: one rank's bad pivot is named on all", device);
  MUST(starsolve_solver_set_options(solver, "method=auto"));
  for (int at = own->start[own_count(p) - (rank == ranks - 1)]; at < own->start[own_count(p)]; at++)
    put(p, own->values, at, 0);
  MUST(starsolve_matrix_set_values(matrix, own->values));
  all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_SINGULAR, "singular",
           "%s: and so is its row of zeros", device);
  if (rank == 0)
    put(p, own->values, 0, NAN);
  MUST(starsolve_matrix_set_values(matrix, own->values));
  all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_NOT_FINITE, "A(0,0)", "%s: and its NaN",
           device);
  p.kind = INDEFINITE;
  MUST(starsolve_matrix_set_values(matrix, own_rows(p)->values));
  all_ok(solves(solver, p, STARSOLVE_PLAIN, 1) & has_determinant(solver, p),
         "%s: the solver then takes an indefinite matrix", device);
  MUST(starsolve_solver_destroy(solver));
  MUST(starsolve_matrix_destroy(matrix));
}

static void check_orders(void) {
  static int given[MOST_ROWS], found[MOST_ROWS];
  const problem p = {14, 10, 0, DEFINITE, STARSOLVE_F64, 1};
  starsolve_solver *solver = solver_of(matrix_of(context, p, false), "ordering=dissection");
  starsolve_solver *reference = solver_of(matrix_of(alone, p, true), "ordering=dissection");
  MUST(starsolve_solver_get_ordering(reference, 0, given));
  MUST(starsolve_solver_get_ordering(solver, 0, found));
  const double nnz = stat_of(reference, "factor_nnz");
  all_ok(stat_of(solver, "factor_nnz") == nnz, "the ranks find one rank's dissection");
  MUST(starsolve_solver_set_ordering(solver, 0, found));
  all_ok(solves(solver, p, STARSOLVE_PLAIN, 1) && stat_of(solver, "factor_nnz") == nnz,
         "and take it back");
  if (ranks > 1)
    all_fail(starsolve_solver_set_ordering(solver, 0, rank == 1 ? NULL : found),
             STARSOLVE_ERROR_ARGUMENT, "must agree", "but not from some of them alone");
  MUST(starsolve_solver_set_options(solver, rank == 1 ? "task_flops=1e7 panel_width=128" : ""));
  all_ok(solves(solver, p, STARSOLVE_PLAIN, 1), "ranks that would cut differently share one plan");
  MUST(starsolve_solver_set_options(solver, rank == 1 ? "method=lu" : ""));
  if (ranks > 1)
    all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_ARGUMENT, "must agree",
             "different methods are refused");
  MUST(starsolve_solver_destroy(solver));
  MUST(starsolve_solver_destroy(reference));
}

static void check_preconditioner(void) {
  const problem p = {12, 8, 0, GENERAL, STARSOLVE_F64, 1};
  starsolve_solver *inner = solver_of(matrix_of(context, p, false), "");
  starsolve_solver *outer = solver_of(matrix_of(context, p, false), "method=gmres rtol=1e-11");
  MUST(starsolve_solver_set_precond_solver(outer, inner));
  MUST(starsolve_solver_solve_array(outer, 1, own_right_sides(p, 1), x));
  all_ok(backward_error(p, STARSOLVE_PLAIN, 1, x) < 1e-11 && stat_of(outer, "iterations") <= 2,
         "%s: as a preconditioner it is the inverse", device);
  MUST(starsolve_solver_destroy(inner));
  MUST(starsolve_solver_destroy(outer));
}

static void check_complement(void) {
  enum { KEPT = 150 };
  static double found[KEPT * KEPT], expected[KEPT * KEPT];
  const problem p = {12, 6, 0, GENERAL, STARSOLVE_F64, 1};
  starsolve_solver *solver = solver_of(matrix_of(context, p, false), "");
  starsolve_solver *reference = solver_of(matrix_of(alone, p, true), "device=cpu task_flops=1e12");
  int kept[KEPT];
  for (int k = 0; k < KEPT; k++)
    kept[k] = 5 * (KEPT - k);
  MUST(starsolve_solver_get_schur_complement(solver, KEPT, kept, 0, 0, found));
  MUST(starsolve_solver_get_schur_complement(reference, KEPT, kept, 0, 0, expected));
  double error = 0, size = 0;
  for (int k = 0; k < KEPT * KEPT; k++) {
    error += fabs(found[k] - expected[k]);
    size += fabs(expected[k]);
  }
  all_ok(error < 1e-9 * size, "%s: every rank gets the Schur complement", device);
  MUST(starsolve_solver_destroy(solver));
  MUST(starsolve_solver_destroy(reference));
}

/* One rank's allocations fail, a few of all that a first solve makes; or each, in a sweep. */
static void check_failures(nature kind, int64_t trials) {
  const problem p = {12, 3, 0, kind, STARSOLVE_F64, 1};
  const int64_t live = ss_memory_live_count(), never = INT32_MAX;
  int64_t total = 0, refused = 0;
  bool sound = true;
  for (int64_t trial = 0; trial <= trials && trial <= total; trial++) {
    starsolve_solver *solver = solver_of(matrix_of(context, p, false), "ordering=natural");
    const bool fails = trial > 0 && rank == trial % ranks;
    ss_memory_fail_after(fails ? SS_MAX(trial, trial * total / trials) : never);
    const starsolve_status status =
        starsolve_solver_solve_array(solver, 1, own_right_sides(p, 1), x);
    double counts[] = {(double)(never - ss_memory_fail_after(0)) / ranks, status != 0};
    ranks_sum(counts, 2);
    total = trial == 0 ? (int64_t)counts[0] : total;
    refused += status != 0;
    sound &= counts[1] == 0 || (counts[1] == ranks && status == STARSOLVE_ERROR_MEMORY);
    sound &= counts[1] > 0 ? solves(solver, p, STARSOLVE_PLAIN, 1)
                           : backward_error(p, STARSOLVE_PLAIN, 1, x) < 1e-13;
    MUST(starsolve_solver_destroy(solver));
  }
  all_ok(sound && refused > 0 && ss_memory_live_count() == live,
         "no memory on one rank is an error on all, and the next call works (%lld times)",
         (long long)refused);
}

int main(void) {
  static const char *const devices[] = {"cpu", "cuda"};
  const bool sweeps = getenv("STARSOLVE_TEST_SWEEP") != NULL;
  double gpus = 0;
  ranks_begin();
  context = ranks_context("");
  MUST(starsolve_context_create("", &alone));
  MUST(starsolve_context_get_stat(context, "workers.cuda", &gpus));
  for (int d = 0; d < (gpus > 0 ? 2 : 1); d++) {
    device = devices[d];
    check_forms();
    check_trees();
    check_new_values();
    check_preconditioner();
    check_complement();
  }
  if (gpus == 0 && rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  device = devices[0];
  check_orders();
  check_failures(ranks % 2 ? DEFINITE : GENERAL, sweeps ? INT32_MAX : 12);
  MUST(starsolve_context_destroy(alone));
  MUST(starsolve_context_destroy(context));
  return ranks_finish();
}
