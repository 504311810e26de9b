// Forward and backward for the small fronts at the bottom of the tree: one warp does a whole front,
// with few registers, so that thousands hide each other's latency.
#include "codelets/triangular/sweep.cuh"

#include <cuda_pipeline_primitives.h>

namespace ss {
namespace {

// Each block takes a ticket, and all those go through one address.
constexpr int32_t most_warps = 4;
template <int32_t Width>
constexpr int32_t warps = Width == 1 ? most_warps : 2;

static_assert(int32_t{SS_SMALL_SWEEP_ROWS} <= SS_VECTOR_RUN);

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
  for (int32_t index = view.front.child_begin; index < view.front.child_end; index++)
    Run<T, Width>(view, view.child_vector(index), 0, height).add_to(rows);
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
  const int32_t last = view.front.child_end - 1;
  const Run<T, Width> tallest(
      view, last < view.front.child_begin ? ss_child_vector{} : view.child_vector(last), 0, height);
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
  tallest.fill_from(rows);
  for (int32_t index = last - 1; index >= view.front.child_begin; index--)
    Run<T, Width>(view, view.child_vector(index), 0, height).fill_from(rows);
}

// Brings the panel into the first-level cache while the warp waits for its operands. A prefetch
// would stop at the second level, so this copies a word of each sector to where nothing reads it.
template <typename T>
__device__ __forceinline__ void fetch_panel(const T *panel, int32_t count) {
  constexpr int32_t sector = 32 / sizeof(T);
  __shared__ uint32_t unread[most_warps * warp_size];
  for (int32_t at = lane_index() * sector; at < count; at += warp_size * sector)
    __pipeline_memcpy_async(&unread[threadIdx.x], panel + at, sizeof *unread);
  __pipeline_commit();
}

template <typename T, int32_t Width, bool Backward>
__global__ void __launch_bounds__(warps<Width> *warp_size)
    small_sweep(const __grid_constant__ Sweep sweep) {
  __shared__ Rows<T, Width> rows[warps<Width>];
  const int32_t warp = static_cast<int32_t>(threadIdx.x) / warp_size, lane = lane_index();
  uint32_t block = 0;
  if (!join_sweep(sweep, block))
    return;
  const int64_t turn = int64_t{block} * warps<Width> + warp;
  const int32_t groups = Width == 1 ? 1 : sweep.groups;
  if (turn >= int64_t{sweep.item_count} * groups)
    return;
  const FrontView<T, Width> view(sweep, sweep.items[turn / groups].front,
                                 static_cast<int32_t>(turn % groups));
  const T *l = sweep.buffers.get<T>(view.front.panel_buffer) + view.front.factor;
  fetch_panel(l, view.front.rows * view.front.pivots);
  const Real<T> inverse =
      lane < view.front.pivots && !view.is_pivoted() ? 1 / re(l[lane * (view.front.rows + 1)]) : 0;
  if constexpr (Backward)
    backward(view, l, inverse, rows[warp]);
  else
    forward(view, l, inverse, rows[warp]);
  __pipeline_wait_prior(0);
}

} // namespace

void launch_small_sweep(starsolve_scalar scalar, bool backward, const Sweep &sweep, Stream stream) {
  dispatch_sweep(scalar, backward, sweep.columns.count, [&](auto zero, auto width, auto back) {
    const int32_t used = warps<width()>;
    const int32_t blocks = blocks_of(int64_t{sweep.item_count} * sweep.groups, used);
    launch_sweep(small_sweep<decltype(zero), width(), back()>, sweep, blocks, used, 0, stream);
  });
}

void preload_small_sweep(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) {
    preload(small_sweep<decltype(zero), 1, false>);
    preload(small_sweep<decltype(zero), 1, true>);
  });
}

} // namespace ss
