// C += A B across a warp, in the layout of the FP64 tensor cores.
//
// A is 8 Rows x 4, B is 4 x 8 Columns. With g = lane / 4 and t = lane % 4, a lane holds
//   a[r] = A(8r + g, t),   b[c] = B(t, 8c + g),   sum[r][c][e] = C(8r + g, 8c + 2t + e).
// Double precision runs on the tensor cores where there are some. Otherwise the lanes exchange
// operands, so that one kernel serves every type and device.
#pragma once

#include "codelets/common/scalar.cuh"

#include <type_traits>

namespace ss {

__device__ __forceinline__ int32_t lane_group() {
  return static_cast<int32_t>(threadIdx.x) % warp_size / 4;
}

__device__ __forceinline__ int32_t lane_in_group() {
  return static_cast<int32_t>(threadIdx.x) % 4;
}

#if __CUDA_ARCH__ >= 800
constexpr bool has_tensor_cores = true;
#else
constexpr bool has_tensor_cores = false;
#endif

// A 16 x 8 x 4 product.
__device__ __forceinline__ void tensor_product(double &c0, double &c1, double &c2, double &c3,
                                               double a0, double a1, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a0), "d"(a1), "d"(b));
#elif __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};\n"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
      : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a0), "d"(a1), "d"(b));
#endif
}

__device__ __forceinline__ void tensor_product(Complex<double> &c0, Complex<double> &c1,
                                               Complex<double> &c2, Complex<double> &c3,
                                               Complex<double> a0, Complex<double> a1,
                                               Complex<double> b) {
  tensor_product(c0.re, c1.re, c2.re, c3.re, a0.re, a1.re, b.re);
  tensor_product(c0.im, c1.im, c2.im, c3.im, a0.re, a1.re, b.im);
  tensor_product(c0.re, c1.re, c2.re, c3.re, a0.im, a1.im, -b.im);
  tensor_product(c0.im, c1.im, c2.im, c3.im, a0.im, a1.im, b.re);
}

template <typename T, int32_t Rows, int32_t Columns>
__device__ __forceinline__ void warp_product(T (&sum)[Rows][Columns][2], const T (&a)[Rows],
                                             const T (&b)[Columns]) {
  static_assert(Rows % 2 == 0);
  if constexpr (has_tensor_cores && std::is_same_v<Real<T>, double>) {
#pragma unroll
    for (int32_t r = 0; r < Rows; r += 2)
#pragma unroll
      for (int32_t c = 0; c < Columns; c++)
        tensor_product(sum[r][c][0], sum[r][c][1], sum[r + 1][c][0], sum[r + 1][c][1], a[r],
                       a[r + 1], b[c]);
  } else {
#pragma unroll 1
    for (int32_t k = 0; k < 4; k++) {
      T left[Rows];
#pragma unroll
      for (int32_t r = 0; r < Rows; r++)
        left[r] = shuffle(a[r], 4 * lane_group() + k);
#pragma unroll
      for (int32_t c = 0; c < Columns; c++)
#pragma unroll
        for (int32_t e = 0; e < 2; e++) {
          const T right = shuffle(b[c], 4 * (2 * lane_in_group() + e) + k);
#pragma unroll
          for (int32_t r = 0; r < Rows; r++)
            sum[r][c][e] = sum[r][c][e] + left[r] * right;
        }
    }
  }
}

} // namespace ss
