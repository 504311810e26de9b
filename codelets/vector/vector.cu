// The CUDA side of fill, copy and convert.
#include "codelets/common/scalar.cuh"
#include "codelets/vector/arguments.h"

using namespace ss;

namespace {

constexpr int32_t threads = 256;

template <typename T>
__global__ void fill(T *x, int64_t count, T value) {
  const int64_t i = static_cast<int64_t>(blockIdx.x) * threads + threadIdx.x;
  if (i < count)
    x[i] = value;
}

__global__ void change_precision(ss_convert_arguments task, const void *x, void *y,
                                 const ss_residual_norms *norms) {
  const int64_t i = static_cast<int64_t>(blockIdx.x) * threads + threadIdx.x;
  if (i >= task.reals * task.columns)
    return;
  const double scale = ss_convert_scale(task, norms, i / task.reals);
  if (task.widen)
    static_cast<double *>(y)[i] += scale * static_cast<const float *>(x)[i];
  else
    static_cast<float *>(y)[i] = static_cast<float>(scale * static_cast<const double *>(x)[i]);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_convert_cuda) {
  const auto &task = *static_cast<const ss_convert_arguments *>(arguments);
  const int32_t blocks = blocks_of(task.reals * task.columns, threads);
  if (blocks > 0)
    change_precision<<<blocks, threads, 0, ss_device_stream(worker)>>>(
        task, buffers[0], buffers[1],
        static_cast<const ss_residual_norms *>(task.has_norms ? buffers[2] : nullptr));
  return STARSOLVE_SUCCESS;
}

SS_CUDA_IMPLEMENTATION(ss_fill_cuda) {
  const auto &task = *static_cast<const ss_fill_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    using T = decltype(zero);
    const T value = convert<T>(Complex<double>{task.value.real, task.value.imaginary});
    if (task.count > 0)
      fill<<<blocks_of(task.count, threads), threads, 0, ss_device_stream(worker)>>>(
          static_cast<T *>(buffers[0]), task.count, value);
    return STARSOLVE_SUCCESS;
  });
}

SS_CUDA_IMPLEMENTATION(ss_copy_cuda) {
  const auto &task = *static_cast<const ss_copy_arguments *>(arguments);
  return ss_device_check(cudaMemcpyAsync(buffers[1], buffers[0], task.bytes,
                                         cudaMemcpyDeviceToDevice, ss_device_stream(worker)));
}
