/* Values of any scalar type as double complex, for host code that is too rare to need a template.
 */
#ifndef SS_BASE_SCALAR_COMPLEX_H
#define SS_BASE_SCALAR_COMPLEX_H

#include "src/base/scalar.h"

#include <complex.h>

static inline double complex ss_complex_load(starsolve_scalar scalar, const void *array,
                                             int64_t index) {
  const ss_number number = ss_scalar_load(scalar, array, index);
  return __builtin_complex(number.real, number.imaginary);
}

static inline void ss_complex_store(starsolve_scalar scalar, void *array, int64_t index,
                                    double complex value) {
  ss_scalar_store(scalar, array, index, (ss_number){creal(value), cimag(value)});
}

#endif
