// NVRTC has no standard headers. This file stands in for them and for codelets/common/scalar.cuh,
// and defines what a point function may rely on.
#pragma once

typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;

#define SS_INLINE static __device__ __forceinline__
#define SS_METHOD __device__ __forceinline__
#define SS_UNROLL _Pragma("unroll")
#define SS_RECIPROCAL(x) ss::reciprocal(x)

#define restrict __restrict__
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define HUGE_VAL static_cast<double>(INFINITY)
#define M_E 2.71828182845904523536
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)

namespace ss {

constexpr int32_t warp_size = 32;
constexpr uint32_t all_lanes = 0xffffffff;

// 1 / x for a normal x. A division branches on special values, which keeps the compiler from
// interleaving points. The estimate has 20 bits, and the cubic correction triples them.
SS_INLINE double reciprocal(double x) {
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = fma(-x, estimate, 1.0);
  return fma(estimate, fma(error, error, error), estimate);
}

SS_INLINE float reciprocal(float x) {
  float estimate;
  asm("rcp.approx.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return estimate;
}

// Unlike atomicAdd(), this needs no branch and no reply from the cache.
SS_INLINE void add_if(bool wanted, double *to, double value) {
  asm volatile("{.reg .pred p; setp.ne.s32 p, %0, 0; @p red.global.add.f64 [%1], %2;}" ::"r"(
                   int32_t{wanted}),
               "l"(to), "d"(value));
}

SS_INLINE void add_if(bool wanted, float *to, float value) {
  asm volatile("{.reg .pred p; setp.ne.s32 p, %0, 0; @p red.global.add.f32 [%1], %2;}" ::"r"(
                   int32_t{wanted}),
               "l"(to), "f"(value));
}

// What is computed from the result is computed anew, and not kept in registers between batches.
SS_INLINE uint32_t opaque(uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Starts to bring the bytes into the L2 cache, on GPUs that can do so in one instruction.
SS_INLINE void prefetch_bytes(const void *begin, const void *end) {
#if __CUDA_ARCH__ >= 900
  const uint64_t from = (reinterpret_cast<uint64_t>(begin) + 15) / 16 * 16;
  const uint64_t to = reinterpret_cast<uint64_t>(end) / 16 * 16;
  if (from < to)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from),
                 "r"(static_cast<uint32_t>(to - from)));
#endif
}

} // namespace ss
