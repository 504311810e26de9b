// The CUDA side of dots and norm: a launch for each column, whose shape depends only on the rows.
#include "codelets/common/largest.cuh"
#include "codelets/common/reduce.cuh"
#include "codelets/vector/panels.cuh"

#include <algorithm>

using namespace ss;

namespace {

constexpr int32_t threads = 256;

int32_t blocks_for(int64_t rows) {
  return std::clamp(blocks_of(rows, 4 * threads), 1, 1024);
}

template <typename Body>
__device__ __forceinline__ void for_each_row(int64_t rows, Body body) {
  const int64_t step = static_cast<int64_t>(gridDim.x) * threads;
#pragma unroll 4
  for (int64_t i = blockIdx.x * threads + threadIdx.x; i < rows; i += step)
    body(i);
}

template <typename T, int32_t Terms>
__global__ void dots(const __grid_constant__ Panels panels, int64_t column, double *results,
                     ss_device_scratch *scratch) {
  constexpr int32_t parts = Traits<T>::is_complex ? 2 : 1;
  const int32_t terms = Terms == 1 ? 1 : panels.shape.count - 1;
  double sums[Terms * parts] = {};
  for_each_row(panels.shape.rows, [&](int64_t i) {
    const auto y = convert<Wide<T>>(panels.at<T>(0, i, column));
#pragma unroll
    for (int32_t k = 0; k < Terms; k++)
      if (k < terms) {
        const auto product = ss::conj(convert<Wide<T>>(panels.at<T>(k + 1, i, column))) * y;
        sums[k * parts] += re(product);
        if constexpr (parts == 2)
          sums[k * parts + 1] += im(product);
      }
  });
  if (!grid_sum(sums, scratch))
    return;
#pragma unroll
  for (int32_t k = 0; k < Terms * parts; k++)
    if (k / parts < terms)
      results[(k / parts * panels.shape.columns + column) * parts + k % parts] = sums[k];
}

// NaN if either part is.
template <typename T>
__device__ double magnitude_or_nan(T value) {
  return isnan(re(value)) || isnan(im(value)) ? nan("") : magnitude(value);
}

__device__ void add_square(double value, double (&sums)[SS_NORM_SUMS]) {
  const double size = fabs(value), down = size * (1 / SS_SQUARES_SCALE),
               up = size * SS_SQUARES_SCALE;
  if (size > SS_SQUARES_UPPER)
    sums[SS_SQUARES_LARGE] += down * down;
  else if (size < SS_SQUARES_LOWER)
    sums[SS_SQUARES_SMALL] += up * up;
  else
    sums[SS_SQUARES_MIDDLE] += size * size;
}

template <typename T, bool Squares>
__global__ void add_up(const T *x, int64_t rows, double *results, ss_device_scratch *scratch) {
  double sums[SS_NORM_SUMS] = {};
  for_each_row(rows, [&](int64_t i) {
    if constexpr (Squares)
      add_square(x[i], sums);
    else
      sums[0] += magnitude_or_nan(x[i]);
  });
  if (grid_sum(sums, scratch))
    for (int32_t k = 0; k < SS_NORM_SUMS; k++)
      results[k] = sums[k];
}

template <typename T>
__global__ void find_greatest(const T *x, int64_t rows, double *result) {
  uint64_t bits = 0;
  for_each_row(rows, [&](int64_t i) { bits = max(bits, bits_of(magnitude_or_nan(x[i]))); });
  raise_to(result, bits);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_dots_cuda) {
  const auto &shape = *static_cast<const ss_panel_shape *>(arguments);
  return dispatch(shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    const auto kernel = shape.count == 2 ? dots<T, 1> : dots<T, SS_MOST_TERMS>;
    for (int64_t j = 0; j < shape.columns; j++)
      kernel<<<blocks_for(shape.rows), threads, 0, ss_device_stream(worker)>>>(
          panels_of(shape, buffers), j, static_cast<double *>(buffers[shape.count]),
          ss_device_get_scratch(worker));
    return STARSOLVE_SUCCESS;
  });
}

SS_CUDA_IMPLEMENTATION(ss_norm_cuda) {
  const auto &task = *static_cast<const ss_norm_arguments *>(arguments);
  const int64_t rows = task.shape.rows, reals = rows * ss_scalar_parts(task.shape.scalar);
  const cudaStream_t stream = ss_device_stream(worker);
  ss_device_scratch *scratch = ss_device_get_scratch(worker);
  if (task.norm == STARSOLVE_NORM_INFINITY)
    SS_CHECK(ss_device_check(cudaMemsetAsync(
        buffers[1], 0, task.shape.columns * SS_NORM_SUMS * sizeof(double), stream)));
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    for (int64_t j = 0; j < task.shape.columns; j++) {
      const T *x = static_cast<const T *>(buffers[0]) + j * task.shape.strides[0];
      double *sums = static_cast<double *>(buffers[1]) + j * SS_NORM_SUMS;
      if (task.norm == STARSOLVE_NORM_INFINITY)
        find_greatest<<<blocks_for(rows), threads, 0, stream>>>(x, rows, sums);
      else if (task.norm == STARSOLVE_NORM_1)
        add_up<T, false><<<blocks_for(rows), threads, 0, stream>>>(x, rows, sums, scratch);
      else
        add_up<Real<T>, true><<<blocks_for(reals), threads, 0, stream>>>(
            reinterpret_cast<const Real<T> *>(x), reals, sums, scratch);
    }
    return STARSOLVE_SUCCESS;
  });
}
