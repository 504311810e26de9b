/* The inverse of a small dense matrix, worked out in complex double precision whatever its type. */
#include "codelets/precond/setup.h"
#include "src/base/scalar_complex.h"

#include <complex.h>
#include <math.h>
#include <string.h>

typedef double complex number;

enum { MOST_ENTRIES = SS_LARGEST_POINT * SS_LARGEST_POINT };

static double size_of(number value) {
  return fabs(creal(value)) + fabs(cimag(value));
}

/* Divides each of n lines by its largest entry, and keeps the factors. False if one is all zero. */
static bool equilibrate(int32_t n, number *a, int32_t across, int32_t along, double *factors) {
  for (int32_t line = 0; line < n; line++) {
    double largest = 0;
    for (int32_t k = 0; k < n; k++)
      largest = fmax(largest, size_of(a[line * across + k * along]));
    factors[line] = 1 / largest;
    if (isinf(factors[line]))
      return false;
    for (int32_t k = 0; k < n; k++)
      a[line * across + k * along] *= factors[line];
  }
  return true;
}

static void swap_lines(int32_t n, number *first, number *second, int32_t along) {
  for (int32_t k = 0; k < n; k++) {
    const number kept = first[k * along];
    first[k * along] = second[k * along];
    second[k * along] = kept;
  }
}

static void eliminate_column(int32_t n, number *a, int32_t k) {
  const number reciprocal = 1 / a[k * n + k];
  a[k * n + k] = 1;
  for (int32_t j = 0; j < n; j++)
    a[k * n + j] *= reciprocal;
  for (int32_t i = 0; i < n; i++) {
    if (i == k)
      continue;
    const number factor = a[i * n + k];
    a[i * n + k] = 0;
    for (int32_t j = 0; j < n; j++)
      a[i * n + j] -= factor * a[k * n + j];
  }
}

/* Gauss-Jordan with row exchanges, on the equilibrated matrix, so that units do not matter. */
static bool invert(int32_t n, const number *matrix, double least_pivot, number *a) {
  double of_rows[SS_LARGEST_POINT], of_columns[SS_LARGEST_POINT];
  int32_t chosen[SS_LARGEST_POINT];
  memcpy(a, matrix, sizeof *a * n * n);
  if (!equilibrate(n, a, n, 1, of_rows) || !equilibrate(n, a, 1, n, of_columns))
    return false;
  for (int32_t k = 0; k < n; k++) {
    chosen[k] = k;
    for (int32_t i = k + 1; i < n; i++)
      if (size_of(a[i * n + k]) > size_of(a[chosen[k] * n + k]))
        chosen[k] = i;
    if (!(size_of(a[chosen[k] * n + k]) > least_pivot))
      return false;
    swap_lines(n, a + k * n, a + chosen[k] * n, 1);
    eliminate_column(n, a, k);
  }
  for (int32_t k = n - 1; k >= 0; k--)
    swap_lines(n, a + k, a + chosen[k], n);
  for (int32_t i = 0; i < n; i++)
    for (int32_t j = 0; j < n; j++)
      a[i * n + j] = a[i * n + j] * of_columns[i] * of_rows[j];
  return true;
}

/* Whether the Hermitian matrix with this lower triangle has only positive pivots. */
static bool is_positive(int32_t n, const number *matrix) {
  number a[MOST_ENTRIES];
  memcpy(a, matrix, sizeof *a * n * n);
  for (int32_t k = 0; k < n; k++) {
    const double pivot = creal(a[k * n + k]);
    if (!(pivot > 0))
      return false;
    for (int32_t i = k + 1; i < n; i++)
      for (int32_t j = k + 1; j <= i; j++)
        a[i * n + j] -= a[i * n + k] / pivot * conj(a[j * n + k]);
  }
  return true;
}

static double norm_of(int32_t n, const number *a) {
  double largest = 0;
  for (int32_t p = 0; p < n * n; p++)
    largest = fmax(largest, size_of(a[p]));
  return largest;
}

/* With B = Q |B| and Q unitary, |B|^-1 = B^-1 Q. Q is the limit of Newton's iteration
 * X = (g X + X^-H / g) / 2 from B, where g balances the two terms. */
static bool take_magnitude(int32_t n, const number *matrix, number *inverse) {
  number q[MOST_ENTRIES], other[MOST_ENTRIES];
  memcpy(q, matrix, sizeof *q * n * n);
  double change = 1;
  for (int32_t iteration = 0; iteration < 100 && change > 1e-9; iteration++) {
    if (!invert(n, q, 0, other))
      return false;
    const double g = sqrt(norm_of(n, other)) / sqrt(norm_of(n, q));
    change = 0;
    for (int32_t i = 0; i < n; i++)
      for (int32_t j = 0; j < n; j++) {
        const number own = g * q[i * n + j], mirrored = conj(other[j * n + i]) / g;
        change = fmax(change, size_of(own - mirrored));
        q[i * n + j] = (own + mirrored) / 2;
      }
  }
  memcpy(other, inverse, sizeof *other * n * n);
  for (int32_t i = 0; i < n; i++)
    for (int32_t j = 0; j < n; j++) {
      inverse[i * n + j] = 0;
      for (int32_t k = 0; k < n; k++)
        inverse[i * n + j] += other[i * n + k] * q[k * n + j];
    }
  return true;
}

ss_pivot_fault ss_point_invert(starsolve_scalar scalar, int32_t size, bool definite, void *values) {
  const double largest = ss_scalar_is_single(scalar) ? FLT_MAX : DBL_MAX;
  number matrix[MOST_ENTRIES], inverse[MOST_ENTRIES];
  for (int32_t p = 0; p < size * size; p++) {
    matrix[p] = ss_complex_load(scalar, values, p);
    if (!isfinite(creal(matrix[p])) || !isfinite(cimag(matrix[p])))
      return SS_PIVOT_NOT_FINITE;
  }
  if (!invert(size, matrix, 2 * ss_scalar_epsilon(scalar), inverse) ||
      (definite && !is_positive(size, matrix) && !take_magnitude(size, matrix, inverse)))
    return SS_PIVOT_ZERO;
  for (int32_t i = 0; i < size; i++)
    for (int32_t j = 0; j < size; j++) {
      const number own = inverse[i * size + j];
      const number value = definite ? own / 2 + conj(inverse[j * size + i]) / 2 : own;
      if (!(size_of(value) <= largest))
        return SS_PIVOT_ZERO;
      ss_complex_store(scalar, values, j * size + i, value);
    }
  return SS_PIVOT_FINE;
}
