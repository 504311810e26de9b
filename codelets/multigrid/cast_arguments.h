/* What the CPU and CUDA sides of the codelet cast share. */
#ifndef SS_CODELETS_MULTIGRID_CAST_ARGUMENTS_H
#define SS_CODELETS_MULTIGRID_CAST_ARGUMENTS_H

#include "codelets/common/portable.h"

typedef struct ss_cast_arguments {
  starsolve_scalar from, to; /* f32 or f64 */
  int64_t rows;
  double scale;
} ss_cast_arguments;

SS_CUDA_IMPLEMENTATION(ss_cast_cuda);

#endif
