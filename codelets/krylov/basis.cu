// The CUDA kernels of basis: dot products with the columns of GMRES's basis, and their
// combinations.
#include "codelets/krylov/gmres_scalars.h"
#include "codelets/krylov/pass.cuh"

using namespace ss;

namespace {

// Leaves each thread block's part of every sum in the scratch. One reading of w serves a few
// columns.
template <typename T>
__global__ void __launch_bounds__(pass_threads)
    project(Shared shared, ss_basis_arguments task, const T *basis, const T *w) {
  constexpr int32_t group = Traits<T>::is_complex ? 4 : 8;
  const int32_t terms = shared.state->running ? ss_basis_terms(task.operation, shared.state) : 0;
  const int32_t columns = ss_gmres_of(shared.state)->columns;
  for (int32_t first = 0; first < terms; first += group) {
    double sums[group][2] = {};
    for_rows(task.rows, [&](int64_t i) {
      const T value = w[i];
#pragma unroll
      for (int32_t k = 0; k < group; k++)
        add_dot(first + k < columns ? basis[(first + k) * task.stride + i] : value, value, sums[k]);
    });
#pragma unroll
    for (int32_t k = 0; k < group; k++) {
      if (first + k >= terms)
        break;
      const ss_number sum = {block_sum(sums[k][0]),
                             Traits<T>::is_complex ? block_sum(sums[k][1]) : 0};
      if (threadIdx.x == 0)
        reinterpret_cast<ss_number *>(shared.scratch->sums)[(first + k) * gridDim.x + blockIdx.x] =
            sum;
    }
  }
}

// A thread block for each sum.
__global__ void add_parts(Shared shared, ss_basis_operation operation, int32_t parts) {
  if (!shared.state->running ||
      static_cast<int32_t>(blockIdx.x) >= ss_basis_terms(operation, shared.state))
    return;
  const ss_number *own =
      reinterpret_cast<const ss_number *>(shared.scratch->sums) + blockIdx.x * parts;
  ss_number sum = {0, 0};
  for (int32_t part = threadIdx.x; part < parts; part += blockDim.x)
    sum = ss_plus(sum, own[part]);
  sum = {block_sum(sum.real), block_sum(sum.imaginary)};
  if (threadIdx.x == 0)
    shared.sums[blockIdx.x] = sum;
}

template <typename T>
__global__ void __launch_bounds__(pass_threads)
    update(Shared shared, ss_basis_arguments task, T *basis, T *w,
           const ss_number *__restrict__ weights, T *v) {
  if (!shared.state->running)
    return;
  const int32_t terms = ss_basis_terms(task.operation, shared.state);
  const auto scale = static_cast<Real<T>>(ss_gmres_of(shared.state)->scale);
  T *present = basis + (ss_gmres_of(shared.state)->columns - 1) * task.stride;
  double sums[1] = {};
  for_rows(task.rows, [&](int64_t i) {
    T sum{};
#pragma unroll 4
    for (int32_t k = 0; k < terms; k++)
      sum = sum + value_of<T>(weights[k]) * basis[k * task.stride + i];
    const T value = task.operation == SS_BASIS_EXPAND ? sum : w[i] - sum;
    if (task.operation == SS_BASIS_EXTEND)
      present[i] = v[i] = value * scale;
    else
      (task.operation == SS_BASIS_KEEP ? present : w)[i] = value;
    sums[0] += square(value);
  });
  if (task.operation == SS_BASIS_SUBTRACT && grid_sum(sums, shared.scratch))
    shared.sums[terms] = {sums[0], 0};
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_basis_cuda) {
  const auto &task = *static_cast<const ss_basis_arguments *>(arguments);
  const Shared shared = shared_of(buffers, worker);
  return dispatch(task.scalar, [&](auto zero) {
    using T = decltype(zero);
    if (task.operation > SS_BASIS_PROJECT_AGAIN)
      return launch_pass(update<T>, task.rows, worker, shared, task, buffers[2], buffers[3],
                         buffers[4], buffer_if(task.operation == SS_BASIS_EXTEND, buffers, 5));
    const int32_t parts =
        std::min({pass_blocks(worker, task.rows), 2 * ss_device_processors(worker),
                  SS_SCRATCH_SUMS / 2 / (task.restart + 1)});
    launch_kernel(project<T>, parts, pass_threads, worker, shared, task, buffers[2], buffers[3]);
    return launch_kernel(add_parts, task.restart + 1, 128, worker, shared, task.operation, parts);
  });
}
