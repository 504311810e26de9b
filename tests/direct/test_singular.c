/* Singular systems against LAPACK's singular values and eigenvalues: the rank, the inertia, the
 * null spaces and the solution of least norm, in any units. STARSOLVE_TEST_TRIALS sets the number
 * of random matrices of each kind. */
#include "tests/direct/singular.h"

static starsolve_context *context;
static int trials = 7;

typedef struct {
  const square *a;
  const trial *t;
  reference exact;
  bool has_units;
  starsolve_matrix *matrix;
  int64_t first, own;
  double slack; /* for errors in the matrix's natural units */
} problem;

static bool complain(const char *what, double value) {
  if (rank == 0)
    tap_note("%s: %g; %s", what, value, starsolve_error_detail());
  return false;
}

/* Entry (i,j) of A, of its transpose or of its adjoint, and the units of that matrix. */
static double complex entry(const problem *p, starsolve_transposition how, int i, int j) {
  const double complex value = how == STARSOLVE_PLAIN ? *at(p->a, i, j) : *at(p->a, j, i);
  return how == STARSOLVE_ADJOINT ? conj(value) : value;
}

static double row_unit(const problem *p, starsolve_transposition how, int i) {
  return ldexp(1, how == STARSOLVE_PLAIN ? p->t->rows[i] : p->t->columns[i]);
}

static double column_unit(const problem *p, starsolve_transposition how, int j) {
  return ldexp(1, how == STARSOLVE_PLAIN ? p->t->columns[j] : p->t->rows[j]);
}

/* Component i of its singular vector k, on the left or on the right. */
static double complex singular_vector(const problem *p, starsolve_transposition how, bool is_left,
                                      int i, int k) {
  const double complex value = is_left == (how == STARSOLVE_PLAIN)
                                   ? *at(&p->exact.u, i, k)
                                   : conj(*at(&p->exact.v_adjoint, k, i));
  return how == STARSOLVE_TRANSPOSED ? conj(value) : value;
}

static double complex *gather(const problem *p, const starsolve_vector *vector, int64_t *columns) {
  MUST(starsolve_vector_get_shape(vector, NULL, NULL, columns));
  const int64_t n = p->a->n;
  void *own = zeros((size_t)(p->own * *columns), size_of(p->a->scalar));
  double complex *whole = zeros((size_t)(n * *columns), sizeof *whole);
  MUST(starsolve_vector_get_values(vector, 0, own));
  for (int64_t k = 0; k < p->own * *columns; k++)
    whole[p->first + k % p->own + k / p->own * n] = widen(p->a->scalar, own, (size_t)k);
  ranks_sum((double *)whole, (int)(2 * n * *columns));
  free(own);
  return whole;
}

static double complex dot(int n, const double complex *x, const double complex *y) {
  double complex sum = 0;
  for (int i = 0; i < n; i++)
    sum += conj(x[i]) * y[i];
  return sum;
}

/* |b - A x| / (|A| |x| + |b|) in the natural units, for an x in the solver's. b may be NULL. */
static double natural_error(const problem *p, starsolve_transposition how, const double complex *b,
                            const double complex *x) {
  double residual = 0, size = 0;
  for (int i = 0; i < p->a->n; i++) {
    double complex r = b ? b[i] : 0;
    size = fmax(size, cabs(r) + p->exact.values[0] * cabs(x[i]) * column_unit(p, how, i));
    for (int j = 0; j < p->a->n; j++)
      if (entry(p, how, i, j) != 0)
        r -= entry(p, how, i, j) * x[j] * column_unit(p, how, j);
    residual = worse(residual, cabs(r));
  }
  return residual / size;
}

static bool has_rank(const problem *p, const starsolve_solver *solver, bool has_inertia) {
  const int n = p->a->n;
  if (stat_of(solver, "rank") != p->exact.rank)
    return complain("the rank is off by", stat_of(solver, "rank") - p->exact.rank);
  if (!isnan(stat_of(solver, "log_abs_det")) || !(stat_of(solver, "failed_column") < n))
    return complain("the determinant", stat_of(solver, "log_abs_det"));
  if (!has_inertia)
    return true;
  return (stat_of(solver, "inertia.zero") == n - p->exact.rank &&
          stat_of(solver, "inertia.negative") == p->exact.negative &&
          stat_of(solver, "inertia.positive") == p->exact.rank - p->exact.negative) ||
         complain("the inertia is off by", stat_of(solver, "inertia.negative") - p->exact.negative);
}

/* Orthonormal null vectors, and as many as LAPACK finds. NULL if they are not. */
static double complex *null_space(const problem *p, starsolve_solver *solver,
                                  starsolve_transposition how) {
  const int n = p->a->n;
  starsolve_vector *vector = NULL;
  int64_t count = 0;
  double skew = 0, error = 0;
  if (starsolve_solver_get_null_space(solver, how, &vector))
    return complain("no null space", how), NULL;
  double complex *basis = gather(p, vector, &count);
  starsolve_vector_destroy(vector);
  for (int64_t j = 0; j < count; j++) {
    error = worse(error, natural_error(p, how, NULL, basis + j * n));
    for (int64_t k = 0; k <= j; k++)
      skew = worse(skew, cabs(dot(n, basis + k * n, basis + j * n) - (j == k)));
  }
  if (count == n - p->exact.rank && skew <= p->slack && error <= p->slack)
    return basis;
  complain(skew > p->slack ? "not orthonormal" : "not null", fmax(skew, error));
  free(basis);
  return NULL;
}

/* The distance from LAPACK's pseudoinverse times b, over the size of x. */
static double distance_from_least(const problem *p, starsolve_transposition how,
                                  const double complex *b, const double complex *x) {
  const int n = p->a->n;
  double complex *difference = memcpy(zeros((size_t)n, sizeof *x), x, (size_t)n * sizeof *x);
  for (int k = 0; k < p->exact.rank; k++) {
    double complex weight = 0;
    for (int i = 0; i < n; i++)
      weight += conj(singular_vector(p, how, true, i, k)) * b[i] / p->exact.values[k];
    for (int i = 0; i < n; i++)
      difference[i] -= weight * singular_vector(p, how, false, i, k);
  }
  const double distance = sqrt(creal(dot(n, difference, difference) / dot(n, x, x)));
  free(difference);
  return distance;
}

/* b is in the natural units. x comes in the solver's, and is 7 where it was not written. */
static starsolve_status solve(const problem *p, starsolve_solver *solver,
                              starsolve_transposition how, int64_t columns, const double complex *b,
                              double complex **x) {
  double complex *own = zeros((size_t)(p->own * columns), sizeof *own);
  starsolve_vector *given = NULL, *solution = NULL;
  for (int64_t k = 0; k < p->own * columns; k++) {
    const int i = (int)(p->first + k % p->own);
    own[k] = b[i + k / p->own * p->a->n] * row_unit(p, how, i);
  }
  void *values = narrow(p->a->scalar, own, (size_t)(p->own * columns));
  MUST(starsolve_vector_create(context, p->a->scalar, p->own, columns, &given));
  MUST(starsolve_vector_create(context, p->a->scalar, p->own, columns, &solution));
  MUST(starsolve_vector_set_values(given, 0, values));
  MUST(starsolve_vector_fill(solution, 7, 0));
  const starsolve_status status = starsolve_solver_solve_as(solver, how, given, solution);
  *x = gather(p, solution, &columns);
  starsolve_vector_destroy(given), starsolve_vector_destroy(solution);
  free(own), free(values);
  return status;
}

static bool is_least(const problem *p, starsolve_transposition how, const double complex *basis,
                     const double complex *b, const double complex *x) {
  const int n = p->a->n;
  double along = 0;
  for (int64_t k = 0; k < n - p->exact.rank; k++)
    along = worse(along, cabs(dot(n, basis + k * n, x)) / sqrt(creal(dot(n, x, x))));
  const double error = natural_error(p, how, b, x);
  const double distance = p->has_units ? 0 : distance_from_least(p, how, b, x);
  return (error <= (is_single(p->a->scalar) ? 1e-4 : 2e-12) ||
          complain("the backward error", error)) &&
         (along <= p->slack || complain("the null component", along)) &&
         (distance <= p->slack * p->exact.condition || complain("the error", distance));
}

/* Solves for b = A x0, and then adds a little of a left null vector to b's last column. */
static bool solves(const problem *p, starsolve_solver *solver, starsolve_transposition how,
                   int64_t columns) {
  const int n = p->a->n;
  double complex *b = zeros((size_t)(n * columns), sizeof *b), *x = NULL;
  double complex *basis = null_space(p, solver, how), *last = b + (columns - 1) * n;
  for (int64_t k = 0; k < n * columns; k++) {
    const double complex value = random_value(p->a->scalar);
    for (int i = 0; i < n; i++)
      b[i + k / n * n] += entry(p, how, i, (int)(k % n)) * value;
  }
  bool passed = basis && (!solve(p, solver, how, columns, b, &x) || complain("refused", how));
  for (int64_t j = 0; j < columns && passed; j++)
    passed = is_least(p, how, basis, b + j * n, x + j * n);
  free(x);
  /* Units can make the x of least norm so large that a slight imbalance is within its rounding. */
  const double share = is_single(p->a->scalar) ? 0.03 : p->has_units ? 1e-3 : 1e-10;
  const double size = sqrt(creal(dot(n, last, last)));
  for (int i = 0; i < n; i++)
    last[i] += share * size * singular_vector(p, how, true, i, n - 1);
  if (solve(p, solver, how, columns, b, &x) != STARSOLVE_ERROR_SINGULAR ||
      !strstr(starsolve_error_detail(), "inconsistent") || x[0] != 7)
    passed = complain("an inconsistent system is not refused", how);
  free(x), free(b), free(basis);
  return passed;
}

/* Refuses by default, with the rank and the null space, and solves when it is asked to. */
static bool is_handled(const square *a, const trial *t, const char *place, const char *method,
                       bool is_dense, int64_t columns) {
  problem p = {a,
               t,
               analyse_densely(a),
               false,
               scaled_matrix(context, t, is_dense),
               0,
               0,
               (is_single(a->scalar) ? 100 : 1000) * epsilon_of(a->scalar)};
  const bool has_inertia = a->kind == HERMITIAN && !strstr(method, "lu");
  for (int i = 0; i < a->n; i++)
    p.has_units |= t->rows[i] || t->columns[i];
  MUST(starsolve_matrix_get_shape(p.matrix, NULL, &p.own, NULL));
  MUST(starsolve_matrix_get_range(p.matrix, &p.first, NULL, NULL, NULL));
  starsolve_solver *solver = solver_of(p.matrix, place, method);
  double complex *x = NULL, *basis = NULL;
  const starsolve_status status = solve(&p, solver, STARSOLVE_PLAIN, 1, t->b, &x);
  bool passed = status == STARSOLVE_ERROR_SINGULAR || complain("not refused", status);
  passed = passed && x[0] == 7 && has_rank(&p, solver, has_inertia) &&
           (basis = null_space(&p, solver, STARSOLVE_PLAIN));
  MUST(starsolve_solver_set_options(solver, "singular=solve"));
  for (int how = STARSOLVE_PLAIN; how <= STARSOLVE_ADJOINT && passed; how++)
    passed = solves(&p, solver, how, columns);
  passed = passed && has_rank(&p, solver, has_inertia);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(p.matrix);
  free_reference(&p.exact);
  free(x), free(basis);
  return passed;
}

/* Each row and column has a unit of its own, or each half of them. */
static void draw_units(const trial *t, symmetry kind) {
  const int reach = is_single(t->a.scalar) ? 6 : 20, run = random_below(2) ? 1 : t->a.n / 2 + 1;
  for (int i = 0; i < t->a.n; i++) {
    t->rows[i] = i % run ? t->rows[i - 1] : (int)random_below(2 * (uint32_t)reach + 1) - reach;
    t->columns[i] = kind != UNSYMMETRIC ? t->rows[i]
                    : i % run           ? t->columns[i - 1]
                                        : (int)random_below(2 * (uint32_t)reach + 1) - reach;
  }
}

typedef struct {
  const char *name;
  square (*make)(starsolve_scalar scalar, symmetry kind);
} family_of_matrices;

static const family_of_matrices families[] = {{"floating parts", make_floating},
                                              {"trusses", make_trusses},
                                              {"redundant constraints", make_redundant},
                                              {"empty rows", make_gapped},
                                              {"low rank", make_low_rank},
                                              {"no diagonal", make_hopping},
                                              {"coupled parts", make_coupled},
                                              {"triangles", make_triangular}};

static void check_family(const char *place, family_of_matrices family, starsolve_scalar scalar,
                         bool is_dense) {
  int wrong = 0;
  for (int seed = 0; seed < trials; seed++) {
    const symmetry kind = seed % 3 == 2 && !is_complex(scalar) ? HERMITIAN : (symmetry)(seed % 3);
    const char *method = seed % 12 == 6 ? "method=lu" : seed % 12 == 5 ? "precision=mixed" : "";
    random_state = 1000003 * (uint64_t)seed + scalar + 8 * (uint64_t)is_dense;
    const square a = family.make(scalar, kind);
    trial t = trial_of(&a);
    if (seed % 2)
      draw_units(&t, kind);
    if (!is_handled(&a, &t, place, method, is_dense, 1 + seed % 4 / 2) && ++wrong && rank == 0)
      tap_note("that was seed %d, with %d rows", seed, a.n);
    free_trial(&t);
    free(a.value);
  }
  all_ok(wrong == 0, "%s, %s %s: %d matrices with %s, %d wrong", place,
         is_dense ? "dense" : "sparse", scalar_names[scalar], trials, family.name, wrong);
}

/* More null vectors, and more right-hand sides, than one block of work has columns. */
static void check_many_parts(const char *place, starsolve_scalar scalar, symmetry kind) {
  random_state = scalar;
  const square a = make_parts(scalar, kind, 130, 3, 1, true);
  trial t = trial_of(&a);
  all_ok(is_handled(&a, &t, place, "", false, 33), "%s %s: 130 floating parts", place,
         scalar_names[scalar]);
  free_trial(&t);
  free(a.value);
}

/* [H J^T; J -delta I] with a redundant constraint. Eliminating H first loses delta in rounding, and
 * leaves a null pivot. b = A x for x = (0, y) with J^T y = 0, so only delta determines y.
 * Rounding J^T y moves the first block of x by epsilon / H. */
static void check_quasi_definite(const char *place) {
  enum { M = 30, N = 2 * M };
  const double delta = 1e-10, h = 1e-8;
  const square a = make_square(STARSOLVE_F64, HERMITIAN, N + M);
  for (int j = 0; j < N; j++) { /* arcs, one and two steps around a ring */
    *at(&a, j, j) = h * (1 + j % 7);
    put_pair(&a, N + j % M, j, 1);
    put_pair(&a, N + (j + 1 + j / M) % M, j, -1);
  }
  for (int i = N; i < N + M; i++)
    *at(&a, i, i) = -delta;
  trial t = trial_of(&a);
  for (int i = N; i < N + M; i++)
    t.x[i] = 1;
  multiply_out(&t);
  const outcome found = run_trial(context, &t, place, NULL, false);
  all_ok(!found.status && found.error < 10 * DBL_EPSILON / h,
         "%s: a quasi-definite matrix is solved, within %.1e", place, found.error);
  all_ok(found.negative == M && found.zero == 0, "and has the inertia of its blocks");
  free_trial(&t);
  free(a.value);
}

/* A Laplacian on a line, and `unused` more unknowns. */
static trial make_chain(starsolve_scalar scalar, int n, int unused, double held) {
  trial t = make_trial(scalar, n + unused, 3 * n + unused);
  for (int i = 0; i < n; i++) {
    put(&t, i, i, (i > 0 ? 1 : held) + (i + 1 < n));
    if (i > 0)
      put(&t, i, i - 1, -1), put(&t, i - 1, i, -1);
  }
  return t;
}

static starsolve_matrix *take_matrix(trial t) {
  starsolve_matrix *matrix = scaled_matrix(context, &t, false);
  free_trial(&t);
  return matrix;
}

static void check_chains(const char *place) {
  /* Its ten least eigenvalues are under 100 epsilon, so the subspace has no gap after it. */
  trial t = make_chain(STARSOLVE_F32, 3000, 0, 0);
  for (int i = 0; i < t.a.n; i++)
    t.x[i] = i % 2 ? 1 : -1;
  multiply_out(&t);
  outcome found = run_trial(context, &t, place, "singular=solve", false);
  all_ok(!found.status && found.rank == 2999 && found.error < 0.01,
         "%s: a long chain in single precision has one null vector", place);
  free_trial(&t);

  t = make_chain(STARSOLVE_F64, 20, 1500, 0);
  for (int i = 0; i < 20; i++)
    t.x[i] = i - 9.5;
  multiply_out(&t);
  found = run_trial(context, &t, place, "singular=solve", false);
  all_ok(!found.status && found.error < 1e-13 && found.zero == 1501 && found.negative == 0,
         "unused unknowns do not count towards the limit");
  t.b[700] = 1e-6;
  found = run_trial(context, &t, place, "singular=solve", false);
  all_ok(strstr(found.detail, "inconsistent") && found.keeps_x, "a load on one is inconsistent");
  free_trial(&t);

  /* x falls to 1e-7 along the chain, and b is out of balance by 1e-14. Spread evenly, that would be
   * far more than the rounding errors of the last rows. */
  t = make_chain(STARSOLVE_F64, 48, 0, 0);
  for (int i = 0; i < t.a.n; i++)
    t.x[i] = ldexp(i % 2 ? 1 : -1, -(i / 2));
  multiply_out(&t);
  t.b[0] += 1e-14;
  found = run_trial(context, &t, place, "singular=solve", false);
  all_ok(!found.status && found.componentwise < 1e-12 && found.error < 1e-12,
         "rows with small terms are spared b's rounding errors: %.1e", found.componentwise);
  t.b[0] += 1e-7;
  found = run_trial(context, &t, place, "singular=solve", false);
  all_ok(strstr(found.detail, "inconsistent"), "a greater imbalance is refused");
  found = run_trial(context, &t, place, "singular=solve rtol=1e-6", false);
  all_ok(!found.status && found.error < 1e-5, "unless rtol allows it");
  free_trial(&t);
}

/* A loaded chain that floats, beside a soft one that is held, whose x is huge. */
static trial make_unlike_parts(starsolve_scalar scalar, int k) {
  trial t = make_trial(scalar, 2 * k, 6 * k);
  for (int i = 0; i < 2 * k; i++) {
    const double weight = (1 + 0.1 * k) * (i < k ? 1 : is_single(scalar) ? 1e-14 : 1e-30);
    put(&t, i, i, weight * (i == 0 || i == k - 1 ? 1 : 2));
    if (i % k > 0)
      put(&t, i, i - 1, -weight), put(&t, i - 1, i, -weight);
    t.b[i] = 1;
  }
  return t;
}

static void check_hidden_imbalance(const char *place, starsolve_scalar scalar) {
  int wrong = 0;
  for (int k = 10; k < 40; k += 5) {
    const char *options = k % 2 ? "singular=solve method=lu" : "singular=solve";
    trial t = make_unlike_parts(scalar, k);
    const outcome loaded = run_trial(context, &t, place, options, false);
    memset(t.b, 0, k * sizeof *t.b);
    const outcome unloaded = run_trial(context, &t, place, options, false);
    wrong += !strstr(loaded.detail, "inconsistent") || unloaded.status;
    free_trial(&t);
  }
  all_ok(wrong == 0, "%s %s: one part does not hide the imbalance of another: %d wrong", place,
         scalar_names[scalar], wrong);
  trial t = make_unlike_parts(scalar, 10);
  starsolve_matrix *matrix = scaled_matrix(context, &t, false), *factor = NULL;
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  all_ok(starsolve_solver_get_factor(solver, STARSOLVE_FACTOR_L, &factor) ==
             STARSOLVE_ERROR_SINGULAR,
         "and the matrix has no factors");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_trial(&t);
}

/* Two zeros on the diagonal of a bidiagonal matrix leave a singular value of 1e-31 beside the zero.
 */
static void check_nearly_null(const char *place) {
  const int n = 120;
  trial t = make_trial(STARSOLVE_F64, n, 2 * n);
  for (int i = 0; i < n; i++) {
    put(&t, i, i, i != 12 && i != 115);
    if (i > 0)
      put(&t, i, i - 1, -0.5);
    t.b[i] = 1;
  }
  all_ok(run_trial(context, &t, place, "singular=solve", false).status,
         "%s: a huge x does not hide a residual as large as b", place);
  free_trial(&t);
}

static int64_t nullity_of(starsolve_solver *solver) {
  starsolve_vector *basis = NULL;
  int64_t columns = -1;
  if (!starsolve_solver_get_null_space(solver, STARSOLVE_PLAIN, &basis))
    MUST(starsolve_vector_get_shape(basis, NULL, NULL, &columns));
  starsolve_vector_destroy(basis);
  return columns;
}

static void check_calls(const char *place) {
  starsolve_matrix *matrix = take_matrix(make_chain(STARSOLVE_F64, 20, 0, 0)), *factor = NULL;
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  starsolve_vector *basis = NULL;
  all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_SINGULAR, "give singular=solve",
           "%s: a refusal names the option", place);
  const double factorizations = stat_of(solver, "factorizations");
  all_ok(nullity_of(solver) == 1 && stat_of(solver, "factorizations") == factorizations,
         "the refused factor gives the null space");
  all_fail(starsolve_solver_get_null_space(solver, 3, &basis), STARSOLVE_ERROR_ARGUMENT,
           "3 is not a transposition", "a bad transposition");
  all_fail(starsolve_solver_get_null_space(solver, STARSOLVE_PLAIN, NULL), STARSOLVE_ERROR_ARGUMENT,
           "basis is NULL", "no place for the basis");
  MUST(starsolve_solver_set_options(solver, "singular=solve method=cholesky"));
  all_ok(!starsolve_solver_factor(solver) && stat_of(solver, "inertia.zero") == 1,
         "with singular=solve, method=cholesky takes a semidefinite matrix");
  all_fail(starsolve_solver_get_factor(solver, STARSOLVE_FACTOR_L, &factor),
           STARSOLVE_ERROR_SINGULAR, "its rank is 19 of 20", "but gives no factors");
  MUST(starsolve_matrix_scale(matrix, 3, 0));
  all_ok(isnan(stat_of(solver, "inertia.zero")) && isnan(stat_of(solver, "rank")) &&
             nullity_of(solver) == 1,
         "new values are factored afresh");
  MUST(starsolve_solver_set_options(solver, "method=cg"));
  all_fail(starsolve_solver_get_null_space(solver, STARSOLVE_PLAIN, &basis), STARSOLVE_ERROR_STATE,
           "iterative", "an iterative solver has no null space");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);

  solver =
      solver_of(matrix = take_matrix(make_chain(STARSOLVE_F64, 20, 0, 1)), place, "singular=solve");
  all_ok(nullity_of(solver) == 0 && fabs(stat_of(solver, "log_abs_det")) < 1e-13,
         "a nonsingular matrix has an empty basis, and keeps its determinant");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);

  trial t = make_chain(STARSOLVE_F64, 20, 1025, 1);
  for (int i = 20; i < t.a.n; i++)
    put(&t, i, 0, 1);
  solver = solver_of(matrix = take_matrix(t), place, "singular=solve");
  all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_SINGULAR, "up to 1024 dimensions",
           "a null space beyond the limit is refused");
  all_ok(stat_of(solver, "rank") == 20 && nullity_of(solver) < 0, "with a bound on the rank");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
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
    for (int f = 0; f < COUNT(families); f++)
      for (int s = 0; s < COUNT(scalars); s++) {
        check_family(places[p], families[f], scalars[s], false);
        if (ranks == 1 && (f + s) % 4 == 0)
          check_family(places[p], families[f], scalars[s], true);
      }
    check_many_parts(places[p], STARSOLVE_F64, HERMITIAN);
    check_many_parts(places[p], STARSOLVE_C32, UNSYMMETRIC);
    check_quasi_definite(places[p]);
    check_chains(places[p]);
    check_hidden_imbalance(places[p], STARSOLVE_F32);
    check_hidden_imbalance(places[p], STARSOLVE_F64);
    check_nearly_null(places[p]);
    check_calls(places[p]);
  }
  starsolve_context_destroy(context);
  return ranks_finish();
}
