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
