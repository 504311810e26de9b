// Kernels over single entries: A's values on their way into a factor, and the reports on pivots.
#include "codelets/front/launch.cuh"

namespace ss {
namespace {

constexpr int32_t threads = 256;

template <typename T>
__global__ void scatter(const ss_entry *entries, int32_t count, const T *values, T *factor) {
  const int64_t e = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (e < count)
    factor[entries[e].place] = values[entries[e].value];
}

template <typename T>
__global__ void signed_copy(Product product, T *copy) {
  const int64_t i = int64_t{blockIdx.y} * threads + threadIdx.x, k = blockIdx.x;
  if (i < product.columns)
    copy[i + k * product.columns] = static_cast<const T *>(product.b)[i + k * product.b_stride] *
                                    static_cast<Real<T>>(product.records[k].sign);
}

// One report for each block, summed in a fixed order.
__device__ void merge_reports(ss_report own, ss_report *reports) {
  __shared__ ss_report parts[threads];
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

__global__ void report_records(const ss_pivot_record *records, int32_t count, ss_form form,
                               starsolve_scalar scalar, ss_report *reports) {
  await_earlier_launches();
  ss_report own = ss_report_empty();
  for (int64_t j = blockIdx.x * threads + threadIdx.x; j < count; j += gridDim.x * threads)
    own = ss_report_merge(own, ss_report_of(&records[j], form, scalar));
  merge_reports(own, reports);
}

template <typename T>
__global__ void report(const T *diagonal, int64_t stride, int32_t count, int32_t first_column,
                       ss_report *reports) {
  await_earlier_launches();
  ss_report own = ss_report_empty();
  for (int64_t j = blockIdx.x * threads + threadIdx.x; j < count; j += gridDim.x * threads) {
    const double value = re(diagonal[j * stride]);
    if (isnan(value))
      own.failed_column = min(own.failed_column, first_column + static_cast<int32_t>(j));
    else
      own.log_sum += log(value);
  }
  merge_reports(own, reports);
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
    launch_early(queue, report<decltype(zero)>, task.report_count, threads, 0,
                 static_cast<const decltype(zero) *>(diagonal), stride, count, task.first_column,
                 task.reports);
  });
}

void launch_report(Queue queue, const ss_pivot_record *records, int32_t count,
                   const ss_factor_common &task) {
  launch_early(queue, report_records, task.report_count, threads, 0, records, count, task.form,
               queue.scalar, task.reports);
}

void launch_signed_copy(Queue queue, const Product &product, void *copy) {
  const dim3 grid(product.depth, blocks_of(product.columns, threads));
  dispatch(queue.scalar, [&](auto zero) {
    signed_copy<<<grid, threads, 0, queue.stream>>>(product, static_cast<decltype(zero) *>(copy));
  });
}

void preload_entries(starsolve_scalar scalar, bool pivoted) {
  dispatch(scalar, [&](auto zero) {
    using T = decltype(zero);
    preload(scatter<T>);
    if (pivoted) {
      preload_prepare(scalar);
      preload(report_records);
    } else {
      preload(report<T>);
    }
  });
}

} // namespace ss
