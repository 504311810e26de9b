/* The first step of an application: y is set to zero, but for the rows of the identity. */
#ifndef SS_CODELETS_OPERATOR_START_H
#define SS_CODELETS_OPERATOR_START_H

#include "codelets/common/portable.h"

/* Buffers: y; then, if it `has_identity` some rows, x and their mask; then, if it `gives_dot`, an
 * ss_number. Row i is kept if bit i % 32 of the uint32_t mask[i / 32] is set.
 *
 * y[i] = (adds ? y[i] : 0) + (kept ? x[i] : 0), and the number is set to the sum of x[i]^2 over the
 * kept rows, with an imaginary part of 0. */
typedef struct ss_start_arguments {
  starsolve_scalar scalar; /* f32 or f64 */
  int64_t rows;            /* perhaps 0 */
  bool adds, has_identity, gives_dot;
  bool adds_dot; /* on a GPU, with `has_identity`: the sum is added to the number */
} ss_start_arguments;

SS_CUDA_IMPLEMENTATION(ss_start_cuda);

#endif
