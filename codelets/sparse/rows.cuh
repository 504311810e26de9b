// Sharing the rows of a sparse matrix among a warp's lanes, and norms over a launch.
#pragma once

#include "codelets/common/scalar.cuh"
#include "codelets/sparse/arguments.h"

namespace ss {

constexpr int32_t row_threads = 256;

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

// The sum over each group of `lanes` neighbouring lanes, in all of them.
template <typename T>
__device__ T group_sum(T value, int32_t lanes) {
  for (int32_t step = lanes / 2; step > 0; step /= 2)
    value = value + shuffle(value, static_cast<int32_t>(threadIdx.x % warp_size) ^ step);
  return value;
}

// As bits, magnitudes keep their order and NaN is the largest.
__device__ inline uint64_t larger_bits(uint64_t bits, double size) {
  const uint64_t other = static_cast<uint64_t>(__double_as_longlong(size)) & INT64_MAX;
  return other > bits ? other : bits;
}

// Raises a norm in memory to the largest that the warp has seen.
__device__ inline void publish_norm(double *norm, uint64_t bits) {
  for (int32_t step = warp_size / 2; step > 0; step /= 2)
    bits = max(bits, __shfl_xor_sync(all_lanes, bits, step));
  auto *target = reinterpret_cast<unsigned long long *>(norm);
  if (threadIdx.x % warp_size == 0 && bits > __ldcg(target))
    atomicMax(target, bits);
}

} // namespace ss
