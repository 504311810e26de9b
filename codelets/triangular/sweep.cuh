// What the CUDA kernels of forward and backward share: a triangular solve with no barrier between
// the levels of the tree.
//
// A launch covers many levels of the tree at once. Its items are listed so that each needs only the
// results of earlier ones. Blocks take them by a ticket from a counter, so whatever a block waits
// for belongs to one that has started, in whichever order the device starts them. The work slab
// starts out as all ones, a NaN that is never stored, so a block waits for a value by reading it
// until it changes: one trip through the cache, with no flag and no fence. Sums have a fixed order.
#pragma once

#include "codelets/common/buffers.cuh"
#include "codelets/common/overlap.cuh"
#include "codelets/triangular/arguments.h"

#include <type_traits>

namespace ss {

struct Sweep {
  Buffers buffers;
  const ss_item *items;
  uint32_t *tickets; // 0 between launches
  ss_columns columns;
  int64_t saved_row; // going backward, y has moved here to make way for x
  int32_t first_pivot, groups, item_count;
  ss_form form;
  bool conjugates; // the values that the pivots start from
  bool starts;     // going backward, y is the right-hand side
};

// All threads of a kernel start with this, which gives their block its number. It then lets the
// next launch start, which so finds the counter back at 0. The grid has one block more than its
// work needs. That one gets false, once the launch before has ended.
__device__ __forceinline__ bool join_sweep(const Sweep &sweep, uint32_t &block) {
  __shared__ uint32_t ticket;
  if (threadIdx.x == 0)
    ticket = atomicInc(sweep.tickets, gridDim.x - 1);
  __syncthreads();
  block = ticket;
  const bool has_work = block + 1 < gridDim.x;
  let_next_launch_start();
  if (!has_work)
    await_earlier_launches();
  return has_work;
}

inline void launch_sweep(void (*kernel)(Sweep), const Sweep &sweep, int32_t blocks, int32_t warps,
                         size_t shared_bytes, Stream stream) {
  launch_early(stream, kernel, blocks + 1, warps * warp_size, shared_bytes, sweep);
}

template <typename T>
__device__ __forceinline__ T await(const T *address, bool may_be_pending) {
  if constexpr (Traits<T>::is_complex) {
    return {await(&address->re, may_be_pending), await(&address->im, may_be_pending)};
  } else if constexpr (std::is_same_v<T, double>) {
    int64_t bits = 0;
    do
      asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(bits) : "l"(address));
    while (bits == -1 && may_be_pending);
    return __longlong_as_double(bits);
  } else {
    int32_t bits = 0;
    do
      asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(bits) : "l"(address));
    while (bits == -1 && may_be_pending);
    return __int_as_float(bits);
  }
}

template <typename T>
__device__ __forceinline__ void publish(T *address, T value) {
  if constexpr (Traits<T>::is_complex) {
    publish(&address->re, value.re);
    publish(&address->im, value.im);
  } else if constexpr (std::is_same_v<T, double>) {
    const int64_t bits = __double_as_longlong(value);
    asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(address), "l"(bits == -1 ? -2 : bits));
  } else {
    const int32_t bits = __float_as_int(value);
    asm volatile("st.relaxed.gpu.global.b32 [%0], %1;" ::"l"(address), "r"(bits == -1 ? -2 : bits));
  }
}

// One row of a group of right-hand sides.
template <typename T, int32_t Width>
struct Row {
  T value[Width];

  template <typename Visit>
  __device__ __forceinline__ void for_each(Visit visit) {
#pragma unroll
    for (int32_t c = 0; c < Width; c++)
      visit(value[c], c);
  }
};

// A front, and one group of right-hand sides of which `count` exist.
template <typename T, int32_t Width>
struct FrontView {
  using Values = Row<T, Width>;
  const Sweep &sweep;
  const ss_front front;
  int32_t group, count;

  __device__ FrontView(const Sweep &sweep, int32_t index, int32_t group)
      : sweep(sweep), front(sweep.buffers.get<ss_front>(SS_SWEEP_FRONTS)[index]), group(group),
        count(Width == 1 ? 1 : min(Width, sweep.columns.count - group * Width)) {}

  __device__ T *row_of(int32_t buffer, int64_t row) const {
    return sweep.buffers.get<T>(buffer) +
           (Width == 1 ? row : row * sweep.columns.count + group * Width);
  }

  __device__ int32_t buffer_of(int32_t i) const {
    return i < front.pivots ? SS_SWEEP_WORK : front.vector_buffer;
  }

  // Row i of the front.
  __device__ T *own(int32_t i) const {
    return row_of(buffer_of(i), i < front.pivots ? front.first - sweep.first_pivot + i
                                                 : front.vector + i - front.pivots);
  }

  // Only the work slab is written during this task; other buffers are complete.
  __device__ Values read(const T *from, int32_t buffer) const {
    Values row = {};
    bool pending = false;
    row.for_each([&](T &value, int32_t c) {
      value = c < count ? await(from + c, false) : T{};
      pending = pending || isnan(re(value)) || isnan(im(value));
    });
    if (pending && buffer == SS_SWEEP_WORK)
      row.for_each([&](T &value, int32_t c) { value = c < count ? await(from + c, true) : T{}; });
    return row;
  }

  __device__ void write(T *to, Values row) const {
    row.for_each([&](T &value, int32_t c) {
      if (c < count)
        publish(to + c, value);
    });
  }

  __device__ bool is_pivoted() const {
    return sweep.form != SS_CHOLESKY;
  }

  __device__ float sign(int32_t i) const {
    const int32_t panel = i < front.panel_width ? 0 : i / front.panel_width;
    const T *records =
        sweep.buffers.get<T>(front.panel_buffer + panel) + ss_front_records(&front, panel);
    return reinterpret_cast<const ss_pivot_record *>(records)[i - panel * front.panel_width].sign;
  }

  // Where pivot i starts: from the scaled b, or going backward from S y.
  template <bool Backward>
  __device__ Values start(int32_t i) const {
    const bool from_b = !Backward || sweep.starts;
    const int32_t place =
        Backward ? front.first + i : sweep.buffers.get<int32_t>(SS_SWEEP_ORDER)[front.first + i];
    const T *from = from_b ? sweep.buffers.get<T>(SS_SWEEP_RIGHT_SIDE) +
                                 (sweep.columns.first + group * Width) * sweep.columns.rows + place
                           : own(i) + sweep.saved_row * sweep.columns.count;
    if (!Backward && place >= sweep.columns.rows) // a spare unknown
      return {};
    double scale = 1;
    if (Backward ? sweep.form == SS_LDLH : is_pivoted())
      scale = Backward ? sign(i) : sweep.buffers.get<double>(SS_SWEEP_SCALES)[place];
    Values row = {};
    row.for_each([&](T &value, int32_t c) {
      if (c < count)
        value = convert<T>(convert<Wide<T>>(from[from_b ? c * sweep.columns.rows : c]) * scale);
      value = sweep.conjugates ? conj(value) : value;
    });
    return row;
  }

  __device__ ss_child_vector child_vector(int32_t index) const {
    return sweep.buffers.get<ss_child_vector>(SS_SWEEP_CHILD_VECTORS)[index];
  }

  __device__ const int32_t *map(const ss_child_vector &child_vector) const {
    return sweep.buffers.get<int32_t>(SS_SWEEP_MAPS) + child_vector.map;
  }
};

__device__ __forceinline__ int32_t lane_index() {
  return static_cast<int32_t>(threadIdx.x) % warp_size;
}

// A warp's hold on a child vector of up to SS_VECTOR_RUN rows, with all its loads in flight
// together. It serves the `height` rows of the front from `origin`, which are in shared memory.
template <typename T, int32_t Width>
struct Run {
  static constexpr int32_t turns = SS_VECTOR_RUN / warp_size;
  const FrontView<T, Width> &view;
  const ss_child_vector vector;
  const int32_t height;
  int32_t places[turns];

  __device__ __forceinline__ Run(const FrontView<T, Width> &view, ss_child_vector vector,
                                 int32_t origin, int32_t height)
      : view(view), vector(vector), height(height) {
#pragma unroll
    for (int32_t turn = 0; turn < turns; turn++)
      places[turn] = index(turn) < vector.count ? view.map(vector)[index(turn)] - origin : height;
  }

  __device__ static int32_t index(int32_t turn) {
    return turn * warp_size + lane_index();
  }

  __device__ bool is_served(int32_t turn) const {
    return places[turn] >= 0 && places[turn] < height;
  }

  __device__ T *row_of(int32_t turn) const {
    return view.row_of(vector.buffer, vector.offset + index(turn));
  }

  // Lanes add at once as far as the map increases, and otherwise one after another.
  template <int32_t Rows>
  __device__ __forceinline__ void add_to(T (&rows)[Width][Rows]) const {
    T early[turns] = {};
#pragma unroll
    for (int32_t turn = 0; turn < turns; turn++)
      if (Width == 1 && index(turn) < vector.count)
        early[turn] = await(row_of(turn), false);
#pragma unroll
    for (int32_t turn = 0; turn < turns; turn++) {
      if (turn * warp_size >= vector.count)
        break;
      const int32_t place = places[turn];
      Row<T, Width> row = {{early[turn]}};
      if (is_served(turn) && (Width > 1 || isnan(re(early[turn])) || isnan(im(early[turn]))))
        row = view.read(row_of(turn), vector.buffer);
      const uint32_t starts =
          __ballot_sync(all_lanes, place <= __shfl_up_sync(all_lanes, place, 1));
      for (uint32_t left = __ballot_sync(all_lanes, is_served(turn)); left;) {
        const uint32_t later = starts & ~(left ^ (left - 1)), now = left & ~later & (later - 1);
        if (now >> lane_index() & 1)
          row.for_each([&](T &value, int32_t c) { rows[c][place] = rows[c][place] + value; });
        left &= ~now;
        __syncwarp();
      }
    }
  }

  template <int32_t Rows>
  __device__ __forceinline__ void fill_from(const T (&rows)[Width][Rows]) const {
#pragma unroll
    for (int32_t turn = 0; turn < turns; turn++)
      if (is_served(turn)) {
        Row<T, Width> row;
        row.for_each([&](T &value, int32_t c) { value = rows[c][places[turn]]; });
        view.write(row_of(turn), row);
      }
  }
};

// Substitution over a warp that has a row in each of its first `height` lanes. entry(j) is the
// lane's coefficient of unknown j, and `inverse` that of its own.
template <bool Backward, typename T, int32_t Width, typename Entry>
__device__ __forceinline__ void substitute(int32_t height, Real<T> inverse, Entry entry,
                                           Row<T, Width> &row) {
  const int32_t lane = lane_index();
  row.for_each([&](T &value, int32_t) { value = value * inverse; });
#pragma unroll 4
  for (int32_t turn = 0; turn < height - 1; turn++) {
    const int32_t j = Backward ? height - 1 - turn : turn;
    const bool follows = Backward ? lane < j : lane > j && lane < height;
    const T coefficient = follows ? entry(j) * inverse : T{};
    row.for_each([&](T &value, int32_t) { value = value - coefficient * shuffle(value, j); });
  }
}

// What takes its place in a pivoted form, where entry(j) is of the tile's inverse.
template <typename T, int32_t Width, typename Entry>
__device__ __forceinline__ void apply_inverse(int32_t height, Entry entry, Row<T, Width> &row) {
  Row<T, Width> sum = {};
#pragma unroll(Width == 1 ? 4 : 1)
  for (int32_t j = 0; j < height; j++) {
    const T coefficient = lane_index() < height ? entry(j) : T{};
    sum.for_each(
        [&](T &value, int32_t c) { value = value + coefficient * shuffle(row.value[c], j); });
  }
  row = sum;
}

// sweep_leaves.cu: part of a warp for each front. sweep_small.cu: a warp. sweep_tiles.cu: a block
// for each 32 rows.
void launch_leaf_sweep(starsolve_scalar scalar, bool backward, const Sweep &sweep, Stream stream);
void launch_small_sweep(starsolve_scalar scalar, bool backward, const Sweep &sweep, Stream stream);
void launch_tile_sweep(starsolve_scalar scalar, bool backward, const Sweep &sweep, int32_t warps,
                       Stream stream);

// Load the kernels for one right-hand side ahead of time.
void preload_leaf_sweep(starsolve_scalar scalar);
void preload_small_sweep(starsolve_scalar scalar);
void preload_tile_sweep(starsolve_scalar scalar);

// Calls body(zero, width, backward), the last two as integral constants.
template <typename Body>
void dispatch_sweep(starsolve_scalar scalar, bool backward, int32_t columns, Body body) {
  dispatch(scalar, [&](auto zero) {
    const auto with_width = [&](auto width) {
      backward ? body(zero, width, std::true_type{}) : body(zero, width, std::false_type{});
    };
    columns == 1 ? with_width(std::integral_constant<int32_t, 1>{})
                 : with_width(std::integral_constant<int32_t, SS_SWEEP_GROUP>{});
  });
}

} // namespace ss
