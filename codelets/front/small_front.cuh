// What the kernels for small fronts share. A front's lower triangle is in shared memory, with entry
// (i, j) at values[column(j) + i], and there is a thread for each of its rows.
#pragma once

#include "codelets/common/warp_product.cuh"
#include "codelets/front/children.cuh"

namespace ss {

constexpr int32_t most_small_threads = 128;

inline int32_t small_threads(int32_t rows) {
  return rows > 2 * warp_size ? most_small_threads : blocks_of(rows, warp_size) * warp_size;
}

// A thread takes a row, and has several of its loads in flight.
template <typename T, typename Front>
__device__ void add_child(Front front, Children children, const ss_contribution &source,
                          int32_t *shared_columns) {
  constexpr int32_t batch = 8;
  const T *block = children.block<T>(source);
  const int32_t *map = children.maps + source.map;
  const int32_t i = static_cast<int32_t>(threadIdx.x);
  const int32_t row = i < source.order ? map[i] : 0;
  const int32_t columns = i < source.order ? min(i + 1, source.columns) : 0;
  shared_columns[i] = front.column(row);
  await_earlier_launches();
  __syncthreads();
  for (int32_t first = 0; first < columns; first += batch) {
    // A strip's width is a multiple of the batch, so these columns are evenly spaced.
    const T *from = block + ss_strip_column(source.order, source.width, first) + i;
    const int32_t stride = source.order - (first < source.width ? 0 : first - first % source.width);
    T values[batch];
#pragma unroll
    for (int32_t j = 0; j < batch; j++)
      values[j] = first + j < columns ? load_once(from + j * stride) : T{};
#pragma unroll
    for (int32_t j = 0; j < batch; j++)
      if (first + j < columns) {
        T &target = front.values[shared_columns[first + j] + row];
        target = target + values[j];
      }
  }
  __syncthreads();
}

// The front's entries of A, which are in its panel, and its children's blocks. It ends in a
// barrier.
template <typename T, typename Front>
__device__ __forceinline__ void assemble_small(const Batch &batch, const ss_front &front,
                                               int32_t side, Front shared,
                                               int32_t *shared_columns) {
  const int32_t i = static_cast<int32_t>(threadIdx.x);
  const T *panel = batch.panel<T>(front, side);
  const Children children = children_of(batch, side);
  if (i < front.rows) {
#pragma unroll 8
    for (int32_t j = 0; j < min(i + 1, front.pivots); j++)
      shared(i, j) = load_once(panel + i + j * front.rows);
    for (int32_t j = front.pivots; j <= i; j++)
      shared(i, j) = T{};
  }
  add_small_blocks<T>(
      children, front.contribution_begin, front.small_end,
      [&](int32_t row, int32_t column) { return shared.column(column) + row; },
      [&](int32_t place, T value) { shared.values[place] = shared.values[place] + value; });
  for (int32_t s = front.small_end; s < front.contribution_end; s++) {
    const ss_contribution source = children.contributions[s];
    add_child<T>(shared, children, source, shared_columns);
  }
  __syncthreads();
}

// block = the rest of the front - L21 B^T, where right(i, k) gives B by the front's rows. The warps
// share its 16 x 16 tiles.
template <typename Front, typename Right, typename T>
__device__ void write_block(Front front, Right right, int32_t pivots, T *block, int32_t width) {
  constexpr int32_t side = 16;
  const int32_t order = front.order - pivots, warps = static_cast<int32_t>(blockDim.x) / warp_size;
  const auto operand = [&](auto entries, int32_t i, int32_t k) {
    return i < order && k < pivots ? entries(pivots + i, k) : T{};
  };
  const auto l21 = [&](int32_t i, int32_t k) { return front.in_panel(i, k); };
  int32_t turn = static_cast<int32_t>(threadIdx.x) / warp_size;
  await_earlier_launches(); // which may still read a block in the same place
  for (int32_t left = 0; left < order; left += side) {
    T *strip = block + ss_strip_column(order, width, left);
    const int32_t stride = order - (left < width ? 0 : left - left % width);
    for (int32_t top = left; top < order; top += side) {
      if (turn-- > 0)
        continue;
      turn = warps - 1;
      T sum[2][2][2] = {};
      for (int32_t k = lane_in_group(); k - lane_in_group() < pivots; k += 4) {
        const int32_t i = top + lane_group(), j = left + lane_group();
        const T a[2] = {operand(l21, i, k), operand(l21, i + 8, k)};
        const T b[2] = {operand(right, j, k), operand(right, j + 8, k)};
        warp_product(sum, a, b);
      }
#pragma unroll
      for (int32_t e = 0; e < 8; e++) {
        const int32_t i = top + e / 4 * 8 + lane_group();
        const int32_t j = left + e / 2 % 2 * 8 + 2 * lane_in_group() + e % 2;
        if (i < order && j <= i)
          strip[i + (j - left) * stride] =
              front(pivots + i, pivots + j) - sum[e / 4][e / 2 % 2][e % 2];
      }
    }
  }
}

} // namespace ss
