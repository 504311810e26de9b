// The CUDA side of combine, cg_residual, cg_direction, measure, add_sizes and weigh_rows.
#include "codelets/krylov/cg_scalars.h"
#include "codelets/krylov/pass.cuh"
#include "codelets/sparse/rows.cuh"

using namespace ss;

namespace {

template <typename T>
struct Operands {
  T *y;
  const T *x[3], *u[2];
};

template <typename T>
__global__ void __launch_bounds__(pass_threads)
    combine(Shared shared, ss_krylov_combine_arguments task, Operands<T> on) {
  if (!shared.state->running)
    return;
  T factor[3];
#pragma unroll
  for (int32_t k = 0; k < 3; k++)
    factor[k] = k < task.terms ? value_of<T>(shared.state->coefficients[task.coefficient[k]]) : T{};
  double sums[4] = {};
  for_rows(task.rows, [&](int64_t i) {
    T x[3], u[2];
#pragma unroll
    for (int32_t k = 0; k < 3; k++)
      x[k] = k < task.terms ? on.x[k][i] : T{};
#pragma unroll
    for (int32_t k = 0; k < 2; k++)
      u[k] = k < task.dots && on.u[k] != on.y ? on.u[k][i] : T{};
    const T y = task.terms > 0 ? factor[0] * x[0] + factor[1] * x[1] + factor[2] * x[2] : on.y[i];
    if (task.terms > 0)
      on.y[i] = y;
#pragma unroll
    for (int32_t k = 0; k < 2; k++)
      add_dot(on.u[k] == on.y ? y : u[k], y, sums + 2 * k);
  });
  if (task.dots == 0 || !grid_sum(sums, shared.scratch))
    return;
  shared.sums[task.first_sum] = {sums[0], sums[1]};
  if (task.dots > 1)
    shared.sums[task.first_sum + 1] = {sums[2], sums[3]};
}

// It runs from the last row back, so it starts on what the product has left in the cache, and
// leaves there what the next step starts on.
template <typename T>
__global__ void __launch_bounds__(pass_threads)
    cg_residual(Shared shared, int64_t rows, T *__restrict__ r, const T *__restrict__ q,
                const T *__restrict__ weights) {
  if (!shared.state->running)
    return;
  const auto alpha = static_cast<Real<T>>(shared.state->coefficients[SS_CG_R_Q].real);
  const int64_t padded = (rows + pass_threads - 1) / pass_threads * pass_threads;
  double sums[2] = {};
  for_rows(padded, [&](int64_t position) {
    const int64_t i = (padded - 1 - position) ^ (pass_threads - 1);
    if (i >= rows)
      return;
    const double weight = weights ? re(weights[i]) : 1;
    const T value = r[i] - load_once(q + i) * alpha;
    r[i] = value;
    sums[0] += square(value);
    sums[1] += weight * square(value);
  });
  if (!grid_sum(sums, shared.scratch))
    return;
  shared.sums[0] = {sums[0], 0};
  shared.sums[1] = {sums[1], 0};
}

template <typename T>
__global__ void __launch_bounds__(pass_threads)
    cg_direction(const ss_krylov_state *state, int64_t rows, T *__restrict__ x, T *__restrict__ p,
                 const T *__restrict__ z, const T *__restrict__ weights) {
  if (!state->running)
    return;
  const auto alpha = static_cast<Real<T>>(state->coefficients[SS_CG_X_P].real);
  const auto beta = static_cast<Real<T>>(state->coefficients[SS_CG_P_P].real);
  for_rows(rows, [&](int64_t i) {
    const Real<T> weight = weights ? re(weights[i]) : 1;
    const T old = p[i], next = z[i] * weight + old * beta;
    x[i] = x[i] + old * alpha;
    p[i] = next;
  });
}

template <typename T>
__global__ void __launch_bounds__(pass_threads)
    measure(ss_measure_arguments task, ss_measures *measures, const T *b, T *r, const double *sizes,
            const T *x, ss_device_scratch *scratch) {
  uint64_t largest[3] = {};
  double sums[SS_SQUARES] = {};
  for_rows(task.rows, [&](int64_t i) {
    const double weight = ss_row_weight(sizes[i]);
    const T solution = x ? x[i] : T{};
    const Wide<T> given = convert<Wide<T>>(b[i]);
    const Wide<T> difference = x ? given - convert<Wide<T>>(r[i]) : given;
    const T left = convert<T>(difference * task.scale);
    largest[0] = max(largest[0], bits_of(magnitude(left)));
    largest[1] = max(largest[1], bits_of(magnitude(given)));
    largest[2] = max(largest[2], bits_of(magnitude(solution)));
    sums[SS_SQUARES_R] += square(left);
    sums[SS_SQUARES_B] += square(given * task.scale);
    sums[SS_SQUARES_WR] += square(difference * weight * task.unit);
    sums[SS_SQUARES_WB] += square(given * weight * task.unit);
    sums[SS_SQUARES_X] += square(convert<Wide<T>>(solution) * task.unit);
    r[i] = left;
  });
  raise_to(&measures->residual, largest[0]);
  raise_to(&measures->right_side, largest[1]);
  raise_to(&measures->solution, largest[2]);
  if (!grid_sum(sums, scratch))
    return;
#pragma unroll
  for (int32_t k = 0; k < SS_SQUARES; k++)
    measures->squares[k] = sums[k];
}

template <typename T>
__global__ void __launch_bounds__(pass_threads) add_sizes(int64_t rows, const T *y, double *sizes) {
  for_rows(rows, [&](int64_t i) { sizes[i] += magnitude(y[i]); });
}

template <typename T>
__global__ void __launch_bounds__(pass_threads)
    weigh_rows(ss_rows_arguments task, T *weights, const double *sizes) {
  for_rows(task.rows, [&](int64_t i) {
    weights[i] = value_of<T>(ss_number{hypot(1.0, task.factor * ss_row_weight(sizes[i])), 0});
  });
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_krylov_combine_cuda) {
  const auto &task = *static_cast<const ss_krylov_combine_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    using T = decltype(zero);
    Operands<T> on = {static_cast<T *>(buffers[2]), {}, {}};
    for (int32_t k = 0; k < task.terms + task.dots; k++)
      (k < task.terms ? on.x[k] : on.u[k - task.terms]) = static_cast<const T *>(buffers[3 + k]);
    return launch_pass(combine<T>, task.rows, worker, shared_of(buffers, worker), task, on);
  });
}

SS_CUDA_IMPLEMENTATION(ss_cg_residual_cuda) {
  const auto &task = *static_cast<const ss_cg_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return launch_pass(cg_residual<decltype(zero)>, task.rows, worker, shared_of(buffers, worker),
                       task.rows, buffers[2], buffers[3], buffer_if(task.weighted, buffers, 4));
  });
}

SS_CUDA_IMPLEMENTATION(ss_cg_direction_cuda) {
  const auto &task = *static_cast<const ss_cg_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return launch_pass(cg_direction<decltype(zero)>, task.rows, worker, buffers[0], task.rows,
                       buffers[2], buffers[3], buffers[4], buffer_if(task.weighted, buffers, 5));
  });
}

SS_CUDA_IMPLEMENTATION(ss_measure_cuda) {
  const auto &task = *static_cast<const ss_measure_arguments *>(arguments);
  SS_CHECK(ss_device_check(
      cudaMemsetAsync(buffers[0], 0, sizeof(ss_measures), ss_device_stream(worker))));
  return dispatch(task.scalar, [&](auto zero) {
    return launch_pass(measure<decltype(zero)>, task.rows, worker, task, buffers[0], buffers[1],
                       buffers[2], buffers[3], buffer_if(task.has_solution, buffers, 4),
                       ss_device_get_scratch(worker));
  });
}

SS_CUDA_IMPLEMENTATION(ss_add_sizes_cuda) {
  const auto &task = *static_cast<const ss_rows_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return launch_pass(add_sizes<decltype(zero)>, task.rows, worker, task.rows, buffers[0],
                       buffers[1]);
  });
}

SS_CUDA_IMPLEMENTATION(ss_weigh_rows_cuda) {
  const auto &task = *static_cast<const ss_rows_arguments *>(arguments);
  return dispatch(task.scalar, [&](auto zero) {
    return launch_pass(weigh_rows<decltype(zero)>, task.rows, worker, task, buffers[0], buffers[1]);
  });
}
