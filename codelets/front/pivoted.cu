// The pivoted forms' kernels for a step of a panel and for a whole small front. Both invert the
// diagonal tile, so the rows below it take one product on the tensor cores.
#include "codelets/front/pivot_tile.cuh"
#include "codelets/front/small_front.cuh"

namespace ss {
namespace {

constexpr int32_t band = 16; // rows for one warp
constexpr int32_t step_warps = SS_STEP_ROWS / band;

// The size_bits of the largest entry below the tile, in each column of each side.
using Largest = uint32_t[2][SS_STEP];

// The shuffle tells the compiler that branches on this do not split the warp.
__device__ __forceinline__ int32_t uniform_warp() {
  return shuffle(static_cast<int32_t>(threadIdx.x) / warp_size, 0);
}

// LU and the symmetric forms have separate kernels, which saves registers and branches.
template <bool IsLu>
__device__ __forceinline__ ss_form form_of(const Batch &batch) {
  return IsLu ? SS_LU : batch.form == SS_LDLT ? SS_LDLT : SS_LDLH;
}

// The first `rows` rows from `below`, up to a band, become those of the factor. Those of a `Whole`
// tile are in device memory, so all their loads should be in flight together.
template <bool Whole, typename T>
__device__ __forceinline__ void divide(const PivotTile<T, Whole> &tile, Square<T> multipliers,
                                       T *below, int64_t stride, int32_t rows, uint32_t *largest) {
  constexpr int32_t groups = SS_STEP / 8, unrolled = Whole ? SS_STEP / 4 : 1;
  const int32_t g = lane_group(), t = lane_in_group();
  const T *columns[groups]; // past the last, any will do
#pragma unroll
  for (int32_t c = 0; c < groups; c++)
    columns[c] = &multipliers(0, shuffle(tile.column, min(8 * c + g, tile.order - 1)));
  T sum[2][groups][2] = {};
#pragma unroll unrolled
  for (int32_t first = 0; first < (Whole ? SS_STEP : tile.order); first += 4) {
    const int32_t k = first + t;
    T a[2], b[groups];
#pragma unroll
    for (int32_t r = 0; r < 2; r++)
      a[r] = 8 * r + g < rows && k < tile.order ? below[8 * r + g + k * stride] : T{};
#pragma unroll
    for (int32_t c = 0; c < groups; c++)
      b[c] = k < tile.order ? columns[c][k] : T{};
    warp_product(sum, a, b);
  }
  __syncwarp();

  uint32_t most[2 * groups] = {};
#pragma unroll
  for (int32_t e = 0; e < 4 * groups; e++) {
    if (!Whole && e / 4 * 8 >= tile.order)
      break;
    const int32_t i = e % 2 * 8 + g, j = e / 4 * 8 + 2 * t + e / 2 % 2;
    const T value = sum[e % 2][e / 4][e / 2 % 2];
    if (i < rows && j < tile.order) {
      below[i + j * stride] = tile.has(tile.negatives, j) ? -value : value;
      most[e / 2] = max(most[e / 2], size_bits(value));
    }
  }
  // Each exchange halves the columns that a lane answers for, until it has number g of its eight.
#pragma unroll
  for (int32_t half = groups; half > 0; half /= 2)
#pragma unroll
    for (int32_t e = 0; e < half; e++) {
      const uint32_t kept = g & half ? most[e + half] : most[e];
      const uint32_t sent = g & half ? most[e] : most[e + half];
      most[e] = max(kept, shuffle(sent, tile.lane ^ 4 * half));
    }
  atomicMax(&largest[g / 2 * 8 + 2 * t + g % 2], min(most[0], __float_as_uint(INFINITY)));
}

// The panel of the block's item, or else `single`; and the block's number among that panel's.
template <typename T>
__device__ __forceinline__ int32_t find_panel(const Batch &batch, int32_t last_side,
                                              Panel *single) {
  if (!batch.items)
    return static_cast<int32_t>(blockIdx.x);
  const ss_item item = batch.items[blockIdx.x];
  const ss_front &front = batch.front(item.front);
  *single = {batch.panel<T>(front),
             batch.panel<T>(front, last_side),
             batch.records<T>(front),
             front.rows,
             front.pivots,
             {front.first_spare, front.spare, false}};
  return item.row;
}

// Whether one block has the step to itself. A diagonal block's last tile has no rows below, but
// needs a step if its pivots may be delayed.
__device__ __forceinline__ bool is_stored_at_once(int32_t below, ss_spare_rows spare) {
  return (below > 0 || spare.count > 0) && below <= SS_STEP_ROWS;
}

// The pivots of a tile that have just been delayed, and how their columns change.
template <typename T>
struct Delays {
  uint32_t mask;
  int32_t first_row; // the spare row of the first
  Real<T> scales[SS_STEP], couplings[SS_STEP];

  // By one warp, whose lanes have the records of the tile's `order` pivots. Those that fail get the
  // spare rows in turn.
  __device__ void choose(const Batch &batch, ss_pivot_record *record, int32_t order,
                         ss_spare_rows spare) {
    const int32_t lane = static_cast<int32_t>(threadIdx.x);
    ss_pivot_record own = {}, tested = {};
    if (lane < order) {
      own = *record;
      tested = spare.are_remote ? ss_record_with_remote_rows(own) : own;
    }
    const bool fails =
        lane < order &&
        ss_record_needs_delay(&tested, batch.form, sizeof(Real<T>) == sizeof(float), batch.limit);
    const int32_t turn = __popc(__ballot_sync(all_lanes, fails) & ((1U << lane) - 1));
    const bool is_delayed = fails && turn < spare.count;
    if (is_delayed) {
      ss_record_delay(&own, &tested, batch.form);
      *record = own;
    }
    scales[lane] = static_cast<Real<T>>(ss_delay_column_scale(&own));
    couplings[lane] = static_cast<Real<T>>(ss_delay_coupling(&own));
    const uint32_t chosen = __ballot_sync(all_lanes, is_delayed);
    if (lane == 0) {
      mask = chosen;
      first_row = spare.are_remote ? -SS_STEP : spare.first;
    }
  }

  // Changes row i, below the tile, whose entry in the tile's column j is row[j * stride].
  __device__ void apply(int32_t i, T *row, int64_t stride) const {
    int32_t spare_row = first_row;
    for (uint32_t left = mask; left; left &= left - 1, spare_row++) {
      const int32_t j = __ffs(left) - 1;
      row[j * stride] = i == spare_row ? make<T>(couplings[j]) : row[j * stride] * scales[j];
    }
  }
};

constexpr int32_t delay_threads = 256;

// One block for each panel does it all, since it is rare. A tile that has not been stored is
// scaled when it is.
template <typename T>
__global__ void __launch_bounds__(delay_threads)
    delay_step(const __grid_constant__ Batch batch, Panel panel) {
  __shared__ Delays<T> delays;
  const int32_t last = batch.last_side(), thread = static_cast<int32_t>(threadIdx.x);
  find_panel<T>(batch, last, &panel);
  await_earlier_launches();
  const int32_t origin = batch.detail * SS_STEP, order = min(SS_STEP, panel.columns - origin);
  const bool is_stored = is_stored_at_once(panel.rows - origin - order, panel.spare);
  for (int32_t j = 0; j < origin; j += delay_threads) {
    const int32_t used =
        __syncthreads_count(j + thread < origin && panel.records[j + thread].is_delayed);
    panel.spare.first += used;
    panel.spare.count -= used;
  }
  if (thread < warp_size)
    delays.choose(batch, panel.records + origin + thread, order, panel.spare);
  __syncthreads();
  const int64_t stride = panel.rows;
  for (int32_t side = 0; side <= last && delays.mask; side++) {
    T *columns = static_cast<T *>(side ? panel.last_side : panel.values) + origin * stride;
    for (int32_t i = origin + order + thread; i < panel.rows; i += delay_threads)
      delays.apply(i, columns + i, stride);
    for (int32_t e = thread; is_stored && e < order * order; e += delay_threads) {
      T &entry = columns[origin + e % order + e / order * stride];
      entry = entry * fabs(delays.scales[e % order]);
    }
  }
}

// As in step.cu, every block factors the tile for itself and a last launch stores it. A block that
// has its step to itself stores the tile at once. The records start out as zeros.
template <typename T, bool IsLu>
__global__ void __launch_bounds__(step_warps *warp_size, sizeof(T) > 8 ? 1 : 3)
    pivoted_steps(const __grid_constant__ Batch batch, Panel panel) {
  __shared__ T squares[2][SS_STEP * (SS_STEP + 1)];
  __shared__ Largest largest;
  constexpr int32_t last = IsLu;
  const int32_t index = find_panel<T>(batch, last, &panel);
  const bool is_last = batch.kind == SS_LAUNCH_DIAGONAL;
  const int32_t origin = (is_last ? index : batch.detail) * SS_STEP;
  const int32_t order = min(SS_STEP, panel.columns - origin), below = panel.rows - origin - order;
  const bool is_alone = is_stored_at_once(below, panel.spare);
  await_earlier_launches();
  if (is_last && is_alone)
    return;

  const int32_t warp = uniform_warp();
  const int64_t stride = panel.rows;
  const auto square = [&](int32_t side) { return Square<T>{squares[side], SS_STEP + 1}; };
  const auto corner = [&](int32_t side) {
    return static_cast<T *>(side ? panel.last_side : panel.values) + origin * (stride + 1);
  };
  PivotTile<T, true> tile = {form_of<IsLu>(batch), order, warp, step_warps, square(0)};
  const int32_t lane = tile.lane;
#pragma unroll
  for (int32_t turn = 0; turn < SS_STEP / step_warps; turn++) {
    const int32_t j = warp + turn * step_warps;
    const bool exists = j <= lane && lane < order;
    const T lower = exists ? corner(0)[lane + j * stride] : T{};
    const T upper = exists ? corner(1)[lane + j * stride] : T{};
    if (j <= lane) {
      tile.tile(j, lane) = tile.reflect(upper);
      tile.tile(lane, j) = lower;
    }
  }
  if (warp <= last)
    largest[warp][lane] = 0;
  tile.factor(square(1));

  ss_pivot_record *record = panel.records + origin + lane;
  if (warp == 0 && lane < order && (is_last ? below == 0 : index == 0))
    tile.describe(record);
  const int32_t top = index * SS_STEP_ROWS + warp * band;
#pragma unroll
  for (int32_t side = 0; side < 2; side++)
    if (side <= last && !is_last && top < below)
      divide(tile, square(side), corner(side) + order + top, stride, below - top, largest[side]);
  const Real<T> scale =
      is_last && below > 0 && lane < order ? static_cast<Real<T>>(ss_delay_scale(record)) : 1;
  for (int32_t side = 0; side <= last && (is_last || is_alone); side++)
    tile.store(square(last - side), scale, corner(side), stride, warp, step_warps);
  __syncthreads();
  if (!is_last && warp <= last && lane < order)
    atomicMax(reinterpret_cast<uint32_t *>(&record->largest[warp]), largest[warp][lane]);
}

// One side of a small front: its whole panel, with an odd stride, and then the packed triangle of
// the rest. This takes ss_small_front_size values.
template <typename T>
struct SplitFront {
  T *values;
  int32_t order, pivots;

  __device__ Square<T> panel() const {
    return {values, ss_small_panel_stride(order, pivots)};
  }

  __device__ int32_t column(int32_t j) const {
    const int32_t past = max(j - pivots, 0);
    return min(j, pivots) * panel().stride + past * (2 * (order - pivots) - past - 1) / 2 -
           (j < pivots ? 0 : pivots);
  }

  __device__ T &operator()(int32_t i, int32_t j) const {
    return values[column(j) + i];
  }

  __device__ T in_panel(int32_t i, int32_t j) const {
    return panel()(i, j);
  }
};

// The front has one tile of pivots. Each side has its own threads, which share only that tile.
template <typename T, bool IsLu>
__global__ void __launch_bounds__(2 * most_small_threads, sizeof(T) > 8           ? 1
                                                          : Traits<T>::is_complex ? 3
                                                                                  : 4)
    pivoted_fronts(const __grid_constant__ Batch batch) {
  extern __shared__ __align__(16) char memory[];
  constexpr int32_t last = IsLu;
  __shared__ int32_t shared_columns[last + 1][most_small_threads];
  __shared__ Largest largest;
  __shared__ Delays<T> delays;
  const ss_front front = batch.front(batch.items[blockIdx.x].front);
  const int32_t rows = front.rows, pivots = front.pivots;
  const ss_form form = form_of<IsLu>(batch);
  const int32_t i = static_cast<int32_t>(threadIdx.x),
                side = IsLu ? shuffle(static_cast<int32_t>(threadIdx.y), 0) : 0;
  const int32_t warp = uniform_warp(), warps = static_cast<int32_t>(blockDim.x) / warp_size;
  const auto shared = [&](int32_t which) {
    return SplitFront<T>{reinterpret_cast<T *>(memory) +
                             which * ss_small_front_size(form, rows, pivots),
                         rows, pivots};
  };
  const Square<T> own = shared(side).panel(), other = shared(last - side).panel();
  assemble_small<T>(batch, front, side, shared(side), shared_columns[side]);

  PivotTile<T, false> tile = {form, pivots, warp + side * warps, (last + 1) * warps,
                              shared(0).panel()};
  for (int32_t j = tile.warp; j < tile.lane && tile.lane < pivots; j += tile.warps)
    tile.tile(j, tile.lane) = tile.reflect(shared(last).in_panel(tile.lane, j));
  if (warp == 0)
    largest[side][i] = 0;
  tile.factor(shared(last).panel());
  for (int32_t top = pivots + warp * band; top < rows; top += warps * band)
    divide(tile, own, &own(top, 0), own.stride, rows - top, largest[side]);
  __syncthreads();

  ss_pivot_record *record = batch.records<T>(front) + i;
  if (i < pivots && side == 0) {
    tile.describe(record);
    for (int32_t which = 0; which <= last; which++)
      record->largest[which] = __uint_as_float(largest[which][i]);
  }
  Real<T> scale = 1;
  if (front.spare > 0) {
    if (warp == 0 && side == 0)
      delays.choose(batch, record, pivots, {front.first_spare, front.spare, false});
    __syncthreads();
    tile.negatives &= ~delays.mask;
    scale = fabs(delays.scales[tile.lane]);
    if (i >= pivots && i < rows)
      delays.apply(i, &own(i, 0), own.stride);
    __syncthreads();
  }
  T *panel = batch.panel<T>(front, side);
  if (i < rows) {
#pragma unroll 4
    for (int32_t j = 0; j < pivots; j++)
      panel[i + j * rows] = i < pivots ? tile.reflect(other(j, tile.column)) * scale : own(i, j);
  }
  const auto right = [&](int32_t row, int32_t k) {
    const T value = tile.reflect(other(row, k));
    return tile.has(tile.negatives, k) ? -value : value;
  };
  write_block(shared(side), right, pivots, batch.block<T>(front, side), batch.block_width);
}

template <typename T>
auto steps_kernel(ss_form form) {
  return form == SS_LU ? pivoted_steps<T, true> : pivoted_steps<T, false>;
}

template <typename T>
auto fronts_kernel(ss_form form) {
  return form == SS_LU ? pivoted_fronts<T, true> : pivoted_fronts<T, false>;
}

} // namespace

void launch_pivoted_small(Queue queue, const Batch &batch, int32_t items, int32_t values) {
  const dim3 threads(small_threads(batch.detail), ss_form_sides(batch.form));
  dispatch(queue.scalar, [&](auto zero) {
    const auto kernel = fronts_kernel<decltype(zero)>(batch.form);
    launch_early(queue, kernel, items, threads, threads.y * values * sizeof zero, batch);
  });
}

void launch_pivoted_step(Queue queue, const Batch &batch, Panel single, int32_t blocks) {
  if (blocks > 0)
    dispatch(queue.scalar, [&](auto zero) {
      const auto kernel = steps_kernel<decltype(zero)>(batch.form);
      launch_early(queue, kernel, blocks, step_warps * warp_size, 0, batch, single);
    });
}

void launch_delay(Queue queue, const Batch &batch, Panel single, int32_t blocks) {
  if (blocks > 0)
    dispatch(queue.scalar, [&](auto zero) {
      launch_early(queue, delay_step<decltype(zero)>, blocks, delay_threads, 0, batch, single);
    });
}

void preload_pivoted(starsolve_scalar scalar, ss_form form) {
  dispatch(scalar, [&](auto zero) {
    preload(steps_kernel<decltype(zero)>(form));
    preload(fronts_kernel<decltype(zero)>(form));
  });
}

} // namespace ss
