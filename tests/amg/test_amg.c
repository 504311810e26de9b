/* Algebraic multigrid, on any number of ranks and on each device. */
#include "src/base/memory.h"
#include "src/krylov/iterative.h"
#include "src/precond/amg/amg.h"
#include "src/precond/amg/inverse.h"
#include "tests/amg/identities.h"

static starsolve_context *context;
static const char *device;

static double complex noise(starsolve_scalar scalar, int64_t row, int seed) {
  const double angle = (double)(row * row % 1009 + seed) * seed;
  return sin(angle) + (is_complex(scalar) ? I * cos(3 * angle) : 0);
}

static starsolve_vector *noise_for(const starsolve_matrix *matrix, int seed) {
  starsolve_vector *vector = NULL;
  void *values = calloc((size_t)matrix->rows.own + 1, 16);
  for (int64_t i = 0; i < matrix->rows.own; i++)
    store(matrix->scalar, values, i, noise(matrix->scalar, matrix->rows.first + i, seed));
  MUST(starsolve_vector_create(matrix->context, matrix->scalar, matrix->rows.own, 1, &vector));
  MUST(starsolve_vector_set_values(vector, 0, values));
  free(values);
  return vector;
}

static dense dense_column(const starsolve_vector *vector) {
  const dense whole = zeros(vector->layout.total, 1);
  void *values = calloc((size_t)vector->rows + 1, 16);
  MUST(starsolve_vector_get_values(vector, 0, values));
  for (int64_t i = 0; i < vector->rows; i++)
    whole.values[vector->layout.first + i] = load(vector->scalar, values, i);
  free(values);
  return summed(whole);
}

static double residual_of(const starsolve_matrix *matrix, const starsolve_vector *solution) {
  const dense x = dense_column(solution);
  const own_rows own = own_rows_of(matrix);
  double squares[2] = {0, 0};
  for (int64_t i = 0; i < matrix->rows.own; i++) {
    double complex r = noise(matrix->scalar, matrix->rows.first + i, 1);
    squares[1] += creal(r * conj(r));
    for (int32_t p = own.start[i]; p < own.start[i + 1]; p++)
      r -= load(matrix->scalar, own.values, p) * x.values[own.index[p]];
    squares[0] += creal(r * conj(r));
  }
  ranks_sum(squares, 2);
  own_rows_free(own);
  free(x.values);
  return sqrt(squares[0] / squares[1]);
}

static double stat(const starsolve_solver *solver, const char *name) {
  double value = 0;
  return starsolve_solver_get_stat(solver, name, &value) ? NAN : value;
}

static starsolve_solver *solver_for(starsolve_matrix *matrix, const char *options) {
  char all[256];
  starsolve_solver *solver = NULL;
  snprintf(all, sizeof all, "precond=amg device=%s rtol=%g max_iterations=200 %s", device,
           is_single(matrix->scalar) ? 1e-4 : 1e-8, options);
  MUST(starsolve_solver_create(matrix, all, &solver));
  return solver;
}

/* NaN unless the answer is right. */
static double iterations_of(starsolve_solver *solver) {
  starsolve_vector *b = noise_for(solver->matrix, 1), *x = noise_for(solver->matrix, 2);
  const starsolve_status status = starsolve_solver_solve(solver, b, x);
  if (status)
    tap_note("%s", starsolve_error_detail());
  const bool right = !status && residual_of(solver->matrix, x) <= 1.2 * solver->options.rtol;
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(x);
  return right ? stat(solver, "iterations") : NAN;
}

typedef struct {
  double iterations, levels, complexity;
} outcome;

/* Destroys the matrix. */
static outcome solve(starsolve_matrix *matrix, const char *options) {
  starsolve_solver *solver = solver_for(matrix, options);
  const double iterations = iterations_of(solver);
  const outcome found = {iterations, stat(solver, "precond.levels"),
                         stat(solver, "precond.operator_complexity")};
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  return found;
}

static void expect(starsolve_matrix *matrix, const char *options, outcome bound, const char *name) {
  const outcome found = solve(matrix, options);
  all_ok(found.iterations <= bound.iterations && found.levels >= bound.levels &&
             found.complexity <= bound.complexity,
         "%s: %s takes %g iterations, with %g levels of complexity %.2f", device, name,
         found.iterations, found.levels, found.complexity);
}

static starsolve_matrix *model(const char *name) {
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, name, &matrix));
  return matrix;
}

static starsolve_matrix *with_modes(box shape) {
  starsolve_matrix *matrix = box_matrix(context, &shape);
  box_give_modes(context, &shape, matrix);
  return matrix;
}

/* A chain of n unknowns, whose first may also be tied to all the others. One entry is then added.
 */
static starsolve_matrix *chain(int32_t n, double diagonal, double link, double tie, int32_t row,
                               int32_t column, double added) {
  int32_t *rows = calloc((size_t)n * 6 + 1, 4), *columns = calloc((size_t)n * 6 + 1, 4), count = 0;
  double *values = calloc((size_t)n * 6 + 1, 8);
  for (int32_t i = 0; i < n; i++) {
    const int32_t from[] = {i, i, i - 1, i, 0, 0}, to[] = {i, i - 1, i, 0, i, 0};
    const double terms[] = {diagonal + tie, link, link, -tie, -tie, tie};
    for (int32_t k = 0; k < (i == 0 ? 1 : tie == 0 ? 3 : 6); k++, count++)
      rows[count] = from[k], columns[count] = to[k], values[count] = terms[k];
  }
  rows[count] = row, columns[count] = column, values[count] = added;
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, n, n, rank == 0 ? count + 1 : 0, rows,
                                   columns, values, 0, &matrix));
  free(rows), free(columns), free(values);
  return matrix;
}

/* The even links of a chain come first, and then the odd ones, so no neighbours share a rank. */
static starsolve_matrix *scattered_chain(void) {
  enum { N = 600 };
  int32_t rows[2 * N], columns[2 * N];
  double values[2 * N];
  for (int32_t k = 0; k < 2 * N - 1; k++) {
    const int32_t i = (k + 1) / 2, j = k / 2;
    const int32_t from = i % 2 * N / 2 + i / 2, to = j % 2 * N / 2 + j / 2;
    rows[k] = SS_MAX(from, to), columns[k] = SS_MIN(from, to), values[k] = i == j ? 2 : -1;
  }
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, N, N, rank == 0 ? 2 * N - 1 : 0, rows,
                                   columns, values, STARSOLVE_LOWER, &matrix));
  return matrix;
}

static void test_convergence(void) {
  const outcome small = solve(model("lap3d:12"), "amg_coarsest=50"),
                large = solve(model("lap3d:36"), "amg_coarsest=50");
  all_ok(small.iterations <= 12 && large.iterations <= small.iterations + 3 &&
             large.levels > small.levels && large.complexity < 1.8,
         "%s: 27 times the unknowns take %g iterations after %g", device, large.iterations,
         small.iterations);
  expect(model("lap2d:60"), "blocks=3 amg_coarsest=30", (outcome){13, 4, 1.5},
         "a matrix in three blocks");
  for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_C64; scalar++)
    expect(with_modes((box){scalar, 1, .nodes = {9, 10, 11}}), "amg_coarsest=20",
           (outcome){is_single(scalar) ? 8 : 14, 3, 1.3}, ss_scalar_name(scalar));
  expect(box_matrix(context, &(box){STARSOLVE_F64, 1, .nodes = {10, 10, 24}, .thinness = 10}),
         "amg_coarsest=50", (outcome){20, 3, 2.5}, "a mesh of thin cells");
  expect(box_matrix(context, &(box){STARSOLVE_F64, 1, .nodes = {12, 12, 12}, .shuffled = true}),
         "amg_coarsest=50", (outcome){15, 2, 1.5}, "a shuffled mesh");
  expect(scattered_chain(), "amg_coarsest=30", (outcome){14, 3, 1.6}, "a scattered chain");
  expect(chain(2000, 3, 0, 0, 5, 5, 1e6), "", (outcome){2, 1, 1}, "a diagonal matrix");
  expect(chain(3000, 2, -1, 1e-5, 0, 0, 0), "amg_coarsest=50", (outcome){16, 3, 2},
         "a matrix with a full row");
  expect(chain(2, 2, -1, 0, 0, 0, 0), "", (outcome){1, 1, 1}, "a matrix of two rows");
}

static void test_elasticity(void) {
  const box beam = {STARSOLVE_F64, 3, .nodes = {24, 5, 6}};
  starsolve_matrix *matrix = box_matrix(context, &beam);
  starsolve_solver *solver = solver_for(matrix, "point_size=3 amg_coarsest=60");
  const double translations = iterations_of(solver);
  box_give_modes(context, &beam, matrix);
  const double motions = iterations_of(solver);
  all_ok(motions <= 22 && motions < 0.8 * translations,
         "%s: a beam takes %g iterations with translations, and %g once it has rotations", device,
         translations, motions);
  MUST(starsolve_matrix_scale(matrix, 0x1p40, 0));
  all_ok(iterations_of(solver) == motions,
         "%s: new values set it up again, and their scale does not matter", device);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

/* Five-point differences on a square. `across` weighs one axis. A flow circles, and is taken
 * upwind. With `stiffer`, the links within a checkerboard of islands are so many times stronger. */
typedef struct {
  double along, across, flow, stiffer;
  bool floats, pinned;
} square;

enum { SIDE = 64, POINTS = SIDE * SIDE };

static bool is_on_island(int i, int j) {
  return i % 8 > 2 && j % 8 > 2;
}

/* Makes the matrix if it is NULL, and otherwise sets its values. */
static starsolve_matrix *square_matrix(square shape, starsolve_matrix *matrix) {
  static int32_t rows[5 * POINTS], columns[5 * POINTS];
  static double values[5 * POINTS];
  int32_t count = 0;
  for (int point = 0; point < POINTS; point++) {
    const int i = point / SIDE, j = point % SIDE, diagonal = count++;
    const double x = 2.0 * i / SIDE - 1, y = 2.0 * j / SIDE - 1;
    const double wind[] = {shape.flow * y * (1 - x * x), -shape.flow * x * (1 - y * y)};
    const bool is_pinned = shape.pinned && point == 0;
    rows[diagonal] = columns[diagonal] = point, values[diagonal] = is_pinned;
    for (int k = 0; k < 4 && !is_pinned; k++) {
      const int step = k % 2 * 2 - 1, to_i = i + (k < 2) * step, to_j = j + (k >= 2) * step;
      const bool is_inside = to_i >= 0 && to_i < SIDE && to_j >= 0 && to_j < SIDE;
      const double link =
          (k < 2 ? shape.along : shape.across) + fmax(-step * wind[k / 2], 0) +
          (is_inside && is_on_island(i, j) && is_on_island(to_i, to_j)) * shape.stiffer;
      values[diagonal] += is_inside || !shape.floats ? link : 0;
      if (is_inside)
        rows[count] = point, columns[count] = to_i * SIDE + to_j, values[count++] = -link;
    }
  }
  if (matrix)
    MUST(starsolve_matrix_set_values(matrix, values));
  else
    MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, POINTS, POINTS, rank == 0 ? count : 0,
                                     rows, columns, values, 0, &matrix));
  return matrix;
}

/* The Laplacian of a graph whose degrees follow a power law. */
static starsolve_matrix *power_law(void) {
  enum { N = 6000, LINKS = 3 * N };
  static int32_t rows[3 * LINKS], columns[3 * LINKS];
  static double values[3 * LINKS];
  uint64_t state = 1;
  for (int32_t k = 0; k < LINKS; k++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    const int32_t i = k / 3, drawn = (int32_t)(N * pow((double)(state >> 40) / (1 << 24), 3.3));
    const int32_t j = drawn == i ? (i + 1) % N : drawn, from[] = {i, j, SS_MAX(i, j)},
                  to[] = {i, j, SS_MIN(i, j)};
    for (int32_t e = 0; e < 3; e++)
      rows[3 * k + e] = from[e], columns[3 * k + e] = to[e],
                   values[3 * k + e] = e == 2 ? -1 : 1.001;
  }
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_coo(context, STARSOLVE_F64, N, N, rank == 0 ? 3 * LINKS : 0, rows,
                                   columns, values, STARSOLVE_LOWER, &matrix));
  return matrix;
}

/* Destroys the matrix, which is singular. */
static void expect_consistent(starsolve_matrix *matrix, const char *options, const char *name) {
  starsolve_solver *solver = solver_for(matrix, options);
  starsolve_vector *b = noise_for(matrix, 1), *x = noise_for(matrix, 2), *r = noise_for(matrix, 3);
  double norms[2] = {1, 0};
  MUST(starsolve_matrix_apply(matrix, x, b));
  const starsolve_status status = starsolve_solver_solve(solver, b, x);
  MUST(starsolve_matrix_residual(matrix, b, x, r));
  MUST(starsolve_vector_norm(r, STARSOLVE_NORM_FROBENIUS, &norms[0]));
  MUST(starsolve_vector_norm(b, STARSOLVE_NORM_FROBENIUS, &norms[1]));
  all_ok(!status && norms[0] <= 1.2e-8 * norms[1] && stat(solver, "iterations") <= 25,
         "%s: %s takes %g iterations", device, name, stat(solver, "iterations"));
  starsolve_vector_destroy(b), starsolve_vector_destroy(x), starsolve_vector_destroy(r);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static void test_hard_matrices(void) {
  const char *small = "amg_coarsest=40";
  expect(square_matrix((square){1, 1, .flow = 200}, NULL), small, (outcome){22, 3, 2},
         "a flow that circles");
  expect(square_matrix((square){1, 1, .floats = true, .pinned = true}, NULL), small,
         (outcome){16, 3, 1.6}, "a pinned row");
  expect(square_matrix((square){-1, .across = -1}, NULL), small, (outcome){13, 3, 1.6},
         "a negative matrix");
  expect(square_matrix((square){1, 1, .stiffer = 1e5}, NULL), small, (outcome){20, 3, 2},
         "stiff islands");
  expect_consistent(square_matrix((square){1, 1, 5, .floats = true}, NULL), "", "a singular flow");
  expect_consistent(square_matrix((square){-1, -1, .floats = true}, NULL), "",
                    "a negative singular matrix");
  expect(power_law(), small, (outcome){20, 2, 3}, "a power-law graph");
}

static double kept_levels(const starsolve_solver *solver) {
  return ((const ss_iterative *)solver->state)->stats.kept_levels;
}

static void test_new_values(square first, const char *name) {
  starsolve_matrix *matrix = square_matrix(first, NULL);
  starsolve_solver *solver = solver_for(matrix, "amg_coarsest=40");
  const double fresh = iterations_of(solver), levels = stat(solver, "precond.levels");
  square_matrix((square){1100, 1000, .flow = 1050 * first.flow}, matrix);
  double found = iterations_of(solver);
  all_ok(found <= fresh + 2 && kept_levels(solver) >= (ranks > 1 ? 1 : levels - 1),
         "%s, %s: like values keep %g levels, and take %g iterations after %g", device, name,
         kept_levels(solver), found, fresh);
  ((ss_iterative *)solver->state)->fresh_iterations = 1;
  iterations_of(solver);
  square_matrix(first, matrix);
  found = iterations_of(solver);
  all_ok(found == fresh && kept_levels(solver) == 0,
         "%s, %s: after a slow solve new values start anew", device, name);
  square_matrix((square){1000, 1, .flow = first.flow}, matrix);
  found = iterations_of(solver);
  all_ok(found <= 20 && kept_levels(solver) == 0,
         "%s, %s: anisotropic values get new aggregates, and take %g iterations", device, name,
         found);
  square_matrix((square){1, 0, .flow = 0}, matrix);
  starsolve_solver_destroy(solver);
  solver = solver_for(matrix, "amg_coarsest=40");
  iterations_of(solver);
  square_matrix((square){1, 0.1, .flow = 0}, matrix);
  all_ok(iterations_of(solver) <= 20 && kept_levels(solver) == 0,
         "%s, %s: so do zeros that are filled", device, name);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static void test_composition(void) {
  starsolve_matrix *matrix = chain(900, 2.001, -1, 0, 7, 8, 0.1),
                   *source = chain(900, 2.001, -1, 0, 0, 0, 0);
  starsolve_solver *solver = solver_for(matrix, "");
  MUST(starsolve_solver_set_precond_source(solver, source));
  all_ok(iterations_of(solver) <= 15, "%s: it preconditions GMRES from a symmetric source", device);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  all_ok(solve(source, "precond=block_jacobi inner_precond=amg inner_rtol=1e-6 inner_iterations=15 "
                       "amg_coarsest=20")
                 .iterations <= 15,
         "%s: it serves inside block Jacobi", device);
}

static void test_symmetry(void) {
  starsolve_matrix *matrix = with_modes((box){STARSOLVE_C64, 3, .nodes = {7, 6, 8}});
  starsolve_solver *solver = solver_for(matrix, "amg_coarsest=12");
  MUST(starsolve_solver_factor(solver));
  const ss_iterative *state = solver->state;
  double complex products[2][2] = {{0}};
  for (int k = 0; k < 2; k++) {
    starsolve_vector *x = noise_for(matrix, k + 1), *y = noise_for(matrix, 3);
    const ss_column from = ss_column_over(ss_vector_span(x, 0), x->scalar, &state->inverse->rows);
    const ss_column to = ss_column_over(ss_vector_span(y, 0), y->scalar, &state->inverse->rows);
    MUST(state->inverse->apply(state->inverse, (ss_queue){&solver->sequence, state->place, 0, 0},
                               &from, &to, NULL));
    const dense image = dense_column(y);
    for (int64_t i = 0; i < 2 * image.rows; i++)
      products[i % 2][k] += conj(noise(x->scalar, i / 2, (int)(i % 2) + 1)) * image.values[i / 2];
    free(image.values);
    starsolve_vector_destroy(x);
    starsolve_vector_destroy(y);
  }
  all_ok(creal(products[0][0]) > 0 && creal(products[1][1]) > 0 &&
             cabs(products[0][1] - conj(products[1][0])) < 1e-12 * creal(products[0][0]),
         "%s: a cycle is Hermitian and positive", device);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static void refuse(starsolve_matrix *matrix, const char *options, starsolve_status expected,
                   const char *words, const char *name) {
  starsolve_solver *solver = solver_for(matrix, options);
  all_fail(starsolve_solver_factor(solver), expected, words, "it refuses %s", name);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static void test_bad_matrices(void) {
  refuse(chain(600, 2, -1, 0, 7, 8, 0.5), "method=cg", STARSOLVE_ERROR_NOT_SYMMETRIC,
         "A(7,8) = -0.5 and A(8,7) = -1", "asymmetry");
  refuse(chain(60, 2, -1, 0, 1, 58, 0.5), "method=cg", STARSOLVE_ERROR_NOT_SYMMETRIC,
         "A(1,58) = 0.5 and A(58,1) = 0", "an entry with no image");
  refuse(chain(600, 2, -1, 0, 590, 590, -2), "", STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
         "A(590,590) = 0", "a zero on the diagonal");
  refuse(chain(600, 1.9, -1, 0, 0, 0, 0), "", STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE,
         "singular or indefinite", "an indefinite matrix");
  if (ranks > 1)
    return;
  refuse(model("lap2d:5"), "point_size=2", STARSOLVE_ERROR_ARGUMENT, "does not divide the 25 rows",
         "part of a point");
  starsolve_matrix *matrix = model("lap2d:2");
  MUST(starsolve_matrix_set_values(matrix, (const double[12]){NAN}));
  refuse(matrix, "", STARSOLVE_ERROR_NOT_FINITE, "A(0,0) is NaN", "NaN");
}

static void test_bad_modes(void) {
  starsolve_matrix *matrix = model("lap2d:5");
  starsolve_vector *modes = NULL;
  all_fail(starsolve_matrix_set_near_null_space(matrix, 0, NULL), STARSOLVE_ERROR_ARGUMENT, "not 0",
           "a point needs an unknown");
  all_fail(starsolve_matrix_set_near_null_space(matrix, 2, NULL), STARSOLVE_ERROR_ARGUMENT,
           "whole number of points", "a rank needs whole points");
  MUST(starsolve_vector_create(context, STARSOLVE_F64, matrix->rows.own, 33, &modes));
  all_fail(starsolve_matrix_set_near_null_space(matrix, 1, modes), STARSOLVE_ERROR_ARGUMENT,
           "not 33", "the modes are limited");
  starsolve_vector_destroy(modes);
  MUST(starsolve_vector_create(context, STARSOLVE_F64, matrix->rows.own + (rank == 0), 1, &modes));
  all_fail(starsolve_matrix_set_near_null_space(matrix, 1, modes), STARSOLVE_ERROR_ARGUMENT,
           "modes", "the modes need the matrix's rows");
  starsolve_vector_destroy(modes);
  MUST(starsolve_vector_create(context, STARSOLVE_F64, matrix->rows.own, 2, &modes));
  MUST(starsolve_matrix_set_near_null_space(matrix, 1, modes));
  expect(ss_matrix_retain(matrix), "amg_coarsest=10", (outcome){15, 1, 4},
         "a near-null space of zeros");
  MUST(starsolve_vector_set_values(modes, 0, (const double[50]){0, INFINITY}));
  all_fail(starsolve_matrix_set_near_null_space(matrix, 1, modes), STARSOLVE_ERROR_NOT_FINITE,
           "row 1 of column 0", "the modes must be finite");
  starsolve_vector_destroy(modes);
  starsolve_matrix_destroy(matrix);
}

/* To save time it fails one allocation in every `stride`. */
static void test_allocations(int64_t stride) {
  starsolve_matrix *matrix = with_modes((box){STARSOLVE_F64, 3, .nodes = {4, 4, 6}});
  starsolve_solver *solver = solver_for(matrix, "amg_coarsest=12");
  const ss_precond_request request = {
      matrix, NULL, &solver->options, {&solver->sequence, SS_ON_CPU, 0, 0}, .definite = true};
  const int64_t live = ss_memory_live_count();
  bool sound = true;
  int refusals = 0;
  for (int victim = 0; victim < SS_MIN(ranks, 2); victim++)
    for (int64_t turn = 1;; turn += stride) {
      ss_precond_stats stats;
      ss_map *map = NULL;
      ss_memory_fail_after(rank == victim ? turn : 0);
      const starsolve_status status = ss_amg_open(&request, &stats, &map);
      double found[] = {ss_memory_fail_after(0) > 0, status == STARSOLVE_ERROR_MEMORY,
                        status == STARSOLVE_SUCCESS};
      ranks_sum(found, 3);
      ss_map_close(map);
      ss_sequence_wait(&solver->sequence, NULL);
      ss_sequence_wait(&context->sequence, NULL);
      ss_sequence_wait(&context->self->sequence, NULL);
      sound &= found[1] == ranks || found[2] == ranks;
      refusals += status != STARSOLVE_SUCCESS;
      if (found[0] > 0)
        break;
    }
  all_ok(sound && refusals > 10 && ss_memory_live_count() == live,
         "%d failed allocations reach every rank, and nothing leaks", refusals);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static void test_inverse(ss_place place, starsolve_matrix *matrix, bool is_definite) {
  const ss_site site = {{&context->sequence, place, 0, 0}, context->pool, context->pool, NULL};
  ss_level_inverse inverse = {0};
  MUST(ss_level_invert(site, matrix, &inverse));
  double error = inverse.matrix ? 0 : INFINITY;
  if (inverse.matrix) {
    const dense a = dense_of(matrix), b = dense_of(inverse.matrix), product = times(a, b);
    for (int64_t k = 0; k < a.rows * a.rows; k++) {
      const double gap = cabs(product.values[k] - (k % (a.rows + 1) == 0));
      error = gap <= error ? error : gap;
    }
    free(a.values), free(b.values), free(product.values);
  }
  all_ok(is_definite ? error < (is_single(matrix->scalar) ? 1e-3 : 1e-10) : !inverse.matrix,
         "%s, %s: a level is inverted only if it is definite", device,
         ss_scalar_name(matrix->scalar));
  ss_level_inverse_free(&inverse);
  starsolve_matrix_destroy(matrix);
}

static void test_device(const char *name, ss_place place) {
  device = name;
  for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_C64; scalar++) {
    test_identities(context, place, (box){scalar, 1, .nodes = {6, 5, 9}, .thinness = 3}, "Poisson");
    test_identities(context, place, (box){scalar, 3, .nodes = {5, 4, 6}}, "elasticity");
  }
  test_identities(context, place,
                  (box){STARSOLVE_F64, 3, .nodes = {4, 4, 6}, .floats = true, .shuffled = true},
                  "a free body");
  for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_C64 && ranks == 1; scalar++)
    test_inverse(place, box_matrix(context, &(box){scalar, 1, .nodes = {3, 5, 4 + (int)scalar}}),
                 true);
  if (ranks == 1)
    test_inverse(place, chain(40, 1.9, -1, 0, 0, 0, 0), false);
  test_convergence();
  test_hard_matrices();
  test_new_values((square){1, .across = 1}, "diffusion");
  test_new_values((square){1, 1, .flow = 20}, "a flow");
  test_elasticity();
  test_composition();
  test_symmetry();
  test_bad_matrices();
}

static bool has_same_rows(const starsolve_matrix *first, const starsolve_matrix *second,
                          double tolerance) {
  const own_rows a = own_rows_of(first), b = own_rows_of(second);
  bool same = first->rows.own == second->rows.own && first->own_nnz == second->own_nnz &&
              !memcmp(a.start, b.start, 4 * (size_t)first->rows.own) &&
              !memcmp(a.index, b.index, 4 * (size_t)first->own_nnz);
  double largest = 0;
  for (int64_t p = 0; p < first->own_nnz; p++)
    largest = fmax(largest, cabs(load(first->scalar, a.values, p)));
  for (int64_t p = 0; same && p < first->own_nnz; p++)
    same = cabs(load(first->scalar, a.values, p) - load(first->scalar, b.values, p)) <=
           tolerance * largest;
  own_rows_free(a), own_rows_free(b);
  return same;
}

/* Destroys the matrix. */
static void compare_with_cores(starsolve_matrix *matrix, const char *name) {
  ss_coarsening on_cores = {0}, on_gpu = {0}, again = {0};
  coarsen_on(SS_ON_CPU, matrix, &on_cores);
  coarsen_on(SS_ON_CUDA, matrix, &on_gpu);
  coarsen_on(SS_ON_CUDA, matrix, &again);
  bool same = true, repeats = !coarsen_on(SS_ON_CUDA, matrix, &again);
  for (int32_t k = 0; k < SS_STEP_MATRICES; k++) {
    same &= has_same_rows(on_cores.matrices[k], on_gpu.matrices[k],
                          is_single(matrix->scalar) ? 1e-4 : 1e-11);
    repeats &= has_same_rows(on_gpu.matrices[k], again.matrices[k], 0);
  }
  all_ok(same, "%s: a GPU finds the cores' P, R and next level", name);
  all_ok(repeats, "%s: they have the same bits in a second run, and with kept patterns", name);
  ss_coarsening_free(&on_cores), ss_coarsening_free(&on_gpu), ss_coarsening_free(&again);
  starsolve_matrix_destroy(matrix);
}

static void *on_gpu(const void *host, int64_t bytes) {
  void *copy = ss_device_allocate(ss_runtime_machine()->device_node, bytes);
  MUST(ss_device_copy(copy, 0, host, 0, bytes, 1));
  return copy;
}

/* Of these rows in a GPU's memory. */
static starsolve_status create_on_gpu(starsolve_context *gpu, const starsolve_matrix *like,
                                      own_rows own, starsolve_matrix **matrix) {
  const int64_t n = like->rows.own, bytes[] = {4 * (n + 1), 4 * like->nnz, 8 * like->nnz};
  void *arrays[] = {on_gpu(own.start, bytes[0]), on_gpu(own.index, bytes[1]),
                    on_gpu(own.values, bytes[2])};
  const starsolve_status status = starsolve_matrix_create_csr(gpu, STARSOLVE_F64, n, n, arrays[0],
                                                              arrays[1], arrays[2], 0, matrix);
  for (int32_t k = 0; k < 3; k++)
    ss_device_free(ss_runtime_machine()->device_node, arrays[k], bytes[k]);
  return status;
}

static void test_device_arrays(void) {
  starsolve_context *gpu = ranks_context("device=cuda");
  starsolve_matrix *like = model("lap3d:20"), *matrix = NULL;
  const own_rows own = own_rows_of(like);
  MUST(create_on_gpu(gpu, like, own, &matrix));
  starsolve_solver *solver = solver_for(matrix, "");
  MUST(starsolve_solver_factor(solver));
  const int32_t residence = ss_slab_residence(matrix->csr.start) |
                            ss_slab_residence(matrix->csr.index) |
                            ss_slab_residence(matrix->csr.values);
  all_ok(!(residence & SS_VALID_ON_HOST) && iterations_of(solver) <= 12,
         "a matrix from device arrays is set up without a visit to the host");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  const char *readers[] = {"method=cholesky precond=auto", "precond=ilu", "precond=block_jacobi"};
  for (int32_t k = 0; k < SS_LENGTH(readers); k++) {
    MUST(create_on_gpu(gpu, like, own, &matrix));
    solver = solver_for(matrix, readers[k]);
    starsolve_vector *b = noise_for(matrix, 1), *x = noise_for(matrix, 2);
    all_ok(!starsolve_solver_solve(solver, b, x) && residual_of(like, x) <= 1.2e-8,
           "%s fetches its pattern", readers[k]);
    starsolve_vector_destroy(b), starsolve_vector_destroy(x);
    starsolve_solver_destroy(solver);
    starsolve_matrix_destroy(matrix);
  }
  own.index[1] = own.index[2], own.index[2] = 1; /* their values are equal */
  MUST(create_on_gpu(gpu, like, own, &matrix));
  all_ok(has_same_rows(like, matrix, 0), "device arrays that are out of order are sorted");
  starsolve_matrix_destroy(matrix);
  own.index[3] = 8000;
  all_fail(create_on_gpu(gpu, like, own, &matrix), STARSOLVE_ERROR_ARGUMENT, "outside the matrix",
           "a fault in device arrays is named");
  own_rows_free(own);
  starsolve_matrix_destroy(like);
  starsolve_context_destroy(gpu);
}

static void test_agreement(void) {
  for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_C64; scalar++) {
    compare_with_cores(with_modes((box){scalar, 1, .nodes = {9, 14, 11}, .shuffled = true}),
                       "Poisson");
    compare_with_cores(with_modes((box){scalar, 3, .nodes = {9, 7, 8}}), "elasticity");
  }
  compare_with_cores(model("lap3d:40"), "a stencil");
  compare_with_cores(chain(300000, 2, -1, 1e-7, 0, 0, 0), "a full row, over several windows");
}

/* An argument is the stride of the failing allocations, or 0 for none. */
int main(int count, char **arguments) {
  ranks_begin();
  context = ranks_context(NULL);
  test_device("cpu", SS_ON_CPU);
  test_bad_modes();
  const int64_t stride = count > 1    ? strtol(arguments[1], NULL, 10)
                         : ranks == 1 ? 5
                         : ranks == 2 ? 47
                                      : 0;
  if (stride > 0)
    test_allocations(stride);
  double gpus = 0;
  MUST(starsolve_context_get_stat(context, "workers.cuda", &gpus));
  if (gpus > 0) {
    test_agreement();
    test_device("cuda", SS_ON_CUDA);
    if (ranks == 1)
      test_device_arrays();
  } else if (rank == 0)
    tap_skip("cuda", "no GPU");
  starsolve_context_destroy(context);
  return ranks_finish();
}
