// The CUDA kernel of coarse_sizes, with a warp for each row.
#include "codelets/common/launch.cuh"
#include "codelets/common/reduce.cuh"
#include "codelets/precond/arguments.h"
#include "codelets/sparse/arguments.h"

using namespace ss;

namespace {

constexpr int32_t warps = 8;

template <typename T>
__global__ void coarse_sizes(ss_coarse_sizes_arguments task, const int32_t *start,
                             const int32_t *index, const T *restriction, const T *fine_sizes,
                             const int32_t *coarse_start, const int32_t *coarse_index, T *coarse,
                             T *sizes) {
  const int64_t i = int64_t{blockIdx.x} * warps + threadIdx.y;
  if (i >= task.rows)
    return;
  double weights = 0, sum = 0;
  for (int64_t p = int64_t{start[i]} + threadIdx.x; p < start[i + 1]; p += warp_size) {
    const double weight = re(conj(restriction[p]) * restriction[p]);
    weights += weight;
    sum += weight * fabs(static_cast<double>(re(fine_sizes[index[p]])));
  }
  for (int32_t distance = warp_size / 2; distance > 0; distance /= 2) {
    weights += __shfl_down_sync(~0u, weights, distance);
    sum += __shfl_down_sync(~0u, sum, distance);
  }
  if (threadIdx.x > 0)
    return;
  const double size = ss_coarse_size(sum, weights);
  const auto row = static_cast<int32_t>(i);
  const int32_t p = ss_csr_find(coarse_start, coarse_index, row, row);
  sizes[i] = convert<T>(size);
  if (p >= 0 && ss_is_null(task.null, re(coarse[p]), size))
    coarse[p] = convert<T>(size);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_coarse_sizes_cuda) {
  const auto &task = *static_cast<const ss_coarse_sizes_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return launch_kernel(coarse_sizes<decltype(zero)>, blocks_of(task.rows, warps),
                         dim3(warp_size, warps), worker, task, buffers[0], buffers[1], buffers[2],
                         buffers[3], buffers[4], buffers[5], buffers[6], buffers[7]);
  });
}
