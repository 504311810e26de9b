/* Dense test matrices, by columns in double precision, and what LAPACK and plain loops say of them.
 */
#ifndef TESTS_DENSE_REFERENCE_H
#define TESTS_DENSE_REFERENCE_H

#include "src/matrix/map.h"
#include "src/vector/vector.h"
#include "tests/systems.h"

#include <starsolve/dense.h>

typedef struct {
  starsolve_scalar scalar;
  int rows, columns;
  double complex *at;
} table;

#define AT(a, i, j) ((a).at[(i) + (size_t)(j) * (size_t)(a).rows])

static inline size_t count_of(table a) {
  return (size_t)a.rows * (size_t)a.columns;
}

static inline table random_table(starsolve_scalar scalar, int rows, int columns) {
  table a = {scalar, rows, columns, zeros((size_t)rows * (size_t)columns, sizeof *a.at)};
  for (size_t k = 0; k < count_of(a); k++)
    a.at[k] = random_value(scalar);
  return a;
}

/* Its eigenvalues are within about 1.7 sqrt(n) of `shift`. */
static inline table hermitian_table(starsolve_scalar scalar, int n, double shift) {
  table a = random_table(scalar, n, n);
  for (int j = 0; j < n; j++) {
    AT(a, j, j) = creal(AT(a, j, j)) + shift;
    for (int i = 0; i < j; i++)
      AT(a, i, j) = conj(AT(a, j, i));
  }
  return a;
}

static inline table definite_table(starsolve_scalar scalar, int n) {
  return hermitian_table(scalar, n, ceil(2 * sqrt(n)) + 2);
}

static inline starsolve_matrix *dense_of(starsolve_context *context, table a, uint32_t layout) {
  starsolve_matrix *matrix = NULL;
  void *values = narrow(a.scalar, a.at, count_of(a));
  MUST(starsolve_matrix_create_dense(context, a.scalar, a.rows, a.columns, 0, values, layout,
                                     &matrix));
  free(values);
  return matrix;
}

static inline void replace_values(starsolve_matrix *matrix, table a) {
  void *values = narrow(a.scalar, a.at, count_of(a));
  MUST(starsolve_matrix_set_values(matrix, values));
  free(values);
}

static inline double norm_of(table a) {
  double norm = 0;
  for (int i = 0; i < a.rows; i++) {
    double sum = 0;
    for (int j = 0; j < a.columns; j++)
      sum += cabs(AT(a, i, j));
    norm = worse(norm, sum);
  }
  return norm;
}

/* The worst column's |b - A x| / (|A| |x| + |b|). */
static inline double dense_error(table a, int columns, const void *b, const void *x) {
  const size_t n = (size_t)a.rows;
  const double norm = norm_of(a);
  long double complex *r = zeros(n, sizeof *r);
  double error = 0;
  for (size_t start = 0; start < n * (size_t)columns; start += n) {
    double residual = 0, solution = 0, right_side = 0;
    for (size_t i = 0; i < n; i++)
      right_side = worse(right_side, (double)cabsl(r[i] = widen(a.scalar, b, start + i)));
    for (size_t j = 0; j < n; j++) {
      const double complex value = widen(a.scalar, x, start + j);
      solution = worse(solution, cabs(value));
      for (size_t i = 0; i < n; i++)
        r[i] -= AT(a, i, j) * value;
    }
    for (size_t i = 0; i < n; i++)
      residual = worse(residual, (double)cabsl(r[i]));
    error = worse(error, residual == 0 ? 0 : residual / (norm * solution + right_side));
  }
  free(r);
  return error;
}

/* y = M x by a recorded program that runs twice, for x and y `margin` values inside their slabs.
 * False if anything else in y's slab changes. */
static inline bool replay(starsolve_context *context, ss_map *map, ss_place place,
                          starsolve_scalar scalar, int margin, const void *x, void *y) {
  const int64_t size = ss_scalar_size(scalar), skipped = margin * size;
  const int64_t bytes[2] = {map->columns.start[1] * size, map->rows.start[1] * size};
  char *homes[2];
  ss_column columns[2];
  for (int k = 0; k < 2; k++) {
    homes[k] = zeros((size_t)(bytes[k] + 2 * skipped), 1);
    memset(homes[k], 0xff, (size_t)(bytes[k] + 2 * skipped)); /* NaN */
    ss_slab slab = ss_slab_create(context->pool, bytes[k] + 2 * skipped, homes[k]);
    columns[k] = ss_column_over((ss_span){slab, skipped, margin > 0}, scalar,
                                k ? &map->rows : &map->columns);
  }
  memcpy(homes[0] + skipped, x, (size_t)bytes[0]);
  ss_sequence sequence;
  ss_program *program = NULL;
  ss_sequence_init(&sequence, context);
  MUST(ss_program_begin(&sequence, true, &program));
  MUST(ss_program_end(
      program, map->apply(map, (ss_queue){&sequence, place, 0, 0}, columns, columns + 1, NULL)));
  ss_program_submit(program, 2);
  MUST(ss_sequence_wait(&sequence, NULL));
  const unsigned char *result = ss_slab_acquire(columns[1].spans[0].slab, STARPU_R);
  bool kept = true;
  for (int64_t k = 0; k < skipped; k++)
    kept &= result[k] == 0xff && result[skipped + bytes[1] + k] == 0xff;
  memcpy(y, result + skipped, (size_t)bytes[1]);
  ss_slab_release(columns[1].spans[0].slab);
  ss_program_destroy(program);
  ss_sequence_close(&sequence);
  for (int k = 0; k < 2; k++) {
    ss_slab_destroy(columns[k].spans[0].slab);
    free(homes[k]);
  }
  return kept;
}

#endif
