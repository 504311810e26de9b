/* For the tests on several ranks: systems whose entries any rank can compute, and their residuals.
 */
#ifndef TESTS_DIRECT_DISTRIBUTED_H
#define TESTS_DIRECT_DISTRIBUTED_H

#include "src/base/scalar.h"
#include "tests/ranks.h"

#include <complex.h>
#include <math.h>

typedef enum { DEFINITE, INDEFINITE, SYMMETRIC, GENERAL } nature;

/* A grid of side x side x layers unknowns, and then a path of `tail` more. */
typedef struct {
  int side, layers, tail;
  nature kind;
  starsolve_scalar scalar;
  int seed;
} problem;

enum { MOST_ROWS = 2000, MOST_IN_ROW = 7, MOST_COLUMNS = 70 };

static inline int order_of(problem p) {
  return p.side * p.side * p.layers + p.tail;
}

/* The second of three or more ranks has no rows. */
static inline int first_row(problem p, int of) {
  return ranks < 3 ? order_of(p) * of / ranks : order_of(p) * (of - (of > 1)) / (ranks - 1);
}

static inline double noise(int seed, int i, int j) {
  uint64_t bits = ((uint64_t)seed * 7919 + (uint64_t)i) * 104729 + (uint64_t)j + 1;
  for (int round = 0; round < 2; round++)
    bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
  return (double)(bits >> 52) / 2048 - 1;
}

/* Every value is exact in single precision. */
static inline double complex entry(problem p, int i, int j) {
  const int low = p.kind == GENERAL || i < j ? i : j, high = i + j - low;
  const bool is_real = !ss_scalar_is_complex(p.scalar) || (i == j && p.kind <= INDEFINITE);
  const double complex value =
      noise(p.seed, low, high) + (is_real ? 0 : noise(p.seed + 99, low, high)) * I;
  if (i == j)
    return p.kind == DEFINITE ? 10 + value : i % 5 == 3 ? 0 : 3 * value;
  return p.kind <= INDEFINITE && i > j ? conj(value) : value;
}

/* In increasing order. */
static inline int columns_of(problem p, int i, int *columns) {
  const int steps[] = {p.side * p.side, p.side, 1}, sizes[] = {p.layers, p.side, p.side};
  const int cells = order_of(p) - p.tail;
  int count = 0;
  for (int d = 0; d < 3; d++)
    if (i < cells ? i / steps[d] % sizes[d] > 0 : d == 2 && i > 0)
      columns[count++] = i - steps[d];
  columns[count++] = i;
  for (int d = 2; d >= 0; d--)
    if (i < cells - 1 ? i / steps[d] % sizes[d] < sizes[d] - 1 : d == 2 && i + 1 < order_of(p))
      columns[count++] = i + steps[d];
  return count;
}

static inline void put(problem p, void *values, int64_t at, double complex value) {
  ss_scalar_store(p.scalar, values, at, (ss_number){creal(value), cimag(value)});
}

static inline double complex get(problem p, const void *values, int64_t at) {
  const ss_number value = ss_scalar_load(p.scalar, values, at);
  return value.real + value.imaginary * I;
}

typedef struct {
  int start[MOST_ROWS + 1], index[MOST_ROWS * MOST_IN_ROW];
  double complex values[MOST_ROWS * MOST_IN_ROW];
} rows;

static inline rows *rows_of(problem p, int first, int end) {
  static rows made;
  for (int i = first, at = 0; i < end; i++) {
    for (const int stop = at + columns_of(p, i, made.index + at); at < stop; at++)
      put(p, made.values, at, entry(p, i, made.index[at]));
    made.start[i - first + 1] = at;
  }
  return &made;
}

static inline rows *own_rows(problem p) {
  return rows_of(p, first_row(p, rank), first_row(p, rank + 1));
}

static inline int own_count(problem p) {
  return first_row(p, rank + 1) - first_row(p, rank);
}

/* All of it, or this rank's rows. */
static inline starsolve_matrix *matrix_of(starsolve_context *context, problem p, bool whole) {
  const rows *given = whole ? rows_of(p, 0, order_of(p)) : own_rows(p);
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_csr(context, p.scalar, whole ? order_of(p) : own_count(p),
                                   order_of(p), given->start, given->index, given->values, 0,
                                   &matrix));
  return matrix;
}

static inline double complex right_side(problem p, int i, int column) {
  return noise(5, i, column) + ss_scalar_is_complex(p.scalar) * noise(6, i, column) * I;
}

static inline void *own_right_sides(problem p, int columns) {
  static double complex b[MOST_ROWS * MOST_COLUMNS];
  for (int c = 0; c < columns; c++)
    for (int i = 0; i < own_count(p); i++)
      put(p, b, (int64_t)c * own_count(p) + i, right_side(p, first_row(p, rank) + i, c));
  return b;
}

/* The worst column's, from each rank's rows of x. */
static inline double backward_error(problem p, starsolve_transposition how, int columns,
                                    const void *own) {
  static double complex x[MOST_ROWS];
  double worst = 0;
  for (int c = 0; c < columns; c++) {
    memset(x, 0, sizeof x);
    for (int i = 0; i < own_count(p); i++)
      x[first_row(p, rank) + i] = get(p, own, (int64_t)c * own_count(p) + i);
    ranks_sum((double *)x, 2 * order_of(p));
    double residual = 0, norm = 0, largest = 0;
    for (int i = 0, at[MOST_IN_ROW]; i < order_of(p); i++) {
      double complex left = right_side(p, i, c);
      double sum = 0;
      for (int k = 0, count = columns_of(p, i, at); k < count; k++) {
        const double complex a = how == STARSOLVE_PLAIN ? entry(p, i, at[k]) : entry(p, at[k], i);
        left -= (how == STARSOLVE_ADJOINT ? conj(a) : a) * x[at[k]];
        sum += cabs(a);
      }
      residual = isfinite(cabs(left)) ? fmax(residual, cabs(left)) : INFINITY;
      norm = fmax(norm, sum);
      largest = fmax(largest, cabs(x[i]));
    }
    worst = isfinite(residual) ? fmax(worst, residual / (norm * largest + 1)) : INFINITY;
  }
  return worst;
}

/* NaN if it has none. */
static inline double stat_of(const starsolve_solver *solver, const char *name) {
  double value = NAN;
  starsolve_solver_get_stat(solver, name, &value);
  return value;
}

#endif
