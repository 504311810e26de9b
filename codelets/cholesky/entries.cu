// Kernels over single entries: A's values into a factor, and the report on L's diagonal.
#include "codelets/cholesky/launch.cuh"

namespace ss {
namespace {

constexpr int32_t threads = 256;

template <typename T>
__global__ void scatter(const ss_entry *entries, int32_t count, const T *values, T *factor) {
  const int64_t e = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (e < count)
    factor[entries[e].place] = values[entries[e].value];
}

// One report for each block, summed in a fixed order.
template <typename T>
__global__ void report(const T *diagonal, int64_t stride, int32_t count, int32_t first_column,
                       ss_report *reports) {
  __shared__ ss_report parts[threads];
  ss_report own = ss_report_empty();
  for (int64_t j = blockIdx.x * threads + threadIdx.x; j < count; j += gridDim.x * threads) {
    const double value = re(diagonal[j * stride]);
    if (isnan(value))
      own.failed_column = min(own.failed_column, first_column + static_cast<int32_t>(j));
    else
      own.log_sum += log(value);
    own.least = fmin(own.least, value * value);
  }
  for (uint32_t half = threads / 2; half > 0; half /= 2) {
    parts[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < half)
      own = ss_report_merge(own, parts[threadIdx.x + half]);
    __syncthreads();
  }
  if (threadIdx.x == 0)
    reports[blockIdx.x] = own;
}

} // namespace

starsolve_status launch_assemble(Queue queue, const ss_entry *entries, int32_t count,
                                 const void *values, void *factor, int64_t size) {
  return dispatch(queue.scalar, [&](auto zero) {
    using T = decltype(zero);
    SS_CHECK(ss_device_check(cudaMemsetAsync(factor, 0, size * sizeof(T), queue.stream)));
    if (count > 0)
      scatter<<<blocks_of(count, threads), threads, 0, queue.stream>>>(
          entries, count, static_cast<const T *>(values), static_cast<T *>(factor));
    return STARSOLVE_SUCCESS;
  });
}

void launch_report(Queue queue, const void *diagonal, int64_t stride, int32_t count,
                   const ss_factor_common &task) {
  dispatch(queue.scalar, [&](auto zero) {
    report<<<task.report_count, threads, 0, queue.stream>>>(
        static_cast<const decltype(zero) *>(diagonal), stride, count, task.first_column,
        task.reports);
  });
}

void preload_entries(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) {
    preload(scatter<decltype(zero)>);
    preload(report<decltype(zero)>);
  });
}

} // namespace ss
