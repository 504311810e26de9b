// Maxima over a launch. They do not depend on the order of their terms, so atomics may take them.
#pragma once

#include "codelets/common/scalar.cuh"

namespace ss {

// Magnitudes are ordered like their bits, and NaN comes after them all.
__device__ inline uint64_t bits_of(double size) {
  return static_cast<uint64_t>(__double_as_longlong(size)) & (UINT64_MAX >> 1);
}

__device__ inline uint64_t warp_largest(uint64_t value) {
#if __CUDA_ARCH__ >= 800
  const auto high = static_cast<uint32_t>(value >> 32),
             highest = __reduce_max_sync(all_lanes, high);
  return uint64_t{highest} << 32 |
         __reduce_max_sync(all_lanes, high == highest ? static_cast<uint32_t>(value) : 0U);
#else
  for (int32_t step = warp_size / 2; step > 0; step /= 2)
    value = max(value, __shfl_xor_sync(all_lanes, value, step));
  return value;
#endif
}

// Raises the 64 bits at `largest` to `value`.
__device__ inline void raise_alone(void *largest, uint64_t value) {
  auto *target = static_cast<unsigned long long *>(largest);
  if (value > __ldcg(target))
    atomicMax(target, value);
}

// The same for a whole warp's largest.
__device__ inline void raise_to(void *largest, uint64_t value) {
  value = warp_largest(value);
  if (threadIdx.x % warp_size == 0)
    raise_alone(largest, value);
}

} // namespace ss
