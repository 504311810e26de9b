// The CUDA kernels of convert: y = factor x between precisions, and the norm max |x(i)|.
#include "codelets/common/largest.cuh"
#include "codelets/vector/convert.h"

#include <algorithm>

using namespace ss;

namespace {

constexpr int32_t threads = 256, reals_per_thread = 4, most_norm_blocks = 512;

__global__ void find_norm(int64_t count, const double *x, double *norm) {
  uint64_t largest = 0;
  for (int64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads)
    largest = max(largest, bits_of(x[i]));
  raise_to(norm, largest);
}

template <typename From, typename To>
__global__ void change_precision(ss_conversion task, const From *__restrict__ x, To *__restrict__ y,
                                 const double *norms) {
  const int64_t first = int64_t{blockIdx.x} * threads * reals_per_thread + threadIdx.x;
  for (int64_t column = blockIdx.y; column < task.columns; column += gridDim.y) {
    const double factor = ss_conversion_factor(task, norms, column);
#pragma unroll
    for (int32_t k = 0; k < reals_per_thread; k++) {
      const int64_t row = first + k * threads, i = column * task.reals + row;
      if (row < task.reals)
        y[i] = static_cast<To>(task.adds ? y[i] + factor * x[i] : factor * x[i]);
    }
  }
}

template <typename From>
void launch(const ss_conversion &task, const From *x, void *y, const double *norms,
            cudaStream_t stream) {
  const dim3 blocks(blocks_of(task.reals, threads * reals_per_thread),
                    std::min<int64_t>(task.columns, 65535));
  if (task.to_single)
    change_precision<<<blocks, threads, 0, stream>>>(task, x, static_cast<float *>(y), norms);
  else
    change_precision<<<blocks, threads, 0, stream>>>(task, x, static_cast<double *>(y), norms);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_convert_cuda) {
  const auto &task = *static_cast<const ss_conversion *>(arguments);
  const cudaStream_t stream = ss_device_stream(worker);
  auto *norms = static_cast<double *>(task.normalization == SS_NO_NORM ? nullptr : buffers[2]);
  if (task.reals == 0 || task.columns == 0)
    return STARSOLVE_SUCCESS;
  if (task.normalization == SS_OVER_NEW_NORM) {
    SS_CHECK(ss_device_check(cudaMemsetAsync(norms, 0, sizeof *norms, stream)));
    const int32_t blocks = blocks_of(task.reals, threads);
    find_norm<<<std::min(blocks, most_norm_blocks), threads, 0, stream>>>(
        task.reals, static_cast<const double *>(buffers[0]), norms);
  }
  if (task.from_single)
    launch(task, static_cast<const float *>(buffers[0]), buffers[1], norms, stream);
  else
    launch(task, static_cast<const double *>(buffers[0]), buffers[1], norms, stream);
  return STARSOLVE_SUCCESS;
}
