// Maxima over a launch. They do not depend on the order of their terms, so atomics may take them.
#pragma once

#include "codelets/common/scalar.cuh"

namespace ss {

// Magnitudes are ordered like their bits, and NaN comes after them all.
__device__ inline uint64_t bits_of(double size) {
  return static_cast<uint64_t>(__double_as_longlong(size)) & (UINT64_MAX >> 1);
}

// Raises the 64 bits at `largest` to a whole warp's largest `value`.
__device__ inline void raise_to(void *largest, uint64_t value) {
  for (int32_t step = warp_size / 2; step > 0; step /= 2)
    value = max(value, __shfl_xor_sync(all_lanes, value, step));
  auto *target = static_cast<unsigned long long *>(largest);
  if (threadIdx.x % warp_size == 0 && value > __ldcg(target))
    atomicMax(target, value);
}

} // namespace ss
