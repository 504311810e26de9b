// One 64 x 64 tile of a front:  C = (C or 0) + the children's blocks - A S B^H.
//
// Extend-add is a gather in the children's order, so it needs no atomics and repeats bit for bit;
// fused with the product, it writes a contribution block once and never reads it back.
#include "codelets/front/tile.cuh"

namespace ss {
namespace {

struct Children {
  const Buffers *buffers;
  const ss_contribution *contributions;
  const int32_t *maps;
  int32_t shift; // from the buffers that the contributions name to those of the tile's side
};

// Two contributions at a time: a warp inverts the map of one for the tile's rows, or for its
// columns.
template <typename T>
__device__ __forceinline__ void gather(const Tile<T> &tile, Children children, Sum<T> &sum) {
  __shared__ int32_t row_in[2][SS_TILE];
  __shared__ const T *column_in[2][SS_TILE];
  const int32_t lane = static_cast<int32_t>(threadIdx.x) % warp_size, own = warp_index() / 2;
  for (int32_t first = tile.contribution_begin; first < tile.contribution_end; first += 2) {
    if (first + own < tile.contribution_end) {
      const ss_contribution source = children.contributions[first + own];
      const int32_t *map = children.maps + source.map;
      if (warp_index() % 2 == 0) {
        row_in[own][lane] = row_in[own][lane + warp_size] = -1;
        __syncwarp();
        search_map<SS_TILE>(map, source.order, tile.row,
                            [&](int32_t i, int32_t place) { row_in[own][place] = i; });
      } else {
        const T *block = children.buffers->get<T>(source.buffer + children.shift) + source.offset;
        column_in[own][lane] = column_in[own][lane + warp_size] = nullptr;
        __syncwarp();
        search_map<SS_TILE>(map, source.columns, tile.column, [&](int32_t j, int32_t place) {
          column_in[own][place] = block + ss_strip_column(source.order, source.width, j);
        });
      }
    }
    __syncthreads();
    for (int32_t s = 0; s < min(2, tile.contribution_end - first); s++)
      for_each_entry(tile, sum, [&](T &value, int32_t i, int32_t j, bool exists) {
        const T *column = column_in[s][j];
        const int32_t row = row_in[s][i];
        value = value + (exists && column && row >= 0 ? load_once(column + row) : T{});
      });
    __syncthreads();
  }
}

template <bool Pivoted, typename T>
__device__ __forceinline__ void compute(const Tile<T> &tile, Children children,
                                        bool conjugates = true) {
  Sum<T> sum = {};
  multiply<Pivoted>(tile, conjugates, sum);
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
  whole.b += j;
  whole.a += i;
  whole.rows -= i;
  whole.columns -= j;
  whole.row += i;
  whole.column += j;
  return whole;
}

template <typename T>
__device__ __forceinline__ Tile<T> tile_of(const Batch &batch, ss_form form, int32_t side) {
  const ss_item item = batch.items[blockIdx.x];
  const ss_front &front = batch.front(item.front);
  Tile<T> tile = {};
  tile.a = tile.c = batch.panel<T>(front, side);
  tile.b = batch.panel<T>(front, ss_form_sides(form) - 1 - side);
  tile.records = form == SS_LDLH ? batch.records<T>(front) : nullptr;
  tile.c_stride = tile.a_stride = tile.b_stride = front.rows;
  if (batch.kind == SS_LAUNCH_TRAIL) {
    const int32_t next = (batch.detail + 1) * SS_STEP;
    tile.depth = ss_trail_depth(batch.detail);
    tile.c += next * (tile.c_stride + 1);
    tile.a += next + (next - tile.depth) * tile.a_stride;
    tile.b += next + (next - tile.depth) * tile.b_stride;
    tile.records += tile.records ? next - tile.depth : 0;
    tile.rows = front.rows - next;
    tile.columns = min(tile.depth, front.pivots - next);
    return part_of(tile, item.row, item.column);
  }
  tile.contribution_begin = front.contribution_begin;
  tile.contribution_end = front.contribution_end;
  if (batch.kind == SS_LAUNCH_GATHER) {
    tile.rows = front.rows;
    tile.columns = front.pivots;
    return part_of(tile, item.row, item.column);
  }
  const int32_t order = front.rows - front.pivots, j = item.column * SS_TILE;
  tile.a += front.pivots;
  tile.b += front.pivots;
  tile.rows = tile.columns = order;
  tile.row = tile.column = tile.depth = front.pivots;
  tile.overwrite = true;
  tile = part_of(tile, item.row, item.column);
  tile.c = batch.block<T>(front, side) + ss_strip_column(order, batch.block_width, j) +
           item.row * SS_TILE;
  tile.c_stride = order - (j - j % batch.block_width);
  return tile;
}

template <typename T>
constexpr int32_t resident_blocks = sizeof(T) > 8 ? 2 : 4;

__device__ __forceinline__ Children children_of(const Batch &batch, int32_t side) {
  return {&batch.buffers, batch.buffers.get<ss_contribution>(SS_SUBTREES_CONTRIBUTIONS),
          batch.buffers.get<int32_t>(SS_SUBTREES_MAPS), side * batch.side_stride};
}

// In the grid of a panel, neighbouring blocks share rows of A, which come from memory once.
template <typename T>
__device__ __forceinline__ Tile<T> part_in_grid(const Tile<T> &whole) {
  return part_of(whole, static_cast<int32_t>(blockIdx.y), static_cast<int32_t>(blockIdx.x));
}

template <typename T>
__device__ __forceinline__ bool is_above_diagonal(const Tile<T> &tile) {
  return tile.row + SS_TILE <= tile.column;
}

template <typename T>
__global__ void __launch_bounds__(tile_threads, resident_blocks<T>)
    subtrees_tiles(const __grid_constant__ Batch batch) {
  compute<false>(tile_of<T>(batch, SS_CHOLESKY, 0), children_of(batch, 0));
}

template <typename T>
__global__ void __launch_bounds__(tile_threads, resident_blocks<T>)
    panel_tiles(const __grid_constant__ Buffers buffers, Tile<T> whole) {
  const Tile<T> tile = part_in_grid(whole);
  if (!is_above_diagonal(tile))
    compute<false>(tile, {&buffers, buffers.get<ss_contribution>(SS_EXTEND_CONTRIBUTIONS),
                          buffers.get<int32_t>(SS_EXTEND_MAPS), 0});
}

template <typename T>
struct Sides {
  Tile<T> whole[2];
};

// The grid's third dimension is the side. Without items, it covers the products in `sides`.
template <typename T>
__global__ void __launch_bounds__(tile_threads, resident_blocks<T>)
    pivoted_tiles(const __grid_constant__ Batch batch, const __grid_constant__ Sides<T> sides) {
  const int32_t side = static_cast<int32_t>(blockIdx.z);
  const Tile<T> tile =
      batch.items ? tile_of<T>(batch, batch.form, side) : part_in_grid(sides.whole[side]);
  if (!is_above_diagonal(tile))
    compute<true>(tile, children_of(batch, side), batch.form != SS_LDLT);
}

template <typename T>
dim3 grid_of(const Tile<T> &whole, int32_t sides) {
  return dim3(blocks_of(whole.columns, SS_TILE), blocks_of(whole.rows, SS_TILE), sides);
}

template <typename T>
void launch_panel(cudaStream_t stream, const Buffers &buffers, const Tile<T> &whole) {
  panel_tiles<<<grid_of(whole, 1), tile_threads, 0, stream>>>(buffers, whole);
}

template <typename T>
Tile<T> whole_of(const Product &product) {
  Tile<T> whole = {};
  whole.c = static_cast<T *>(product.c);
  whole.a = static_cast<const T *>(product.a);
  whole.b = static_cast<const T *>(product.b);
  whole.records = product.records;
  whole.c_stride = product.c_stride;
  whole.a_stride = product.a_stride;
  whole.b_stride = product.b_stride;
  whole.rows = product.rows;
  whole.columns = product.columns;
  whole.depth = product.depth;
  whole.row = product.lower ? 0 : product.columns; // which puts it all below the diagonal
  return whole;
}

} // namespace

void launch_tiles(Queue queue, const Batch &batch, int32_t items) {
  const dim3 grid(items, 1, ss_form_sides(batch.form));
  dispatch(queue.scalar, [&](auto zero) {
    using T = decltype(zero);
    if (batch.form == SS_CHOLESKY)
      subtrees_tiles<T><<<grid, tile_threads, 0, queue.stream>>>(batch);
    else
      pivoted_tiles<T><<<grid, tile_threads, 0, queue.stream>>>(batch, {});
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
    whole.contribution_begin = task.contribution_begin;
    whole.contribution_end = task.contribution_end;
    whole.overwrite = task.overwrite;
    launch_panel(queue.stream, buffers, whole);
  });
}

void launch_update(Queue queue, ss_form form, const Product *products, int32_t count) {
  Batch batch = {};
  batch.form = form;
  dispatch(queue.scalar, [&](auto zero) {
    using T = decltype(zero);
    const Sides<T> sides = {{whole_of<T>(products[0]), whole_of<T>(products[count - 1])}};
    if (count == 1 && (form == SS_CHOLESKY || form == SS_LU))
      launch_panel(queue.stream, batch.buffers, sides.whole[0]);
    else
      pivoted_tiles<T>
          <<<grid_of(sides.whole[0], count), tile_threads, 0, queue.stream>>>(batch, sides);
  });
}

void preload_tiles(starsolve_scalar scalar, bool pivoted) {
  dispatch(scalar, [&](auto zero) {
    using T = decltype(zero);
    pivoted ? preload(pivoted_tiles<T>) : preload(subtrees_tiles<T>);
    preload(panel_tiles<T>);
  });
}

} // namespace ss
