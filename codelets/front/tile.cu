// One 64 x 64 tile of a front:  C = (C or 0) + the children's blocks - A S B^H.
//
// Extend-add is a gather in the children's order, so it repeats bit for bit. Fused with the
// product, it writes a contribution block once and never reads it back.
#include "codelets/front/children.cuh"
#include "codelets/front/tile.cuh"

namespace ss {
namespace {

constexpr int32_t together = 4; // contributions

// For each of a tile's rows and columns, those of a contribution that go there.
template <typename T>
struct InverseMap {
  int32_t row[SS_TILE];
  const T *column[SS_TILE];

  // By one warp, as is the next.
  __device__ void find_rows(const Tile<T> &tile, Children children, const ss_contribution &source) {
    row[threadIdx.x % warp_size] = row[threadIdx.x % warp_size + warp_size] = -1;
    __syncwarp();
    search_map<SS_TILE>(children.maps + source.map, source.order, tile.row,
                        [&](int32_t i, int32_t place) { row[place] = i; });
  }

  __device__ void find_columns(const Tile<T> &tile, Children children,
                               const ss_contribution &source) {
    const T *block = children.block<T>(source);
    column[threadIdx.x % warp_size] = column[threadIdx.x % warp_size + warp_size] = nullptr;
    __syncwarp();
    search_map<SS_TILE>(children.maps + source.map, source.columns, tile.column,
                        [&](int32_t j, int32_t place) {
                          if (place < tile.columns)
                            column[place] = block + ss_strip_column(source.order, source.width, j);
                        });
  }

  // Half of a lane's loads are in flight together. Entries above the diagonal come along, from
  // within the block, and are never stored.
  __device__ __forceinline__ void add_to(Sum<T> &sum) const {
    constexpr int32_t batch = sizeof(T) > 8 ? 2 : 4; // columns
    int32_t rows[parts];
#pragma unroll
    for (int32_t r = 0; r < parts; r++)
      rows[r] = row[lane_row(r)];
#pragma unroll
    for (int32_t first = 0; first < 2 * parts; first += batch) {
      T values[batch][parts];
#pragma unroll
      for (int32_t c = 0; c < batch; c++) {
        const T *from = column[lane_column(first + c)];
#pragma unroll
        for (int32_t r = 0; r < parts; r++)
          values[c][r] = from && rows[r] >= 0 ? load_once(from + rows[r]) : T{};
      }
#pragma unroll
      for (int32_t c = first; c < first + batch; c++)
#pragma unroll
        for (int32_t r = 0; r < parts; r++)
          sum[r][c / 2][c % 2] = sum[r][c / 2][c % 2] + values[c - first][r];
    }
  }
};

template <typename T>
__device__ __forceinline__ void gather(const Tile<T> &tile, Children children, Sum<T> &sum) {
  __shared__ InverseMap<T> inverse[together];
  for (int32_t first = tile.small_end; first < tile.contribution_end; first += together) {
    const int32_t count = min(together, tile.contribution_end - first);
    for (int32_t s = warp_index() / 2; s < count; s += 2) {
      const ss_contribution source = children.contributions[first + s];
      if (warp_index() % 2 == 0)
        inverse[s].find_rows(tile, children, source);
      else
        inverse[s].find_columns(tile, children, source);
    }
    await_earlier_launches();
    __syncthreads();
#pragma unroll 1
    for (int32_t s = 0; s < count && warp_has_entries(tile); s++)
      inverse[s].add_to(sum);
    __syncthreads();
  }
}

// These go to the tile in memory. Barriers fix the order; an atomic sum only spares a thread the
// wait for the old value.
template <typename T>
__device__ __forceinline__ void add_small_children(const Tile<T> &tile, Children children) {
  const auto place = [&](int32_t row, int32_t column) {
    const int32_t i = row - tile.row, j = column - tile.column;
    const bool exists =
        i >= 0 && j >= 0 && i < min(tile.rows, SS_TILE) && j < min(tile.columns, SS_TILE);
    return exists ? i + j * SS_TILE : -1;
  };
  add_small_blocks<T>(
      children, tile.contribution_begin, tile.small_end, place, [&](int32_t at, T value) {
        auto *target =
            reinterpret_cast<Real<T> *>(tile.c + at % SS_TILE + at / SS_TILE * tile.c_stride);
        __builtin_assume(__isGlobal(target));
        atomicAdd(target, re(value));
        if (Traits<T>::is_complex)
          atomicAdd(target + 1, im(value));
      });
}

// A tile with no product starts from A's entries or from nothing, which it need not wait for.
template <bool Pivoted, typename T>
__device__ __forceinline__ void compute(const Tile<T> &tile, Children children,
                                        bool conjugates = true) {
  __shared__ Tile<T> kept; // spares the product's registers
  if (threadIdx.x == 0)
    kept = tile;
  Sum<T> sum = {};
  if (tile.depth > 0) {
    await_earlier_launches();
    multiply<Pivoted>(tile, conjugates, sum);
  }
  __syncthreads();
  // The product is summed from zero: added term by term to C, it would triple the backward error.
  const Tile<T> before = kept;
  __builtin_assume(__isGlobal(before.c));
  for_each_entry(before, sum, [&](T &value, int32_t i, int32_t j, bool exists) {
    value = (exists && !before.overwrite ? before.c[i + j * before.c_stride] : T{}) - value;
  });
  gather(kept, children, sum);
  await_earlier_launches();
  const Tile<T> after = kept;
  __builtin_assume(__isGlobal(after.c));
  for_each_entry(after, sum, [&](T &value, int32_t i, int32_t j, bool exists) {
    if (exists)
      after.c[i + j * after.c_stride] = value;
  });
  add_small_children(kept, children);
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
  const bool gathers = batch.kind == SS_LAUNCH_GATHER || batch.detail == 0;
  if (gathers) {
    tile.contribution_begin = front.contribution_begin;
    tile.small_end = front.small_end;
    tile.contribution_end = front.contribution_end;
  }
  if (batch.kind == SS_LAUNCH_GATHER && item.column < SS_ITEM_IN_BLOCK) {
    tile.rows = front.rows;
    tile.columns = front.pivots;
    return part_of(tile, item.row, item.column);
  }
  const int32_t order = front.rows - front.pivots, column = item.column % SS_ITEM_IN_BLOCK;
  const int32_t j = column * SS_TILE;
  tile.a += front.pivots;
  tile.b += front.pivots;
  tile.rows = tile.columns = order;
  tile.row = tile.column = front.pivots;
  tile.depth = batch.kind == SS_LAUNCH_BLOCK ? front.pivots : 0;
  tile.overwrite = gathers || front.contribution_end == front.contribution_begin;
  tile = part_of(tile, item.row, column);
  tile.c = batch.block<T>(front, side) + ss_strip_column(order, batch.block_width, j) +
           item.row * SS_TILE;
  tile.c_stride = order - (j - j % batch.block_width);
  return tile;
}

template <typename T>
constexpr int32_t resident_blocks = sizeof(T) > 8 ? 2 : 4;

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
      launch_early(queue, subtrees_tiles<T>, grid, tile_threads, 0, batch);
    else
      launch_early(queue, pivoted_tiles<T>, grid, tile_threads, 0, batch, Sides<T>{});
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
    whole.small_end = task.small_end;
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
