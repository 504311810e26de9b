// The CUDA kernel of residual: r = b - A x and its norms, from the row sums of row_sums.cuh.
#include "codelets/common/residual.cuh"
#include "codelets/sparse/row_sums.cuh"

using namespace ss;

namespace {

template <typename T>
struct Residual {
  using W = Wide<T>;
  using State = ss_residual_norms;
  static constexpr bool measures = true;
  const T *b;
  T *r;
  ss_residual_norms *norms;
  int32_t rows;
  ss_residual_job job;

  __device__ void store(int64_t vector, int64_t row, RowSums<W> sums, State &found) const {
    const ss_residual_limits limits = limits_of<T>(rows, &norms[vector]);
    const W given = convert<W>(b[vector * rows + row]);
    const W result =
        job.perturbs ? with_sign_of(given, limits.epsilon * sums.products) : given - sums.sum;
    ss_residual_add_row(&found, {magnitude(result), magnitude(given), sums.products, sums.size},
                        limits);
    r[vector * rows + row] = convert<T>(result);
  }

  // All blocks raise the same few numbers, so each does that once, and for all of them together.
  __device__ void finish(int64_t vector, const State &found) const {
    constexpr int32_t warps = row_threads / warp_size;
    __shared__ uint64_t of_warp[warps][SS_RESIDUAL_NORMS];
    const auto *own = reinterpret_cast<const double *>(&found);
    __syncthreads();
#pragma unroll
    for (int32_t k = 0; k < SS_RESIDUAL_NORMS; k++) {
      const uint64_t largest = warp_largest(bits_of(own[k]));
      if (threadIdx.x % warp_size == 0)
        of_warp[threadIdx.x / warp_size][k] = largest;
    }
    __syncthreads();
    if (threadIdx.x >= SS_RESIDUAL_NORMS)
      return;
    uint64_t largest = 0;
    for (const auto &warp : of_warp)
      largest = max(largest, warp[threadIdx.x]);
    raise_alone(reinterpret_cast<double *>(&norms[vector]) + threadIdx.x, largest);
  }
};

__global__ void copy_norms(const double *norms, double *copy) {
  await_earlier_launches();
  copy[threadIdx.x] = norms[threadIdx.x];
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_residual_cuda) {
  const auto &task = *static_cast<const ss_residual_arguments *>(arguments);
  return dispatch(task.shape.scalar, [&](auto zero) -> starsolve_status {
    using T = decltype(zero);
    const T *x = static_cast<const T *>(buffers[3]);
    const Residual<T> output = {static_cast<const T *>(buffers[5]), static_cast<T *>(buffers[4]),
                                static_cast<ss_residual_norms *>(buffers[6]), task.shape.rows,
                                task.job};
    begin_norms(task.shape.rows, task.job.vectors, x, output.norms, stream_of(worker));
    if (task.job.vectors == 1)
      launch_row_sums<1>(task.shape, task.longest_row, buffers, x, 1, output, worker);
    else
      launch_row_sums<4>(task.shape, task.longest_row, buffers, x, task.job.vectors, output,
                         worker);
    if (task.job.copy)
      launch_early(stream_of(worker), copy_norms, 1, SS_RESIDUAL_NORMS, 0,
                   static_cast<const double *>(buffers[6]),
                   reinterpret_cast<double *>(task.job.copy));
    return STARSOLVE_SUCCESS;
  });
}
