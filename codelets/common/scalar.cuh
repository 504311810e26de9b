// The four scalar types on the device, and the choice among them at run time.
#pragma once

#include "src/base/scalar.h"
#include "src/task/cuda/device_worker.h"

#include <cstdint>

namespace ss {

constexpr int32_t warp_size = 32;
constexpr uint32_t all_lanes = 0xffffffffU;

template <typename R>
struct alignas(2 * sizeof(R)) Complex {
  R re, im;
};

template <typename T>
struct Traits {
  using Real = T;
  using Wide = double;
  static constexpr bool is_complex = false;
};

template <typename R>
struct Traits<Complex<R>> {
  using Real = R;
  using Wide = Complex<double>;
  static constexpr bool is_complex = true;
};

template <typename T>
using Real = typename Traits<T>::Real;
template <typename T>
using Wide = typename Traits<T>::Wide;

#define SS_INLINE __host__ __device__ __forceinline__

template <typename R>
SS_INLINE Complex<R> operator+(Complex<R> a, Complex<R> b) {
  return {a.re + b.re, a.im + b.im};
}

template <typename R>
SS_INLINE Complex<R> operator-(Complex<R> a, Complex<R> b) {
  return {a.re - b.re, a.im - b.im};
}

template <typename R>
SS_INLINE Complex<R> operator-(Complex<R> a) {
  return {-a.re, -a.im};
}

template <typename R>
SS_INLINE Complex<R> operator*(Complex<R> a, Complex<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <typename R>
SS_INLINE Complex<R> operator*(Complex<R> a, R b) {
  return {a.re * b, a.im * b};
}

template <typename T>
SS_INLINE Real<T> re(T a) {
  if constexpr (Traits<T>::is_complex)
    return a.re;
  else
    return a;
}

template <typename T>
SS_INLINE Real<T> im(T a) {
  if constexpr (Traits<T>::is_complex)
    return a.im;
  else
    return 0;
}

// A real type drops the imaginary part.
template <typename T>
SS_INLINE T make(Real<T> real, Real<T> imaginary = 0) {
  if constexpr (Traits<T>::is_complex)
    return {real, imaginary};
  else
    return real;
}

template <typename T, typename From>
SS_INLINE T convert(From a) {
  return make<T>(static_cast<Real<T>>(re(a)), static_cast<Real<T>>(im(a)));
}

template <typename T>
SS_INLINE T conj(T a) {
  return make<T>(re(a), -im(a));
}

template <typename T>
__device__ __forceinline__ double magnitude(T a) {
  if constexpr (Traits<T>::is_complex)
    return hypot(static_cast<double>(a.re), static_cast<double>(a.im));
  else
    return fabs(static_cast<double>(a));
}

template <typename T>
__device__ __forceinline__ T shuffle(T a, int32_t lane) {
  if constexpr (Traits<T>::is_complex)
    return {shuffle(a.re, lane), shuffle(a.im, lane)};
  else
    return __shfl_sync(all_lanes, a, lane);
}

// Reads global memory that this launch does not write.
template <typename T>
__device__ __forceinline__ T load_read_only(const T *address) {
  if constexpr (Traits<T>::is_complex)
    return {__ldg(&address->re), __ldg(&address->im)};
  else
    return __ldg(address);
}

// Reads global memory that this launch does not write, and that nothing will read again soon.
template <typename T>
__device__ __forceinline__ T load_once(const T *address) {
  if constexpr (Traits<T>::is_complex)
    return {__ldcs(&address->re), __ldcs(&address->im)};
  else
    return __ldcs(address);
}

SS_INLINE int32_t blocks_of(int64_t count, int32_t size) {
  return static_cast<int32_t>((count + size - 1) / size);
}

// Has CUDA load a kernel now, and not at its first launch.
template <typename Kernel>
void preload(Kernel kernel) {
  cudaFuncAttributes unused;
  cudaFuncGetAttributes(&unused, kernel);
}

// Calls `body` with a zero of the C++ type that `scalar` names.
template <typename Body>
auto dispatch(starsolve_scalar scalar, Body body) {
  switch (scalar) {
  case STARSOLVE_F32:
    return body(float{});
  case STARSOLVE_F64:
    return body(double{});
  case STARSOLVE_C32:
    return body(Complex<float>{});
  default:
    return body(Complex<double>{});
  }
}

} // namespace ss
