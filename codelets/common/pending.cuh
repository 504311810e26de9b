// A result that is its own flag. It is pending while all its bits are set, a NaN that is never
// published, and another warp waits for it by polling.
#pragma once

#include "codelets/common/scalar.cuh"

namespace ss {

__device__ inline bool is_pending(float value) {
  return __float_as_int(value) == -1;
}

__device__ inline bool is_pending(double value) {
  return __double_as_longlong(value) == -1;
}

template <typename R>
__device__ bool is_pending(Complex<R> value) {
  return is_pending(value.re) || is_pending(value.im);
}

template <typename T>
__device__ T poll(const T *address) {
  if constexpr (Traits<T>::is_complex)
    return {poll(&address->re), poll(&address->im)};
  else
    return *static_cast<const volatile T *>(address);
}

template <typename T>
__device__ void publish(T *address, T value) {
  if constexpr (Traits<T>::is_complex) {
    publish(&address->re, value.re);
    publish(&address->im, value.im);
  } else {
    *static_cast<volatile T *>(address) = is_pending(value) ? static_cast<T>(NAN) : value;
  }
}

} // namespace ss
