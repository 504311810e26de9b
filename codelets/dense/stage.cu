// The CUDA side of stage.
#include "codelets/common/largest.cuh"
#include "codelets/dense/stage.h"

#include <algorithm>

using namespace ss;

namespace {

constexpr int32_t threads = 256, most_blocks = 512;

__global__ void find_peak(int64_t count, const double *x, double *peak) {
  uint64_t largest = 0;
  for (int64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads)
    largest = max(largest, bits_of(x[i]));
  raise_to(peak, largest);
}

__global__ void change_precision(ss_stage_arguments task, const void *x, void *y,
                                 const double *peak) {
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i >= task.count)
    return;
  const double unit = ss_stage_unit(*peak);
  if (task.how == SS_STAGING_NARROW)
    static_cast<float *>(y)[i] = static_cast<float>(static_cast<const double *>(x)[i] / unit);
  else
    static_cast<double *>(y)[i] = task.scale * unit * static_cast<const float *>(x)[i];
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_stage_cuda) {
  const auto &task = *static_cast<const ss_stage_arguments *>(arguments);
  const cudaStream_t stream = ss_device_stream(worker);
  if (task.count == 0)
    return STARSOLVE_SUCCESS;
  if (task.how == SS_STAGING_COPY)
    return ss_device_check(
        cudaMemcpyAsync(buffers[1], buffers[0], task.count, cudaMemcpyDeviceToDevice, stream));
  const int32_t blocks = blocks_of(task.count, threads);
  auto *peak = static_cast<double *>(buffers[2]);
  if (task.how == SS_STAGING_NARROW) {
    SS_CHECK(ss_device_check(cudaMemsetAsync(peak, 0, sizeof *peak, stream)));
    find_peak<<<std::min(blocks, most_blocks), threads, 0, stream>>>(
        task.count, static_cast<const double *>(buffers[0]), peak);
  }
  change_precision<<<blocks, threads, 0, stream>>>(task, buffers[0], buffers[1], peak);
  return STARSOLVE_SUCCESS;
}
