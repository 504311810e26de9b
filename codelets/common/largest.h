/* Maxima that the members of a team take together. */
#ifndef SS_CODELETS_LARGEST_H
#define SS_CODELETS_LARGEST_H

#include "codelets/common/residual.h"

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

static inline void ss_raise_size(double *largest, double size) {
  double seen = 0, wanted = size;
  while (
      !__atomic_compare_exchange(largest, &seen, &wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    wanted = ss_larger_size(seen, size);
}

static inline void ss_raise_norms(ss_residual_norms *norms, ss_residual_norms found) {
  ss_raise_size(&norms->residual, found.residual);
  ss_raise_size(&norms->right_side, found.right_side);
  ss_raise_size(&norms->scaled_residual, found.scaled_residual);
  ss_raise_size(&norms->scaled_right_side, found.scaled_right_side);
  ss_raise_size(&norms->componentwise, found.componentwise);
  ss_raise_size(&norms->first_category, found.first_category);
}

/* cabs(), without its cost where the squares are safe. */
static inline double ss_modulus(double complex value) {
  const double square = creal(value) * creal(value) + cimag(value) * cimag(value);
  return square > 1e-290 && square < 1e290 ? sqrt(square) : cabs(value);
}

#endif
