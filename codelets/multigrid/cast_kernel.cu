// The CUDA kernel of cast.
#include "codelets/common/reduce.cuh"
#include "codelets/multigrid/cast_arguments.h"

using namespace ss;

namespace {

constexpr int32_t threads = 256, rows_per_thread = 4;

template <typename From, typename To>
__global__ void cast(ss_cast_arguments task, const From *__restrict__ x, To *__restrict__ y) {
  const int64_t first = int64_t{blockIdx.x} * threads * rows_per_thread + threadIdx.x;
#pragma unroll
  for (int32_t k = 0; k < rows_per_thread; k++) {
    const int64_t i = first + k * threads;
    if (i < task.rows)
      y[i] = static_cast<To>(task.scale * x[i]);
  }
}

template <typename From>
void launch(const ss_cast_arguments &task, const From *x, void *y, cudaStream_t stream) {
  const int32_t blocks = blocks_of(task.rows, threads * rows_per_thread);
  if (task.to == STARSOLVE_F32)
    cast<<<blocks, threads, 0, stream>>>(task, x, static_cast<float *>(y));
  else
    cast<<<blocks, threads, 0, stream>>>(task, x, static_cast<double *>(y));
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_cast_cuda) {
  const auto &task = *static_cast<const ss_cast_arguments *>(arguments);
  if (task.from == STARSOLVE_F32)
    launch(task, static_cast<const float *>(buffers[0]), buffers[1], ss_device_stream(worker));
  else
    launch(task, static_cast<const double *>(buffers[0]), buffers[1], ss_device_stream(worker));
  return STARSOLVE_SUCCESS;
}
