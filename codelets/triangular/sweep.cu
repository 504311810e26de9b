// The CUDA kernel of forward and backward: one launch for each level of a piece.
//
// A block owns 32 rows of a front and a group of right-hand sides. Its warps stream the tiles of L
// that those rows need, each waiting on a flag for the pivots that it multiplies; the first warp
// then substitutes, and raises the block's own flag. Items are listed so that a block waits only
// for earlier ones, which the device starts first. Sums have a fixed order.
#include "codelets/common/buffers.cuh"
#include "codelets/common/warp_product.cuh"
#include "codelets/triangular/arguments.h"

using namespace ss;

namespace {

constexpr int32_t most_warps = 8;

struct Level {
  Buffers buffers;
  const ss_item *items;
  int32_t *flags;
  ss_columns columns;
  int32_t first_pivot, panel_width, groups;
};

__device__ __forceinline__ void wait_for(const int32_t *flag) {
  int32_t raised = 0;
  while (!raised)
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(raised) : "l"(flag) : "memory");
  __syncwarp();
}

// One block's view of its front. Tiles number the pivots' rows first, then the other rows.
template <typename T>
struct Front {
  const Level &level;
  const ss_front front;
  int32_t pivot_tiles, group, count; // `count` right-hand sides of the group exist

  __device__ int32_t origin(int32_t tile) const {
    return tile < pivot_tiles ? tile * SS_STEP : front.pivots + (tile - pivot_tiles) * SS_STEP;
  }

  __device__ int32_t height(int32_t tile) const {
    return min(SS_STEP, (tile < pivot_tiles ? front.pivots : front.rows) - origin(tile));
  }

  __device__ T *row_of(int32_t buffer, int64_t row) const {
    return level.buffers.get<T>(buffer) + row * level.columns.count + group * SS_SWEEP_GROUP;
  }

  __device__ T *vector(int32_t tile) const {
    if (tile < pivot_tiles)
      return row_of(SS_SWEEP_WORK, front.first - level.first_pivot + origin(tile));
    return row_of(front.is_root ? SS_SWEEP_OUTPUT : SS_SWEEP_WORK,
                  front.vector + origin(tile) - front.pivots);
  }

  __device__ int32_t *flag(int32_t tile) const {
    return level.flags + int64_t{front.flag + tile} * level.groups + group;
  }

  __device__ const T *factor(int32_t row_tile, int32_t column_tile, int64_t *stride) const {
    const int32_t column = column_tile * SS_STEP;
    const int32_t panel = column < level.panel_width ? 0 : column / level.panel_width;
    const int32_t top = panel * level.panel_width;
    *stride = front.rows - top;
    return level.buffers.get<T>(SS_SWEEP_FACTOR + panel) + front.factor + (column - top) * *stride +
           origin(row_tile) - top;
  }
};

// sum += L(own, other) y(other), or going backward, L(other, own)^T x(other).
template <typename T, bool Backward>
__device__ __forceinline__ void add_tile(const Front<T> &front, int32_t own, int32_t other,
                                         T (&sum)[4][1][2]) {
  int64_t stride = 0;
  const T *tile = Backward ? front.factor(other, own, &stride) : front.factor(own, other, &stride);
  const int64_t own_step = Backward ? stride : 1, other_step = Backward ? 1 : stride;
  const int32_t height = front.height(own), depth = front.height(other);
  tile += lane_group() * own_step + lane_in_group() * other_step;
  T a[8][4], b[8][1];
#pragma unroll
  for (int32_t k = 0; k < 8; k++)
#pragma unroll
    for (int32_t r = 0; r < 4; r++)
      a[k][r] = 8 * r + lane_group() < height && 4 * k + lane_in_group() < depth
                    ? tile[8 * r * own_step + 4 * k * other_step]
                    : T{};
  if (other < front.pivot_tiles)
    wait_for(front.flag(other));
  const int64_t columns = front.level.columns.count;
  const T *x = front.vector(other) + lane_in_group() * columns + lane_group();
#pragma unroll
  for (int32_t k = 0; k < 8; k++)
    b[k][0] = 4 * k + lane_in_group() < depth && lane_group() < front.count
                  ? load_fresh(x + 4 * k * columns)
                  : T{};
#pragma unroll
  for (int32_t k = 0; k < 8; k++)
    if (4 * k < depth)
      warp_product(sum, a[k], b[k]);
}

// Has the first warp call visit(child's row) in each lane whose row of the tile a child has.
template <typename T, typename Visit>
__device__ __forceinline__ void for_each_child(const Front<T> &front, int32_t tile, Visit visit) {
  __shared__ int32_t row_in[SS_STEP];
  const Buffers &buffers = front.level.buffers;
  for (int32_t index = front.front.link_begin; index < front.front.link_end; index++) {
    const ss_link link = buffers.get<ss_link>(SS_SWEEP_LINKS)[index];
    row_in[threadIdx.x] = -1;
    __syncwarp();
    search_map<SS_STEP>(buffers.get<int32_t>(SS_SWEEP_MAPS) + link.map, link.count,
                        front.origin(tile), [&](int32_t i, int32_t place) { row_in[place] = i; });
    __syncwarp();
    if (row_in[threadIdx.x] >= 0 && static_cast<int32_t>(threadIdx.x) < front.height(tile))
      visit(front.row_of(link.buffer, link.offset + row_in[threadIdx.x]));
    __syncwarp();
  }
}

// The lane's row of the right-hand sides, as it stands before the tiles of L are applied.
template <typename T, int32_t Width, bool Backward>
__device__ __forceinline__ void load_row(const Front<T> &front, int32_t tile, T (&row)[Width]) {
  const ss_columns columns = front.level.columns;
  const int32_t lane = static_cast<int32_t>(threadIdx.x);
  const bool exists = lane < front.height(tile), is_pivot = tile < front.pivot_tiles;
  if (Backward && exists) {
    const T *own = front.vector(tile) + lane * columns.count;
#pragma unroll
    for (int32_t c = 0; c < Width; c++)
      if (c < front.count)
        row[c] = is_pivot ? conj(own[c]) : own[c];
  } else if (exists && is_pivot) {
    const Buffers &buffers = front.level.buffers;
    const T *b = buffers.get<T>(SS_SWEEP_RIGHT_SIDE) +
                 (columns.first + front.group * SS_SWEEP_GROUP) * columns.rows +
                 buffers.get<int32_t>(SS_SWEEP_ORDER)[front.front.first + front.origin(tile) + lane];
#pragma unroll
    for (int32_t c = 0; c < Width; c++)
      if (c < front.count)
        row[c] = b[c * columns.rows];
  }
  if (!Backward)
    for_each_child(front, tile, [&](const T *child) {
#pragma unroll
      for (int32_t c = 0; c < Width; c++)
        if (c < front.count)
          row[c] = row[c] + child[c];
    });
}

// diagonal[j][i] is L(i, j). Each lane first divides its row by its pivot.
template <typename T, int32_t Width, bool Backward>
__device__ __forceinline__ void substitute(const T (*diagonal)[SS_STEP + 1], int32_t height,
                                           Real<T> inverse, T (&row)[Width]) {
  const int32_t lane = static_cast<int32_t>(threadIdx.x);
#pragma unroll
  for (int32_t c = 0; c < Width; c++)
    row[c] = row[c] * inverse;
#pragma unroll 4
  for (int32_t turn = 0; turn < height - 1; turn++) {
    const int32_t j = Backward ? height - 1 - turn : turn;
    const bool follows = Backward ? lane < j : lane > j && lane < height;
    const T value = follows ? (Backward ? diagonal[lane][j] : diagonal[j][lane]) * inverse : T{};
#pragma unroll
    for (int32_t c = 0; c < Width; c++)
      row[c] = row[c] - value * shuffle(row[c], j);
  }
}

template <typename T, int32_t Width, bool Backward>
__global__ void __launch_bounds__(most_warps *warp_size, sizeof(T) > 8 ? 1 : 2)
    sweep(const __grid_constant__ Level level) {
  __shared__ T diagonal[SS_STEP][SS_STEP + 1];
  extern __shared__ __align__(16) char memory[];
  auto *partial = reinterpret_cast<T(*)[Width][SS_STEP]>(memory); // of each warp

  const ss_item item = level.items[blockIdx.x / level.groups];
  const ss_front &stored = level.buffers.get<ss_front>(SS_SWEEP_FRONTS)[item.front];
  const int32_t group = static_cast<int32_t>(blockIdx.x) % level.groups;
  const Front<T> front = {level, stored, ss_tiles(stored.pivots, SS_STEP), group,
                          min(SS_SWEEP_GROUP, level.columns.count - group * SS_SWEEP_GROUP)};
  const int32_t tile = item.row, height = front.height(tile);
  const int32_t lane = static_cast<int32_t>(threadIdx.x) % warp_size;
  const int32_t warp = static_cast<int32_t>(threadIdx.x) / warp_size;
  const int32_t warps = static_cast<int32_t>(blockDim.x) / warp_size;
  const bool is_pivot = tile < front.pivot_tiles;

  T row[Width] = {};
  Real<T> inverse = 0;
  if (warp == 0 && is_pivot && lane < height) {
    int64_t stride = 0;
    const T *corner = front.factor(tile, tile, &stride);
#pragma unroll 8
    for (int32_t j = 0; j <= lane; j++)
      diagonal[j][lane] = load_once(corner + lane + j * stride);
    inverse = 1 / re(diagonal[lane][lane]);
  }
  if (warp == 0)
    load_row<T, Width, Backward>(front, tile, row);

  // Forward, the earlier pivots; backward, all later rows from the bottom up.
  const int32_t last = front.pivot_tiles + ss_tiles(stored.rows - stored.pivots, SS_STEP) - 1;
  const int32_t others = Backward ? (is_pivot ? last - tile : 0) : min(tile, front.pivot_tiles);
  T sum[4][1][2] = {};
  for (int32_t turn = warps - 1 - warp; turn < others; turn += warps)
    add_tile<T, Backward>(front, tile, Backward ? last - turn : turn, sum);
#pragma unroll
  for (int32_t e = 0; e < 8; e++)
    if (2 * lane_in_group() + e % 2 < Width)
      partial[warp][2 * lane_in_group() + e % 2][e / 2 * 8 + lane_group()] = sum[e / 2][0][e % 2];
  __syncthreads();
  if (warp > 0)
    return;

  for (int32_t w = 0; w < warps; w++)
#pragma unroll
    for (int32_t c = 0; c < Width; c++)
      row[c] = row[c] - partial[w][c][lane];
  if (is_pivot)
    substitute<T, Width, Backward>(diagonal, height, inverse, row);
  const auto store = [&](T *target) {
#pragma unroll
    for (int32_t c = 0; c < Width; c++)
      if (c < front.count)
        target[c] = row[c];
  };
  if (lane < height && (is_pivot || !Backward))
    store(front.vector(tile) + lane * level.columns.count);
  __syncwarp();
  if (is_pivot && lane == 0 && tile != (Backward ? 0 : last))
    asm volatile("st.release.gpu.global.s32 [%0], 1;" : : "l"(front.flag(tile)) : "memory");
  if (Backward)
    for_each_child(front, tile, store);
}

template <typename T, int32_t Width>
void launch(const Level &level, const ss_launch &list, bool backward, cudaStream_t stream) {
  // With more, the partial sums of eight complex columns would not fit beside the diagonal.
  constexpr int32_t limit = sizeof(T) * Width > 64 ? most_warps / 2 : most_warps;
  const int32_t warps = max(1, min(limit, list.detail / 2));
  const auto kernel = backward ? sweep<T, Width, true> : sweep<T, Width, false>;
  kernel<<<list.items * level.groups, warps * warp_size, warps * Width * SS_STEP * sizeof(T),
           stream>>>(level);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_sweep_cuda) {
  const auto &task = *static_cast<const ss_sweep_arguments *>(arguments);
  const int32_t columns = task.columns.count;
  cudaStream_t stream = ss_device_stream(worker);
  Level level = {};
  level.flags = reinterpret_cast<int32_t *>(static_cast<char *>(buffers[SS_SWEEP_WORK]) +
                                            task.work_rows * columns * ss_scalar_size(task.scalar));
  level.columns = task.columns;
  level.first_pivot = task.first_pivot;
  level.panel_width = task.panel_width;
  level.groups = ss_tiles(columns, SS_SWEEP_GROUP);
  SS_CHECK(describe_buffers(worker, buffers, SS_SWEEP_FACTOR + task.panels + task.inputs,
                            &level.buffers));
  SS_CHECK(ss_device_check(
      cudaMemsetAsync(level.flags, 0, ss_sweep_flag_bytes(task.flags, columns), stream)));
  for (const ss_launch *list = task.launches; list < task.launches + task.launch_count; list++) {
    level.items = static_cast<const ss_item *>(buffers[SS_SWEEP_ITEMS]) + list->first_item;
    dispatch(task.scalar, [&](auto zero) {
      if (columns == 1)
        launch<decltype(zero), 1>(level, *list, task.backward, stream);
      else
        launch<decltype(zero), SS_SWEEP_GROUP>(level, *list, task.backward, stream);
    });
  }
  return STARSOLVE_SUCCESS;
}
