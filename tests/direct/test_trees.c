/* Assembly trees with very many small fronts, and matrices with dense rows. The matrices are
 * diagonally dominant, so a solve without refinement must be right to rounding. */
#include "tests/systems.h"

static starsolve_context *context;

/* Chains of `length` unknowns, each of which touches `touches` of the first `hubs` unknowns. */
typedef struct {
  const char *name;
  int hubs, chains, length, touches;
  int nested; /* so many more unknowns hang from the last of each chain */
} tree;

static const tree trees[] = {{"a star", 3, 9000, 1, 2, 0},
                             {"thousands of short chains", 12, 4200, 4, -7, 0},
                             {"chains from a few dense rows", 9, 300, 45, 3, 0},
                             {"stars in a star", 4, 140, 2, 2, 160},
                             {"dozens of children in a small front", 38, 150, 2, 7, 0},
                             {"hundreds of children in a wide front", 150, 1500, 1, 4, 0},
                             {"children of many sizes", 100, 200, 3, -40, 0}};

static const char *const methods[] = {"method=cholesky", "method=ldlt", "method=lu"};
enum { CHOLESKY, LDLT, LU };

/* Both triangles. Entries n + 2 k and n + 2 k + 1 are each other's mirror images. */
static void join(test_system *a, int method, int i, int j) {
  const double complex value = random_value(a->scalar);
  const double complex image = method == LU ? random_value(a->scalar) : conj(value);
  add_entry(a, i, j, value);
  add_entry(a, j, i, image);
  a->value[i] += 2;
  a->value[j] += 2;
}

static test_system make_tree(tree shape, int method, starsolve_scalar scalar) {
  const int each = shape.length + shape.nested, n = shape.hubs + shape.chains * each;
  const int most = 3 * n + shape.hubs * shape.hubs + 2 * shape.chains * abs(shape.touches);
  test_system a = {scalar,
                   n,
                   0,
                   most,
                   zeros((size_t)most, sizeof(int)),
                   zeros((size_t)most, sizeof(int)),
                   zeros((size_t)most, sizeof(double complex))};
  random_state = (uint64_t)n;
  for (int i = 0; i < n; i++)
    add_entry(&a, i, i, 1);
  for (int i = 0; i < shape.hubs; i++)
    for (int j = 0; j < i; j++)
      join(&a, method, n - 1 - i, n - 1 - j);
  for (int last = each - 1; last < n - shape.hubs; last += each) {
    const int touches = shape.touches > 0 ? shape.touches : 1 + (int)random_below(-shape.touches);
    for (int i = last + 1 - each; i < last; i++)
      join(&a, method, i, i > last - shape.length ? i + 1 : last);
    for (int k = 0, hub = (int)random_below(1000); k < touches; k++)
      join(&a, method, last, n - 1 - (hub + k) % shape.hubs);
  }
  for (int i = 0; i < n && method == LDLT; i += 3)
    a.value[i] = -a.value[i];
  return a;
}

static starsolve_matrix *whole_matrix(const test_system *a) {
  starsolve_matrix *matrix = NULL;
  void *values = narrow(a->scalar, a->value, (size_t)a->entries);
  MUST(starsolve_matrix_create_coo(context, a->scalar, a->n, a->n, a->entries, a->row, a->column,
                                   values, 0, &matrix));
  free(values);
  return matrix;
}

/* The largest |b - A x|_i / (max(|A(i,i)|, 1) max |x| + |b_i|). */
static double error_of(const test_system *a, int columns, const void *b, const void *x) {
  const size_t n = (size_t)a->n;
  long double complex *product = zeros(n, sizeof *product);
  double worst = 0;
  for (size_t first = 0; first < n * (size_t)columns; first += n) {
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
      product[i] = 0;
      largest = worse(largest, cabs(widen(a->scalar, x, first + i)));
    }
    for (int e = 0; e < a->entries; e++)
      product[a->row[e]] += a->value[e] * widen(a->scalar, x, first + (size_t)a->column[e]);
    for (size_t i = 0; i < n; i++) {
      const double complex given = widen(a->scalar, b, first + i);
      worst = worse(worst, cabs(given - (double complex)product[i]) /
                               (fmax(cabs(a->value[i]), 1) * largest + cabs(given)));
    }
  }
  free(product);
  return worst;
}

/* Factors twice, and wants the same bits. */
static bool solves(starsolve_matrix *matrix, starsolve_solver *solver, const test_system *a,
                   int columns, bool repeats) {
  const size_t count = (size_t)a->n * (size_t)columns, size = size_of(a->scalar);
  void *b = random_array(a->scalar, count), *x[2] = {zeros(count, size), zeros(count, size)};
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int turn = 0; turn < 2 && !status; turn++) {
    update_matrix(matrix, a);
    status = starsolve_solver_solve_array(solver, columns, b, x[turn]);
  }
  const double error = error_of(a, columns, b, x[0]), limit = 100 * epsilon_of(a->scalar);
  const bool same = memcmp(x[0], x[1], count * size) == 0;
  const bool passed = !status && error < limit && (same || !repeats);
  if (!passed)
    tap_note("%d columns: error %g, %s; %s", columns, error, same ? "repeated" : "not repeated",
             status ? starsolve_error_detail() : "success");
  free(b);
  free(x[0]);
  free(x[1]);
  return passed;
}

static void check_tree(const char *place, tree shape, int method, starsolve_scalar scalar) {
  test_system a = make_tree(shape, method, scalar);
  starsolve_matrix *matrix = whole_matrix(&a);
  const bool repeats = strcmp(place, "placement=free") != 0;
  const int negatives = (a.n + 2) / 3;
  bool passed = true;
  for (int cut = 0; cut < 2; cut++) {
    starsolve_solver *solver = solver_of(matrix, place, methods[method]);
    MUST(starsolve_solver_set_options(solver, cut ? "refine=0 " FINE_TASKS : "refine=0"));
    MUST(starsolve_solver_set_options(solver, "ordering=natural"));
    passed = solves(matrix, solver, &a, 1, repeats) && passed;
    passed = (cut == method % 2 || solves(matrix, solver, &a, 9, repeats)) && passed;
    passed = passed && (method != LDLT || stat_of(solver, "inertia.negative") == negatives);
    starsolve_solver_destroy(solver);
  }
  tap_ok(passed, "%s %s %s: %s", place, methods[method], scalar_names[scalar], shape.name);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
}

/* New values make a run of leaves fail, so the fronts that sum their siblings' blocks pass delayed
 * pivots on. */
static void check_delays(const char *place, int method) {
  test_system a = make_tree((tree){"", 60, 1500, 1, 40, 0}, method, STARSOLVE_F64);
  starsolve_matrix *matrix = whole_matrix(&a);
  starsolve_solver *solver = solver_of(matrix, place, methods[method]);
  void *b = random_array(a.scalar, (size_t)a.n), *x = zeros((size_t)a.n, sizeof(double));
  MUST(starsolve_solver_set_options(solver, "ordering=natural"));
  bool passed = !starsolve_solver_factor(solver);
  for (int first = 200; first < 400 && passed; first += 50) {
    for (int i = 0; i < 400; i++)
      a.value[i] = i >= first && i < first + 50 ? 1e-18 : 81;
    update_matrix(matrix, &a);
    passed = !starsolve_solver_solve_array(solver, 1, b, x) && error_of(&a, 1, b, x) < 1e-11 &&
             stat_of(solver, "delayed_pivots") > 0;
  }
  if (!passed)
    tap_note("error %g, %g delayed; %s", error_of(&a, 1, b, x), stat_of(solver, "delayed_pivots"),
             starsolve_error_detail());
  tap_ok(passed, "%s %s: pivots are delayed among many siblings", place, methods[method]);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_system(&a);
  free(b);
  free(x);
}

/* Entry `e` is in a dense row, or its image is. */
static bool is_refused(const char *place, test_system *a, int e, double complex value,
                       starsolve_status wanted) {
  const double complex kept = a->value[e];
  starsolve_matrix *matrix = whole_matrix(a);
  a->value[e] = value;
  update_matrix(matrix, a);
  starsolve_solver *solver = solver_of(matrix, place, methods[CHOLESKY]);
  const starsolve_status status = starsolve_solver_factor(solver);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  a->value[e] = kept;
  return status == wanted;
}

static void check_inspection(const char *place, tree shape) {
  test_system a = make_tree(shape, CHOLESKY, STARSOLVE_F64);
  bool passed = true;
  for (int e = a.entries - 1; e > a.entries / 2; e -= a.entries / 14 * 2)
    passed = passed && is_refused(place, &a, e, NAN, STARSOLVE_ERROR_NOT_FINITE) &&
             is_refused(place, &a, e, 7, STARSOLVE_ERROR_NOT_SYMMETRIC);
  for (int e = a.n; e < a.entries; e++)
    if (a.row[e] == a.n - 1 || a.column[e] == a.n - 1)
      a.value[e] = DBL_MAX / 20;
  tap_ok(passed && is_refused(place, &a, 0, 1, STARSOLVE_ERROR_NOT_FINITE),
         "%s: a NaN, an asymmetry and an overflow are found in the long rows of %s", place,
         shape.name);
  free_system(&a);
}

int main(void) {
  const char *places[3];
  MUST(starsolve_context_create(NULL, &context));
  const int count = list_places(context, places);
  for (int p = 0; p < count; p++) {
    for (int t = 0; t < COUNT(trees); t++)
      for (int method = CHOLESKY; method <= LU; method++)
        for (int s = 0; s < COUNT(scalars); s++)
          if (strcmp(places[p], "device=cuda") == 0 || s == (t + method) % COUNT(scalars))
            check_tree(places[p], trees[t], method, scalars[s]);
    check_delays(places[p], LDLT);
    check_delays(places[p], LU);
    check_inspection(places[p], trees[0]);
    check_inspection(places[p], trees[2]);
  }
  starsolve_context_destroy(context);
  return tap_finish();
}
