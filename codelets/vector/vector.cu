// The CUDA kernels of the elementwise operations, with a thread for each row.
#include "codelets/vector/panels.cuh"

#include <algorithm>
#include <cstring>

using namespace ss;

namespace {

constexpr int32_t threads = 256;

template <typename Body>
__device__ __forceinline__ void for_each_value(const ss_panel_shape &shape, Body body) {
  const int64_t row = static_cast<int64_t>(blockIdx.x) * threads + threadIdx.x;
  for (int64_t column = blockIdx.y; column < shape.columns && row < shape.rows; column += gridDim.y)
    body(row, column);
}

template <typename... Extras>
starsolve_status launch(void (*kernel)(Panels, Extras...), const ss_panel_shape &shape,
                        void *const *buffers, ss_device_worker *worker, Extras... extras) {
  const dim3 blocks(blocks_of(shape.rows, threads), std::min<int64_t>(shape.columns, 65535));
  if (shape.rows > 0 && shape.columns > 0)
    kernel<<<blocks, threads, 0, ss_device_stream(worker)>>>(panels_of(shape, buffers), extras...);
  return STARSOLVE_SUCCESS;
}

// Calls `body` with a zero of a type that has the size of `scalar`.
template <typename Body>
starsolve_status dispatch_size(starsolve_scalar scalar, Body body) {
  switch (ss_scalar_size(scalar)) {
  case 1:
    return body(uint8_t{});
  case 4:
    return body(uint32_t{});
  case 8:
    return body(uint64_t{});
  default:
    return body(ulonglong2{});
  }
}

template <typename T>
__global__ void fill(const __grid_constant__ Panels panels, T value) {
  for_each_value(panels.shape, [&](int64_t i, int64_t j) { panels.at<T>(0, i, j) = value; });
}

template <typename T>
__global__ void copy(const __grid_constant__ Panels panels) {
  for_each_value(panels.shape,
                 [&](int64_t i, int64_t j) { panels.at<T>(0, i, j) = panels.at<T>(1, i, j); });
}

template <typename T>
struct Coefficients {
  T of[SS_MOST_TERMS];
};

template <typename T>
__global__ void combine(const __grid_constant__ Panels panels,
                        const __grid_constant__ Coefficients<T> a) {
  for_each_value(panels.shape, [&](int64_t i, int64_t j) {
    T sum = a.of[0] * panels.at<T>(1, i, j);
#pragma unroll
    for (int32_t k = 1; k < SS_MOST_TERMS; k++)
      if (k + 1 < panels.shape.count)
        sum = sum + a.of[k] * panels.at<T>(k + 1, i, j);
    panels.at<T>(0, i, j) = sum;
  });
}

template <typename T>
__global__ void pointwise(const __grid_constant__ Panels panels, ss_pointwise operation) {
  for_each_value(panels.shape, [&](int64_t i, int64_t j) {
    const T x = panels.at<T>(1, i, j), y = panels.at<T>(2, i, j);
    T &w = panels.at<T>(0, i, j);
    if (operation == SS_MULTIPLY) {
      w = x * y;
    } else if (operation == SS_INVERT_CONJUGATE) {
      const double size = magnitude(x),
                   least = sizeof(Real<T>) == sizeof(float) ? FLT_MIN : DBL_MIN;
      w = size < least ? T{} : convert<T>(convert<Wide<T>>(x) * (1 / size) * (1 / size));
    } else if constexpr (Traits<T>::is_complex) {
      const ss_number quotient = ss_number_divide({x.re, x.im}, {y.re, y.im});
      w = convert<T>(Complex<double>{quotient.real, quotient.imaginary});
    } else {
      w = x / y;
    }
  });
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_fill_cuda) {
  const auto &task = *static_cast<const ss_fill_arguments *>(arguments);
  return dispatch_size(task.shape.scalar, [&](auto value) {
    std::memcpy(&value, task.pattern, sizeof value);
    return launch(fill<decltype(value)>, task.shape, buffers, worker, value);
  });
}

SS_CUDA_IMPLEMENTATION(ss_copy_cuda) {
  const auto &shape = *static_cast<const ss_panel_shape *>(arguments);
  if (shape.columns == 1 && buffers[0] != buffers[1])
    return ss_device_check(cudaMemcpyAsync(buffers[0], buffers[1],
                                           shape.rows * ss_scalar_size(shape.scalar),
                                           cudaMemcpyDeviceToDevice, ss_device_stream(worker)));
  return dispatch_size(shape.scalar, [&](auto zero) {
    return launch(copy<decltype(zero)>, shape, buffers, worker);
  });
}

SS_CUDA_IMPLEMENTATION(ss_combine_cuda) {
  const auto &task = *static_cast<const ss_combine_arguments *>(arguments);
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    Coefficients<T> a = {};
    for (int32_t k = 0; k < SS_MOST_TERMS; k++)
      a.of[k] = convert<T>(Complex<double>{task.a[k].real, task.a[k].imaginary});
    return launch(combine<T>, task.shape, buffers, worker, a);
  });
}

SS_CUDA_IMPLEMENTATION(ss_pointwise_cuda) {
  const auto &task = *static_cast<const ss_pointwise_arguments *>(arguments);
  return dispatch(task.shape.scalar, [&](auto zero) {
    return launch(pointwise<decltype(zero)>, task.shape, buffers, worker, task.operation);
  });
}
