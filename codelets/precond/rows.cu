// The CUDA kernels that give a thread to each row: reciprocal, relax, points, seed and project.
#include "codelets/common/reduce.cuh"
#include "codelets/precond/arguments.h"

#include <algorithm>

using namespace ss;

namespace {

constexpr int32_t threads = 256, most_blocks = 2048;

__device__ int64_t own_row() {
  return int64_t{blockIdx.x} * threads + threadIdx.x;
}

template <typename T>
__global__ void reciprocal(ss_reciprocal_arguments task, const T *diagonal, T *scale) {
  const int64_t i = own_row();
  if (i >= task.rows)
    return;
  const double size = magnitude(diagonal[i]);
  const double real = task.of_magnitudes ? 1 : re(diagonal[i]) / size;
  const double imaginary = task.of_magnitudes ? 0 : -im(diagonal[i]) / size;
  scale[i] = isinf(static_cast<Real<T>>(1 / size))
                 ? make<T>(1)
                 : convert<T>(make<Wide<T>>(real / size, imaginary / size));
}

template <typename T>
__global__ void relax(ss_relax_arguments task, const T *b, T *next, const T *scale,
                      const T *current, const T *product, const T *previous) {
  const int64_t i = own_row();
  if (i >= task.rows)
    return;
  const T now = current ? current[i] : T{}, before = previous ? previous[i] : T{};
  const T residual = b[i] - (product ? product[i] : T{}), factor = scale ? scale[i] : make<T>(1);
  next[i] = factor * residual * static_cast<Real<T>>(task.weight) +
            (now + (now - before) * static_cast<Real<T>>(task.momentum));
}

template <typename T>
__global__ void points(ss_points_arguments task, const T *inverses, const T *x, T *y) {
  const int64_t i = own_row();
  if (i >= task.rows)
    return;
  const int64_t first = i - i % task.size;
  const T *row = inverses + first * task.size + (i - first);
  T sum = {};
  for (int32_t j = 0; j < task.size; j++)
    sum = sum + row[j * task.size] * x[first + j];
  y[i] = sum;
}

template <typename T>
__global__ void seed(ss_seed_arguments task, T *v, const T *scale) {
  const int64_t i = own_row();
  if (i < task.rows)
    v[i] = convert<T>(ss_seed_at(task.first_row + i) / (scale ? sqrt(magnitude(scale[i])) : 1));
}

template <typename T>
__global__ void project(ss_project_arguments task, const T *source, const T *v, T *w, const T *u,
                        ss_number *sum, const T *scale, ss_device_scratch *scratch) {
  const T factor = convert<T>(Complex<double>{task.factor.real, task.factor.imaginary});
  double sums[2] = {0, 0};
  for (int64_t i = own_row(); i < task.rows; i += int64_t{gridDim.x} * threads) {
    const T value = source[i] - factor * v[i];
    w[i] = value;
    const Wide<T> term = conj(convert<Wide<T>>(u[i])) * (scale ? magnitude(scale[i]) : 1.0) *
                         convert<Wide<T>>(value);
    sums[0] += re(term);
    sums[1] += im(term);
  }
  if (grid_sum(sums, scratch))
    *sum = {sums[0], sums[1]};
}

// Calls launch(zero of the type, thread blocks, stream), with a thread for each row.
template <typename Arguments, typename Launch>
starsolve_status over_rows(const Arguments &task, ss_device_worker *worker, Launch launch) {
  const int32_t blocks = task.rows > 0 ? blocks_of(task.rows, threads) : 1;
  dispatch(task.scalar, [&](auto zero) { launch(zero, blocks, ss_device_stream(worker)); });
  return STARSOLVE_SUCCESS;
}

template <typename T>
T *buffer(void *const *buffers, int32_t index, bool present = true) {
  return present ? static_cast<T *>(buffers[index]) : nullptr;
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_reciprocal_cuda) {
  const auto &task = *static_cast<const ss_reciprocal_arguments *>(arguments);
  return over_rows(task, worker, [&](auto zero, int32_t blocks, cudaStream_t stream) {
    using T = decltype(zero);
    reciprocal<T>
        <<<blocks, threads, 0, stream>>>(task, buffer<T>(buffers, 0), buffer<T>(buffers, 1));
  });
}

SS_CUDA_IMPLEMENTATION(ss_relax_cuda) {
  const auto &task = *static_cast<const ss_relax_arguments *>(arguments);
  return over_rows(task, worker, [&](auto zero, int32_t blocks, cudaStream_t stream) {
    using T = decltype(zero);
    relax<T><<<blocks, threads, 0, stream>>>(
        task, buffer<T>(buffers, 0), buffer<T>(buffers, 1), buffer<T>(buffers, 2, task.scaled),
        buffer<T>(buffers, 2 + task.scaled, task.has_current),
        buffer<T>(buffers, 3 + task.scaled, task.has_current),
        buffer<T>(buffers, 4 + task.scaled, task.has_previous));
  });
}

SS_CUDA_IMPLEMENTATION(ss_points_cuda) {
  const auto &task = *static_cast<const ss_points_arguments *>(arguments);
  return over_rows(task, worker, [&](auto zero, int32_t blocks, cudaStream_t stream) {
    using T = decltype(zero);
    points<T><<<blocks, threads, 0, stream>>>(task, buffer<T>(buffers, 0), buffer<T>(buffers, 1),
                                              buffer<T>(buffers, 2));
  });
}

SS_CUDA_IMPLEMENTATION(ss_seed_cuda) {
  const auto &task = *static_cast<const ss_seed_arguments *>(arguments);
  return over_rows(task, worker, [&](auto zero, int32_t blocks, cudaStream_t stream) {
    using T = decltype(zero);
    seed<T><<<blocks, threads, 0, stream>>>(task, buffer<T>(buffers, 0),
                                            buffer<T>(buffers, 1, task.scaled));
  });
}

SS_CUDA_IMPLEMENTATION(ss_project_cuda) {
  const auto &task = *static_cast<const ss_project_arguments *>(arguments);
  return over_rows(task, worker, [&](auto zero, int32_t blocks, cudaStream_t stream) {
    using T = decltype(zero);
    project<T><<<std::min(blocks, most_blocks), threads, 0, stream>>>(
        task, buffer<T>(buffers, 0), buffer<T>(buffers, 1), buffer<T>(buffers, 2),
        buffer<T>(buffers, 3), buffer<ss_number>(buffers, 4), buffer<T>(buffers, 5, task.scaled),
        ss_device_get_scratch(worker));
  });
}
