/* What the C and CUDA sides of warm_up share. */
#ifndef SS_CODELETS_WARM_UP_ARGUMENTS_H
#define SS_CODELETS_WARM_UP_ARGUMENTS_H

#include "codelets/common/pivots.h"

typedef struct ss_warm_up_arguments {
  starsolve_scalar scalar;
  ss_form form;
  bool panels; /* large fronts are likely, whose updates may need cuBLAS */
} ss_warm_up_arguments;

SS_CUDA_IMPLEMENTATION(ss_warm_up_cuda);

#endif
