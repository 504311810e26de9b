/* A generated kernel, loaded on every GPU of the runtime. */
#ifndef SS_CODELETS_OPERATOR_CUDA_LAUNCH_H
#define SS_CODELETS_OPERATOR_CUDA_LAUNCH_H

#include "codelets/operator/generated.h"
#include "src/jit/nvrtc.h"
#include "src/task/runtime/machine.h"

typedef enum ss_cuda_workload {
  SS_CUDA_STREAMING, /* data at the points passes through the cache */
  SS_CUDA_COMPUTING,
  SS_CUDA_LIGHT /* one number at a point, so that a batch is too short to be assigned dynamically */
} ss_cuda_workload;

struct ss_cuda_kernel {
  int32_t input_count, output_count;
  int32_t cells, threads, shared_bytes; /* of a thread block */
  bool clears;                          /* it has clearing.cuh */
  ss_cuda_workload workload;
  int32_t devices;
  ss_cuda_module modules[SS_MOST_DEVICES];
};

#endif
