/* Dense matrices: layouts, products, diagonals and norms; and factors of both kinds as maps. */
#include "src/engine/engine.h"
#include "tests/dense/reference.h"
#include "tests/ranks.h"

#ifdef STARSOLVE_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

static ss_place place_of(const starsolve_context *context) {
  return ss_context_place(&context->options, 0);
}

/* A copy of the array where the context computes. */
static void *send(const starsolve_context *context, void *array, size_t bytes) {
  void *copy = array;
  (void)context, (void)bytes;
#ifdef STARSOLVE_HAVE_CUDA
  if (place_of(context) == SS_ON_CUDA &&
      (cudaMalloc(&copy, bytes + 1) || cudaMemcpy(copy, array, bytes, cudaMemcpyDefault)))
    abort();
#endif
  return copy;
}

static void take_back(void *copy, void *array, size_t bytes) {
  (void)copy, (void)array, (void)bytes;
#ifdef STARSOLVE_HAVE_CUDA
  if (copy != array && (cudaMemcpy(array, copy, bytes, cudaMemcpyDefault) || cudaFree(copy)))
    abort();
#endif
}

static table table_for(starsolve_scalar scalar, int rows, int columns, uint32_t layout) {
  table a = random_table(scalar, rows, columns);
  for (int j = 0; ss_flags_is_triangle(layout) && j < columns; j++) {
    for (int i = 0; i < j; i++)
      AT(a, i, j) = layout & STARSOLVE_SKEW        ? -AT(a, j, i)
                    : layout & STARSOLVE_SYMMETRIC ? AT(a, j, i)
                                                   : conj(AT(a, j, i));
    if (layout & STARSOLVE_SKEW)
      AT(a, j, j) = 0;
  }
  return a;
}

/* A caller's square array, with NaN wherever the layout has no value. */
static void *lay_out(table a, uint32_t layout, int stride) {
  table array = random_table(a.scalar, stride, stride);
  for (int i = 0; i < stride; i++)
    for (int j = 0; j < stride; j++) {
      const bool missing = i >= a.rows || j >= a.columns || (layout & STARSOLVE_LOWER && i < j) ||
                           (layout & STARSOLVE_UPPER && i > j) ||
                           (layout & STARSOLVE_SKEW && i == j);
      *(layout & STARSOLVE_ROW_MAJOR ? &AT(array, j, i) : &AT(array, i, j)) =
          missing ? NAN : AT(a, i, j);
    }
  void *values = narrow(a.scalar, array.at, count_of(array));
  free(array.at);
  return values;
}

/* Creates it from a host array, replaces the values from the device, and reads each back. */
static bool keeps_values(starsolve_context *context, starsolve_scalar scalar, int rows, int columns,
                         uint32_t layout) {
  const int stride = (rows > columns ? rows : columns) + 3;
  const size_t count = (size_t)stride * (size_t)stride, bytes = count * size_of(scalar);
  starsolve_matrix *matrix = NULL;
  bool same = true;
  for (int round = 0; round < 2; round++) {
    const uint32_t order = round ? STARSOLVE_ROW_MAJOR : 0;
    table a = table_for(scalar, rows, columns, layout);
    void *given = lay_out(a, layout, stride), *expected = lay_out(a, order, stride);
    void *found = lay_out((table){scalar, 0, 0, NULL}, 0, stride);
    void *source = round ? send(context, given, bytes) : given;
    void *target = round ? send(context, found, bytes) : found;
    MUST(round ? starsolve_matrix_set_values(matrix, source)
               : starsolve_matrix_create_dense(context, scalar, rows, columns, stride, source,
                                               layout, &matrix));
    MUST(starsolve_matrix_get_dense(matrix, order, stride, target));
    take_back(source, given, bytes);
    take_back(target, found, bytes);
    for (size_t k = 0; k < count; k++) {
      const double complex value = widen(scalar, found, k), wanted = widen(scalar, expected, k);
      same &= value == wanted || (isnan(creal(value)) && isnan(creal(wanted)));
    }
    free(a.at), free(given), free(expected), free(found);
  }
  starsolve_matrix_destroy(matrix);
  return same;
}

static void check_layouts(starsolve_context *context, starsolve_scalar scalar, const char *place) {
  static const int shapes[][2] = {{0, 0}, {0, 3}, {3, 0}, {1, 1}, {65, 65}, {70, 17}, {1, 66}};
  static const uint32_t triangles[] = {STARSOLVE_LOWER, STARSOLVE_UPPER},
                        mirrors[] = {0, STARSOLVE_SYMMETRIC, STARSOLVE_SKEW};
  bool same = true;
  for (uint32_t order = 0; order <= STARSOLVE_ROW_MAJOR; order += STARSOLVE_ROW_MAJOR) {
    for (int s = 0; s < COUNT(shapes); s++)
      same &= keeps_values(context, scalar, shapes[s][0], shapes[s][1], order);
    for (int k = 0; k < 6; k++)
      same &= keeps_values(context, scalar, 67, 67, order | triangles[k % 2] | mirrors[k / 2]);
  }
  tap_ok(same, "%s, %s: every layout reads back", place, scalar_names[scalar]);
}

static bool multiplies(const starsolve_matrix *matrix, table a, ss_transposition how) {
  const int outputs = how ? a.columns : a.rows, inputs = how ? a.rows : a.columns;
  const ss_place place = place_of(matrix->context);
  void *x = random_array(a.scalar, (size_t)inputs), *y = random_array(a.scalar, (size_t)outputs);
  ss_map *map = NULL;
  MUST(matrix->kind->open(matrix, (ss_map_use){how, place, 2, 1}, &map));
  bool right = replay(matrix->context, map, place, a.scalar, how == SS_TRANSPOSED ? 0 : 1, x, y);
  for (int i = 0; i < outputs; i++) {
    double complex sum = 0;
    for (int j = 0; j < inputs; j++) {
      const double complex entry = how ? AT(a, j, i) : AT(a, i, j);
      sum += (how == SS_ADJOINT ? conj(entry) : entry) * widen(a.scalar, x, (size_t)j);
    }
    right &= cabs(sum - widen(a.scalar, y, (size_t)i)) <= 2 * inputs * epsilon_of(a.scalar);
  }
  ss_map_close(map);
  free(x), free(y);
  return right;
}

static bool gives_diagonal(const starsolve_matrix *matrix, table a, int size) {
  ss_slab slab = ss_slab_create(matrix->context->pool,
                                (int64_t)a.rows * size * ss_scalar_size(a.scalar), NULL);
  MUST(
      matrix->kind->diagonal(matrix, ss_context_queue(matrix->context, 0), size, ss_span_of(slab)));
  const void *blocks = ss_slab_acquire(slab, STARPU_R);
  bool right = true;
  for (int i = 0; i < a.rows; i++)
    for (int c = 0, j = i / size * size; c < size; c++, j++)
      right &= widen(a.scalar, blocks, (size_t)i * (size_t)size + (size_t)c) ==
               (j < a.columns ? AT(a, i, j) : 0);
  ss_slab_release(slab);
  ss_slab_destroy(slab);
  return right;
}

/* Scales the matrix, and then takes the other two norms. */
static bool scales(starsolve_matrix *matrix, table a) {
  const double complex factor = is_complex(a.scalar) ? 2 * I : -2;
  table sides[] = {random_table(a.scalar, a.rows, 1), random_table(a.scalar, a.columns, 1)};
  starsolve_vector *vectors[2];
  for (int k = 0; k < 2; k++) {
    void *values = narrow(a.scalar, sides[k].at, count_of(sides[k]));
    MUST(starsolve_vector_create(matrix->context, a.scalar, sides[k].rows, 1, &vectors[k]));
    MUST(starsolve_vector_set_values(vectors[k], 0, values));
    free(values);
  }
  void *found = zeros(count_of(a), size_of(a.scalar));
  MUST(starsolve_matrix_scale(matrix, creal(factor), cimag(factor)));
  MUST(starsolve_matrix_scale_sides(matrix, vectors[0], vectors[1]));
  MUST(starsolve_matrix_scale_sides(matrix, NULL, vectors[1]));
  MUST(starsolve_matrix_get_dense(matrix, 0, 0, found));
  double largest = 0, squares = 0, error = 0, column_norm = NAN, frobenius_norm = NAN;
  for (int j = 0; j < a.columns; j++) {
    double sum = 0;
    for (int i = 0; i < a.rows; i++) {
      const double complex value = widen(a.scalar, found, (size_t)(&AT(a, i, j) - a.at));
      const double complex scale = factor * sides[0].at[i] * sides[1].at[j] * sides[1].at[j];
      error = worse(error, cabs(value - scale * AT(a, i, j)));
      sum += cabs(value), squares += cabs(value) * cabs(value);
    }
    largest = worse(largest, sum);
  }
  MUST(matrix->kind->column_norm(matrix, &column_norm));
  MUST(matrix->kind->frobenius_norm(matrix, &frobenius_norm));
  starsolve_vector_destroy(vectors[0]);
  starsolve_vector_destroy(vectors[1]);
  free(sides[0].at), free(sides[1].at), free(found);
  return error <= 32 * epsilon_of(a.scalar) && fabs(column_norm - largest) <= 1e-13 * largest &&
         fabs(frobenius_norm - sqrt(squares)) <= 1e-12 * sqrt(squares);
}

static void check_operations(starsolve_context *context, starsolve_scalar scalar,
                             const char *place) {
  static const int shapes[][2] = {{0, 0}, {0, 3}, {3, 0}, {1, 1}, {530, 70}, {33, 290}};
  bool products = true, entries = true;
  for (int s = 0; s < COUNT(shapes); s++) {
    table a = random_table(scalar, shapes[s][0], shapes[s][1]);
    starsolve_matrix *matrix = dense_of(context, a, 0);
    double norm = NAN;
    for (ss_transposition how = SS_PLAIN; how <= SS_ADJOINT; how++)
      products &= multiplies(matrix, a, how);
    MUST(matrix->kind->norm(matrix, &norm));
    entries &= fabs(norm - norm_of(a)) <= 1e-14 * norm && gives_diagonal(matrix, a, 1) &&
               gives_diagonal(matrix, a, 4) && scales(matrix, a);
    starsolve_matrix_destroy(matrix);
    free(a.at);
  }
  tap_ok(products, "%s, %s: plain, transposed and adjoint products", place, scalar_names[scalar]);
  tap_ok(entries, "%s, %s: norms, diagonal blocks and scaling", place, scalar_names[scalar]);
}

/* The caller's queue is at `place`, wherever the factor is. */
static void check_inverses(starsolve_context *context, starsolve_scalar scalar, const char *options,
                           ss_place place) {
  const bool mixed = strstr(options, "mixed") && !is_single(scalar);
  test_system sparse = make_system(RANDOM, 300, scalar);
  table dense = random_table(scalar, 300, 300), b = random_table(scalar, 300, 1);
  for (int i = 0; mixed && i < b.rows; i++)
    b.at[i] *= 1e-100;
  void *right_side = narrow(scalar, b.at, count_of(b)), *x = zeros(count_of(b), size_of(scalar));
  starsolve_matrix *matrices[] = {matrix_of(context, &sparse), dense_of(context, dense, 0)};
  double error = 0;
  for (int kind = 0; kind < 2; kind++) {
    starsolve_solver *solver = solver_of(matrices[kind], options, FINE_TASKS);
    ss_map *map = NULL;
    MUST(starsolve_solver_factor(solver));
    MUST(solver->engine->open_inverse(solver, &map));
    for (int margin = 0; margin < 2; margin++) {
      error = replay(context, map, place, scalar, margin, right_side, x) ? error : NAN;
      error = worse(error, kind ? dense_error(dense, 1, right_side, x)
                                : backward_error(&sparse, 1, right_side, x));
    }
    ss_map_close(map);
    starsolve_solver_destroy(solver);
    starsolve_matrix_destroy(matrices[kind]);
  }
  tap_ok(error < 45 * (mixed ? FLT_EPSILON : epsilon_of(scalar)),
         "%s, %s: sparse and dense factors as maps, backward error %.1e", options,
         scalar_names[scalar], error);
  free_system(&sparse);
  free(dense.at), free(b.at), free(right_side), free(x);
}

static void check_iterations(starsolve_context *context, starsolve_scalar scalar,
                             const char *place) {
  static const char *const methods[] = {"method=cg precond=jacobi", "method=gmres precond=none"};
  table a = definite_table(scalar, 90);
  starsolve_matrix *matrix = dense_of(context, a, STARSOLVE_UPPER);
  void *b = random_array(scalar, 90), *x = zeros(90, size_of(scalar));
  double error = 0;
  for (int k = 0; k < COUNT(methods); k++) {
    starsolve_solver *solver = solver_of(matrix, methods[k], "rtol=1e-5");
    MUST(starsolve_solver_solve_array(solver, 1, b, x));
    error = worse(error, stat_of(solver, "iterations") > 3 ? dense_error(a, 1, b, x) : NAN);
    starsolve_solver_destroy(solver);
  }
  tap_ok(error < 1e-5, "%s, %s: CG and GMRES, backward error %.1e", place, scalar_names[scalar],
         error);
  starsolve_matrix_destroy(matrix);
  free(a.at), free(b), free(x);
}

static void check_arguments(starsolve_context *context) {
  static const double values[6] = {0};
  static const struct {
    int64_t rows, columns, stride;
    uint32_t layout;
    starsolve_status status;
    const char *words;
  } cases[] = {
      {-1, 2, 0, 0, STARSOLVE_ERROR_ARGUMENT, "-1 x 2"},
      {INT64_MAX, 2, 0, 0, STARSOLVE_ERROR_UNSUPPORTED, "each must be"},
      {3, 2, 2, 0, STARSOLVE_ERROR_ARGUMENT, "2 for columns of 3"},
      {2, 3, 2, STARSOLVE_ROW_MAJOR, STARSOLVE_ERROR_ARGUMENT, "2 for rows of 3"},
      {3, 2, INT64_MAX, 0, STARSOLVE_ERROR_ARGUMENT, "stride"},
      {3, 2, 0, STARSOLVE_LOWER, STARSOLVE_ERROR_ARGUMENT, "must be square"},
      {2, 2, 0, STARSOLVE_INDEX64, STARSOLVE_ERROR_ARGUMENT, "flags 0x1"},
      {10000000, 10000000, 0, 0, STARSOLVE_ERROR_MEMORY, "800000000000000 bytes"},
  };
  starsolve_matrix *matrix = NULL;
  for (int k = 0; k < COUNT(cases); k++)
    tap_fails(starsolve_matrix_create_dense(context, STARSOLVE_F64, cases[k].rows, cases[k].columns,
                                            cases[k].stride, values, cases[k].layout, &matrix),
              cases[k].status, cases[k].words, "creation refused: %s", cases[k].words);
  tap_fails(starsolve_matrix_create_dense(context, STARSOLVE_F64, 2, 2, 0, NULL, 0, &matrix),
            STARSOLVE_ERROR_ARGUMENT, "NULL", "no values");
  tap_fails(starsolve_matrix_create_dense(context, STARSOLVE_I32, 2, 2, 0, values, 0, &matrix),
            STARSOLVE_ERROR_ARGUMENT, "scalar type", "integers");
  MUST(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:2", &matrix));
  tap_fails(starsolve_matrix_get_dense(matrix, 0, 0, (double[16]){0}), STARSOLVE_ERROR_UNSUPPORTED,
            "not a sparse matrix", "reading a sparse matrix as a dense one");
  starsolve_matrix_destroy(matrix);
}

int main(void) {
  ranks_begin();
  starsolve_context *context = ranks_context(NULL);
  starsolve_matrix *matrix = NULL;
  const char *places[3];
  if (ranks > 1) {
    all_fail(starsolve_matrix_create_dense(context, STARSOLVE_F64, rank, rank, 0, &(double){1}, 0,
                                           &matrix),
             STARSOLVE_ERROR_UNSUPPORTED, "cannot be spread", "a dense matrix is refused");
    starsolve_context_destroy(context);
    return ranks_finish();
  }
  const int count = list_places(context, places);
  for (int p = 0; p < count; p++) {
    starsolve_context *placed = ranks_context(places[p]);
    char mixed[64];
    snprintf(mixed, sizeof mixed, "%s precision=mixed", places[p]);
    for (int s = 0; s < COUNT(scalars); s++) {
      check_layouts(placed, scalars[s], places[p]);
      check_operations(placed, scalars[s], places[p]);
      check_iterations(placed, scalars[s], places[p]);
      check_inverses(context, scalars[s], places[p], place_of(context));
      if (!is_single(scalars[s]))
        check_inverses(context, scalars[s], mixed, place_of(placed));
    }
    starsolve_context_destroy(placed);
  }
  check_arguments(context);
  starsolve_context_destroy(context);
  return ranks_finish();
}
