// The product A S B^H for one 64 x 64 tile. Each of four warps keeps a 32 x 32 quarter in
// registers.
#pragma once

#include "codelets/common/warp_product.cuh"
#include "codelets/front/launch.cuh"

#include <cuda_pipeline_primitives.h>

namespace ss {

constexpr int32_t tile_threads = 128, quarter = SS_TILE / 2, parts = quarter / 8;

template <typename T>
struct Tile {
  T *c;
  const T *a, *b;
  const ss_pivot_record *records; // with S, if there are signs
  int64_t c_stride, a_stride, b_stride;
  int32_t rows, columns, depth; // rows and columns may exceed the tile's
  int32_t row, column;          // in the front
  int32_t contribution_begin, small_end, contribution_end;
  bool overwrite;
};

template <typename T>
using Sum = T[parts][parts][2];

__device__ __forceinline__ int32_t warp_index() {
  return static_cast<int32_t>(threadIdx.x) / warp_size;
}

// The lane's row number r of `parts` in the tile, and its column number c of twice as many.
__device__ __forceinline__ int32_t lane_row(int32_t r) {
  return warp_index() % 2 * quarter + r * 8 + lane_group();
}

__device__ __forceinline__ int32_t lane_column(int32_t c) {
  return warp_index() / 2 * quarter + c / 2 * 8 + 2 * lane_in_group() + c % 2;
}

template <typename T>
__device__ __forceinline__ bool warp_has_entries(const Tile<T> &tile) {
  const int32_t top = warp_index() % 2 * quarter, left = warp_index() / 2 * quarter;
  return top < tile.rows && left < tile.columns && tile.row + top + quarter > tile.column + left;
}

// Calls visit(value, row, column) for each of the lane's entries that is in the lower triangle.
template <typename T, typename Visit>
__device__ __forceinline__ void for_each_entry(const Tile<T> &tile, Sum<T> &sum, Visit visit) {
#pragma unroll
  for (int32_t c = 0; c < 2 * parts; c++) {
    const int32_t j = lane_column(c);
#pragma unroll
    for (int32_t r = 0; r < parts; r++) {
      const int32_t i = lane_row(r);
      visit(sum[r][c / 2][c % 2], i, j,
            i < tile.rows && j < tile.columns && tile.row + i >= tile.column + j);
    }
  }
}

constexpr uint32_t sign_bit = 1U << 31;

// Negates the value if `bits` has the sign bit, without the floating-point unit.
__device__ __forceinline__ double flip(double value, uint32_t bits) {
  return __longlong_as_double(__double_as_longlong(value) ^
                              static_cast<int64_t>(uint64_t{bits & sign_bit} << 32));
}

__device__ __forceinline__ float flip(float value, uint32_t bits) {
  return __uint_as_float(__float_as_uint(value) ^ (bits & sign_bit));
}

// Slices of A and B pass through shared memory, the next loading while one is multiplied. The
// padding puts the lanes of a fragment in different banks.
template <typename T, bool Pivoted>
struct Stages {
  static constexpr int32_t count = 2, depth = sizeof(T) > 8 ? 8 : 16;
  static constexpr int32_t stride = SS_TILE + 32 / sizeof(T);
  T operand[count][2][depth][stride];
  uint32_t signs[count][depth]; // the bits of floats

  // A thread copies one row of A or of B.
  __device__ void load(const Tile<T> &tile, int32_t slice) {
    const int32_t side = static_cast<int32_t>(threadIdx.x) / SS_TILE;
    const int32_t i = static_cast<int32_t>(threadIdx.x) % SS_TILE;
    const int32_t left = tile.depth - slice * depth;
    const int32_t available = i < (side ? tile.columns : tile.rows) ? left : 0;
    const int64_t step = side ? tile.b_stride : tile.a_stride;
    const T *from = (side ? tile.b : tile.a) + i + slice * depth * step;
    T *to = &operand[slice % count][side][0][i];
    if (available >= depth) {
#pragma unroll
      for (int32_t k = 0; k < depth; k++, from += step)
        __pipeline_memcpy_async(to + k * stride, from, sizeof(T));
    } else if (left > 0) {
      for (int32_t k = 0; k < depth; k++, from += step)
        if (k < available)
          __pipeline_memcpy_async(to + k * stride, from, sizeof(T));
        else
          to[k * stride] = T{};
    }
    if (Pivoted && threadIdx.x < depth) {
      if (tile.records && i < left)
        __pipeline_memcpy_async(&signs[slice % count][i], &tile.records[slice * depth + i].sign,
                                sizeof(float));
      else
        signs[slice % count][i] = 0;
    }
    __pipeline_commit();
  }

  __device__ static T signed_conjugate(T value, uint32_t sign, bool conjugates) {
    if constexpr (!Pivoted)
      return conj(value);
    else
      return make<T>(flip(re(value), sign), flip(im(value), conjugates ? ~sign : sign));
  }

  __device__ void multiply(int32_t slice, bool conjugates, Sum<T> &sum) const {
    const auto &pair = operand[slice % count];
#pragma unroll
    for (int32_t first = 0; first < depth; first += 4) {
      const int32_t k = first + lane_in_group();
      const uint32_t sign = Pivoted ? signs[slice % count][k] : 0;
      T a[parts], b[parts];
#pragma unroll
      for (int32_t p = 0; p < parts; p++) {
        a[p] = pair[0][k][warp_index() % 2 * quarter + 8 * p + lane_group()];
        b[p] = signed_conjugate(pair[1][k][warp_index() / 2 * quarter + 8 * p + lane_group()], sign,
                                conjugates);
      }
      warp_product(sum, a, b);
    }
  }
};

// sum += A S B^H, or A B^T unless it `conjugates`.
template <bool Pivoted, typename T>
__device__ __forceinline__ void multiply(const Tile<T> &tile, bool conjugates, Sum<T> &sum) {
  __shared__ Stages<T, Pivoted> stages;
  stages.load(tile, 0);
  const bool has_entries = warp_has_entries(tile);
  for (int32_t slice = 0; slice * stages.depth < tile.depth; slice++) {
    __pipeline_wait_prior(0);
    __syncthreads();
    stages.load(tile, slice + 1);
    if (has_entries)
      stages.multiply(slice, conjugates, sum);
  }
}

} // namespace ss
