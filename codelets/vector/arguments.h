/* What the CPU and CUDA sides of the vector codelets share. */
#ifndef SS_CODELETS_VECTOR_ARGUMENTS_H
#define SS_CODELETS_VECTOR_ARGUMENTS_H

#include "codelets/common/portable.h"

typedef struct ss_fill_arguments {
  starsolve_scalar scalar;
  int64_t count;
  ss_number value;
} ss_fill_arguments;

typedef struct ss_copy_arguments {
  int64_t bytes;
} ss_copy_arguments;

SS_CUDA_IMPLEMENTATION(ss_fill_cuda);
SS_CUDA_IMPLEMENTATION(ss_copy_cuda);

#endif
