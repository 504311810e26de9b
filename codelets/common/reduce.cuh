// Sums over a whole launch that have the same bits every time: each thread block leaves its sums in
// the worker's scratch, and the last to finish adds them up in a fixed order.
#pragma once

#include "codelets/common/scalar.cuh"

namespace ss {

// The sum over a thread block, in its first thread. Every thread must call it.
__device__ inline double block_sum(double value) {
  __shared__ double of_warps[warp_size];
  for (int32_t step = warp_size / 2; step > 0; step /= 2)
    value += __shfl_xor_sync(all_lanes, value, step);
  __syncthreads();
  if (threadIdx.x % warp_size == 0)
    of_warps[threadIdx.x / warp_size] = value;
  __syncthreads();
  value = threadIdx.x < blockDim.x / warp_size ? of_warps[threadIdx.x] : 0;
  for (int32_t step = warp_size / 2; step > 0 && threadIdx.x < warp_size; step /= 2)
    value += __shfl_xor_sync(all_lanes, value, step);
  return value;
}

// Every thread of a one-dimensional launch of whole warps calls it once, with its terms. It is true
// in one thread, where `sums` then has the totals. gridDim.x * Count is at most SS_SCRATCH_SUMS.
template <int32_t Count>
__device__ bool grid_sum(double (&sums)[Count], ss_device_scratch *scratch) {
  __shared__ bool is_last;
#pragma unroll
  for (int32_t k = 0; k < Count; k++) {
    sums[k] = block_sum(sums[k]);
    if (threadIdx.x == 0)
      scratch->sums[k * gridDim.x + blockIdx.x] = sums[k];
  }
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(&scratch->arrived, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!is_last)
    return false;
#pragma unroll
  for (int32_t k = 0; k < Count; k++) {
    double sum = 0;
    for (uint32_t block = threadIdx.x; block < gridDim.x; block += blockDim.x)
      sum += __ldcg(&scratch->sums[k * gridDim.x + block]);
    sums[k] = block_sum(sum);
  }
  return threadIdx.x == 0;
}

} // namespace ss
