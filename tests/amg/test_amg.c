/* Algebraic multigrid, on any number of ranks and on each device. */
#include "src/base/memory.h"
#include "src/krylov/iterative.h"
#include "src/precond/amg/amg.h"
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
  MUST(starsolve_vector_create(context, matrix->scalar, matrix->rows.own, 1, &vector));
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
  refuse(chain(600, 2, -1, 0, 7, 8, 0.5), "", STARSOLVE_ERROR_NOT_SYMMETRIC,
         "A(7,8) = -0.5 and A(8,7) = -1", "asymmetry");
  refuse(chain(60, 2, -1, 0, 1, 58, 0.5), "", STARSOLVE_ERROR_NOT_SYMMETRIC,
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

static void test_device(const char *name) {
  device = name;
  test_convergence();
  test_elasticity();
  test_composition();
  test_symmetry();
}

/* An argument is the stride of the failing allocations, or 0 for none. */
int main(int count, char **arguments) {
  ranks_begin();
  context = ranks_context(NULL);
  for (starsolve_scalar scalar = STARSOLVE_F32; scalar <= STARSOLVE_C64; scalar++) {
    test_identities(context, (box){scalar, 1, .nodes = {6, 5, 9}, .thinness = 3}, "Poisson");
    test_identities(context, (box){scalar, 3, .nodes = {5, 4, 6}}, "elasticity");
  }
  test_identities(context,
                  (box){STARSOLVE_F64, 3, .nodes = {4, 4, 6}, .floats = true, .shuffled = true},
                  "a free body");
  test_device("cpu");
  test_bad_matrices();
  test_bad_modes();
  const int64_t stride = count > 1    ? strtol(arguments[1], NULL, 10)
                         : ranks == 1 ? 5
                         : ranks == 2 ? 47
                                      : 0;
  if (stride > 0)
    test_allocations(stride);
  double gpus = 0;
  MUST(starsolve_context_get_stat(context, "workers.cuda", &gpus));
  if (gpus > 0)
    test_device("cuda");
  else if (rank == 0)
    tap_skip("cuda", "no GPU");
  starsolve_context_destroy(context);
  return ranks_finish();
}
