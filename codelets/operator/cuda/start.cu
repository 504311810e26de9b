// Initializes an operator's output on a GPU: y = (y if it adds) + (x in the rows of the
// identity), and the sum of x^2 over those rows. start.h has the buffers.
#include "codelets/operator/start.h"

#include "codelets/common/reduce.cuh"

using namespace ss;

namespace {

constexpr int32_t threads = 128, words = 16, run = words * warp_size;

// A warp takes `words` words of the mask at a time, and has all their loads of x under way at once.
template <typename T>
__global__ void __launch_bounds__(threads)
    start(ss_start_arguments task, T *__restrict__ y, const T *__restrict__ x,
          const uint32_t *__restrict__ mask, ss_number *dot, ss_device_scratch *scratch) {
  const int32_t lane = threadIdx.x % warp_size;
  const int64_t warp = (int64_t{blockIdx.x} * threads + threadIdx.x) / warp_size;
  double sum[1] = {};
  for (int64_t base = warp * run; base < task.rows; base += int64_t{gridDim.x} * threads * words) {
    const bool has_word = task.has_identity && lane < words && base + lane * warp_size < task.rows;
    const uint32_t word = has_word ? mask[base / warp_size + lane] : 0;
    if (task.adds && !__any_sync(all_lanes, word))
      continue;
    bool is_identity[words];
    T values[words], olds[words];
#pragma unroll
    for (int32_t k = 0; k < words; k++) {
      const int64_t row = base + k * warp_size + lane;
      is_identity[k] = __shfl_sync(all_lanes, word, k) >> lane & 1 && row < task.rows;
      values[k] = is_identity[k] ? x[row] : 0;
      olds[k] = is_identity[k] && task.adds ? y[row] : 0;
    }
#pragma unroll
    for (int32_t k = 0; k < words; k++) {
      const int64_t row = base + k * warp_size + lane;
      sum[0] += double{values[k]} * values[k];
      if (task.adds ? is_identity[k] : row < task.rows)
        y[row] = olds[k] + values[k];
    }
  }
  if (dot && (task.has_identity ? grid_sum(sum, scratch) : blockIdx.x + threadIdx.x == 0))
    *dot = {task.adds_dot ? dot->real + sum[0] : sum[0], 0};
}

template <typename T>
void launch(const ss_start_arguments &task, void *const *buffers, ss_number *dot,
            ss_device_worker *worker) {
  const int32_t blocks =
      min(blocks_of(task.rows, threads * words), ss_device_processors(worker) * 8);
  start<<<blocks, threads, 0, ss_device_stream(worker)>>>(
      task, static_cast<T *>(buffers[0]),
      static_cast<const T *>(task.has_identity ? buffers[1] : nullptr),
      static_cast<const uint32_t *>(task.has_identity ? buffers[2] : nullptr), dot,
      ss_device_get_scratch(worker));
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_start_cuda) {
  const auto &task = *static_cast<const ss_start_arguments *>(arguments);
  auto *dot =
      static_cast<ss_number *>(task.gives_dot ? buffers[task.has_identity ? 3 : 1] : nullptr);
  cudaStream_t stream = ss_device_stream(worker);
  if (task.rows > 0 && (task.has_identity || (dot && !task.adds))) {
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
