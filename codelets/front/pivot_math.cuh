// The arithmetic of choosing a pivot and of dividing by it.
#pragma once

#include "codelets/common/scalar.cuh"

#include <type_traits>

namespace ss {

// The bits of the larger of a value's parts as a float. They are ordered like sizes, NaN last.
template <typename T>
__device__ __forceinline__ uint32_t size_bits(T value) {
  return max(__float_as_uint(fabsf(static_cast<float>(re(value)))),
             __float_as_uint(fabsf(static_cast<float>(im(value)))));
}

template <typename T>
__device__ __forceinline__ Real<T> size_of(T value) {
  if constexpr (Traits<T>::is_complex)
    return fmax(fabs(value.re), fabs(value.im));
  else
    return fabs(value);
}

// Good to about the last bit for a value that is not null, and without a division's branches.
template <typename T>
__device__ __forceinline__ T reciprocal(T value) {
  if constexpr (Traits<T>::is_complex) {
    const Real<T> shrink = reciprocal(size_of(value));
    const T unit = value * shrink;
    return conj(unit) * (shrink * reciprocal(unit.re * unit.re + unit.im * unit.im));
  } else if constexpr (std::is_same_v<T, double>) {
    double guess = 0;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
    const double error = fma(-value, guess, 1.0);
    return fma(guess, fma(error, error, error), guess);
  } else {
    return __fdividef(1, value);
  }
}

template <typename T>
__device__ __forceinline__ T phase_of(T value) {
  if constexpr (Traits<T>::is_complex) {
    const T unit = value * reciprocal(size_of(value));
    return unit * rsqrt(unit.re * unit.re + unit.im * unit.im);
  } else {
    return value < 0 ? -1 : 1;
  }
}

__device__ __forceinline__ uint32_t warp_maximum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(all_lanes, value);
#else
  for (int32_t distance = warp_size / 2; distance > 0; distance /= 2)
    value = max(value, __shfl_xor_sync(all_lanes, value, distance));
  return value;
#endif
}

} // namespace ss
