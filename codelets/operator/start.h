/* The first step of an application: y is set to zero, but for the rows of the identity. */
#ifndef SS_CODELETS_OPERATOR_START_H
#define SS_CODELETS_OPERATOR_START_H

#include "codelets/common/portable.h"

/* Buffers: y; then, if it `has_identity`, x and the mask; then, if it `gives_dot`, an ss_number.
 * Row i is a row of the identity if bit i % 32 of the uint32_t mask[i / 32] is set.
 *
 * y[i] = (adds ? y[i] : 0) + (x[i] in a row of the identity, and else 0). The number is set to the
 * sum of x[i]^2 over those rows, with an imaginary part of 0. */
typedef struct ss_start_arguments {
  starsolve_scalar scalar; /* f32 or f64 */
  int64_t rows;            /* perhaps 0 */
  bool adds, has_identity, gives_dot;
  bool adds_dot; /* on a GPU, with `has_identity`: the sum is added to the number */
} ss_start_arguments;

SS_CUDA_IMPLEMENTATION(ss_start_cuda);

#endif
