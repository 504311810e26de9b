// Forward and backward for the larger fronts. A block owns 32 rows of a front. Its warps stream the
// tiles of L that those rows need, loading each before they wait for the unknowns that it
// multiplies; the first warp then solves with the diagonal tile.
#include "codelets/common/warp_product.cuh"
#include "codelets/triangular/sweep.cuh"

namespace ss {
namespace {

constexpr int32_t most_warps = 8;

// Tiles number the pivots' rows first, then the other rows.
template <typename T, int32_t Width>
struct TiledView : FrontView<T, Width> {
  using FrontView<T, Width>::FrontView;
  using FrontView<T, Width>::front;

  __device__ int32_t pivot_tiles() const {
    return blocks_of(front.pivots, SS_STEP);
  }

  __device__ int32_t origin(int32_t tile) const {
    return tile < pivot_tiles() ? tile * SS_STEP : front.pivots + (tile - pivot_tiles()) * SS_STEP;
  }

  __device__ int32_t height(int32_t tile) const {
    return min(SS_STEP, (tile < pivot_tiles() ? front.pivots : front.rows) - origin(tile));
  }

  __device__ const T *factor(int32_t row_tile, int32_t column_tile, int32_t *stride) const {
    const int32_t column = column_tile * SS_STEP;
    const int32_t panel = column < front.panel_width ? 0 : column / front.panel_width;
    const int32_t top = panel * front.panel_width;
    *stride = front.rows - top;
    return this->sweep.buffers.template get<T>(front.panel_buffer + panel) + front.factor +
           int64_t{column - top} * *stride + origin(row_tile) - top;
  }
};

// sum += L(own, other) y(other), or going backward, L(other, own)^T x(other). For one right-hand
// side, each lane of a group keeps a part of the sum in sum[r][0][0].
template <bool Backward, typename T, int32_t Width>
__device__ __forceinline__ void add_tile(const TiledView<T, Width> &view, int32_t own,
                                         int32_t other, T (&sum)[4][1][2]) {
  int32_t stride = 0;
  const T *tile = Backward ? view.factor(other, own, &stride) : view.factor(own, other, &stride);
  const int32_t own_step = Backward ? stride : 1, other_step = Backward ? 1 : stride;
  const int32_t height = view.height(own) - lane_group(), depth = view.height(other);
  tile += lane_group() * own_step + lane_in_group() * other_step;
  T a[8][4];
#pragma unroll
  for (int32_t k = 0; k < 8; k++)
#pragma unroll
    for (int32_t r = 0; r < 4; r++)
      a[k][r] = 8 * r < height && 4 * k + lane_in_group() < depth
                    ? load_read_only(tile + (8 * r * own_step + 4 * k * other_step))
                    : T{};

  const T *x = view.own(view.origin(other));
  const bool may_be_pending = view.buffer_of(view.origin(other)) == SS_SWEEP_WORK;
  const int64_t columns = Width == 1 ? 1 : view.sweep.columns.count;
  const T first = lane_index() < depth ? await(x + lane_index() * columns, may_be_pending) : T{};
  __syncwarp();
  if constexpr (Width == 1) {
#pragma unroll
    for (int32_t k = 0; k < 8; k++) {
      const T b = shuffle(first, 4 * k + lane_in_group());
#pragma unroll
      for (int32_t r = 0; r < 4; r++)
        sum[r][0][0] = sum[r][0][0] + a[k][r] * b;
    }
  } else {
    T b[8][1];
    const auto fetch = [&](int32_t k, bool wait) {
      const int32_t i = 4 * k + lane_in_group();
      b[k][0] = i < depth && lane_group() < view.count ? await(x + i * columns + lane_group(), wait)
                                                       : T{};
    };
#pragma unroll
    for (int32_t k = 0; k < 8; k++)
      fetch(k, false);
#pragma unroll
    for (int32_t k = 0; k < 8; k++) {
      if (isnan(re(b[k][0])) || isnan(im(b[k][0])))
        fetch(k, may_be_pending);
      __syncwarp();
      warp_product(sum, a[k], b[k]);
    }
  }
}

// The row of a long child vector that belongs to the lane's row of the tile, or null.
template <typename T, int32_t Width>
__device__ __forceinline__ T *find_row(const TiledView<T, Width> &view, int32_t tile,
                                       const ss_child_vector &child_vector) {
  __shared__ int32_t row_in[SS_STEP];
  const int32_t lane = lane_index();
  row_in[lane] = -1;
  __syncwarp();
  search_map<SS_STEP>(view.map(child_vector), child_vector.count, view.origin(tile),
                      [&](int32_t i, int32_t place) { row_in[place] = i; });
  __syncwarp();
  const int32_t row = lane < view.height(tile) ? row_in[lane] : -1;
  return row < 0 ? nullptr : view.row_of(child_vector.buffer, child_vector.offset + row);
}

// By the first warp: adds the children's vectors to the tile's rows, or going backward, fills them.
template <bool Backward, typename T, int32_t Width>
__device__ __forceinline__ void exchange(const TiledView<T, Width> &view, int32_t tile,
                                         T (&rows)[Width][SS_STEP]) {
  const int32_t lane = lane_index(), count = view.front.child_end - view.front.child_begin;
  __syncwarp();
  for (int32_t turn = 0; turn < count; turn++) {
    const ss_child_vector child_vector = view.child_vector(
        Backward ? view.front.child_end - 1 - turn : view.front.child_begin + turn);
    if (child_vector.count <= SS_VECTOR_RUN) {
      const Run<T, Width> run(view, child_vector, view.origin(tile), view.height(tile));
      Backward ? run.fill_from(rows) : run.add_to(rows);
    } else if (T *child = find_row(view, tile, child_vector)) {
      Row<T, Width> row = Backward ? Row<T, Width>{} : view.read(child, child_vector.buffer);
      row.for_each([&](T &value, int32_t c) {
        value = Backward ? rows[c][lane] : rows[c][lane] = rows[c][lane] + value;
      });
      if (Backward)
        view.write(child, row);
    }
    __syncwarp();
  }
}

// A diagonal tile in shared memory; column[j][i] is L(i, j), and the rest is the identity.
// That of a pivoted form is `full`, and already inverted.
template <typename T>
struct Diagonal {
  T column[SS_STEP][SS_STEP + 1];

  __device__ void load(const T *corner, int32_t stride, int32_t height, bool full) {
    const int32_t i = lane_index(), last = full ? height - 1 : i;
#pragma unroll 16
    for (int32_t j = 0; j < SS_STEP; j++)
      column[j][i] =
          j <= last && i < height ? load_read_only(corner + (i + j * stride)) : make<T>(i == j);
    __syncwarp();
  }

  // In a long chain of tiles, a block does this while it waits, and its turn is then a product.
  __device__ void invert() {
    const int32_t lane = lane_index();
    const Real<T> inverse = 1 / re(column[lane][lane]);
    T x[SS_STEP];
#pragma unroll
    for (int32_t i = 0; i < SS_STEP; i++)
      x[i] = make<T>(i == lane);
#pragma unroll
    for (int32_t j = 0; j < SS_STEP; j++) {
      x[j] = x[j] * shuffle(inverse, j);
#pragma unroll
      for (int32_t i = j + 1; i < SS_STEP; i++)
        x[i] = x[i] - column[j][i] * x[j];
    }
    __syncwarp();
#pragma unroll
    for (int32_t i = 0; i < SS_STEP; i++)
      column[lane][i] = x[i];
    __syncwarp();
  }

  template <bool Backward>
  __device__ T entry(int32_t j) const {
    return Backward ? column[lane_index()][j] : column[j][lane_index()];
  }

  template <bool Backward>
  __device__ T multiply(T value) const {
    T sums[4] = {};
#pragma unroll
    for (int32_t j = 0; j < SS_STEP; j++)
      sums[j % 4] = sums[j % 4] + entry<Backward>(j) * shuffle(value, j);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
};

template <typename T, int32_t Width>
__device__ __forceinline__ void share_sums(T (&sum)[4][1][2], T (&partial)[Width][SS_STEP]) {
#pragma unroll
  for (int32_t r = 0; r < 4; r++) {
    if constexpr (Width == 1) {
      T total = sum[r][0][0] + shuffle(sum[r][0][0], lane_index() ^ 1);
      total = total + shuffle(total, lane_index() ^ 2);
      if (lane_in_group() == 0)
        partial[0][8 * r + lane_group()] = total;
    } else {
      partial[2 * lane_in_group()][8 * r + lane_group()] = sum[r][0][0];
      partial[2 * lane_in_group() + 1][8 * r + lane_group()] = sum[r][0][1];
    }
  }
}

template <typename T, int32_t Width, bool Backward>
__global__ void __launch_bounds__(most_warps *warp_size, sizeof(T) > 8 ? 1 : 2)
    tile_sweep(const __grid_constant__ Sweep sweep) {
  __shared__ Diagonal<T> diagonal;
  __shared__ T started[Width][SS_STEP];
  extern __shared__ __align__(16) char memory[];
  auto *partial = reinterpret_cast<T(*)[Width][SS_STEP]>(memory); // of each warp
  uint32_t block = 0;
  if (!join_sweep(sweep, block))
    return;

  const uint32_t groups = Width == 1 ? 1 : sweep.groups;
  const ss_item item = sweep.items[block / groups];
  const TiledView<T, Width> view(sweep, item.front, static_cast<int32_t>(block % groups));
  const int32_t tile = item.row, lane = lane_index(), i = view.origin(tile) + lane;
  const int32_t warp = static_cast<int32_t>(threadIdx.x) / warp_size;
  const int32_t warps = static_cast<int32_t>(blockDim.x) / warp_size;
  const bool is_pivot = tile < view.pivot_tiles(), exists = lane < view.height(tile);
  const bool inverts = Width == 1 && view.pivot_tiles() >= 4 && !view.is_pivoted();

  Row<T, Width> row = {};
  if (warp == 0) {
    if (is_pivot) {
      int32_t stride = 0;
      const T *corner = view.factor(tile, tile, &stride);
      diagonal.load(corner, stride, view.height(tile), view.is_pivoted());
      if (inverts)
        diagonal.invert();
    }
    if (exists && is_pivot)
      row = view.template start<Backward>(i);
    else if (exists && Backward)
      row = view.read(view.own(i), view.buffer_of(i));
    row.for_each([&](T &value, int32_t c) { started[c][lane] = value; }); // spares its registers
    if (!Backward)
      exchange<false>(view, tile, started);
  }

  // Forward, the earlier pivots; backward, all later rows from the bottom up.
  const int32_t last =
      view.pivot_tiles() + blocks_of(view.front.rows - view.front.pivots, SS_STEP) - 1;
  const int32_t others = Backward ? (is_pivot ? last - tile : 0) : min(tile, view.pivot_tiles());
  T sum[4][1][2] = {};
  for (int32_t turn = warps - 1 - warp; turn < others; turn += warps)
    add_tile<Backward>(view, tile, Backward ? last - turn : turn, sum);
  share_sums(sum, partial[warp]);
  __syncthreads();
  if (warp > 0)
    return;

  row.for_each([&](T &value, int32_t c) {
    T total = partial[0][c][lane];
#pragma unroll 7
    for (int32_t w = 1; w < warps; w++)
      total = total + partial[w][c][lane];
    value = started[c][lane] - total;
  });
  const auto entry = [&](int32_t j) { return diagonal.template entry<Backward>(j); };
  if (is_pivot && Width == 1 && (inverts || view.is_pivoted()))
    row.value[0] = diagonal.template multiply<Backward>(row.value[0]);
  else if (is_pivot && Width > 1 && view.is_pivoted())
    apply_inverse(view.height(tile), entry, row);
  else if (is_pivot)
    substitute<Backward>(view.height(tile), 1 / re(diagonal.column[lane][lane]), entry, row);
  if (exists && (is_pivot || !Backward))
    view.write(view.own(i), row);
  if (Backward) {
    row.for_each([&](T &value, int32_t c) { started[c][lane] = value; });
    exchange<true>(view, tile, started);
  }
}

} // namespace

void launch_tile_sweep(starsolve_scalar scalar, bool backward, const Sweep &sweep, int32_t warps,
                       Stream stream) {
  dispatch_sweep(scalar, backward, sweep.columns.count, [&](auto zero, auto width, auto back) {
    // With all the warps, the sums of eight complex columns would not fit beside the diagonal.
    constexpr size_t bytes = width() * SS_STEP * sizeof zero;
    const int32_t used = min(warps, bytes > 2048 ? most_warps / 2 : most_warps);
    launch_sweep(tile_sweep<decltype(zero), width(), back()>, sweep,
                 sweep.item_count * sweep.groups, used, used * bytes, stream);
  });
}

void preload_tile_sweep(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) {
    preload(tile_sweep<decltype(zero), 1, false>);
    preload(tile_sweep<decltype(zero), 1, true>);
  });
}

} // namespace ss
