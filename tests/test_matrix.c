/* Matrices from every form of array, against a dense copy; and vectors. */
#include "tests/systems.h"

enum { ROWS = 37, ENTRIES = 900 };
typedef enum { CSR, CSC, COO } form;

static starsolve_context *context;

typedef struct {
  int columns, row[ENTRIES], column[ENTRIES];
  double complex value[ENTRIES], dense[ROWS][ROWS];
} sample;

/* Unsorted within each line, with many duplicates and an empty last row. */
static void draw_pattern(sample *a, form storage, uint32_t layout) {
  const bool triangle = layout & (STARSOLVE_LOWER | STARSOLVE_UPPER);
  a->columns = triangle ? ROWS : ROWS - 6;
  for (int e = 0; e < ENTRIES; e++) {
    const int lines = storage == CSC ? a->columns - 1 : ROWS - 1;
    const int line =
        storage == COO ? (int)random_below(ROWS - 3) + 1 : 1 + e * (lines - 2) / ENTRIES;
    int other = (int)random_below((uint32_t)(storage == CSC ? ROWS : a->columns) - 1);
    const int strict = layout & STARSOLVE_SKEW ? 1 : 0;
    if (triangle && ((layout & STARSOLVE_LOWER) != 0) == (storage != CSC))
      other %= line + 1 - strict;
    else if (triangle)
      other = line + strict + other % (ROWS - 1 - line - strict);
    a->row[e] = storage == CSC ? other : line;
    a->column[e] = storage == CSC ? line : other;
  }
}

static void draw_values(sample *a, starsolve_scalar scalar, uint32_t layout) {
  memset(a->dense, 0, sizeof a->dense);
  for (int e = 0; e < ENTRIES; e++) {
    const int i = a->row[e], j = a->column[e];
    const double complex value = a->value[e] = random_value(scalar);
    a->dense[i][j] += value;
    if (i != j && (layout & (STARSOLVE_LOWER | STARSOLVE_UPPER)))
      a->dense[j][i] +=
          layout & STARSOLVE_SKEW ? -value : (layout & STARSOLVE_SYMMETRIC ? value : conj(value));
  }
}

static void *indices(const int *from, int count, uint32_t layout) {
  void *array = zeros((size_t)count, sizeof(int64_t));
  for (int i = 0; i < count; i++) {
    const int index = from[i] + (layout & STARSOLVE_ONE_BASED ? 1 : 0);
    if (layout & STARSOLVE_INDEX64)
      ((int64_t *)array)[i] = index;
    else
      ((int32_t *)array)[i] = index;
  }
  return array;
}

static starsolve_matrix *create(const sample *a, starsolve_scalar scalar, form storage,
                                uint32_t layout) {
  int starts[ROWS + 1] = {0};
  for (int e = 0; e < ENTRIES; e++)
    for (int line = storage == CSC ? a->column[e] : a->row[e]; line < ROWS; line++)
      starts[line + 1]++;
  void *start = indices(starts, ROWS + 1, layout), *row = indices(a->row, ENTRIES, layout);
  void *column = indices(a->column, ENTRIES, layout), *values = narrow(scalar, a->value, ENTRIES);
  starsolve_matrix *matrix = NULL;
  if (storage == CSR)
    MUST(starsolve_matrix_create_csr(context, scalar, ROWS, a->columns, start, column, values,
                                     layout, &matrix));
  else if (storage == CSC)
    MUST(starsolve_matrix_create_csc(context, scalar, ROWS, a->columns, start, row, values, layout,
                                     &matrix));
  else
    MUST(starsolve_matrix_create_coo(context, scalar, ROWS, a->columns, ENTRIES, row, column,
                                     values, layout, &matrix));
  free(start), free(row), free(column), free(values);
  return matrix;
}

/* The random values are short binary fractions, so every sum is exact. */
static bool holds(const starsolve_matrix *matrix, const sample *a, starsolve_scalar scalar) {
  int64_t start[ROWS + 1], column[ROWS * ROWS];
  double complex values[ROWS * ROWS];
  MUST(starsolve_matrix_get_csr(matrix, STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED, start, column,
                                values));
  bool same = true;
  for (int i = 0; i < ROWS; i++) {
    int64_t p = start[i] - 1;
    for (int j = 0; j < a->columns; j++) {
      const bool stored = p < start[i + 1] - 1 && column[p] == j + 1;
      same = same && a->dense[i][j] == (stored ? widen(scalar, values, (size_t)p++) : 0);
    }
    same = same && p == start[i + 1] - 1;
  }
  return same;
}

static bool applies(const starsolve_matrix *matrix, const sample *a, starsolve_scalar scalar,
                    int vectors) {
  starsolve_vector *x = NULL, *y = NULL;
  void *in = random_array(scalar, (size_t)a->columns * vectors);
  void *out = zeros((size_t)ROWS * vectors, size_of(scalar));
  MUST(starsolve_vector_create(context, scalar, a->columns, vectors, &x));
  MUST(starsolve_vector_create(context, scalar, ROWS, vectors, &y));
  MUST(starsolve_vector_set_values(x, 0, in));
  MUST(starsolve_matrix_apply(matrix, x, y));
  starsolve_vector_destroy(x);
  MUST(starsolve_vector_get_values(y, 0, out));
  double error = 0;
  for (size_t v = 0; v < (size_t)vectors; v++)
    for (size_t i = 0; i < ROWS; i++) {
      double complex sum = 0;
      for (size_t j = 0; j < (size_t)a->columns; j++)
        sum += a->dense[i][j] * widen(scalar, in, j + v * a->columns);
      error = worse(error, cabs(sum - widen(scalar, out, i + v * ROWS)));
    }
  starsolve_vector_destroy(y);
  free(in), free(out);
  return error < 50 * epsilon_of(scalar);
}

static void check_forms(const char *place, starsolve_scalar scalar) {
  static const uint32_t layouts[] = {0,
                                     STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED,
                                     STARSOLVE_LOWER | STARSOLVE_ONE_BASED,
                                     STARSOLVE_UPPER | STARSOLVE_INDEX64,
                                     STARSOLVE_LOWER | STARSOLVE_SYMMETRIC,
                                     STARSOLVE_UPPER | STARSOLVE_SKEW};
  static const char *const names[] = {"CSR", "CSC", "COO"};
  static sample a;
  for (form storage = CSR; storage <= COO; storage++) {
    bool right = true;
    for (int l = 0; l < COUNT(layouts); l++) {
      draw_pattern(&a, storage, layouts[l]);
      draw_values(&a, scalar, layouts[l]);
      starsolve_matrix *matrix = create(&a, scalar, storage, layouts[l]);
      right = right && holds(matrix, &a, scalar) && applies(matrix, &a, scalar, 1);
      draw_values(&a, scalar, layouts[l]);
      void *values = narrow(scalar, a.value, ENTRIES);
      MUST(starsolve_matrix_set_values(matrix, values));
      right = right && applies(matrix, &a, scalar, 6) && holds(matrix, &a, scalar);
      free(values);
      starsolve_matrix_destroy(matrix);
    }
    tap_ok(right, "%s, %s, %s: every layout is sorted, summed, applied and updated", names[storage],
           scalar_names[scalar], place);
  }
}

static void check_vectors(const char *place, starsolve_scalar scalar) {
  const size_t rows = 1000, stride = 1003, columns = 3;
  const double imaginary = is_complex(scalar) ? -2 : 0;
  starsolve_vector *x = NULL, *y = NULL;
  void *in = random_array(scalar, stride * columns), *out = random_array(scalar, stride * columns);
  const double complex gap = widen(scalar, out, rows);
  MUST(starsolve_vector_create(context, scalar, rows, columns, &x));
  MUST(starsolve_vector_create(context, scalar, rows, columns, &y));
  MUST(starsolve_vector_get_values(x, stride, out));
  bool right = widen(scalar, out, stride + 5) == 0;
  MUST(starsolve_vector_set_values(x, stride, in));
  MUST(starsolve_vector_copy(x, y));
  MUST(starsolve_vector_fill(x, 1.5, imaginary));
  MUST(starsolve_vector_get_values(y, stride, out));
  right = right && widen(scalar, out, rows) == gap;
  for (size_t i = 0; i < stride * columns; i++)
    right = right && (i % stride >= rows || widen(scalar, out, i) == widen(scalar, in, i));
  MUST(starsolve_vector_get_values(x, 0, out));
  for (size_t i = 0; i < rows * columns; i++)
    right = right && widen(scalar, out, i) == 1.5 + imaginary * I;
  tap_ok(right,
         "%s, %s: a vector starts at zero, and is set, copied, filled and read with a stride",
         scalar_names[scalar], place);
  starsolve_vector_destroy(x);
  starsolve_vector_destroy(y);
  free(in), free(out);
}

/* The Laplacians' eigenvalues are known; block3d is 81 I - T (x) T (x) T (x) ones(3). */
static void check_model(const char *name, int side, int dimensions, bool block) {
  const double pi = acos(-1);
  const int nodes = (int)pow(side, dimensions);
  double expected = block ? 2 * nodes * log(81) : 0, log_det = 0;
  for (int node = 0; node < nodes; node++) {
    double sum = 0, product = 3;
    for (int d = 0, rest = node; d < dimensions; d++, rest /= side) {
      const double wave = 2 * cos(pi * (rest % side + 1) / (side + 1));
      sum += 2 - wave;
      product *= 1 + wave;
    }
    expected += log(block ? 81 - product : sum);
  }
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_model(context, STARSOLVE_SCALAR_AUTO, name, &matrix));
  starsolve_solver *solver = solver_of(matrix, NULL, NULL);
  MUST(starsolve_solver_factor(solver));
  MUST(starsolve_solver_get_stat(solver, "log_abs_det", &log_det));
  tap_ok(fabs(log_det - expected) < 1e-12 * expected, "%s has its exact determinant", name);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
}

static void refuse_csr(const int *start, const int *column, const double *values, uint32_t layout,
                       starsolve_status status, const char *words) {
  starsolve_matrix *matrix = NULL;
  tap_fails(starsolve_matrix_create_csr(context, STARSOLVE_F64, 2, 2, start, column, values, layout,
                                        &matrix),
            status, words, "refused: %s", words);
}

static void check_refusals(void) {
  const starsolve_status bad = STARSOLVE_ERROR_ARGUMENT;
  const int start[] = {0, 1, 3}, column[] = {0, 0, 1};
  const double values[] = {1, 2, 3};
  starsolve_matrix *matrix = NULL;
  starsolve_vector *vector = NULL;
  refuse_csr(start, (int[]){0, 2, 1}, values, 0, bad, "entry 1, at row 1 and column 2, is outside");
  refuse_csr(start, (int[]){0, 0, -1}, values, 0, bad, "column -1, is outside");
  refuse_csr((int[]){0, 2, 1}, column, values, 0, bad, "row_start[2] is 1");
  refuse_csr(start, column, values, STARSOLVE_ONE_BASED, bad, "row_start[0] is 0");
  refuse_csr(start, column, values, STARSOLVE_UPPER, bad, "row 1 and column 0, is below");
  refuse_csr(start, column, values, STARSOLVE_LOWER | STARSOLVE_SKEW, bad, "is on the diagonal");
  refuse_csr(start, column, values, STARSOLVE_LOWER | STARSOLVE_UPPER, bad, "give neither");
  refuse_csr(start, column, values, STARSOLVE_SYMMETRIC, bad, "only together with");
  refuse_csr(start, column, values, 1 << 9, bad, "0x200");
  refuse_csr(start, NULL, values, 0, bad, "column_index is NULL");
  refuse_csr(start, column, (double[]){1, NAN, 3}, 0, STARSOLVE_ERROR_NOT_FINITE,
             "row 1 and column 0, is NaN");
  tap_fails(starsolve_matrix_create_coo(context, STARSOLVE_F64, 1LL << 40, 1, 0, NULL, NULL, NULL,
                                        0, &matrix),
            STARSOLVE_ERROR_UNSUPPORTED, "2147483646", "a size past the limit");
  tap_fails(
      starsolve_matrix_create_model(context, STARSOLVE_F64, "lap3d:99999999999999999999", &matrix),
      STARSOLVE_ERROR_UNSUPPORTED, "limit", "a model past the limit");
  tap_fails(starsolve_matrix_create_model(context, STARSOLVE_F64, "lab3d:5", &matrix), bad,
            "'lap3d'", "a mistyped model");
  tap_fails(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap3d:5x", &matrix), bad,
            "whole size", "a model without a size");
  tap_fails(starsolve_vector_create(context, STARSOLVE_F64, 1LL << 40, 1LL << 40, &vector),
            STARSOLVE_ERROR_MEMORY, "bytes", "a vector too large for memory");
  tap_fails(starsolve_vector_create(context, STARSOLVE_SCALAR_AUTO, 1, 1, &vector), bad,
            "not a scalar type", "a vector without a type");
  MUST(starsolve_vector_create(context, STARSOLVE_F64, 3, 1, &vector));
  tap_fails(starsolve_vector_set_values(vector, 2, values), bad, "stride of 2", "a short stride");
  tap_fails(starsolve_vector_fill(vector, 0, 1), bad, "imaginary",
            "a complex fill of a real vector");
  starsolve_vector_destroy(vector);
}

int main(void) {
  starsolve_context *first = NULL;
  const char *places[3];
  MUST(starsolve_context_create(NULL, &first));
  for (int place = 0, count = list_places(first, places); place < count; place++) {
    MUST(starsolve_context_create(places[place], &context));
    for (int s = 0; s < COUNT(scalars); s++) {
      check_forms(places[place], scalars[s]);
      check_vectors(places[place], scalars[s]);
    }
    starsolve_context_destroy(context);
  }
  context = first;
  check_model("lap2d:1", 1, 2, false);
  check_model("lap2d:40", 40, 2, false);
  check_model("lap3d:13", 13, 3, false);
  check_model("block3d:7", 7, 3, true);
  check_refusals();
  starsolve_context_destroy(context);
  return tap_finish();
}
