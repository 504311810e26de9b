// Forward and backward for tiny leaves, of which an optimizer's matrix can have as many as
// unknowns. A few lanes share one, each with a pivot and a row below the pivots, all in registers.
#include "codelets/triangular/sweep.cuh"

namespace ss {
namespace {

constexpr int32_t members = SS_TINY_LEAF, threads = 128, leaves_in_block = threads / members;

template <typename T>
__device__ __forceinline__ T of_member(T value, int32_t member) {
  return shuffle(value, lane_index() / members * members + member);
}

// The sum over the members j of entries[j] times their rows.
template <typename T, int32_t Width>
__device__ __forceinline__ Row<T, Width> multiply(const T (&entries)[members], Row<T, Width> row) {
  Row<T, Width> sum = {};
#pragma unroll
  for (int32_t j = 0; j < members; j++)
    sum.for_each(
        [&](T &value, int32_t c) { value = value + entries[j] * of_member(row.value[c], j); });
  return sum;
}

// `entries` are the lane's coefficients of the other unknowns, and `inverse` is that of its own.
template <bool Backward, typename T, int32_t Width>
__device__ __forceinline__ void solve(const T (&entries)[members], Real<T> inverse,
                                      Row<T, Width> &row) {
  const int32_t member = lane_index() % members;
  row.for_each([&](T &value, int32_t) { value = value * inverse; });
#pragma unroll
  for (int32_t turn = 0; turn < members - 1; turn++) {
    const int32_t j = Backward ? members - 1 - turn : turn;
    const T coefficient = (Backward ? member < j : member > j) ? entries[j] * inverse : T{};
    row.for_each([&](T &value, int32_t) { value = value - coefficient * of_member(value, j); });
  }
}

template <typename T, int32_t Width, bool Backward>
__global__ void __launch_bounds__(threads) leaf_sweep(const __grid_constant__ Sweep sweep) {
  using Values = Row<T, Width>;
  uint32_t block = 0;
  if (!join_sweep(sweep, block))
    return;
  const int32_t groups = Width == 1 ? 1 : sweep.groups, member = lane_index() % members;
  const int64_t turn = int64_t{block} * leaves_in_block + threadIdx.x / members;
  const bool exists = turn < int64_t{sweep.item_count} * groups;
  const FrontView<T, Width> view(sweep, sweep.items[exists ? turn / groups : 0].front,
                                 static_cast<int32_t>(turn % groups));
  const int32_t height = view.front.rows, pivots = exists ? view.front.pivots : 0;
  const int32_t rest = exists ? height - pivots : 0;
  const T *l = sweep.buffers.get<T>(view.front.panel_buffer) + view.front.factor;
  T tile[members], below[members];
#pragma unroll
  for (int32_t j = 0; j < members; j++) {
    const int32_t i = Backward ? j : member, k = Backward ? member : j;
    tile[j] = i < pivots && k < pivots ? l[i + k * height] : T{};
    below[j] = i < rest && k < pivots ? -l[pivots + i + k * height] : T{};
  }
  const Real<T> inverse =
      member < pivots && !view.is_pivoted() ? 1 / re(l[member * (height + 1)]) : 0;

  Values row = member < pivots ? view.template start<Backward>(member) : Values{};
  if (Backward) {
    const int32_t i = pivots + member;
    const Values later = member < rest ? view.read(view.own(i), view.buffer_of(i)) : Values{};
    multiply(below, later).for_each([&](T &value, int32_t c) {
      row.value[c] = row.value[c] + value;
    });
  }
  if (view.is_pivoted())
    row = multiply(tile, row);
  else
    solve<Backward>(tile, inverse, row);
  if (member < pivots)
    view.write(view.own(member), row);
  if (!Backward) {
    row = multiply(below, row);
    if (member < rest)
      view.write(view.own(pivots + member), row);
  }
}

} // namespace

void launch_leaf_sweep(starsolve_scalar scalar, bool backward, const Sweep &sweep, Stream stream) {
  const int32_t blocks = blocks_of(int64_t{sweep.item_count} * sweep.groups, leaves_in_block);
  dispatch_sweep(scalar, backward, sweep.columns.count, [&](auto zero, auto width, auto back) {
    launch_sweep(leaf_sweep<decltype(zero), width(), back()>, sweep, blocks, threads / warp_size, 0,
                 stream);
  });
}

void preload_leaf_sweep(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) {
    preload(leaf_sweep<decltype(zero), 1, false>);
    preload(leaf_sweep<decltype(zero), 1, true>);
  });
}

} // namespace ss
