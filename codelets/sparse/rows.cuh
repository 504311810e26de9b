// A sparse matrix as a kernel argument, and how a warp's lanes share its rows.
#pragma once

#include "codelets/common/largest.cuh"
#include "codelets/sparse/arguments.h"

namespace ss {

constexpr int32_t row_threads = 256;

template <typename T>
struct Csr {
  const int32_t *start, *index;
  const T *values;

  __device__ T entry(int32_t row, int32_t column) const {
    const int32_t p = ss_csr_find(start, index, row, column);
    return p < 0 ? T{} : values[p];
  }
};

// The matrix in a task's first three buffers.
template <typename T>
Csr<T> csr_of(void *const *buffers) {
  return {static_cast<const int32_t *>(buffers[0]), static_cast<const int32_t *>(buffers[1]),
          static_cast<const T *>(buffers[2])};
}

// The lanes that share a row: a power of two, about a quarter of the mean row's length.
inline int32_t lanes_per_row(ss_csr_shape shape) {
  int32_t lanes = 1;
  while (lanes < warp_size && int64_t{6} * lanes * shape.rows < shape.nnz)
    lanes *= 2;
  return lanes;
}

// Enough blocks to fill a device; each then strides over the rows.
inline int32_t row_blocks(ss_csr_shape shape, int32_t lanes) {
  return min(blocks_of(int64_t{shape.rows} * lanes, row_threads), 4096);
}

// Whether a row is left to a whole warp.
__device__ inline bool is_long_row(int32_t length, int32_t lanes) {
  return length > min(int32_t{SS_LONG_ROW}, warp_size * lanes);
}

// The sum over each group of `lanes` neighbouring lanes, in all of them.
template <typename T>
__device__ T group_sum(T value, int32_t lanes) {
  for (int32_t step = lanes / 2; step > 0; step /= 2)
    value = value + shuffle(value, static_cast<int32_t>(threadIdx.x % warp_size) ^ step);
  return value;
}

} // namespace ss
