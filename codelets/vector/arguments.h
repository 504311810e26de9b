/* What the CPU and CUDA sides of the vector codelets share. */
#ifndef SS_CODELETS_VECTOR_ARGUMENTS_H
#define SS_CODELETS_VECTOR_ARGUMENTS_H

#include "codelets/common/residual.h"
#include "codelets/vector/terms.h"

#include <math.h>
#include <starsolve/vector.h>

/* The type, sizes and strides of a task's panels. Buffer 0 is the result, or the vector that is
 * summed over. */
typedef struct ss_panel_shape {
  starsolve_scalar scalar;
  int32_t count; /* of panels */
  int64_t rows, columns;
  int64_t strides[SS_MOST_TERMS + 1];
} ss_panel_shape;

typedef struct ss_fill_arguments {
  ss_panel_shape shape;
  uint64_t pattern[2]; /* starts with the bytes of one value */
} ss_fill_arguments;

typedef struct ss_combine_arguments {
  ss_panel_shape shape;
  ss_number a[SS_MOST_TERMS];
} ss_combine_arguments;

typedef struct ss_pointwise_arguments {
  ss_panel_shape shape;
  ss_pointwise operation;
} ss_pointwise_arguments;

typedef struct ss_norm_arguments {
  ss_panel_shape shape;
  starsolve_norm norm;
} ss_norm_arguments;

/* x / y, scaled by a power of two so that no square overflows or underflows. */
SS_SHARED ss_number ss_number_divide(ss_number x, ss_number y) {
  int x_power = 0, y_power = 0;
  ss_number quotient = {x.real / y.real, x.imaginary / y.real};
  if (y.imaginary == 0)
    return quotient;
  frexp(fmin(fmax(fabs(x.real), fabs(x.imaginary)), DBL_MAX), &x_power);
  frexp(fmin(fmax(fabs(y.real), fabs(y.imaginary)), DBL_MAX), &y_power);
  const double a = ldexp(x.real, -x_power), b = ldexp(x.imaginary, -x_power);
  const double c = ldexp(y.real, -y_power), d = ldexp(y.imaginary, -y_power);
  quotient.real = ldexp((a * c + b * d) / (c * c + d * d), x_power - y_power);
  quotient.imaginary = ldexp((b * c - a * d) / (c * c + d * d), x_power - y_power);
  return quotient;
}

SS_CUDA_IMPLEMENTATION(ss_fill_cuda);
SS_CUDA_IMPLEMENTATION(ss_copy_cuda);
SS_CUDA_IMPLEMENTATION(ss_combine_cuda);
SS_CUDA_IMPLEMENTATION(ss_pointwise_cuda);
SS_CUDA_IMPLEMENTATION(ss_dots_cuda);
SS_CUDA_IMPLEMENTATION(ss_norm_cuda);

#endif
