// The CUDA kernel of codelets/operator/start.h.
#include "codelets/operator/start.h"

#include "codelets/common/reduce.cuh"

using namespace ss;

namespace {

constexpr int32_t threads = 256, unrolled = 4;

// From the last row to the first, so that the cache has the rows that the first cells add to.
template <typename T>
__global__ void __launch_bounds__(threads)
    start(int64_t rows, bool adds, T *__restrict__ y, const T *__restrict__ x,
          const uint32_t *__restrict__ mask, ss_number *dot, ss_device_scratch *scratch) {
  constexpr int64_t run = threads * unrolled;
  double sum[1] = {};
  for (int64_t base = ((rows - 1) / run - blockIdx.x) * run; base >= 0; base -= gridDim.x * run) {
    bool kept[unrolled];
    T values[unrolled];
#pragma unroll
    for (int32_t k = 0; k < unrolled; k++) {
      const int64_t row = base + k * threads + threadIdx.x;
      kept[k] = row < rows && mask[row >> 5] >> (row & 31) & 1;
      values[k] = kept[k] ? x[row] : 0;
    }
#pragma unroll
    for (int32_t k = 0; k < unrolled; k++) {
      const int64_t row = base + k * threads + threadIdx.x;
      sum[0] += double{values[k]} * values[k];
      if (adds ? kept[k] : row < rows)
        y[row] = adds ? y[row] + values[k] : values[k];
    }
  }
  if (dot && grid_sum(sum, scratch))
    *dot = {sum[0], 0};
}

template <typename T>
void launch(const ss_start_arguments &task, void *const *buffers, ss_number *dot,
            ss_device_worker *worker) {
  const int32_t blocks =
      min(blocks_of(task.rows, threads * unrolled), ss_device_processors(worker) * 8);
  start<<<blocks, threads, 0, ss_device_stream(worker)>>>(
      task.rows, task.adds, static_cast<T *>(buffers[0]), static_cast<const T *>(buffers[1]),
      static_cast<const uint32_t *>(buffers[2]), dot, ss_device_get_scratch(worker));
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_start_cuda) {
  const auto &task = *static_cast<const ss_start_arguments *>(arguments);
  auto *dot = static_cast<ss_number *>(task.gives_dot ? buffers[task.keeps ? 3 : 1] : nullptr);
  cudaStream_t stream = ss_device_stream(worker);
  if (task.keeps && task.rows > 0) {
    (task.scalar == STARSOLVE_F32 ? launch<float> : launch<double>)(task, buffers, dot, worker);
    return STARSOLVE_SUCCESS;
  }
  if (dot)
    SS_CHECK(ss_device_check(cudaMemsetAsync(dot, 0, sizeof *dot, stream)));
  if (task.adds || task.rows == 0)
    return STARSOLVE_SUCCESS;
  return ss_device_check(
      cudaMemsetAsync(buffers[0], 0, task.rows * ss_scalar_size(task.scalar), stream));
}
