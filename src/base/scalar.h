/* The scalar type as a run-time value. */
#ifndef SS_BASE_SCALAR_H
#define SS_BASE_SCALAR_H

#include "src/base/error.h"

#include <float.h>
#include <stdbool.h>
#include <stddef.h>

/* The length of a table indexed by the four types that have arithmetic. */
enum { SS_SCALAR_TABLE = STARSOLVE_C64 + 1 };

static inline bool ss_scalar_is_complex(starsolve_scalar scalar) {
  return scalar == STARSOLVE_C32 || scalar == STARSOLVE_C64;
}

static inline bool ss_scalar_is_single(starsolve_scalar scalar) {
  return scalar == STARSOLVE_F32 || scalar == STARSOLVE_C32;
}

static inline int32_t ss_scalar_parts(starsolve_scalar scalar) {
  return ss_scalar_is_complex(scalar) ? 2 : 1;
}

static inline int64_t ss_scalar_size(starsolve_scalar scalar) {
  if (scalar == STARSOLVE_I32 || scalar == STARSOLVE_BYTE)
    return scalar == STARSOLVE_I32 ? 4 : 1;
  return (int64_t)ss_scalar_parts(scalar) * (ss_scalar_is_single(scalar) ? 4 : 8);
}

static inline double ss_scalar_epsilon(starsolve_scalar scalar) {
  return ss_scalar_is_single(scalar) ? FLT_EPSILON : DBL_EPSILON;
}

/* Real operations in one operation of this type. */
static inline double ss_scalar_flops(starsolve_scalar scalar) {
  return ss_scalar_is_complex(scalar) ? 4 : 1;
}

static inline const char *ss_scalar_name(starsolve_scalar scalar) {
  if (scalar > STARSOLVE_C64)
    return scalar == STARSOLVE_I32 ? "i32" : scalar == STARSOLVE_I64 ? "i64" : "byte";
  if (ss_scalar_is_complex(scalar))
    return ss_scalar_is_single(scalar) ? "c32" : "c64";
  return ss_scalar_is_single(scalar) ? "f32" : "f64";
}

static inline starsolve_status ss_scalar_check(starsolve_scalar scalar) {
  if (scalar >= STARSOLVE_F32 && scalar <= STARSOLVE_C64)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "%d is not a scalar type; give STARSOLVE_F32, _F64, _C32 or _C64", (int)scalar);
}

/* One value as two doubles, for code outside the kernels. */
typedef struct ss_number {
  double real, imaginary;
} ss_number;

static inline ss_number ss_scalar_load(starsolve_scalar scalar, const void *array, int64_t index) {
  const int64_t at = index * ss_scalar_parts(scalar);
  const bool has_imaginary = ss_scalar_is_complex(scalar);
  const float *singles = (const float *)array;
  const double *doubles = (const double *)array;
  ss_number number;
  number.real = ss_scalar_is_single(scalar) ? singles[at] : doubles[at];
  number.imaginary = 0;
  if (has_imaginary)
    number.imaginary = ss_scalar_is_single(scalar) ? singles[at + 1] : doubles[at + 1];
  return number;
}

static inline void ss_scalar_store(starsolve_scalar scalar, void *array, int64_t index,
                                   ss_number number) {
  const int32_t parts = ss_scalar_parts(scalar);
  for (int32_t part = 0; part < parts; part++) {
    const double value = part ? number.imaginary : number.real;
    if (ss_scalar_is_single(scalar))
      ((float *)array)[index * parts + part] = (float)value;
    else
      ((double *)array)[index * parts + part] = value;
  }
}

#endif
