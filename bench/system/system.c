/* Reads a problem, and computes the errors of a solution without any of the solvers. Sums are in
 * extended precision, so that their own rounding does not count against a solver. */
#include "bench/system/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool iterates(void) {
  return setting("precond", NULL) != NULL;
}

static void *read_array(FILE *file, int64_t count, size_t size) {
  void *array = allocate(count, size);
  if (fread(array, size, (size_t)count, file) != (size_t)count)
    die("the problem's file is cut short; remove it, and run.py writes it again");
  return array;
}

problem problem_read(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    die("cannot read %s", path);
  int32_t *header = read_array(file, 6, sizeof *header);
  problem matrix = {.kind = (matrix_kind)header[0],
                    .storage = (matrix_storage)header[1],
                    .n = header[2],
                    .entries = header[3],
                    .blocks = header[4],
                    .sets = header[5]};
  free(header);
  matrix.sets = (int32_t)fmax(1, fmin(matrix.sets, setting_number("--sets", matrix.sets)));
  matrix.start = read_array(file, matrix.n + 1, sizeof *matrix.start);
  if (matrix.storage != DENSE)
    matrix.index = read_array(file, matrix.entries, sizeof *matrix.index);
  matrix.values = read_array(file, (int64_t)matrix.sets * matrix.entries, sizeof *matrix.values);
  fclose(file);

  const int64_t point = (int64_t)setting_number("point_size", 1);
  if (point < 1 || matrix.n % point != 0)
    die("point_size=%s does not divide the %d rows", setting("point_size", ""), matrix.n);
  const int64_t points = matrix.n / point;
  matrix.first_row = (int32_t)(points * ranks_own() / ranks_count() * point);
  matrix.rows = (int32_t)(points * (ranks_own() + 1) / ranks_count() * point) - matrix.first_row;
  matrix.first_entry = matrix.start[matrix.first_row];
  matrix.own_start = allocate(matrix.rows + 1, sizeof *matrix.own_start);
  for (int32_t i = 0; i <= matrix.rows; i++)
    matrix.own_start[i] = matrix.start[matrix.first_row + i] - matrix.first_entry;
  return matrix;
}

/* A symmetric matrix stores its diagonal even where that is zero, which would mislead an LU. */
static bool is_always_zero(const problem *matrix, int32_t k) {
  for (int64_t set = 0; set < matrix->sets; set++)
    if (matrix->values[set * matrix->entries + k] != 0)
      return false;
  return true;
}

/* A counting sort. Without indices, it counts column j in start[j + 2]; with them, it writes at
 * start[j + 1] and advances that. */
static void place(const problem *matrix, int32_t k, int32_t i, int32_t j, problem *columns) {
  const int32_t p = columns->start[j + (columns->index ? 1 : 2)]++;
  if (!columns->index)
    return;
  columns->index[p] = i;
  for (int64_t set = 0; set < matrix->sets; set++)
    columns->values[set * columns->entries + p] = matrix->values[set * matrix->entries + k];
}

static void place_all(const problem *matrix, problem *columns) {
  const bool mirrors = matrix->storage == UPPER;
  for (int32_t i = 0; i < matrix->n; i++)
    for (int32_t k = matrix->start[i]; k < matrix->start[i + 1]; k++) {
      const int32_t j = matrix->index[k];
      if (!(mirrors && i == j && is_always_zero(matrix, k)))
        place(matrix, k, i, j, columns);
      if (mirrors && i != j)
        place(matrix, k, j, i, columns);
    }
}

problem problem_by_columns(const problem *matrix) {
  if (matrix->storage == DENSE || matrix->entries > INT32_MAX / 2)
    die("this solver takes a sparse matrix of under 2^30 entries");
  problem columns = {.kind = matrix->kind,
                     .storage = COLUMNS,
                     .n = matrix->n,
                     .blocks = matrix->blocks,
                     .sets = matrix->sets};
  columns.start = allocate(matrix->n + 2, sizeof *columns.start);
  place_all(matrix, &columns);
  for (int32_t j = 0; j < matrix->n; j++)
    columns.start[j + 2] += columns.start[j + 1];
  columns.entries = columns.start[matrix->n + 1];
  columns.index = allocate(columns.entries, sizeof *columns.index);
  columns.values = allocate((int64_t)columns.sets * columns.entries, sizeof *columns.values);
  place_all(matrix, &columns);
  return columns;
}

int64_t *widen(const int32_t *indices, int64_t count) {
  int64_t *wide = allocate(count, sizeof *wide);
  for (int64_t k = 0; k < count; k++)
    wide[k] = indices[k];
  return wide;
}

void problem_free(problem *matrix) {
  free(matrix->start);
  free(matrix->index);
  free(matrix->values);
  free(matrix->own_start);
}

static long double term(double a, double x, bool magnitude) {
  return magnitude ? fabs(a * x) : (long double)a * x;
}

void problem_multiply(const problem *matrix, int32_t set, bool magnitudes, const double *x,
                      long double *y) {
  const double *values = matrix->values + (int64_t)set * matrix->entries;
  for (int32_t i = 0; i < matrix->n; i++)
    y[i] = 0;
  for (int32_t i = 0; i < matrix->n; i++) {
    long double sum = 0;
    for (int32_t k = matrix->start[i]; k < matrix->start[i + 1]; k++) {
      const int32_t j = matrix->storage == DENSE ? k - matrix->start[i] : matrix->index[k];
      if (matrix->storage != DENSE)
        sum += term(values[k], x[j], magnitudes);
      if (matrix->storage == DENSE || (matrix->storage == UPPER && j != i))
        y[j] += term(values[k], x[i], magnitudes);
    }
    y[i] += sum;
  }
}

errors problem_errors(const problem *matrix, int32_t set, const double *b, const double *x) {
  long double *product = allocate(2 * (int64_t)matrix->n, sizeof *product);
  long double *bound = product + matrix->n, residual_squares = 0, b_squares = 0;
  double backward = 0;
  problem_multiply(matrix, set, false, x, product);
  problem_multiply(matrix, set, true, x, bound);
  for (int32_t i = 0; i < matrix->n; i++) {
    const long double r = fabsl(b[i] - product[i]);
    if (r > 0)
      backward = fmax(backward, (double)(r / (bound[i] + fabs(b[i]))));
    residual_squares += r * r;
    b_squares += (long double)b[i] * b[i];
  }
  free(product);
  const double residual = (double)sqrtl(residual_squares / b_squares);
  return isfinite(residual) ? (errors){backward, residual} : (errors){INFINITY, INFINITY};
}
