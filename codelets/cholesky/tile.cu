// One 64 x 64 tile of a front:  C = (C or 0) + the children's blocks - A B^H.
//
// Extend-add is a gather in the children's order, so it needs no atomics and repeats bit for bit;
// fused with the product, it writes a contribution block once and never reads it back.
// Each of four warps keeps a 32 x 32 quarter in registers.
#include "codelets/cholesky/launch.cuh"
#include "codelets/common/warp_product.cuh"

#include <cuda_pipeline_primitives.h>

namespace ss {
namespace {

constexpr int32_t threads = 128, quarter = SS_TILE / 2, parts = quarter / 8;

template <typename T>
struct Tile {
  T *c;
  const T *a, *b;
  int64_t c_stride, a_stride;
  int32_t rows, columns, depth; // rows and columns may exceed the tile's
  int32_t row, column;          // in the front
  int32_t source_begin, source_end;
  bool overwrite;
};

struct Children {
  const Buffers *buffers;
  const ss_source *sources;
  const int32_t *maps;
};

template <typename T>
using Sum = T[parts][parts][2];

__device__ __forceinline__ int32_t warp_index() {
  return static_cast<int32_t>(threadIdx.x) / warp_size;
}

// Calls visit(value, row, column) for each of the lane's entries that is in the lower triangle.
template <typename T, typename Visit>
__device__ __forceinline__ void for_each_entry(const Tile<T> &tile, Sum<T> &sum, Visit visit) {
#pragma unroll
  for (int32_t c = 0; c < 2 * parts; c++) {
    const int32_t j = warp_index() / 2 * quarter + c / 2 * 8 + 2 * lane_in_group() + c % 2;
#pragma unroll
    for (int32_t r = 0; r < parts; r++) {
      const int32_t i = warp_index() % 2 * quarter + r * 8 + lane_group();
      visit(sum[r][c / 2][c % 2], i, j,
            i < tile.rows && j < tile.columns && tile.row + i >= tile.column + j);
    }
  }
}

// Two sources at a time: a warp inverts the map of one for the tile's rows, or for its columns.
template <typename T>
__device__ __forceinline__ void gather(const Tile<T> &tile, Children children, Sum<T> &sum) {
  __shared__ int32_t row_in[2][SS_TILE];
  __shared__ const T *column_in[2][SS_TILE];
  const int32_t lane = static_cast<int32_t>(threadIdx.x) % warp_size, own = warp_index() / 2;
  for (int32_t first = tile.source_begin; first < tile.source_end; first += 2) {
    if (first + own < tile.source_end) {
      const ss_source source = children.sources[first + own];
      const int32_t *map = children.maps + source.map;
      if (warp_index() % 2 == 0) {
        row_in[own][lane] = row_in[own][lane + warp_size] = -1;
        __syncwarp();
        search_map<SS_TILE>(map, source.order, tile.row,
                            [&](int32_t i, int32_t place) { row_in[own][place] = i; });
      } else {
        const T *block = children.buffers->get<T>(source.buffer) + source.offset;
        column_in[own][lane] = column_in[own][lane + warp_size] = nullptr;
        __syncwarp();
        search_map<SS_TILE>(map, source.columns, tile.column, [&](int32_t j, int32_t place) {
          column_in[own][place] = block + ss_strip_column(source.order, source.width, j);
        });
      }
    }
    __syncthreads();
    for (int32_t s = 0; s < min(2, tile.source_end - first); s++)
      for_each_entry(tile, sum, [&](T &value, int32_t i, int32_t j, bool exists) {
        const T *column = column_in[s][j];
        const int32_t row = row_in[s][i];
        value = value + (exists && column && row >= 0 ? load_once(column + row) : T{});
      });
    __syncthreads();
  }
}

// Slices of A and B pass through shared memory, the next loading while one is multiplied. The
// padding puts the lanes of a fragment in different banks.
template <typename T>
struct Stages {
  static constexpr int32_t count = 2, depth = sizeof(T) > 8 ? 8 : 16;
  static constexpr int32_t stride = SS_TILE + 32 / sizeof(T);
  T operand[count][2][depth][stride];

  // A thread copies one row of A or of B.
  __device__ void load(const Tile<T> &tile, int32_t slice) {
    const int32_t side = static_cast<int32_t>(threadIdx.x) / SS_TILE;
    const int32_t i = static_cast<int32_t>(threadIdx.x) % SS_TILE;
    const int32_t left = tile.depth - slice * depth;
    const int32_t available = i < (side ? tile.columns : tile.rows) ? left : 0;
    const T *from = (side ? tile.b : tile.a) + i + slice * depth * tile.a_stride;
    T *to = &operand[slice % count][side][0][i];
    if (available >= depth) {
#pragma unroll
      for (int32_t k = 0; k < depth; k++, from += tile.a_stride)
        __pipeline_memcpy_async(to + k * stride, from, sizeof(T));
    } else if (left > 0) {
      for (int32_t k = 0; k < depth; k++, from += tile.a_stride)
        if (k < available)
          __pipeline_memcpy_async(to + k * stride, from, sizeof(T));
        else
          to[k * stride] = T{};
    }
    __pipeline_commit();
  }

  __device__ void multiply(int32_t slice, Sum<T> &sum) const {
    const auto &pair = operand[slice % count];
#pragma unroll
    for (int32_t k = 0; k < depth; k += 4) {
      T a[parts], b[parts];
#pragma unroll
      for (int32_t p = 0; p < parts; p++) {
        a[p] = pair[0][k + lane_in_group()][warp_index() % 2 * quarter + 8 * p + lane_group()];
        b[p] =
            conj(pair[1][k + lane_in_group()][warp_index() / 2 * quarter + 8 * p + lane_group()]);
      }
      warp_product(sum, a, b);
    }
  }
};

template <typename T>
__device__ __forceinline__ void compute(const Tile<T> &tile, Children children) {
  __shared__ Stages<T> stages;
  Sum<T> sum = {};
  stages.load(tile, 0);
  const int32_t top = warp_index() % 2 * quarter, left = warp_index() / 2 * quarter;
  const bool has_entries =
      top < tile.rows && left < tile.columns && tile.row + top + quarter > tile.column + left;
  for (int32_t slice = 0; slice * Stages<T>::depth < tile.depth; slice++) {
    __pipeline_wait_prior(0);
    __syncthreads();
    stages.load(tile, slice + 1);
    if (has_entries)
      stages.multiply(slice, sum);
  }
  // The product is summed from zero: added term by term to C, it would triple the backward error.
  for_each_entry(tile, sum, [&](T &value, int32_t i, int32_t j, bool exists) {
    value = (exists && !tile.overwrite ? tile.c[i + j * tile.c_stride] : T{}) - value;
  });
  gather(tile, children, sum);
  for_each_entry(tile, sum, [&](T &value, int32_t i, int32_t j, bool exists) {
    if (exists)
      tile.c[i + j * tile.c_stride] = value;
  });
}

// The tile at (row, column), counted in tiles, of the trapezoid that `whole` describes.
template <typename T>
__device__ __forceinline__ Tile<T> part_of(Tile<T> whole, int32_t row, int32_t column) {
  const int32_t i = row * SS_TILE, j = column * SS_TILE;
  whole.c += i + j * whole.c_stride;
  whole.b = whole.a + j;
  whole.a += i;
  whole.rows -= i;
  whole.columns -= j;
  whole.row += i;
  whole.column += j;
  return whole;
}

template <typename T>
__device__ __forceinline__ Tile<T> tile_of(const Batch &batch, ss_item item) {
  const ss_front &front = batch.front(item.front);
  Tile<T> tile = {};
  tile.c = batch.panel<T>(front);
  tile.c_stride = tile.a_stride = front.rows;
  if (batch.kind == SS_LAUNCH_TRAIL) {
    const int32_t next = (batch.detail + 1) * SS_STEP;
    tile.depth = ss_trail_depth(batch.detail);
    tile.c += next * (tile.c_stride + 1);
    tile.a = tile.c - tile.depth * tile.a_stride;
    tile.rows = front.rows - next;
    tile.columns = min(tile.depth, front.pivots - next);
    return part_of(tile, item.row, item.column);
  }
  tile.source_begin = front.source_begin;
  tile.source_end = front.source_end;
  if (batch.kind == SS_LAUNCH_GATHER) {
    tile.rows = front.rows;
    tile.columns = front.pivots;
    return part_of(tile, item.row, item.column);
  }
  const int32_t order = front.rows - front.pivots, j = item.column * SS_TILE;
  tile.a = tile.c + front.pivots;
  tile.rows = tile.columns = order;
  tile.row = tile.column = tile.depth = front.pivots;
  tile.overwrite = true;
  tile = part_of(tile, item.row, item.column);
  tile.c =
      batch.block<T>(front) + ss_strip_column(order, batch.block_width, j) + item.row * SS_TILE;
  tile.c_stride = order - (j - j % batch.block_width);
  return tile;
}

template <typename T>
constexpr int32_t resident_blocks = sizeof(T) > 8 ? 2 : 4;

template <typename T>
__global__ void __launch_bounds__(threads, resident_blocks<T>)
    forest_tiles(const __grid_constant__ Batch batch) {
  compute(tile_of<T>(batch, batch.items[blockIdx.x]),
          {&batch.buffers, batch.buffers.get<ss_source>(SS_FOREST_SOURCES),
           batch.buffers.get<int32_t>(SS_FOREST_MAPS)});
}

// Neighbouring blocks share rows of A, which therefore come from memory once.
template <typename T>
__global__ void __launch_bounds__(threads, resident_blocks<T>)
    panel_tiles(const __grid_constant__ Buffers buffers, Tile<T> whole) {
  if (blockIdx.y >= blockIdx.x)
    compute(part_of(whole, static_cast<int32_t>(blockIdx.y), static_cast<int32_t>(blockIdx.x)),
            {&buffers, buffers.get<ss_source>(SS_EXTEND_SOURCES),
             buffers.get<int32_t>(SS_EXTEND_MAPS)});
}

template <typename T>
void launch_panel(cudaStream_t stream, const Buffers &buffers, const Tile<T> &whole) {
  const dim3 grid(blocks_of(whole.columns, SS_TILE), blocks_of(whole.rows, SS_TILE));
  panel_tiles<<<grid, threads, 0, stream>>>(buffers, whole);
}

} // namespace

void launch_tiles(Queue queue, const Batch &batch, int32_t items) {
  dispatch(queue.scalar, [&](auto zero) {
    forest_tiles<decltype(zero)><<<items, threads, 0, queue.stream>>>(batch);
  });
}

void launch_extend(Queue queue, const Buffers &buffers, const ss_extend_arguments &task) {
  dispatch(queue.scalar, [&](auto zero) {
    using T = decltype(zero);
    Tile<T> whole = {};
    whole.c = static_cast<T *>(buffers.near[SS_EXTEND_TARGET]);
    whole.c_stride = whole.rows = task.target.rows;
    whole.columns = task.target.columns;
    whole.row = whole.column = task.target.origin;
    whole.source_begin = task.source_begin;
    whole.source_end = task.source_end;
    whole.overwrite = task.overwrite;
    launch_panel(queue.stream, buffers, whole);
  });
}

void launch_update(Queue queue, Panel c, int32_t c_stride, const void *a, int32_t a_stride,
                   int32_t depth) {
  dispatch(queue.scalar, [&](auto zero) {
    using T = decltype(zero);
    Tile<T> whole = {};
    whole.c = static_cast<T *>(c.values);
    whole.a = static_cast<const T *>(a);
    whole.c_stride = c_stride;
    whole.a_stride = a_stride;
    whole.rows = c.rows;
    whole.columns = c.columns;
    whole.depth = depth;
    launch_panel(queue.stream, Buffers{}, whole);
  });
}

void preload_tiles(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) {
    preload(forest_tiles<decltype(zero)>);
    preload(panel_tiles<decltype(zero)>);
  });
}

} // namespace ss
