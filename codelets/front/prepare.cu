// The CUDA kernels of prepare. A block takes a run of entries, so long rows cost no more than short
// ones.
#include "codelets/front/launch.cuh"

namespace ss {
namespace {

constexpr int32_t threads = 256, turns = 4, run = turns * threads;

struct Job {
  ss_prepare_arguments task;
  const int32_t *start, *index;
  const void *values;
  ss_scale_history *history;
  double *scales[2];

  __device__ ss_scale_history *side(int32_t which) const {
    return history + (task.form == SS_LU ? int64_t{which} * task.shape.rows : 0);
  }

  __device__ unsigned long long *sum() const {
    return reinterpret_cast<unsigned long long *>(side(1) + task.shape.rows);
  }

  template <typename T>
  __device__ Wide<T> value(int64_t p) const {
    return task.shape.scalar == task.scalar ? convert<Wide<T>>(static_cast<const T *>(values)[p])
                                            : static_cast<const Wide<T> *>(values)[p];
  }
};

// The scale's exponent after so many sweeps.
__device__ int32_t exponent_after(const ss_scale_history *history, int32_t sweeps) {
  int32_t exponent = history->given;
  for (int32_t k = 0; k < sweeps; k++)
    exponent = ss_next_exponent(exponent, history->largest[k]);
  return exponent;
}

// The last of n rows that starts at or before `entry`. Each round has a candidate for every thread.
__device__ int32_t row_of(const int32_t *start, int32_t n, int64_t entry) {
  int64_t row = 0;
  for (int64_t step = threads * threads * threads; step > 0; step /= threads) {
    const int64_t candidate = row + (threadIdx.x + 1) * step;
    row += step * __syncthreads_count(candidate < n && start[candidate] <= entry);
  }
  return static_cast<int32_t>(row);
}

// The row of each entry of the block's run. It ends in a barrier.
__device__ void list_rows(const Job &job, int32_t *rows) {
  const int32_t n = job.task.shape.rows;
  const int64_t first = int64_t{blockIdx.x} * run, end = first + run;
  for (int64_t i = int64_t{row_of(job.start, n, first)} + threadIdx.x; i < n && job.start[i] < end;
       i += threads) {
    const int64_t last = min(int64_t{job.start[i + 1]}, end);
    for (int64_t p = max(int64_t{job.start[i]}, first); p < last; p++)
      rows[p - first] = static_cast<int32_t>(i);
  }
  __syncthreads();
}

__global__ void start_histories(Job job, const double *given) {
  await_earlier_launches();
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i < int64_t{ss_form_sides(job.task.form)} * job.task.shape.rows)
    job.history[i] = {ss_size_exponent(given[i], 0), {SS_NO_ENTRY, SS_NO_ENTRY, SS_NO_ENTRY}};
  if (i == 0)
    *job.sum() = 0;
}

// Few entries raise a maximum, and the others are spared the atomic.
__device__ void raise_exponent(int32_t *largest, int32_t size) {
  if (size > __ldcg(largest))
    atomicMax(largest, size);
}

template <typename T>
__global__ void equilibrate(Job job, int32_t sweep) {
  __shared__ int32_t rows[run];
  list_rows(job, rows);
  await_earlier_launches();
#pragma unroll
  for (int32_t turn = 0; turn < turns; turn++) {
    const int32_t own = turn * threads + static_cast<int32_t>(threadIdx.x);
    const int64_t p = int64_t{blockIdx.x} * run + own;
    const Wide<T> value = p < job.task.shape.nnz ? job.value<T>(p) : Wide<T>{};
    if (re(value) == 0 && im(value) == 0)
      continue;
    ss_scale_history *row = job.side(0) + rows[own], *column = job.side(1) + job.index[p];
    const int32_t size = ss_size_exponent(re(value), im(value)) + exponent_after(row, sweep) +
                         exponent_after(column, sweep);
    raise_exponent(&row->largest[sweep], size);
    if (job.task.form == SS_LU)
      raise_exponent(&column->largest[sweep], size);
  }
}

__global__ void write_scales(Job job) {
  __shared__ int32_t block_sum;
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  int32_t sum = 0;
  await_earlier_launches();
  if (threadIdx.x == 0)
    block_sum = 0;
  __syncthreads();
#pragma unroll
  for (int32_t side = 0; side < 2; side++)
    if (i < job.task.shape.rows) {
      const int32_t exponent = exponent_after(job.side(side) + i, SS_RUIZ_SWEEPS);
      job.scales[side][i] = ss_power_of_two(exponent);
      sum += exponent;
    }
  atomicAdd(&block_sum, sum);
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(job.sum(), static_cast<unsigned long long>(int64_t{block_sum}));
}

template <typename T>
__global__ void write_values(Job job, T *__restrict__ prepared) {
  __shared__ int32_t rows[run];
  const int32_t nnz = job.task.shape.nnz;
  const int64_t first = int64_t{blockIdx.x} * run, count = ss_prepared_count(nnz);
  list_rows(job, rows);
  await_earlier_launches();
  T scaled[turns] = {};
#pragma unroll
  for (int32_t turn = 0; turn < turns && first < nnz; turn++) {
    const int64_t p = min(first + turn * threads + threadIdx.x, nnz - int64_t{1});
    scaled[turn] =
        convert<T>(job.value<T>(p) * job.scales[0][rows[p - first]] * job.scales[1][job.index[p]]);
  }
#pragma unroll
  for (int32_t turn = 0; turn < turns; turn++) {
    const int64_t p = first + turn * threads + threadIdx.x;
    const T value = p < nnz ? scaled[turn] : make<T>(p > nnz);
    if (p < count)
      prepared[p] = value;
    if (p < count && job.task.conjugates)
      prepared[p + count] = conj(value);
  }
  if (blockIdx.x == 0 && threadIdx.x == 0)
    *job.task.report = ss_report_of_scales(static_cast<int64_t>(*job.sum()));
}

} // namespace

void preload_prepare(starsolve_scalar scalar) {
  preload(start_histories);
  preload(write_scales);
  dispatch(scalar, [&](auto zero) {
    preload(equilibrate<decltype(zero)>);
    preload(write_values<decltype(zero)>);
  });
}

} // namespace ss

SS_CUDA_IMPLEMENTATION(ss_prepare_cuda) {
  using namespace ss;
  const auto &task = *static_cast<const ss_prepare_arguments *>(arguments);
  const Job job = {task,
                   static_cast<const int32_t *>(buffers[0]),
                   static_cast<const int32_t *>(buffers[1]),
                   buffers[2],
                   static_cast<ss_scale_history *>(buffers[SS_PREPARE_HISTORY]),
                   {static_cast<double *>(buffers[SS_PREPARE_SCALES]),
                    static_cast<double *>(buffers[SS_PREPARE_SCALES + 1])}};
  const int64_t lines = int64_t{task.shape.rows} + 1;
  const int32_t runs = blocks_of(ss_prepared_count(task.shape.nnz), run);
  const Stream stream = stream_of(worker);
  launch_early(stream, start_histories, blocks_of(ss_form_sides(task.form) * lines, threads),
               threads, 0, job, static_cast<const double *>(buffers[SS_PREPARE_GIVEN]));
  dispatch(task.scalar, [&](auto zero) {
    using T = decltype(zero);
    for (int32_t sweep = 0; task.equilibrates && sweep < SS_RUIZ_SWEEPS; sweep++)
      launch_early(stream, equilibrate<T>, runs, threads, 0, job, sweep);
    launch_early(stream, write_scales, blocks_of(lines, threads), threads, 0, job);
    launch_early(stream, write_values<T>, runs, threads, 0, job,
                 static_cast<T *>(buffers[SS_PREPARE_VALUES]));
  });
  return STARSOLVE_SUCCESS;
}
