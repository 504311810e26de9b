/* What the CPU and CUDA sides of the vector codelets share. */
#ifndef SS_CODELETS_VECTOR_ARGUMENTS_H
#define SS_CODELETS_VECTOR_ARGUMENTS_H

#include "codelets/sparse/arguments.h"

typedef struct ss_fill_arguments {
  starsolve_scalar scalar;
  int64_t count;
  ss_number value;
} ss_fill_arguments;

typedef struct ss_copy_arguments {
  int64_t bytes;
} ss_copy_arguments;

typedef struct ss_convert_arguments {
  int64_t reals, columns; /* real numbers in a column */
  double scale;
  bool widen, has_norms;
} ss_convert_arguments;

SS_SHARED double ss_convert_scale(ss_convert_arguments task, const ss_residual_norms *norms,
                                  int64_t column) {
  const double norm = norms && norms[column].residual >= DBL_MIN ? norms[column].residual : 1;
  return task.widen ? task.scale * norm : task.scale / norm;
}

SS_CUDA_IMPLEMENTATION(ss_convert_cuda);
SS_CUDA_IMPLEMENTATION(ss_fill_cuda);
SS_CUDA_IMPLEMENTATION(ss_copy_cuda);

#endif
