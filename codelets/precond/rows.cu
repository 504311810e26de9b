// The CUDA kernels that give a thread to each row: reciprocal, relax, points, seed and project.
#include "codelets/common/launch.cuh"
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

template <typename Kernel, typename Task, typename... Buffers>
starsolve_status over_rows(Kernel kernel, ss_device_worker *worker, Task task, Buffers... buffers) {
  return launch_kernel(kernel, blocks_of(task.rows, threads), threads, worker, task, buffers...);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_reciprocal_cuda) {
  const auto &task = *static_cast<const ss_reciprocal_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return over_rows(reciprocal<decltype(zero)>, worker, task, buffers[0], buffers[1]);
  });
}

SS_CUDA_IMPLEMENTATION(ss_relax_cuda) {
  const auto &task = *static_cast<const ss_relax_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return over_rows(relax<decltype(zero)>, worker, task, buffers[0], buffers[1],
                     buffer_if(task.scaled, buffers, 2),
                     buffer_if(task.has_current, buffers, 2 + task.scaled),
                     buffer_if(task.has_current, buffers, 3 + task.scaled),
                     buffer_if(task.has_previous, buffers, 4 + task.scaled));
  });
}

SS_CUDA_IMPLEMENTATION(ss_points_cuda) {
  const auto &task = *static_cast<const ss_points_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return over_rows(points<decltype(zero)>, worker, task, buffers[0], buffers[1], buffers[2]);
  });
}

SS_CUDA_IMPLEMENTATION(ss_seed_cuda) {
  const auto &task = *static_cast<const ss_seed_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return over_rows(seed<decltype(zero)>, worker, task, buffers[0],
                     buffer_if(task.scaled, buffers, 1));
  });
}

// Without rows one block still runs, to write a sum of zero.
SS_CUDA_IMPLEMENTATION(ss_project_cuda) {
  const auto &task = *static_cast<const ss_project_arguments *>(arguments);
  const int32_t blocks = std::clamp(blocks_of(task.rows, threads), 1, most_blocks);
  return dispatch(task.scalar, [&](auto zero) {
    return launch_kernel(project<decltype(zero)>, blocks, threads, worker, task, buffers[0],
                         buffers[1], buffers[2], buffers[3], buffers[4],
                         buffer_if(task.scaled, buffers, 5), ss_device_get_scratch(worker));
  });
}
