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

  __device__ void finish(int64_t vector, const State &found) const {
    raise_norms(&norms[vector], found);
  }
};

} // namespace

SS_CUDA_IMPLEMENTATION(ss_residual_cuda) {
  const auto &task = *static_cast<const ss_residual_arguments *>(arguments);
  const cudaStream_t stream = ss_device_stream(worker);
  return dispatch(task.shape.scalar, [&](auto zero) -> starsolve_status {
    using T = decltype(zero);
    const T *x = static_cast<const T *>(buffers[3]);
    const Residual<T> output = {static_cast<const T *>(buffers[5]), static_cast<T *>(buffers[4]),
                                static_cast<ss_residual_norms *>(buffers[6]), task.shape.rows,
                                task.job};
    SS_CHECK(begin_norms(task.shape.rows, task.job.vectors, x, output.norms, stream));
    if (task.job.vectors == 1)
      launch_row_sums<1>(task.shape, buffers, x, 1, output, stream);
    else
      launch_row_sums<4>(task.shape, buffers, x, task.job.vectors, output, stream);
    return STARSOLVE_SUCCESS;
  });
}
