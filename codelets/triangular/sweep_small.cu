// Forward and backward for the small fronts at the bottom of the tree: one warp does a whole front,
// with few registers, so that thousands hide each other's latency.
#include "codelets/triangular/sweep.cuh"

namespace ss {
namespace {

constexpr int32_t warps = 2;

template <typename T, int32_t Width>
using Rows = T[Width][SS_SMALL_SWEEP_ROWS];

template <typename T, int32_t Width>
__device__ __forceinline__ Row<T, Width> get(const Rows<T, Width> &rows, int32_t i) {
  Row<T, Width> row;
  row.for_each([&](T &value, int32_t c) { value = rows[c][i]; });
  return row;
}

template <typename T, int32_t Width>
__device__ __forceinline__ void put(Rows<T, Width> &rows, int32_t i, Row<T, Width> row) {
  row.for_each([&](T &value, int32_t c) { rows[c][i] = value; });
}

// row -= the sum over i from begin to end of l[i * stride] rows(i).
template <typename T, int32_t Width>
__device__ __forceinline__ void subtract(const T *l, int32_t stride, const Rows<T, Width> &rows,
                                         int32_t begin, int32_t end, Row<T, Width> &row) {
#pragma unroll 8
  for (int32_t i = begin; i < end; i++) {
    const T entry = l[i * stride];
    row.for_each([&](T &value, int32_t c) { value = value - entry * rows[c][i]; });
  }
}

template <typename T, int32_t Width>
__device__ void forward(const FrontView<T, Width> &view, const T *l, Real<T> inverse,
                        Rows<T, Width> &rows) {
  const int32_t lane = lane_index(), pivots = view.front.pivots, height = view.front.rows;
  for (int32_t i = lane; i < height; i += warp_size)
    put(rows, i, i < pivots ? view.template start<false>(i) : Row<T, Width>{});
  __syncwarp();
  for (int32_t index = view.front.child_begin; index < view.front.child_end; index++) {
    const ss_child_vector child_vector = view.child_vector(index);
    for (int32_t i = lane; i < child_vector.count; i += warp_size) {
      const int32_t place = view.map(child_vector)[i];
      view.read(view.row_of(child_vector.buffer, child_vector.offset + i), child_vector.buffer)
          .for_each([&](T &value, int32_t c) { rows[c][place] = rows[c][place] + value; });
    }
    __syncwarp();
  }
  Row<T, Width> row = lane < pivots ? get(rows, lane) : Row<T, Width>{};
  const auto entry = [&](int32_t j) { return l[lane + j * height]; };
  view.is_pivoted() ? apply_inverse(pivots, entry, row)
                    : substitute<false>(pivots, inverse, entry, row);
  if (lane < pivots) {
    put(rows, lane, row);
    view.write(view.own(lane), row);
  }
  __syncwarp();
  for (int32_t i = pivots + lane; i < height; i += warp_size) {
    row = get(rows, i);
    subtract(l + i, height, rows, 0, pivots, row);
    view.write(view.own(i), row);
  }
}

template <typename T, int32_t Width>
__device__ void backward(const FrontView<T, Width> &view, const T *l, Real<T> inverse,
                         Rows<T, Width> &rows) {
  const int32_t lane = lane_index(), pivots = view.front.pivots, height = view.front.rows;
  const T *column = l + lane * height;
  Row<T, Width> row = lane < pivots ? view.template start<true>(lane) : Row<T, Width>{};
  for (int32_t i = pivots + lane; i < height; i += warp_size)
    put(rows, i, view.read(view.own(i), view.buffer_of(i)));
  __syncwarp();
  if (lane < pivots)
    subtract(column, 1, rows, pivots, height, row);
  const auto entry = [&](int32_t j) { return column[j]; };
  view.is_pivoted() ? apply_inverse(pivots, entry, row)
                    : substitute<true>(pivots, inverse, entry, row);
  if (lane < pivots) {
    put(rows, lane, row);
    view.write(view.own(lane), row);
  }
  __syncwarp();
  for (int32_t index = view.front.child_begin; index < view.front.child_end; index++) {
    const ss_child_vector child_vector = view.child_vector(index);
    for (int32_t i = lane; i < child_vector.count; i += warp_size)
      view.write(view.row_of(child_vector.buffer, child_vector.offset + i),
                 get(rows, view.map(child_vector)[i]));
  }
}

template <typename T, int32_t Width, bool Backward>
__global__ void __launch_bounds__(warps *warp_size)
    small_sweep(const __grid_constant__ Sweep sweep) {
  __shared__ Rows<T, Width> rows[warps];
  const int32_t warp = static_cast<int32_t>(threadIdx.x) / warp_size, lane = lane_index();
  uint32_t block = 0;
  if (!join_sweep(sweep, block))
    return;
  const int64_t turn = int64_t{block} * warps + warp;
  const int32_t groups = Width == 1 ? 1 : sweep.groups;
  if (turn >= int64_t{sweep.item_count} * groups)
    return;
  const FrontView<T, Width> view(sweep, sweep.items[turn / groups].front,
                                 static_cast<int32_t>(turn % groups));
  const T *l = sweep.buffers.get<T>(view.front.panel_buffer) + view.front.factor;
  constexpr int32_t line = 128 / sizeof(T);
  for (int32_t at = lane * line; at < view.front.rows * view.front.pivots; at += warp_size * line)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(l + at));
  const Real<T> inverse =
      lane < view.front.pivots && !view.is_pivoted() ? 1 / re(l[lane * (view.front.rows + 1)]) : 0;
  if constexpr (Backward)
    backward(view, l, inverse, rows[warp]);
  else
    forward(view, l, inverse, rows[warp]);
}

} // namespace

void launch_small_sweep(starsolve_scalar scalar, bool backward, const Sweep &sweep,
                        cudaStream_t stream) {
  const int32_t blocks = blocks_of(int64_t{sweep.item_count} * sweep.groups, warps);
  dispatch_sweep(scalar, backward, sweep.columns.count, [&](auto zero, auto width, auto back) {
    launch_sweep(small_sweep<decltype(zero), width(), back()>, sweep, blocks, warps, 0, stream);
  });
}

void preload_small_sweep(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) {
    preload(small_sweep<decltype(zero), 1, false>);
    preload(small_sweep<decltype(zero), 1, true>);
  });
}

} // namespace ss
