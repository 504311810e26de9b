// The CUDA kernels of inspect. A few lanes share each row, the whole warp takes a long one, and the
// longest are sliced.
#include "codelets/sparse/slices.cuh"

using namespace ss;

namespace {

// Whether A(i,j) = value is A(j,i) or its conjugate, within the tolerance of ss_inspect_arguments.
template <typename T>
__device__ bool is_mirrored_at(const Csr<T> &a, bool conjugates, int32_t i, int32_t j, T value,
                               double tolerance) {
  const T image = a.entry(j, i), mirror = conjugates ? conj(image) : image;
  const double gap = magnitude(value - mirror);
  if (gap == 0)
    return true;
  const double diagonal = fmin(magnitude(a.entry(i, i)), magnitude(a.entry(j, j)));
  return gap <= tolerance * fmax(diagonal, fmax(magnitude(value), magnitude(mirror)));
}

// Checks every `step`-th entry of row i from `first` to before `end`, and sums their magnitudes.
// Once a thread has found an asymmetry, it looks only for an earlier one.
template <typename T>
__device__ double inspect_entries(const Csr<T> &a, const ss_inspect_arguments &task, int32_t i,
                                  int64_t first, int32_t end, int32_t step, ss_inspection &own) {
  double sum = 0;
  for (int64_t p = first; p < end; p += step) {
    const T value = a.values[p];
    const int32_t j = a.index[p];
    const auto fault = static_cast<uint32_t>(task.shape.nnz - p);
    sum += magnitude(value);
    if (!isfinite(magnitude(value)))
      own.not_finite = max(own.not_finite, fault);
    if (fault > own.not_hermitian && (!task.mirrored || j == i) &&
        !is_mirrored_at(a, true, i, j, value, task.tolerance))
      own.not_hermitian = fault;
    if (!Traits<T>::is_complex)
      own.not_symmetric = own.not_hermitian;
    else if (fault > own.not_symmetric && !is_mirrored_at(a, false, i, j, value, task.tolerance))
      own.not_symmetric = fault;
  }
  return sum;
}

// By a whole warp.
__device__ void raise_fault(uint32_t *largest, uint32_t fault) {
  for (int32_t step = warp_size / 2; step > 0; step /= 2)
    fault = max(fault, __shfl_xor_sync(all_lanes, fault, step));
  if (threadIdx.x % warp_size == 0 && fault > 0 && fault > __ldcg(largest))
    atomicMax(largest, fault);
}

__device__ void raise_faults(ss_inspection *found, const ss_inspection &own) {
  raise_fault(&found->not_finite, own.not_finite);
  raise_fault(&found->not_hermitian, own.not_hermitian);
  raise_fault(&found->not_symmetric, own.not_symmetric);
  raise_fault(&found->not_positive, own.not_positive);
}

template <typename T>
__global__ void __launch_bounds__(row_threads)
    inspect_slices(Csr<T> a, ss_inspect_arguments task, Slices<double> slices,
                   ss_inspection *found) {
  ss_inspection own = {};
  sum_slice(slices, task.shape, a.start, [&](int32_t i, int64_t first, int32_t end, int32_t step) {
    return inspect_entries(a, task, i, first, end, step, own);
  });
  raise_faults(found, own);
}

template <typename T>
__global__ void __launch_bounds__(row_threads)
    inspect(Csr<T> a, ss_inspect_arguments task, int32_t lanes, Slices<double> slices,
            ss_inspection *found) {
  const int32_t block_rows = row_threads / lanes, rows = task.shape.rows;
  const int32_t member = threadIdx.x % lanes, lane = threadIdx.x % warp_size;
  uint64_t norm = 0;
  ss_inspection own = {};
  for (int64_t base = int64_t{blockIdx.x} * block_rows; base < rows;
       base += int64_t{gridDim.x} * block_rows) {
    const int64_t row = base + threadIdx.x / lanes;
    const int32_t begin = row < rows ? a.start[row] : 0, end = row < rows ? a.start[row + 1] : 0;
    const auto i = static_cast<int32_t>(row);
    const bool is_long = is_long_row(end - begin, lanes);
    if (!own.not_positive && row < rows && member == 0)
      own.not_positive = re(a.entry(i, i)) <= 0;
    const double share =
        is_long ? 0 : inspect_entries(a, task, i, int64_t{begin} + member, end, lanes, own);
    norm = max(norm, bits_of(group_sum(share, lanes)));
    for (uint32_t left = __ballot_sync(all_lanes, is_long && member == 0); left; left &= left - 1) {
      const int32_t owner = __ffs(static_cast<int32_t>(left)) - 1, long_row = shuffle(i, owner);
      const int32_t from = shuffle(begin, owner), to = shuffle(end, owner);
      const double sum = slices.covers(from, to)
                             ? slices.sum_parts(0, from, to)
                             : group_sum(inspect_entries(a, task, long_row, int64_t{from} + lane,
                                                         to, warp_size, own),
                                         warp_size);
      norm = max(norm, bits_of(sum));
    }
  }
  raise_to(&found->norm, norm);
  raise_faults(found, own);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_inspect_cuda) {
  const auto &task = *static_cast<const ss_inspect_arguments *>(arguments);
  cudaStream_t stream = ss_device_stream(worker);
  auto *found = static_cast<ss_inspection *>(buffers[3]);
  SS_CHECK(ss_device_check(cudaMemsetAsync(found, 0, sizeof *found, stream)));
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    const int32_t lanes = lanes_per_row(task.shape);
    const auto slices = slices_of<double>(task.shape, task.longest_row, 1, worker);
    if (slices.count > 0)
      inspect_slices<<<slices.count, row_threads, 0, stream>>>(csr_of<T>(buffers), task, slices,
                                                               found);
    if (task.shape.rows > 0)
      inspect<<<row_blocks(task.shape, lanes), row_threads, 0, stream>>>(csr_of<T>(buffers), task,
                                                                         lanes, slices, found);
    return STARSOLVE_SUCCESS;
  });
}
