/* Maxima that the members of a team take together. */
#ifndef SS_CODELETS_DENSE_LARGEST_H
#define SS_CODELETS_DENSE_LARGEST_H

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static inline void ss_raise_count(uint64_t *largest, uint64_t value) {
  uint64_t seen = __atomic_load_n(largest, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(largest, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
    continue;
}

/* Once NaN, always NaN. */
static inline double ss_larger_size(double a, double b) {
  return b > a || isnan(b) ? b : a;
}

static inline void ss_raise_size(double *largest, double size) {
  double seen = 0, wanted = size;
  while (
      !__atomic_compare_exchange(largest, &seen, &wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    wanted = ss_larger_size(seen, size);
}

/* cabs(), without its cost where the squares are safe. */
static inline double ss_modulus(double complex value) {
  const double square = creal(value) * creal(value) + cimag(value) * cimag(value);
  return square > 1e-290 && square < 1e290 ? sqrt(square) : cabs(value);
}

#endif
