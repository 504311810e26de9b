/* LU of reducible matrices, on any number of ranks: the fill, the solves and the determinant in the
 * block triangular form, and the queries that leave it. */
#include "src/base/memory.h"
#include "tests/direct/trial.h"

#include <starsolve/factors.h>

static starsolve_context *context;

typedef enum { SCATTERED, NEIGHBOURS, ARROWS } coupling;

typedef struct {
  const char *name;
  int n;
  int sizes[8]; /* of the diagonal blocks, in turn, up to a 0; -k stands for k blocks of 1 */
  coupling kind;
  int every; /* row that has couplings */
} shape;

static const shape shapes[] = {
    {"triangular", 3000, {1}, SCATTERED, 1},
    {"bidiagonal", 3000, {1}, NEIGHBOURS, 1},
    {"dense rows and columns", 1000, {1, 3}, ARROWS, 1},
    {"small blocks", 2000, {10, 1, 4, 32, 2, 31}, SCATTERED, 1},
    {"a chain of small blocks", 1500, {3, 4}, NEIGHBOURS, 1},
    {"a giant block between singletons", 1000, {-300, 400, -300}, SCATTERED, 1},
    {"large blocks alone", 900, {300}, SCATTERED, 1},
    {"large and small blocks", 1500, {150, -20, 4, 200, 7}, SCATTERED, 1},
    {"stages that merge", 3000, {33, 2, 40, 1}, SCATTERED, 4},
};

/* Before its rows and columns are shuffled, a matrix is block lower triangular. */
typedef struct {
  test_system a;
  int *block_of; /* each row before that: the first of its block */
  int *rows, *columns;
  double most_nnz; /* with dense blocks */
} reducible;

static int least(int a, int b) {
  return a < b ? a : b;
}

static int *shuffled(int n) {
  int *list = zeros((size_t)n, sizeof *list);
  for (int i = 0; i < n; i++) {
    const int j = (int)random_below((uint32_t)i + 1);
    list[i] = list[j];
    list[j] = i;
  }
  return list;
}

/* A block of 4 is a Hadamard matrix whose second pivot is zero. Others are dominant cycles. */
static void add_block(test_system *a, int first, int size) {
  static const int signs[4][4] = {{1, 1, 1, 1}, {1, 1, -1, -1}, {1, -1, 1, -1}, {1, -1, -1, 1}};
  for (int i = 0; i < size; i++) {
    for (int j = 0; j < size && size == 4; j++)
      add_entry(a, first + i, first + j, 2 * signs[i][j]);
    if (size == 4)
      continue;
    add_entry(a, first + i, first + i, (random_below(2) ? 6 : -6) + random_value(a->scalar));
    if (size > 1)
      add_entry(a, first + i, first + (i + 1) % size, 1.5 + random_value(a->scalar) / 2);
    if (size > 4)
      add_entry(a, first + i, first + (i + 2 + (int)random_below((uint32_t)size - 2)) % size,
                random_value(a->scalar));
  }
}

static void add_couplings(test_system *a, const shape *form, int i, int first) {
  const bool is_dense = form->kind == ARROWS && i % 250 >= 247;
  const int count = least(first, is_dense ? first : form->kind == SCATTERED ? 3 : 1);
  for (int k = 0; k < count && i % form->every == 0; k++) {
    const int part = first / count;
    const int j = form->kind == SCATTERED    ? k * part + (int)random_below((uint32_t)part)
                  : form->kind == NEIGHBOURS ? first - 1
                                             : k;
    add_entry(a, i, j, random_value(a->scalar) / (is_dense ? 256 : 4));
  }
}

static reducible make_reducible(const shape *form, starsolve_scalar scalar) {
  const trial space = make_trial(scalar, form->n, 16 * form->n);
  free(space.b), free(space.x), free(space.columns);
  reducible made = {.a = space.a, .block_of = space.rows};
  random_state = (uint64_t)form->n + scalar;
  made.rows = shuffled(form->n);
  made.columns = shuffled(form->n);
  for (int first = 0, turn = 0; first < form->n; turn = form->sizes[turn + 1] ? turn + 1 : 0)
    for (int k = 0; k < (form->sizes[turn] < 0 ? -form->sizes[turn] : 1) && first < form->n; k++) {
      const int size = form->sizes[turn] < 0 ? 1 : least(form->sizes[turn], form->n - first);
      add_block(&made.a, first, size);
      const int before = made.a.entries;
      for (int i = first; i < first + size; i++) {
        made.block_of[i] = first;
        add_couplings(&made.a, form, i, first);
      }
      made.most_nnz += size * size + made.a.entries - before;
      first += size;
    }
  return made;
}

static void free_reducible(reducible *r) {
  free_system(&r->a);
  free(r->block_of), free(r->rows), free(r->columns);
}

static bool is_coupling(const reducible *r, int e) {
  return r->block_of[r->a.row[e]] != r->block_of[r->a.column[e]];
}

static starsolve_matrix *shuffled_matrix(const reducible *r) {
  const test_system *a = &r->a;
  int *rows = zeros((size_t)a->entries, sizeof *rows);
  int *columns = zeros((size_t)a->entries, sizeof *columns);
  void *values = narrow(a->scalar, a->value, (size_t)a->entries);
  starsolve_matrix *matrix = NULL;
  for (int e = 0; e < a->entries; e++) {
    rows[e] = r->rows[a->row[e]];
    columns[e] = r->columns[a->column[e]];
  }
  MUST(starsolve_matrix_create_coo(context, a->scalar, a->n, a->n, rank == 0 ? a->entries : 0, rows,
                                   columns, values, 0, &matrix));
  free(rows), free(columns), free(values);
  return matrix;
}

static int sign_of(const int *permutation, int n) {
  int sign = 1;
  bool *seen = zeros((size_t)n, sizeof *seen);
  for (int first = 0; first < n; first++)
    for (int i = first; !seen[i]; i = permutation[i]) {
      seen[i] = true;
      sign = i == first ? sign : -sign;
    }
  free(seen);
  return sign;
}

/* The logarithm of the determinant, from LAPACK on each block. */
static double complex log_determinant(const reducible *r) {
  const test_system *a = &r->a;
  long double complex sum = clogl(sign_of(r->rows, a->n) * sign_of(r->columns, a->n));
  for (int first = 0, size = 0, e = 0; first < a->n; first += size) {
    for (size = 0; first + size < a->n && r->block_of[first + size] == first;)
      size++;
    double complex *dense = zeros((size_t)size * size, sizeof *dense);
    int *pivots = zeros((size_t)size, sizeof *pivots);
    for (; e < a->entries && a->row[e] < first + size; e++)
      if (!is_coupling(r, e))
        dense[a->row[e] - first + (a->column[e] - first) * size] = a->value[e];
    LAPACKE_zgetrf(LAPACK_COL_MAJOR, size, size, dense, size, pivots);
    for (int k = 0; k < size; k++)
      sum += clogl(dense[k + k * size] * (pivots[k] == k + 1 ? 1 : -1));
    free(dense), free(pivots);
  }
  return (double complex)sum;
}

static bool has_determinant(const starsolve_solver *solver, const reducible *r,
                            double complex wanted) {
  const double complex sign =
      stat_of(solver, "det_sign.real") + stat_of(solver, "det_sign.imaginary") * I;
  const double gap = worse(fabs(stat_of(solver, "log_abs_det") - creal(wanted)),
                           cabs(sign - cexp(cimag(wanted) * I)));
  return gap < 30 * r->a.n * epsilon_of(r->a.scalar);
}

/* The largest error in a manufactured solution, in units of the type's epsilon. */
static double solve_error(starsolve_solver *solver, starsolve_matrix *matrix, const reducible *r,
                          starsolve_transposition how, int columns) {
  const test_system *a = &r->a;
  int64_t first = 0, own = 0;
  MUST(starsolve_matrix_get_shape(matrix, NULL, &own, NULL));
  MUST(starsolve_matrix_get_range(matrix, &first, NULL, NULL, NULL));
  double complex *x = zeros((size_t)a->n * columns, sizeof *x);
  double complex *b = zeros((size_t)own * columns, sizeof *b);
  for (int i = 0; i < a->n * columns; i++)
    x[i] = random_value(a->scalar);
  for (int e = 0; e < a->entries; e++) {
    const int row = r->rows[a->row[e]], column = r->columns[a->column[e]];
    const int i = how == STARSOLVE_PLAIN ? row : column, j = row + column - i;
    const double complex value = how == STARSOLVE_ADJOINT ? conj(a->value[e]) : a->value[e];
    for (int c = 0; c < columns && i >= first && i < first + own; c++)
      b[i - first + c * own] += value * x[j + c * a->n];
  }
  void *values = narrow(a->scalar, b, (size_t)own * columns);
  starsolve_vector *both = NULL;
  MUST(starsolve_vector_create(context, a->scalar, own, columns, &both));
  MUST(starsolve_vector_set_values(both, 0, values));
  double error = starsolve_solver_solve_as(solver, how, both, both) ? INFINITY : 0;
  if (error > 0)
    tap_note("%s", starsolve_error_detail());
  MUST(starsolve_vector_get_values(both, 0, values));
  for (int64_t k = 0; k < own * columns; k++)
    error = worse(error, cabs(widen(a->scalar, values, k) - x[first + k % own + k / own * a->n]));
  starsolve_vector_destroy(both);
  free(x), free(b), free(values);
  return error / epsilon_of(a->scalar);
}

static bool solves(starsolve_solver *solver, starsolve_matrix *matrix, const reducible *r,
                   int columns, double most) {
  double error = solve_error(solver, matrix, r, STARSOLVE_PLAIN, 1);
  error = worse(error, solve_error(solver, matrix, r, STARSOLVE_ADJOINT, 1));
  error = worse(error, solve_error(solver, matrix, r, STARSOLVE_TRANSPOSED, 3));
  error = worse(error, solve_error(solver, matrix, r, STARSOLVE_PLAIN, columns));
  if (!(error < most))
    tap_note("the error is %g epsilon", error);
  return error < most;
}

/* Without refinement, which could hide a coupling that is left out. */
static void check_shape(const char *place, const shape *form, starsolve_scalar scalar) {
  static const char *const variants[] = {"refine=0", "refine=0 ordering=dissection " FINE_TASKS};
  reducible r = make_reducible(form, scalar);
  const double complex determinant = log_determinant(&r);
  starsolve_matrix *matrix = shuffled_matrix(&r);
  bool passed = true;
  for (int v = 0; v < COUNT(variants); v++) {
    starsolve_solver *solver = solver_of(matrix, place, variants[v]);
    passed &= solves(solver, matrix, &r, v == 0 && scalar == STARSOLVE_F64 ? 67 : 2, 100);
    passed &= has_determinant(solver, &r, determinant);
    passed &= stat_of(solver, "factor_nnz") >= r.a.entries;
    passed &= stat_of(solver, "factor_nnz") <= r.most_nnz;
    starsolve_solver_destroy(solver);
  }
  all_ok(passed, "%s %s: %s", place, scalar_names[scalar], form->name);
  starsolve_matrix_destroy(matrix);
  free_reducible(&r);
}

static bool uses(const starsolve_solver *solver, const char *name, const char *wanted) {
  const char *text = "";
  starsolve_solver_get_stat_text(solver, name, &text);
  return strcmp(text, wanted) == 0;
}

static void check_uses(const char *place, const shape *form, starsolve_scalar scalar) {
  reducible r = make_reducible(form, scalar);
  double complex *later = narrow(STARSOLVE_C64, r.a.value, (size_t)r.a.entries);
  for (int e = 0; e < r.a.entries; e++)
    r.a.value[e] *= is_coupling(&r, e) ? 0 : 0.75;
  starsolve_matrix *matrix = shuffled_matrix(&r);
  starsolve_solver *solver = solver_of(matrix, place, "method=lu refine=0");
  bool passed = solves(solver, matrix, &r, 2, 100);
  const double nnz = stat_of(solver, "factor_nnz"), seconds = stat_of(solver, "seconds.analyse");
  free(r.a.value);
  r.a.value = later;
  update_matrix(matrix, &r.a);
  passed &= solves(solver, matrix, &r, 2, 100);
  all_ok(passed && has_determinant(solver, &r, log_determinant(&r)) && nnz <= r.most_nnz &&
             stat_of(solver, "seconds.analyse") == seconds,
         "%s: %s: stored zeros become couplings, in the same analysis", place, form->name);

  starsolve_solver *mixed = solver_of(matrix, place, "precision=mixed");
  all_ok(solves(mixed, matrix, &r, 5, 1000) && uses(mixed, "precision", "mixed") &&
             stat_of(mixed, "factor_nnz") == nnz,
         "%s: %s: mixed precision", place, form->name);

  starsolve_solver *outer = solver_of(matrix, place, "method=gmres rtol=1e-12");
  MUST(starsolve_solver_set_precond_solver(outer, solver));
  passed = solve_error(outer, matrix, &r, STARSOLVE_PLAIN, 1) < 1000;
  passed &= stat_of(outer, "iterations") == 1;
  MUST(starsolve_solver_set_precond_solver(outer, mixed));
  passed &= solve_error(outer, matrix, &r, STARSOLVE_PLAIN, 1) < 1e6;
  all_ok(passed && stat_of(outer, "iterations") <= 3,
         "%s: %s: as a preconditioner it is the inverse", place, form->name);

  int *order = zeros((size_t)r.a.n, sizeof *order);
  MUST(starsolve_solver_get_ordering(solver, 0, order));
  MUST(starsolve_solver_set_ordering(solver, 0, order));
  all_ok(solves(solver, matrix, &r, 2, 100) && uses(solver, "ordering", "user") &&
             stat_of(solver, "factor_nnz") == nnz,
         "%s: %s: its own ordering gives the same fill", place, form->name);
  free(order);
  starsolve_solver_destroy(outer), starsolve_solver_destroy(mixed);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_reducible(&r);
}

/* Only a GPU factors a long band whole. A chain with far couplings keeps the form everywhere. */
static void check_long_chain(const char *place, coupling kind) {
  reducible r = make_reducible(&(shape){"", 6000, {1}, kind, 1}, STARSOLVE_F64);
  for (int e = 1; e < r.a.entries && kind == SCATTERED; e++)
    if (e + 1 == r.a.entries || r.a.row[e + 1] > r.a.row[e])
      r.a.column[e] = r.a.row[e] - 1;
  starsolve_matrix *matrix = shuffled_matrix(&r);
  starsolve_solver *solver = solver_of(matrix, place, "refine=0");
  const bool is_whole = kind == NEIGHBOURS && strcmp(place, "device=cuda") == 0;
  const bool passed = solves(solver, matrix, &r, 2, 100);
  const double fill = stat_of(solver, "factor_nnz") / r.a.entries;
  all_ok(passed && (is_whole ? fill > 1 && fill < 4 : fill == 1),
         "%s: a long chain with %s couplings", place, kind == NEIGHBOURS ? "near" : "far");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_reducible(&r);
}

/* The largest error in y = (P^T L D U Q^T)^-1 A x, for x of ones. */
static double factors_error(starsolve_solver *solver, starsolve_matrix *matrix, int64_t own) {
  starsolve_vector *x = NULL, *y = NULL;
  double error = 0;
  MUST(starsolve_vector_create(context, STARSOLVE_F64, own, 1, &x));
  MUST(starsolve_vector_create(context, STARSOLVE_F64, own, 1, &y));
  MUST(starsolve_vector_fill(x, 1, 0));
  MUST(starsolve_matrix_apply(matrix, x, y));
  for (int f = STARSOLVE_FACTOR_P; f <= STARSOLVE_FACTOR_Q; f++) {
    const bool permutes = f == STARSOLVE_FACTOR_P || f == STARSOLVE_FACTOR_Q;
    MUST(starsolve_solver_solve_factor(solver, f, permutes ? STARSOLVE_TRANSPOSED : STARSOLVE_PLAIN,
                                       y, y));
  }
  double *values = zeros((size_t)own, sizeof *values);
  MUST(starsolve_vector_get_values(y, 0, values));
  for (int64_t i = 0; i < own; i++)
    error = worse(error, fabs(values[i] - 1));
  free(values);
  starsolve_vector_destroy(x), starsolve_vector_destroy(y);
  return error;
}

/* The diagonal of the inverse of a triangular matrix has the reciprocals of its own. */
static void check_queries(const char *place) {
  reducible r = make_reducible(&(shape){"", 400, {1}, SCATTERED, 1}, STARSOLVE_F64);
  memcpy(r.rows, r.columns, (size_t)r.a.n * sizeof *r.rows);
  starsolve_matrix *matrix = shuffled_matrix(&r);
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  starsolve_vector *diagonal = NULL;
  int64_t first = 0, own = 0;
  double condition[2] = {0, 0}, found[400], error = 0;
  MUST(starsolve_matrix_get_shape(matrix, NULL, &own, NULL));
  MUST(starsolve_matrix_get_range(matrix, &first, NULL, NULL, NULL));
  MUST(starsolve_solver_estimate_condition(solver, STARSOLVE_NORM_1, &condition[0]));
  const double nnz = stat_of(solver, "factor_nnz");
  all_ok(factors_error(solver, matrix, own) < 1e-13,
         "%s: the factors are those of the whole matrix", place);
  MUST(starsolve_solver_estimate_condition(solver, STARSOLVE_NORM_1, &condition[1]));
  all_ok(nnz == r.a.entries && stat_of(solver, "factor_nnz") > nnz &&
             fabs(condition[0] / condition[1] - 1) < 1e-10,
         "%s: the condition estimate keeps the block form, and is the same without it", place);
  starsolve_solver_destroy(solver);
  solver = solver_of(matrix, place, NULL);
  MUST(starsolve_vector_create(context, STARSOLVE_F64, own, 1, &diagonal));
  MUST(starsolve_solver_get_inverse_diagonal(solver, diagonal));
  MUST(starsolve_vector_get_values(diagonal, 0, found));
  for (int e = 0; e < r.a.entries; e++) {
    const int64_t i = r.rows[r.a.row[e]] - first;
    if (!is_coupling(&r, e) && i >= 0 && i < own)
      error = worse(error, cabs(found[i] * r.a.value[e] - 1));
  }
  all_ok(error < 1e-13 && solves(solver, matrix, &r, 2, 100), "%s: the diagonal of the inverse",
         place);
  starsolve_vector_destroy(diagonal);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_reducible(&r);
}

/* The rows of one block of 4 become equal, or a block of 1 becomes zero. */
static void check_singular(const char *place, int size) {
  reducible r = make_reducible(&(shape){"", 400, {size}, SCATTERED, 1}, STARSOLVE_F64);
  starsolve_matrix *matrix = shuffled_matrix(&r);
  starsolve_solver *solver = solver_of(matrix, place, NULL);
  MUST(starsolve_solver_factor(solver));
  for (int e = 0; e < r.a.entries; e++)
    if (!is_coupling(&r, e) && (r.a.row[e] == 200 || (size > 1 && r.a.row[e] == 201)))
      r.a.value[e] = size > 1 ? 2 : 0;
  update_matrix(matrix, &r.a);
  all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_SINGULAR, "singular",
           "%s: a singular block of %d is refused", place, size);
  all_ok(stat_of(solver, "rank") == r.a.n - 1, "%s: with the rank", place);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  free_reducible(&r);
}

/* Fails each allocation in turn, of a block form with stages and of the move to a whole factor. */
static void check_memory(void) {
  reducible r = make_reducible(&(shape){"", 330, {100, 3, -5}, SCATTERED, 1}, STARSOLVE_F64);
  starsolve_matrix *matrix = shuffled_matrix(&r);
  int rows[330], columns[330], explained = 0;
  bool passed = true;
  starsolve_solver *first = solver_of(matrix, "device=cpu", NULL);
  passed &= solve_error(first, matrix, &r, STARSOLVE_PLAIN, 1) < 100;
  const double nnz = stat_of(first, "factor_nnz");
  starsolve_solver_destroy(first);
  const int64_t live = ss_memory_live_count();
  for (int64_t turn = 1, left = 0; left <= 0; turn++) {
    starsolve_solver *solver = solver_of(matrix, "device=cpu", NULL);
    ss_memory_fail_after(turn);
    const starsolve_status status = starsolve_solver_get_permutations(solver, 0, rows, columns);
    left = ss_memory_fail_after(0);
    const bool explains = status && strstr(starsolve_error_detail(), "needs the whole matrix");
    explained += explains;
    passed &= !status || status == STARSOLVE_ERROR_MEMORY;
    passed &= solve_error(solver, matrix, &r, STARSOLVE_PLAIN, 1) < 100;
    passed &= !explains || stat_of(solver, "factor_nnz") == nnz;
    starsolve_solver_destroy(solver);
    passed &= ss_memory_live_count() == live;
  }
  tap_ok(passed && explained > 10,
         "without memory for a whole factor, the block form still solves");
  starsolve_matrix_destroy(matrix);
  free_reducible(&r);
}

/* The same ordering gives the same fill, unless one solver has left the block form. */
static void check_giant(const char *place) {
  reducible r = make_reducible(&(shape){"", 2000, {-200, 1600, -200}, SCATTERED, 1}, STARSOLVE_F64);
  starsolve_matrix *matrix = shuffled_matrix(&r);
  starsolve_solver *solver = solver_of(matrix, place, "refine=0 ordering=amd");
  starsolve_solver *on_cores = solver_of(matrix, "device=cpu", "ordering=amd");
  const bool is_whole = ranks == 1 && strcmp(place, "device=cuda") == 0;
  const bool passed = solves(solver, matrix, &r, 2, 100) && !starsolve_solver_analyse(on_cores);
  all_ok(passed && is_whole == (stat_of(solver, "factor_nnz") != stat_of(on_cores, "factor_nnz")),
         "%s: a matrix that is mostly one block", place);
  starsolve_solver_destroy(solver);
  starsolve_solver_destroy(on_cores);
  starsolve_matrix_destroy(matrix);
  free_reducible(&r);
}

int main(void) {
  const char *places[3] = {"device=cpu", "device=cuda", "placement=free"};
  ranks_begin();
  context = ranks_context(NULL);
  const int count = context_stat(context, "workers.cuda") == 0 ? 1 : ranks > 1 ? 2 : 3;
  if (count == 1 && rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  for (int p = 0; p < count; p++) {
    for (int k = 0; k < COUNT(shapes); k++)
      for (int s = 0; s < COUNT(scalars); s++)
        if (ranks == 1 || s == k % COUNT(scalars))
          check_shape(places[p], &shapes[k], scalars[s]);
    check_uses(places[p], &shapes[3], STARSOLVE_F64);
    check_uses(places[p], &shapes[7], STARSOLVE_C64);
    check_long_chain(places[p], NEIGHBOURS);
    check_long_chain(places[p], SCATTERED);
    check_giant(places[p]);
    check_queries(places[p]);
    check_singular(places[p], 1);
    check_singular(places[p], 4);
  }
  if (ranks == 1)
    check_memory();
  starsolve_context_destroy(context);
  return ranks_finish();
}
