/* Delayed pivots, on a grid with a small diagonal: its pivots cancel at every level of the tree,
 * and its eigenvalues are known. One solver goes through several sets of values. */
#include "tests/direct/trial.h"

static starsolve_context *context;

typedef struct {
  const char *name, *options;
  bool is_hermitian;
  int singletons; /* rows after the grid's, which depend on it and make the matrix reducible */
} form;

static const form forms[] = {{"LDL", "method=ldlt", true, 0},
                             {"complex symmetric", "method=ldlt", false, 0},
                             {"LU", "method=lu", true, 0},
                             {"reducible LU", "method=lu", true, 400}};

typedef struct {
  double shift;
  int reach; /* rows and columns are scaled by powers of two up to this */
} values;

typedef struct {
  trial t;
  double log_abs_det, angle, condition;
  int negative;
} grid;

/* The phases are a unitary congruence, which keeps the eigenvalues if the form is Hermitian. */
static grid make_grid(form how, starsolve_scalar scalar, int k, values set) {
  const int l = k + 1, n = k * l;
  grid made = {.t = make_trial(scalar, n + how.singletons, 5 * (n + how.singletons))};
  trial *t = &made.t;
  const double complex powers[] = {1, I, -1, -I};
  for (int i = 0; i < n; i++) {
    const int neighbours[] = {i, i % k ? i - 1 : -1, (i + 1) % k ? i + 1 : -1, i - k, i + k};
    for (int e = 0; e < COUNT(neighbours); e++) {
      const int j = neighbours[e], turns = i % 4 + (how.is_hermitian ? 4 - j % 4 : j % 4);
      if (j >= 0 && j < n)
        put(t, i, j, (e == 0 ? set.shift : 1) * (is_complex(scalar) ? powers[turns % 4] : 1));
    }
    const int line = i / k;
    const double eigenvalue =
        set.shift + 2 * cos(M_PI * (i % k + 1) / (k + 1)) + 2 * cos(M_PI * (line + 1) / (l + 1));
    made.log_abs_det += log(fabs(eigenvalue));
    made.negative += eigenvalue < 0;
    made.angle += M_PI * ((eigenvalue < 0) + (how.is_hermitian ? 0 : i % 4));
    made.condition = fmax(made.condition, (4 + set.shift) / fabs(eigenvalue));
  }
  for (int i = n; i < t->a.n; i++) {
    put(t, i, i, 1);
    put(t, i, 37 * i % n, 0.5);
  }
  for (int i = 0; i < t->a.n; i++) {
    t->rows[i] = t->columns[i] = set.reach - i % 2 * (set.reach > 0);
    made.log_abs_det += 2 * t->rows[i] * log(2);
    t->x[i] = 1 + i % 3;
  }
  multiply_out(t);
  return made;
}

static void set_values(starsolve_matrix *matrix, const trial *t) {
  double complex *scaled = zeros((size_t)t->a.entries, sizeof *scaled);
  for (int e = 0; e < t->a.entries; e++)
    scaled[e] = t->a.value[e] * ldexp(1, t->rows[t->a.row[e]] + t->columns[t->a.column[e]]);
  void *narrowed = narrow(t->a.scalar, scaled, (size_t)t->a.entries);
  MUST(starsolve_matrix_set_values(matrix, narrowed));
  free(scaled), free(narrowed);
}

/* x = Q U^-1 D^-1 L^-1 P b. */
static starsolve_status solve_by_factors(starsolve_solver *solver, const starsolve_vector *b,
                                         starsolve_vector *x) {
  const struct {
    starsolve_factor factor;
    starsolve_transposition how;
  } steps[] = {{STARSOLVE_FACTOR_P, STARSOLVE_TRANSPOSED},
               {STARSOLVE_FACTOR_L, STARSOLVE_PLAIN},
               {STARSOLVE_FACTOR_D, STARSOLVE_PLAIN},
               {STARSOLVE_FACTOR_U, STARSOLVE_PLAIN},
               {STARSOLVE_FACTOR_Q, STARSOLVE_TRANSPOSED}};
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int k = 0; k < COUNT(steps) && !status; k++)
    status = starsolve_solver_solve_factor(solver, steps[k].factor, steps[k].how, k ? x : b, x);
  return status;
}

/* The error of x, in roundings times the condition number. */
static double solve_error(starsolve_matrix *matrix, starsolve_solver *solver, const grid *given,
                          bool by_factors) {
  const trial *t = &given->t;
  starsolve_vector *b = NULL, *x = NULL;
  int64_t first = 0, own = 0;
  MUST(starsolve_matrix_get_shape(matrix, NULL, &own, NULL));
  MUST(starsolve_matrix_get_range(matrix, &first, NULL, NULL, NULL));
  MUST(starsolve_vector_create(context, t->a.scalar, own, 1, &b));
  MUST(starsolve_vector_create(context, t->a.scalar, own, 1, &x));
  double complex *scaled = zeros((size_t)own, sizeof *scaled);
  for (int64_t i = 0; i < own; i++)
    scaled[i] = t->b[first + i] * ldexp(1, t->rows[first + i]);
  void *entries = narrow(t->a.scalar, scaled, (size_t)own);
  MUST(starsolve_vector_set_values(b, 0, entries));
  double error = 0;
  if (by_factors ? solve_by_factors(solver, b, x) : starsolve_solver_solve(solver, b, x)) {
    tap_note("%s", starsolve_error_detail());
    error = INFINITY;
  }
  MUST(starsolve_vector_get_values(x, 0, entries));
  for (int64_t i = 0; i < own; i++)
    error =
        worse(error, cabs(widen(t->a.scalar, entries, (size_t)i) * ldexp(1, t->columns[first + i]) -
                          t->x[first + i]));
  free(scaled), free(entries);
  starsolve_vector_destroy(b), starsolve_vector_destroy(x);
  return error / given->condition / epsilon_of(t->a.scalar);
}

static bool is_right(starsolve_matrix *matrix, starsolve_solver *solver, form how,
                     const grid *given) {
  const double error = solve_error(matrix, solver, given, false);
  const double complex sign =
      stat_of(solver, "det_sign.real") + I * stat_of(solver, "det_sign.imaginary");
  const double gap = fabs(stat_of(solver, "log_abs_det") - given->log_abs_det) +
                     cabs(sign - cexp(I * given->angle));
  const bool has_inertia = how.is_hermitian && strcmp(how.options, "method=ldlt") == 0;
  const bool passed = error < 1e3 && gap < (is_single(given->t.a.scalar) ? 2e-2 : 1e-7) &&
                      (!has_inertia || stat_of(solver, "inertia.negative") == given->negative);
  if (!passed)
    tap_note("error %.1e, determinant off by %.1e, %g negative of %d", error, gap,
             stat_of(solver, "inertia.negative"), given->negative);
  return passed;
}

static void check_sequence(const char *place, form how, starsolve_scalar scalar, int k,
                           const char *cut) {
  const double tiny = is_single(scalar) ? 0x1p-20 : 0x1p-40;
  const values sets[] = {{0, 0}, {0, -20}, {8, 0}, {tiny, 20}};
  grid given = make_grid(how, scalar, k, sets[0]);
  starsolve_matrix *matrix = scaled_matrix(context, &given.t, false);
  starsolve_solver *solver = solver_of(matrix, place, how.options);
  char name[128];
  snprintf(name, sizeof name, "%s %s, %s %s", place, scalar_names[scalar], how.name, cut);
  MUST(starsolve_solver_set_options(solver, cut));
  /* Reading the determinant makes a solver stricter, so that comes later. */
  bool passed = solve_error(matrix, solver, &given, false) < 1e3;
  const double passes = stat_of(solver, "factorizations");
  all_ok(passed && passes <= 3 && stat_of(solver, "delayed_pivots") > 0,
         "%s: a zero diagonal takes %g factorizations", name, passes);
  /* Cores and GPUs choose different pivots, and the scheduler may choose between them afresh. */
  const bool repeats = strcmp(place, "placement=free") != 0;
  passed = true;
  for (int s = 1; s < COUNT(sets); s++) {
    free_trial(&given.t);
    given = make_grid(how, scalar, k, sets[s]);
    set_values(matrix, &given.t);
    if (s == 1) {
      passed = solve_error(matrix, solver, &given, false) < 1e3 &&
               stat_of(solver, "factorizations") <= (repeats ? 1 : 3);
      stat_of(solver, "log_abs_det");
      set_values(matrix, &given.t);
    }
    passed =
        is_right(matrix, solver, how, &given) && passed &&
        stat_of(solver, "factorizations") <= 4 && /* one before a new matching, and three after */

        (sets[s].shift > 1 || stat_of(solver, "delayed_pivots") > 0);
  }
  all_ok(passed, "%s: new values, in other units too, are delayed within one pass", name);
  const double error = solve_error(matrix, solver, &given, true);
  all_ok(is_right(matrix, solver, how, &given) && error < 1e3,
         "%s: its factors solve the system, within %.1g roundings", name, error);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_trial(&given.t);
}

/* The matching of a dominant diagonal is of no use once that has gone. */
static void check_vanishing_diagonal(const char *place, form how) {
  grid given = make_grid(how, STARSOLVE_F64, 40, (values){8, 0});
  starsolve_matrix *matrix = scaled_matrix(context, &given.t, false);
  starsolve_solver *solver = solver_of(matrix, place, how.options);
  const bool passed =
      is_right(matrix, solver, how, &given) && stat_of(solver, "factorizations") == 1;
  free_trial(&given.t);
  given = make_grid(how, STARSOLVE_F64, 40, (values){0, 0});
  set_values(matrix, &given.t);
  all_ok(is_right(matrix, solver, how, &given) && passed, "%s, %s: a diagonal that vanishes later",
         place, how.name);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_trial(&given.t);
}

/* The first pivot of the first tile is coupled only to the second tile. */
static void check_lost_digits(const char *place) {
  const int n = 64, partner = 40;
  trial t = make_trial(STARSOLVE_F64, n, n * n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      put(&t, i, j, i == j || (i * j == 0 && i + j == partner) ? 1 + 2 * (i == j) : 0);
  starsolve_matrix *matrix = scaled_matrix(context, &t, false);
  starsolve_solver *solver = solver_of(matrix, place, "method=ldlt ordering=natural");
  double value = 0;
  MUST(starsolve_solver_factor(solver));
  t.a.value[0] = 1e-11;
  set_values(matrix, &t);
  MUST(starsolve_solver_factor(solver));
  tap_ok(stat_of(solver, "factorizations") == 1 && stat_of(solver, "inertia.negative") == 1,
         "%s: a tiny pivot among new values costs no second pass, and not the inertia", place);
  tap_fails(starsolve_solver_get_stat(solver, "log_abs_det", &value), STARSOLVE_ERROR_STATE,
            "withheld", "but the determinant");
  set_values(matrix, &t);
  MUST(starsolve_solver_factor(solver));
  tap_ok(fabs(stat_of(solver, "log_abs_det") - (n - 2) * log(3) - log1p(-3e-11)) < 1e-12 &&
             stat_of(solver, "delayed_pivots") == 1,
         "which is exact from then on");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_trial(&t);
}

/* A matching that suited other units can leave the factor unstable though no entry grows. */
static void check_other_units(const char *place) {
  const int n = 90, m = 30;
  double worst = 0;
  for (int seed = 0; seed < 40; seed++) {
    random_state = (uint64_t)seed;
    trial t = make_trial(STARSOLVE_F64, n, 8 * n);
    for (int i = 0; i < n - m; i++) {
      put(&t, i, i, 2 + random_value(STARSOLVE_F64));
      for (int k = 0; k < 3; k++) {
        const double complex value = random_value(STARSOLVE_F64) + (k == 0);
        put(&t, i, n - m + (i + k * k * 7) % m, value),
            put(&t, n - m + (i + k * k * 7) % m, i, value);
      }
    }
    starsolve_matrix *matrix = scaled_matrix(context, &t, false);
    starsolve_solver *solver = solver_of(matrix, place, NULL);
    MUST(starsolve_solver_factor(solver));
    double wanted = stat_of(solver, "log_abs_det");
    for (int i = 0; i < n; i++) {
      t.rows[i] = t.columns[i] = (int)random_below(101) - 50;
      wanted += 2 * t.rows[i] * log(2);
    }
    set_values(matrix, &t);
    MUST(starsolve_solver_factor(solver));
    worst = worse(worst, fabs(stat_of(solver, "log_abs_det") - wanted));
    starsolve_solver_destroy(solver);
    starsolve_matrix_destroy(matrix);
    free_trial(&t);
  }
  tap_ok(worst < 1e-8, "%s: new values in any units keep the determinant, within %.1e", place,
         worst);
}

int main(void) {
  const char *const places[] = {"device=cpu", "device=cuda", "placement=free"};
  ranks_begin();
  context = ranks_context(NULL);
  const int count = context_stat(context, "workers.cuda") == 0 ? 1 : ranks > 1 ? 2 : 3;
  if (count == 1 && rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  for (int p = 0; p < count; p++)
    for (int f = 0; f < COUNT(forms); f++) {
      for (int s = 0; s < COUNT(scalars); s++) {
        if ((!forms[f].is_hermitian && !is_complex(scalars[s])) || (ranks > 1 && s % 2 != f % 2))
          continue;
        const int k = is_single(scalars[s]) ? 24 : ranks > 1 ? 40 : 60;
        if (p < 2)
          check_sequence(places[p], forms[f], scalars[s], k, "");
        check_sequence(places[p], forms[f], scalars[s], k, "task_flops=1e5 panel_width=32");
      }
      if (forms[f].is_hermitian)
        check_vanishing_diagonal(places[p], forms[f]);
    }
  for (int p = 0; p < count && ranks == 1; p++) {
    check_lost_digits(places[p]);
    check_other_units(places[p]);
  }
  starsolve_context_destroy(context);
  return ranks_finish();
}
