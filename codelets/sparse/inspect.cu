// The CUDA kernel of inspect.
#include "codelets/sparse/rows.cuh"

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

template <typename T>
__global__ void __launch_bounds__(row_threads)
    inspect(Csr<T> a, ss_inspect_arguments task, int32_t lanes, ss_inspection *found) {
  const int32_t block_rows = row_threads / lanes, rows = task.shape.rows;
  uint64_t norm = 0;
  bool not_positive = false;
  uint32_t not_finite = 0, not_hermitian = 0, not_symmetric = 0;
  for (int64_t base = int64_t{blockIdx.x} * block_rows; base < rows;
       base += int64_t{gridDim.x} * block_rows) {
    const int64_t row = base + threadIdx.x / lanes;
    const int32_t begin = row < rows ? a.start[row] : 0, end = row < rows ? a.start[row + 1] : 0;
    const auto i = static_cast<int32_t>(row);
    not_positive =
        not_positive || (row < rows && threadIdx.x % lanes == 0 && re(a.entry(i, i)) <= 0);
    double sum = 0;
    for (int64_t p = begin + threadIdx.x % lanes; p < end; p += lanes) {
      const T value = a.values[p];
      const auto fault = static_cast<uint32_t>(task.shape.nnz - p);
      sum += magnitude(value);
      if (!isfinite(magnitude(value)))
        not_finite = max(not_finite, fault);
      if ((!task.mirrored || a.index[p] == row) &&
          !is_mirrored_at(a, true, i, a.index[p], value, task.tolerance))
        not_hermitian = max(not_hermitian, fault);
      if (!Traits<T>::is_complex)
        not_symmetric = not_hermitian;
      else if (!is_mirrored_at(a, false, i, a.index[p], value, task.tolerance))
        not_symmetric = max(not_symmetric, fault);
    }
    norm = max(norm, bits_of(group_sum(sum, lanes)));
  }
  raise_to(&found->norm, norm);
  if (not_finite)
    atomicMax(&found->not_finite, not_finite);
  if (not_hermitian)
    atomicMax(&found->not_hermitian, not_hermitian);
  if (not_positive)
    atomicMax(&found->not_positive, 1U);
  if (not_symmetric)
    atomicMax(&found->not_symmetric, not_symmetric);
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
    if (task.shape.rows > 0)
      inspect<<<row_blocks(task.shape, lanes), row_threads, 0, stream>>>(csr_of<T>(buffers), task,
                                                                         lanes, found);
    return STARSOLVE_SUCCESS;
  });
}
