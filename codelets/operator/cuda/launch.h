/* A generated kernel, loaded on every GPU of the runtime. */
#ifndef SS_CODELETS_OPERATOR_CUDA_LAUNCH_H
#define SS_CODELETS_OPERATOR_CUDA_LAUNCH_H

#include "codelets/operator/generated.h"
#include "src/runtime/compile_cuda.h"
#include "src/runtime/runtime.h"

struct ss_cuda_kernel {
  int32_t input_count, output_count;
  int32_t cells, threads, shared_bytes; /* of a thread block */
  bool clears;                          /* it has clearing.cuh */
  int32_t devices;
  ss_cuda_module modules[SS_MOST_DEVICES];
};

#endif
