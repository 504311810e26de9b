// The CUDA kernels of sparse_diagonal, sparse_measure and sparse_scale.
#include "codelets/common/reduce.cuh"
#include "codelets/sparse/rows.cuh"

using namespace ss;

namespace {

template <typename T>
__global__ void diagonal(ss_csr_diagonal_arguments task, Csr<T> a, T *target) {
  const int64_t at = int64_t{blockIdx.x} * row_threads + threadIdx.x;
  if (at >= int64_t{task.shape.rows} * task.size)
    return;
  const auto row = static_cast<int32_t>(at / task.size), k = static_cast<int32_t>(at % task.size);
  target[at] = a.entry(row, row - row % task.size + k);
}

template <typename T>
__global__ void __launch_bounds__(row_threads)
    measure(ss_csr_measure_arguments task, int32_t lanes, const int32_t *start, const T *values,
            ss_csr_measures *found, double *sums, const int32_t *rows, ss_device_scratch *scratch) {
  const int32_t block_rows = row_threads / lanes;
  uint64_t largest = 0;
  double squares[1] = {};
  for (int64_t base = int64_t{blockIdx.x} * block_rows; base < task.shape.rows;
       base += int64_t{gridDim.x} * block_rows) {
    const int64_t row = base + threadIdx.x / lanes;
    const bool exists = row < task.shape.rows;
    const int32_t begin = exists ? start[row] : 0, end = exists ? start[row + 1] : 0;
    double sum = 0;
    for (int64_t p = int64_t{begin} + threadIdx.x % lanes; p < end; p += lanes) {
      const double size = magnitude(values[p]), scaled = size * task.scale;
      sum += size;
      squares[0] += scaled * scaled;
    }
    sum = group_sum(sum, lanes);
    if (exists && task.continues && threadIdx.x % lanes == 0)
      sum = sums[rows[row]] += sum;
    if (exists && task.keeps && threadIdx.x % lanes == 0)
      sums[row] = sum;
    largest = max(largest, bits_of(sum));
  }
  raise_to(&found->largest_sum, largest);
  if (grid_sum(squares, scratch))
    found->squares += squares[0];
}

template <typename T>
__global__ void __launch_bounds__(row_threads)
    scale(ss_csr_scale_arguments task, int32_t lanes, const int32_t *start, const int32_t *index,
          T *values, const int32_t *rows, const T *left, const T *right) {
  using W = Wide<T>;
  const int32_t block_rows = row_threads / lanes;
  const W factor = make<W>(task.factor.real, task.factor.imaginary);
  for (int64_t row = int64_t{blockIdx.x} * block_rows + threadIdx.x / lanes; row < task.shape.rows;
       row += int64_t{gridDim.x} * block_rows) {
    const W of_row = task.left ? convert<W>(left[task.rows ? rows[row] : row]) : make<W>(1);
    for (int64_t p = int64_t{start[row]} + threadIdx.x % lanes; p < start[row + 1]; p += lanes) {
      const W sides = task.right ? of_row * convert<W>(right[index[p]]) : of_row;
      values[p] = convert<T>(convert<W>(values[p]) * (factor * sides));
    }
  }
}

const int32_t *indices(const void *buffer) {
  return static_cast<const int32_t *>(buffer);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_csr_diagonal_cuda) {
  const auto &task = *static_cast<const ss_csr_diagonal_arguments *>(arguments);
  const int32_t blocks = blocks_of(int64_t{task.shape.rows} * task.size, row_threads);
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    if (blocks > 0)
      diagonal<<<blocks, row_threads, 0, ss_device_stream(worker)>>>(task, csr_of<T>(buffers),
                                                                     static_cast<T *>(buffers[3]));
    return STARSOLVE_SUCCESS;
  });
}

SS_CUDA_IMPLEMENTATION(ss_csr_measure_cuda) {
  const auto &task = *static_cast<const ss_csr_measure_arguments *>(arguments);
  cudaStream_t stream = ss_device_stream(worker);
  auto *found = static_cast<ss_csr_measures *>(buffers[3]);
  if (!task.continues)
    SS_CHECK(ss_device_check(cudaMemsetAsync(found, 0, sizeof *found, stream)));
  const int32_t lanes = lanes_per_row(task.shape);
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    if (task.shape.rows > 0)
      measure<<<row_blocks(task.shape, lanes), row_threads, 0, stream>>>(
          task, lanes, indices(buffers[0]), static_cast<const T *>(buffers[2]), found,
          static_cast<double *>(task.keeps || task.continues ? buffers[4] : nullptr),
          indices(task.continues ? buffers[5] : nullptr), ss_device_get_scratch(worker));
    return STARSOLVE_SUCCESS;
  });
}

SS_CUDA_IMPLEMENTATION(ss_csr_scale_cuda) {
  const auto &task = *static_cast<const ss_csr_scale_arguments *>(arguments);
  const int32_t lanes = lanes_per_row(task.shape);
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    if (task.shape.rows > 0)
      scale<<<row_blocks(task.shape, lanes), row_threads, 0, ss_device_stream(worker)>>>(
          task, lanes, indices(buffers[0]), indices(buffers[1]), static_cast<T *>(buffers[2]),
          indices(buffers[task.rows]), static_cast<const T *>(buffers[task.left]),
          static_cast<const T *>(buffers[task.right]));
    return STARSOLVE_SUCCESS;
  });
}
