/* A direct solve is right or is refused, whatever the units, with penalty rows, and without fixed
 * values. STARSOLVE_TEST_TRIALS sets the number of random systems of each kind. */
#include "tests/direct/trial.h"

static starsolve_context *context;
static int trials = 12;

typedef struct {
  const char *options;
  bool is_dense, needs_definite;
} method;

static const method methods[] = {{"method=auto", false, false}, {"method=cholesky", false, true},
                                 {"method=lu", false, false},   {"precision=mixed", false, false},
                                 {"method=auto", true, false},  {"method=lu", true, false}};

/* Five points on a grid of k x l, from unknown `first` on. Without a `diagonal`, the rows sum to 0.
 * Entries above the diagonal are larger by the factor 1 + `skew`. */
typedef struct {
  int first, k, l;
  double weight, skew, diagonal;
  bool varies; /* each edge has a weight of its own, and each unknown a phase */
} grid;

static void put_grid(trial *t, grid shape) {
  const int n = shape.k * shape.l;
  double *sums = zeros((size_t)n, sizeof *sums);
  for (int i = 0; i < 2 * n; i++) {
    const int from = i / 2, to = from + (i % 2 ? shape.k : 1);
    if (to >= n || (i % 2 == 0 && to % shape.k == 0))
      continue;
    const double weight = shape.weight * (shape.varies ? 1 + random_below(1000) / 333.0 : 1);
    const double complex phase =
        shape.varies && is_complex(t->a.scalar) ? cexp(I * (to - from)) : 1;
    put(t, shape.first + from, shape.first + to, -weight * (1 + shape.skew) * conj(phase));
    put(t, shape.first + to, shape.first + from, -weight * phase);
    sums[from] += weight * (1 + shape.skew);
    sums[to] += weight;
  }
  for (int i = 0; i < n; i++)
    put(t, shape.first + i, shape.first + i, shape.diagonal ? shape.diagonal : sums[i]);
  free(sums);
}

/* Holds the unknowns from `first` to `end` - 1 at `value`. */
static void add_penalty(const trial *t, int first, int end, double penalty, double value) {
  for (int e = 0; e < t->a.entries; e++)
    if (t->a.row[e] == t->a.column[e] && t->a.row[e] >= first && t->a.row[e] < end) {
      t->a.value[e] = rounded(t->a.scalar, t->a.value[e] + penalty);
      t->b[t->a.row[e]] = rounded(t->a.scalar, penalty * value);
    }
}

/* No units, those of the rows, of the columns, or of both; the same for both if `is_symmetric`. */
static void draw_units(const trial *t, bool is_symmetric) {
  const uint32_t reach = is_single(t->a.scalar) ? 10 : 30, sides = random_below(4);
  const int run = random_below(2) ? 1 : t->a.n / 2 + 1;
  for (int i = 0; i < t->a.n; i++) {
    const int row = (int)random_below(2 * reach + 1) - (int)reach;
    const int column = (int)random_below(2 * reach + 1) - (int)reach;
    t->rows[i] = i % run ? t->rows[i - 1] : sides % 2 ? row : 0;
    t->columns[i] = is_symmetric ? t->rows[i]
                    : i % run    ? t->columns[i - 1]
                    : sides / 2  ? column
                                 : 0;
  }
}

static double penalty_for(starsolve_scalar scalar) {
  return random_below(2) ? 1e12 : is_single(scalar) ? 1e18 : 1e30;
}

/* A Laplacian held by a penalty, or a grid whose small diagonal makes poor pivots; and one unknown
 * of its own. b is full, or a point load, or has only the penalty's values. */
static trial draw_solvable(starsolve_scalar scalar, bool is_definite) {
  const int k = 4 + 2 * (int)random_below(4), l = k + 2, n = k * l + 1;
  const double skew = is_definite || random_below(2) ? 0 : 1e-3;
  const uint32_t load = random_below(3);
  trial t = make_trial(scalar, n, 5 * n);
  put_grid(&t, (grid){0, k, l, 1, skew,
                      is_definite ? 0 : pow(10, -1.0 - random_below(is_single(scalar) ? 2 : 5)),
                      is_definite});
  put(&t, n - 1, n - 1, 1);
  for (int i = 0; i < n; i++)
    t.b[i] = load == 0 || (load == 1 && i == n / 2) || i == n - 1 ? 2 + random_value(scalar) : 0;
  if (is_definite || load == 2 || random_below(2))
    add_penalty(&t, 0, is_definite ? k : 2 * k, penalty_for(scalar), load == 2 || random_below(2));
  draw_units(&t, skew == 0 && (is_definite || random_below(2)));
  if (random_below(2))
    t.rows[n - 1] = t.columns[n - 1] = (is_single(scalar) ? 20 : 45) * (random_below(2) ? 1 : -1);
  return t;
}

static void check_solvable(const char *place, method how, starsolve_scalar scalar) {
  const double tolerance = is_single(scalar) ? 5e-5 : 1e-12;
  int wrong = 0, refused = 0;
  for (int seed = 0; seed < trials; seed++) {
    random_state = 1000003 * (uint64_t)seed + scalar;
    trial t = draw_solvable(scalar, how.needs_definite || seed % 3 == 0);
    const double condition = solve_densely(&t);
    const outcome found = run_trial(context, &t, place, how.options, how.is_dense);
    const bool is_right = found.error <= 2 * tolerance * condition &&
                          found.componentwise <= 2 * tolerance && found.reported <= tolerance;
    wrong += !found.status && !is_right;
    refused += found.status != STARSOLVE_SUCCESS;
    if (found.status || !is_right)
      tap_note("seed %d: error %.1e, componentwise %.1e, condition %.1e; %s", seed, found.error,
               found.componentwise, condition, found.detail);
    free_trial(&t);
  }
  all_ok(wrong == 0 && refused == 0, "%s %s, %s %s: %d systems in any units, %d wrong, %d refused",
         place, how.options, how.is_dense ? "dense" : "sparse", scalar_names[scalar], trials, wrong,
         refused);
}

/* A Laplacian with no fixed value, perhaps beside one that a penalty holds. No x solves it. */
static trial draw_floating(starsolve_scalar scalar, bool is_definite) {
  const int k = 2 + (int)random_below(12), l = 2 + (int)random_below(12),
            held = random_below(2) ? 3 : 0;
  const double skew = is_definite || random_below(2) ? 0 : 0.1;
  const bool is_point = random_below(2), varies = random_below(2);
  trial t = make_trial(scalar, k * (l + held), 5 * k * (l + held));
  put_grid(&t, (grid){0, k, l, (1 + random_below(30)) / 10.0, skew, 0, varies});
  put_grid(&t, (grid){k * l, k, held, 1, 0, 0, false});
  for (int i = 0; i < t.a.n; i++)
    t.b[i] =
        rounded(scalar, (!is_point || i == k) * (varies && is_complex(scalar) ? cexp(I * i) : 1));
  add_penalty(&t, k * l, k * l + k, penalty_for(scalar), 1);
  draw_units(&t, skew == 0);
  return t;
}

static void check_floating(const char *place, method how, starsolve_scalar scalar) {
  int missed = 0;
  for (int seed = 0; seed < trials; seed++) {
    random_state = 1000003 * (uint64_t)seed + scalar;
    trial t = draw_floating(scalar, how.needs_definite);
    const outcome found = run_trial(context, &t, place, how.options, how.is_dense);
    const bool is_refused =
        found.status == STARSOLVE_ERROR_SINGULAR ||
        (how.needs_definite && found.status == STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE);
    const bool has_wrong_counts =
        (found.status == STARSOLVE_ERROR_SINGULAR && found.rank != t.a.n - 1) ||
        (!isnan(found.zero) && (found.zero != 1 || found.negative != 0));
    if (!is_refused || !found.keeps_x || found.has_determinant || has_wrong_counts) {
      missed++;
      tap_note("seed %d: %s, determinant %d", seed, found.detail, found.has_determinant);
    }
    free_trial(&t);
  }
  all_ok(missed == 0, "%s %s, %s %s: %d floating systems refused, %d missed", place, how.options,
         how.is_dense ? "dense" : "sparse", scalar_names[scalar], trials, missed);
}

static void load_ones(trial *t) {
  for (int i = 0; i < t->a.n; i++)
    t->x[i] = 1;
  memset(t->b, 0, (size_t)t->a.n * sizeof *t->b);
  multiply_out(t);
}

static outcome run_on_ones(trial *t, const char *place, const char *options) {
  load_ones(t);
  return run_trial(context, t, place, options, false);
}

static void check_large_entries(const char *place) {
  trial t = make_trial(STARSOLVE_F64, 3601, 5 * 3601);
  put_grid(&t, (grid){0, 60, 60, 1, 1e-3, 2e-5, false});
  put(&t, 3600, 3600, 1e12);
  outcome found = run_on_ones(&t, place, NULL);
  all_ok(!found.status && found.error < 1e-9, "%s: one entry of 1e12 leaves an error of %.1e",
         place, found.error);
  all_ok(fabs(found.reported - found.componentwise) < 1e-15,
         "and the componentwise error is reported: %.2e for %.2e", found.reported,
         found.componentwise);
  found = run_on_ones(&t, place, "rtol=1e-12");
  all_ok(!found.status && found.componentwise < 1e-12, "a given rtol is not fooled by it");
  found = run_on_ones(&t, place, "refine=0");
  all_ok(found.status == STARSOLVE_ERROR_TOLERANCE && found.reported > 1e-12,
         "and without refinement the solve fails");
  free_trial(&t);

  t = make_trial(STARSOLVE_F64, 40000, 5 * 40000);
  put_grid(&t, (grid){0, 200, 200, 1, 1e-3, 2e-3, false});
  add_penalty(&t, 0, 200, 1e30, 1);
  found = run_on_ones(&t, place, NULL);
  all_ok(!found.status && found.error < 1e-10, "%s: a wall of 1e30 leaves an error of %.1e", place,
         found.error);
  free_trial(&t);
}

static trial make_band(int n, int below, int count, const double *values) {
  trial t = make_trial(STARSOLVE_F64, n, count * n);
  for (int i = 0; i < n; i++)
    for (int d = 0, j = i - below; d < count; d++, j++)
      if (j >= 0 && j < n && values[d] != 0)
        put(&t, i, j, values[d]);
  return t;
}

/* Its inverse grows exponentially with n, but no pivot is small. */
static void check_toeplitz(const char *place, int n, bool is_dense, double allowed) {
  trial t = make_band(n, 2, 6, (double[]){1, 1, 0.5, 1, 0, 1});
  load_ones(&t);
  const outcome found = run_trial(context, &t, place, NULL, is_dense);
  all_ok(found.status
             ? found.status == STARSOLVE_ERROR_TOLERANCE || found.status == STARSOLVE_ERROR_SINGULAR
             : found.error < allowed,
         "%s: a %s Toeplitz matrix of %d rows with a huge inverse is solved or refused", place,
         is_dense ? "dense" : "sparse", n);
  free_trial(&t);
}

/* The residual is small beside b, however wrong x is in the part that floats. */
static void check_light_load(const char *place, method how, starsolve_scalar scalar) {
  int missed = 0;
  for (int k = 5; k < 11; k++) {
    trial t = make_trial(scalar, 2 * k * k, 10 * k * k);
    put_grid(&t, (grid){0, k, k, 0.1, 0, 0, false});
    put_grid(&t, (grid){k * k, k, k, 1, 0, 4, false});
    for (int i = 0; i < t.a.n; i++)
      t.b[i] = i < k * k ? rounded(scalar, k % 2 ? 1e-12 : 1e-30) : 1;
    const outcome found = run_trial(context, &t, place, how.options, how.is_dense);
    missed += !found.keeps_x || (found.status != STARSOLVE_ERROR_SINGULAR &&
                                 found.status != STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE);
    free_trial(&t);
  }
  all_ok(missed == 0, "%s %s, %s %s: a floating part with a tiny load is refused", place,
         how.options, how.is_dense ? "dense" : "sparse", scalar_names[scalar]);
}

static void check_singular(const char *place) {
  for (int n = 1600; n <= 10000; n = n * 5 / 2)
    check_toeplitz(place, n, false, 1e-6);
  for (int n = 1500; n <= 2000 && ranks == 1; n += 500)
    check_toeplitz(place, n, true, 1e-6);
  for (int n = 1050; n <= 1250; n += 50) /* where the error passes 1% */
    check_toeplitz(place, n, false, 0.05);

  trial t = make_trial(STARSOLVE_F64, 930, 5 * 930);
  put_grid(&t, (grid){0, 30, 31, 0.1, 0, 0, false});
  for (int i = 0; i < 930; i++)
    t.b[i] = 1;
  outcome found = run_trial(context, &t, place, NULL, false);
  all_ok(found.status == STARSOLVE_ERROR_SINGULAR && strstr(found.detail, "singular"),
         "%s: a floating grid is refused", place);
  found = run_trial(context, &t, place, "method=cholesky", false);
  all_ok(found.status == STARSOLVE_ERROR_SINGULAR ||
             found.status == STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
         "by Cholesky too, whichever sign rounding gives the last pivot");
  free_trial(&t);

  /* Here that pivot is 2 epsilon. */
  t = make_band(2, 1, 3, (double[]){-1, 1, -1});
  t.a.value[3] += 2 * DBL_EPSILON;
  t.b[0] = 0.3;
  found = run_trial(context, &t, place, "method=cholesky", false);
  all_ok(found.status == STARSOLVE_ERROR_SINGULAR, "a positive pivot may be a rounding error");
  t.b[1] = -0.3;
  found = run_trial(context, &t, place, "method=cholesky", false);
  all_ok(found.status == STARSOLVE_ERROR_SINGULAR && found.zero == 1 && !found.has_determinant,
         "a balanced load is refused too, with a zero in the inertia and no determinant");
  free_trial(&t);
}

/* The fourth difference of a beam with 3000 elements has the condition number 3e12. */
static void check_beam(const char *place, method how) {
  const int n = how.is_dense ? 600 : 3000;
  trial t = make_band(n, 2, 5, (double[]){1, -4, 6, -4, 1});
  for (int i = 0; i < n; i++) {
    t.b[i] = 24;
    t.x[i] = (i + 1.0) * (i + 2) * (n - i) * (n + 1 - i);
  }
  const outcome found = run_trial(context, &t, place, how.options, how.is_dense);
  all_ok(!found.status && found.error < 1e-3 && found.has_determinant,
         "%s %s: a slender beam is solved, within %.1e", place, how.options, found.error);
  free_trial(&t);
}

/* [Z/X A^T; A 0] near the optimum of a linear program, where x z = 1e-14. Its basis is bidiagonal.
 */
static void check_interior_point(const char *place) {
  const int m = 100;
  trial t = make_trial(STARSOLVE_F64, 3 * m, 10 * m);
  for (int j = 0; j < 2 * m; j++) {
    put(&t, j, j, (j < m ? 1e-14 : 1e14) * (1 + random_below(9)));
    for (int k = 0; k < 2; k++) {
      const int i = 2 * m + (j + k * (j < m ? 1 : 7)) % m;
      const double value = k ? creal(random_value(STARSOLVE_F64)) : 2;
      put(&t, i, j, value), put(&t, j, i, value);
    }
  }
  for (int i = 0; i < 3 * m; i++)
    t.b[i] = random_value(STARSOLVE_F64);
  solve_densely(&t);
  const outcome found = run_trial(context, &t, place, NULL, false);
  all_ok(!found.status && found.error < 1e-11 && found.negative == m && found.zero == 0,
         "%s: a late interior-point step is solved, within %.1e", place, found.error);
  free_trial(&t);
}

/* Where x is zero or underflows, a row's terms are only rounding errors. */
static void check_zeros(const char *place, method how) {
  trial t = make_band(how.is_dense ? 300 : 2000, 1, 3, (double[]){0.3, 1.7, 0.3});
  t.x[100] = 0.7, t.x[101] = 1 / 3.0;
  multiply_out(&t);
  outcome found = run_trial(context, &t, place, how.options, how.is_dense);
  all_ok(!found.status && found.error < 1e-14, "%s %s: a solution that is nearly all zeros", place,
         how.options);
  memset(t.b, 0, (size_t)t.a.n * sizeof *t.b);
  t.b[0] = 1;
  found = run_trial(context, &t, place, how.options, how.is_dense);
  all_ok(!found.status && (found.steps == 0 || strstr(how.options, "mixed")),
         "and one that decays to nothing, without refinement");
  free_trial(&t);
}

/* b falls from 1 to 1e-270, but the rounding errors of a solve do not fall as fast. */
static void check_tails(const char *place, method how) {
  const int n = 150;
  trial t = make_trial(STARSOLVE_F64, n, n * n);
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      put(&t, i, j, (i == j) + 5 * exp(-pow((i - j - 2 * !how.needs_definite) / 2.0, 2)));
    t.b[i] = exp(-pow((i - 75) / 3.0, 2));
  }
  const double condition = solve_densely(&t);
  const outcome found = run_trial(context, &t, place, how.options, how.is_dense);
  all_ok(!found.status && found.error < 1e-14 * condition,
         "%s %s: a load with long tails is solved, within %.1e", place, how.options, found.error);
  free_trial(&t);
}

/* The rows of a beam that single precision cannot factor have no load, and are tiny beside x. */
static void check_small_units(const char *place) {
  const int n = 1000;
  trial t = make_trial(STARSOLVE_F64, n + 1, 5 * n);
  for (int i = 0; i < n; i++) {
    for (int d = -2; d <= 2; d++)
      if (i + d >= 0 && i + d < n)
        put(&t, i, i + d, d == 0 ? 6 : abs(d) == 1 ? -4 : 1);
    t.x[i] = (i + 1.0) * (i + 2) / 2; /* every row but the last two gives 0 */
  }
  put(&t, n, n, 1);
  t.x[n] = 1;
  multiply_out(&t);
  t.columns[n] = t.rows[n] = -70;
  const outcome found = run_trial(context, &t, place, "precision=mixed", false);
  all_ok(!found.status && found.error < 1e-5,
         "%s: small units do not pass for rounding errors: %.1e", place, found.error);
  free_trial(&t);
}

/* A source and a smaller sink leave only a tiny residual in each row of a floating grid. */
static void check_imbalance(const char *place) {
  int solved = 0;
  for (int k = 148; k <= 152; k++) {
    trial t = make_trial(STARSOLVE_F32, k * k, 5 * k * k);
    put_grid(&t, (grid){0, k, k, 1, 0, 0, false});
    t.b[k * k / 3] = 1, t.b[2 * k * k / 3] = -0.875;
    solved += !run_trial(context, &t, place, "method=cholesky", false).status;
    free_trial(&t);
  }
  all_ok(solved == 0, "%s: point loads that do not balance are refused in single precision", place);
}

/* Partial pivoting lets the entries of Wilkinson's matrix grow to 2^n. */
static void check_growth(const char *place) {
  const int n = 120;
  trial t = make_trial(STARSOLVE_F64, n + 1, n * n);
  random_state = 1;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i && j < n - 1; j++)
      put(&t, i, j, i == j ? 1 : -1);
    put(&t, i, n - 1, 1);
    put(&t, i, n, sin(i));
  }
  put(&t, n, n, 1);
  t.b[n] = 1;
  t.columns[n] = -60;
  const outcome found = run_trial(context, &t, place, NULL, true);
  all_ok(found.status == STARSOLVE_ERROR_TOLERANCE || found.status == STARSOLVE_ERROR_SINGULAR,
         "%s: one large unknown does not hide an unstable factor", place);
  free_trial(&t);
}

/* The rounding errors of the large row and column dwarf the load, but x is right. */
static void check_large_residual(const char *place) {
  trial t = make_trial(STARSOLVE_F64, 196, 5 * 196);
  put_grid(&t, (grid){0, 14, 14, 1, 0, 4, false});
  t.b[77] = 1;
  t.rows[78] = t.columns[78] = 70;
  solve_densely(&t);
  const outcome found = run_trial(context, &t, place, NULL, false);
  all_ok(!found.status && found.error < 1e-14, "%s: units alone refuse no solution", place);
  free_trial(&t);
}

int main(void) {
  const char *const places[] = {"device=cpu", "device=cuda"},
                    *given = getenv("STARSOLVE_TEST_TRIALS");
  ranks_begin();
  context = ranks_context(NULL);
  trials = given ? atoi(given) : trials;
  const int count = context_stat(context, "workers.cuda") > 0 ? 2 : 1;
  if (count == 1 && rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  for (int p = 0; p < count; p++) {
    for (const method *how = methods; how < methods + COUNT(methods); how++) {
      if (how->is_dense && ranks > 1)
        continue;
      for (int s = 0; s < COUNT(scalars); s++) {
        check_solvable(places[p], *how, scalars[s]);
        check_floating(places[p], *how, scalars[s]);
        check_light_load(places[p], *how, scalars[s]);
      }
      check_beam(places[p], *how);
      check_zeros(places[p], *how);
      check_tails(places[p], *how);
    }
    check_large_entries(places[p]);
    check_small_units(places[p]);
    check_large_residual(places[p]);
    if (ranks == 1)
      check_growth(places[p]);
    check_singular(places[p]);
    check_imbalance(places[p]);
    check_interior_point(places[p]);
  }
  starsolve_context_destroy(context);
  return ranks_finish();
}
