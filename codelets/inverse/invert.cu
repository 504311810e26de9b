// The CUDA kernels of invert and pick. The fronts of a level share their launches: two for each
// step, which takes one more tile of every front that has one left. cuBLAS makes the large
// products.
#include "codelets/common/buffers.cuh"
#include "codelets/inverse/arguments.h"

using namespace ss;

namespace {

// A thread has one row and `share` columns of a tile.
constexpr int32_t threads = 256, share = SS_STEP * SS_STEP / threads;

// From this many rows below a tile, cuBLAS multiplies Z(r,r) before the step.
constexpr int32_t cublas_rows = 1024;

struct Level {
  Buffers buffers;
  ss_form form;
  int32_t panels;
  int32_t first, count; // the fronts or the extractions that take part
  int32_t step;
};

template <typename T>
using Tile = T[SS_STEP][SS_STEP + 1]; // by columns

template <typename T>
__device__ T mirrored(const Level &level, T value) {
  return level.form == SS_LDLT ? value : conj(value);
}

// The front or extraction that this thread block belongs to.
template <typename Row>
__device__ Row find_own(const Level &level, int32_t table) {
  const Row *rows = level.buffers.get<Row>(table) + level.first;
  int32_t low = 0;
  for (int32_t high = level.count; high - low > 1;) {
    const int32_t middle = (low + high) / 2;
    (rows[middle].first_block <= static_cast<int32_t>(blockIdx.x) ? low : high) = middle;
  }
  return rows[low];
}

template <typename T>
__device__ T *values_of(const Level &level, ss_square square) {
  return level.buffers.get<T>(square.buffer) + square.offset;
}

// A tile of one side, and the columns below it.
template <typename T>
__device__ const T *columns_of(const Level &level, ss_pivot_tile at, int32_t side) {
  return level.buffers.get<T>(at.buffer + side * level.panels) + at.offset;
}

template <typename Visit>
__device__ __forceinline__ void for_share(Visit visit) {
#pragma unroll
  for (int32_t c = 0; c < share; c++)
    visit(threadIdx.x % warp_size, threadIdx.x / warp_size * share + c, c);
}

// Takes an array of rows x columns, or its mirror image, with zeros around it.
template <typename T>
__device__ void load(const Level &level, Tile<T> &tile, const T *from, int64_t stride, int32_t rows,
                     int32_t columns, bool mirrors) {
  for_share([&](int32_t i, int32_t j, int32_t) {
    const T value = i < rows && j < columns ? from[i + j * stride] : T{};
    (mirrors ? tile[i][j] : tile[j][i]) = mirrors ? mirrored(level, value) : value;
  });
}

template <typename T>
__device__ void store(const Level &level, const Tile<T> &tile, T *to, int64_t stride, int32_t rows,
                      int32_t columns, bool mirrors) {
  for_share([&](int32_t i, int32_t j, int32_t) {
    if (i < rows && j < columns)
      to[i + j * stride] = mirrors ? mirrored(level, tile[i][j]) : tile[j][i];
  });
}

// Takes the threads' sums, and clears them.
template <typename T>
__device__ void keep(Tile<T> &tile, T (&sum)[share], Real<T> factor) {
  for_share([&](int32_t i, int32_t j, int32_t c) {
    tile[j][i] = sum[c] * factor;
    sum[c] = T{};
  });
}

template <typename T>
__device__ void add_product(T (&sum)[share], const Tile<T> &a, const Tile<T> &b, int32_t depth) {
  __syncthreads();
#pragma unroll 2
  for (int32_t k = 0; k < depth; k++)
    for_share([&](int32_t i, int32_t j, int32_t c) { sum[c] = sum[c] + a[k][i] * b[j][k]; });
  __syncthreads();
}

// Cholesky stores G itself, so its inverse is kept in Z(k,k).
template <typename T>
__device__ void load_inverse(const Level &level, Tile<T> &tile, ss_square square, ss_pivot_tile at,
                             int32_t side, bool mirrors) {
  const bool is_in_square = level.form == SS_CHOLESKY;
  const T *from = is_in_square
                      ? values_of<T>(level, square) + at.origin * (square.order + int64_t{1})
                      : columns_of<T>(level, at, side);
  load(level, tile, from, is_in_square ? square.order : at.stride, at.width, at.width, mirrors);
}

// A warp for each tile, and a lane for each column of its inverse.
template <typename T>
__global__ void invert_triangles(const __grid_constant__ Level level) {
  __shared__ Tile<T> inverse;
  const auto front = find_own<ss_inverted_front>(level, SS_INVERT_FRONTS);
  const int32_t tile = blockIdx.x - front.first_block, j = threadIdx.x;
  if (tile * SS_STEP >= front.pivots)
    return;
  const ss_pivot_tile at = ss_pivot_tile_of(&front, tile);
  const int64_t order = front.square.order, stride = at.stride;
  const T *g = columns_of<T>(level, at, 0);
  T *z_kk = values_of<T>(level, front.square) + at.origin * (order + 1);
  for (int32_t i = 0; i < at.width && j < at.width; i++) {
    T sum = make<T>(i == j);
    for (int32_t k = 0; k < i; k++)
      sum = sum - g[i + k * stride] * inverse[j][k];
    z_kk[i + j * order] = inverse[j][i] = sum * (1 / re(g[i + i * stride]));
  }
}

// SS_STEP rows of Z(r,k), and their term of R(r,k)^H Z(r,k), which goes to the workspace. Side 1
// finds the same rows of Z(k,r)^H.
template <typename T>
__global__ void __launch_bounds__(threads) complete_strips(const __grid_constant__ Level level) {
  __shared__ Tile<T> a, b;
  const auto front = find_own<ss_inverted_front>(level, SS_INVERT_FRONTS);
  const ss_pivot_tile at =
      ss_pivot_tile_of(&front, ss_tiles(front.pivots, SS_STEP) - 1 - level.step);
  const int32_t strip = blockIdx.x - front.first_block, side = blockIdx.y;
  const int32_t rows = min(SS_STEP, at.below - strip * SS_STEP), width = at.width;
  if (rows <= 0)
    return;
  const int64_t order = front.square.order, r = at.origin + width, top = r + strip * SS_STEP;
  T *z = values_of<T>(level, front.square);
  const auto load_z = [&](int64_t column, int32_t columns) {
    load(level, a, z + (side ? column + top * order : top + column * order), order,
         side ? columns : rows, side ? rows : columns, side);
  };
  T sum[share] = {};
  for (int32_t j = 0; j < at.below && at.below < cublas_rows; j += SS_STEP) {
    const int32_t depth = min(SS_STEP, at.below - j);
    load_z(r + j, depth);
    load(level, b, columns_of<T>(level, at, side) + width + j, at.stride, depth, width, false);
    add_product(sum, a, b, depth);
  }
  if (at.below < cublas_rows)
    keep(a, sum, 1);
  else
    load_z(at.origin, width);
  load_inverse(level, b, front.square, at, side, false);
  add_product(sum, a, b, width);
  keep(b, sum, -1);
  __syncthreads();
  if (side == gridDim.y - 1)
    store(level, b, z + at.origin + top * order, order, width, rows, true);
  if (side == 1)
    return;
  store(level, b, z + top + at.origin * order, order, rows, width, false);
  load(level, a, columns_of<T>(level, at, gridDim.y - 1) + top - at.origin, at.stride, rows, width,
       true);
  add_product(sum, a, b, rows);
  keep(a, sum, 1);
  store(level, a, z + order * order + strip * width * width, width, width, width, false);
}

// Z(k,k), by a thread block for each front.
template <typename T>
__global__ void __launch_bounds__(threads) complete_corners(const __grid_constant__ Level level) {
  __shared__ Tile<T> a, b;
  const auto front =
      level.buffers.get<ss_inverted_front>(SS_INVERT_FRONTS)[level.first + blockIdx.x];
  const ss_pivot_tile at =
      ss_pivot_tile_of(&front, ss_tiles(front.pivots, SS_STEP) - 1 - level.step);
  const int8_t *signs = level.buffers.get<int8_t>(SS_INVERT_SIGNS) + front.first + at.origin;
  const int64_t order = front.square.order;
  const int32_t width = at.width;
  T *z = values_of<T>(level, front.square), sum[share] = {};
  for (int32_t strip = 0; strip * SS_STEP < at.below; strip++)
    for_share([&](int32_t i, int32_t j, int32_t c) {
      if (i < width && j < width)
        sum[c] = sum[c] + z[order * order + (strip * width + j) * width + i];
    });
  load_inverse(level, b, front.square, at, 0, false);
  for_share([&](int32_t i, int32_t j, int32_t c) {
    sum[c] = b[j][i] * static_cast<Real<T>>(i < width ? signs[i] : 0) - sum[c];
  });
  keep(b, sum, 1);
  load_inverse(level, a, front.square, at, level.form == SS_LU, true);
  add_product(sum, a, b, width);
  keep(a, sum, 1);
  __syncthreads();
  for_share([&](int32_t i, int32_t j, int32_t) {
    b[j][i] = level.form == SS_LU ? a[j][i] : (a[j][i] + mirrored(level, a[i][j])) * Real<T>{0.5};
  });
  store(level, b, z + at.origin * (order + 1), order, width, width, false);
}

template <typename T>
__global__ void extract(const __grid_constant__ Level level) {
  const auto own = find_own<ss_extraction>(level, SS_INVERT_EXTRACTIONS);
  const int32_t *map = level.buffers.get<int32_t>(SS_INVERT_MAPS) + own.map;
  const int64_t order = own.child.order, pivots = order - own.count;
  const int32_t first = (blockIdx.x - own.first_block) * SS_STEP;
  const T *parent = values_of<T>(level, own.parent);
  T *child = values_of<T>(level, own.child) + pivots * (order + 1);
  for (int32_t top = 0; top < own.count; top += SS_STEP)
    for_share([&](int32_t i, int32_t j, int32_t) {
      if (top + i < own.count && first + j < own.count)
        child[top + i + (first + j) * order] =
            parent[map[top + i] + int64_t{map[first + j]} * own.parent.order];
    });
}

template <typename T>
__global__ void pick(int64_t count, const int64_t *places, const T *source, T *picked) {
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i < count)
    picked[i] = source[places[i]];
}

template <typename T>
void launch_pick(cudaStream_t stream, int64_t count, const int64_t *places, const void *source,
                 T *picked) {
  if (count > 0)
    pick<<<blocks_of(count, threads), threads, 0, stream>>>(count, places,
                                                            static_cast<const T *>(source), picked);
}

// Z(r,k) = Z(r,r) L(r,k), and for LU also Z(k,r) = R(r,k)^H Z(r,r).
starsolve_status multiply_large(const ss_invert_arguments &task, void *const *buffers,
                                ss_device_worker *worker, ss_square square, ss_pivot_tile at) {
  const int64_t size = ss_scalar_size(task.scalar), k = at.origin, r = k + at.width;
  const auto z = [&](int64_t i, int32_t rows, int64_t j, int32_t columns) {
    char *values = static_cast<char *>(buffers[square.buffer]);
    return ss_tile{task.scalar, rows, columns, square.order,
                   values + (square.offset + i + j * square.order) * size};
  };
  const auto below = [&](int32_t side) {
    char *values = static_cast<char *>(buffers[at.buffer + side * task.panels]);
    return ss_tile{task.scalar, at.below, at.width, at.stride,
                   values + (at.offset + at.width) * size};
  };
  const auto multiply = ss_tile_cuda_kernels()->multiply;
  const ss_tile z_rr = z(r, at.below, r, at.below);
  SS_CHECK(
      multiply(worker, {SS_AS_IS, SS_AS_IS, 1, 0, z_rr, below(0), z(r, at.below, k, at.width)}));
  if (task.form != SS_LU)
    return STARSOLVE_SUCCESS;
  return multiply(worker,
                  {SS_AS_ADJOINT, SS_AS_IS, 1, 0, below(1), z_rr, z(k, at.width, r, at.below)});
}

template <typename T>
starsolve_status complete_level(const ss_invert_arguments &task, void *const *buffers,
                                ss_device_worker *worker, Level level) {
  const cudaStream_t stream = ss_device_stream(worker);
  const ss_inverted_front *fronts = task.fronts + level.first;
  const auto blocks = [&] {
    const ss_inverted_front &last = fronts[level.count - 1];
    return last.first_block + ss_tiles(last.square.order, SS_STEP);
  };
  if (task.form == SS_CHOLESKY)
    invert_triangles<T><<<blocks(), warp_size, 0, stream>>>(level);
  for (level.step = 0; level.step * SS_STEP < fronts[0].pivots; level.step++) {
    while (fronts[level.count - 1].pivots <= level.step * SS_STEP)
      level.count--;
    for (const ss_inverted_front *front = fronts; front < fronts + level.count; front++) {
      const ss_pivot_tile at =
          ss_pivot_tile_of(front, ss_tiles(front->pivots, SS_STEP) - 1 - level.step);
      if (at.below >= cublas_rows)
        SS_CHECK(multiply_large(task, buffers, worker, front->square, at));
    }
    complete_strips<T><<<dim3(blocks(), ss_form_sides(task.form)), threads, 0, stream>>>(level);
    complete_corners<T><<<level.count, threads, 0, stream>>>(level);
  }
  return STARSOLVE_SUCCESS;
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_invert_cuda) {
  const auto &task = *static_cast<const ss_invert_arguments *>(arguments);
  const cudaStream_t stream = ss_device_stream(worker);
  Buffers described;
  SS_CHECK(describe_buffers(
      worker, buffers, SS_INVERT_FACTOR + ss_form_sides(task.form) * task.panels + task.outputs,
      &described));
  return dispatch(task.scalar, [&](auto zero) {
    using T = decltype(zero);
    for (const ss_inverted_level *at = task.levels; at < task.levels + task.level_count; at++) {
      SS_CHECK(complete_level<T>(
          task, buffers, worker,
          {described, task.form, task.panels, at->front, at[1].front - at->front, 0}));
      launch_pick(stream, at[1].place - at->place,
                  static_cast<const int64_t *>(buffers[SS_INVERT_PLACES]) + at->place,
                  buffers[task.fronts[at->front].square.buffer],
                  static_cast<T *>(buffers[SS_INVERT_PICKED]) + at->place - task.levels->place);
      if (at[1].extraction == at->extraction)
        continue;
      const ss_extraction &last = task.extractions[at[1].extraction - 1];
      extract<T><<<last.first_block + ss_tiles(last.count, SS_STEP), threads, 0, stream>>>(
          {described, task.form, task.panels, at->extraction, at[1].extraction - at->extraction,
           0});
    }
    return STARSOLVE_SUCCESS;
  });
}

SS_CUDA_IMPLEMENTATION(ss_pick_cuda) {
  const auto &task = *static_cast<const ss_pick_arguments *>(arguments);
  dispatch(task.scalar, [&](auto zero) {
    launch_pick(ss_device_stream(worker), task.count, static_cast<const int64_t *>(buffers[0]),
                buffers[1], static_cast<decltype(zero) *>(buffers[2]));
  });
  return STARSOLVE_SUCCESS;
}
