// The CUDA kernels of y = A x. Several vectors go to row_sums.cuh, which reads A once for four.
//
// One vector goes by tiles, much as in the CSR-Stream method (Greathouse and Daga). The thread
// blocks that fit on the device at once take the tiles in turn, so they move through x together and
// find it in the cache. A block streams a tile's entries, leaves their products in shared memory,
// and sums the rows there while it loads the next tile's entries.
#include "codelets/common/reduce.cuh"
#include "codelets/sparse/row_sums.cuh"

using namespace ss;

namespace {

constexpr int32_t threads = SS_CSR_TILE_ROWS, per_thread = SS_CSR_TILE_ENTRIES / threads;

// Blocks on a multiprocessor: as many as leave registers for a tile's entries and their x.
template <typename T>
constexpr int32_t resident = (Traits<T>::is_complex ? 512 : 1024) / threads;

// The entries are also seen as slices of one length. If some row spans several, a first launch sums
// each slice that lies within a row, into the upper half of the scratch.
constexpr int32_t most_slices = SS_SCRATCH_SUMS / 4, shortest_slice = 4 * SS_CSR_TILE_ENTRIES;

template <typename T>
struct Operands {
  const int32_t *start, *index, *rows;
  const ss_csr_tile *tiles;
  const T *values, *x, *own_x;
  T *y;
  ss_number *dot;
  ss_device_scratch *scratch;
  int32_t slice; // 0 if there are no sums of slices

  __device__ double *slice_sum(int64_t k) const {
    return scratch->sums + SS_SCRATCH_SUMS / 2 + 2 * k;
  }
};

// This thread's share of the products of a run of entries.
template <typename T>
__device__ Wide<T> run_sum(const Operands<T> &on, int64_t begin, int64_t end) {
  using W = Wide<T>;
  constexpr int32_t at_once = 4;
  W sum{};
#pragma unroll 1
  for (int64_t p = begin + threadIdx.x; p < end; p += at_once * threads) {
    int32_t index[at_once];
    T value[at_once];
#pragma unroll
    for (int32_t k = 0; k < at_once; k++) {
      const bool exists = p + k * threads < end;
      index[k] = exists ? __ldcs(on.index + p + k * threads) : -1;
      value[k] = exists ? load_once(on.values + p + k * threads) : T{};
    }
#pragma unroll
    for (int32_t k = 0; k < at_once; k++)
      sum = sum +
            convert<W>(value[k]) * convert<W>(index[k] < 0 ? T{} : load_read_only(on.x + index[k]));
  }
  return sum;
}

// In the block's first thread.
template <typename W>
__device__ W block_total(W value) {
  const double real = block_sum(re(value));
  return make<W>(real, Traits<W>::is_complex ? block_sum(im(value)) : 0);
}

template <typename T>
__global__ void __launch_bounds__(threads) sum_slices(Operands<T> on, int32_t rows) {
  const int64_t begin = int64_t{blockIdx.x} * on.slice, end = begin + on.slice;
  int32_t row = 0;
  for (int32_t count = rows; count > 1; count -= count / 2)
    row += on.start[row + count / 2] <= begin ? count / 2 : 0;
  if (on.start[row + 1] < end)
    return;
  const Wide<T> sum = block_total(run_sum(on, begin, end));
  if (threadIdx.x == 0) {
    on.slice_sum(blockIdx.x)[0] = re(sum);
    on.slice_sum(blockIdx.x)[1] = im(sum);
  }
}

// A row that is longer than a tile, in the block's first thread.
template <typename T>
__device__ Wide<T> long_row_sum(const Operands<T> &on, int32_t begin, int32_t end) {
  const int32_t first = on.slice ? blocks_of(begin, on.slice) : 0;
  const int32_t last = on.slice ? end / on.slice : 0;
  Wide<T> sum = run_sum(on, begin, first < last ? first * on.slice : end);
  if (first < last) {
    for (int32_t k = first + static_cast<int32_t>(threadIdx.x); k < last; k += threads)
      sum = sum + make<Wide<T>>(on.slice_sum(k)[0], on.slice_sum(k)[1]);
    sum = sum + run_sum(on, last * on.slice, end);
  }
  return block_total(sum);
}

// The sum of products[begin] to products[end - 1], in the first of the `lanes` that share the row.
// The whole warp takes a row that is long for them.
template <typename W>
__device__ W shared_row_sum(const W *products, int32_t begin, int32_t end, int32_t lanes) {
  const int32_t lane = static_cast<int32_t>(threadIdx.x) % warp_size, member = lane & (lanes - 1);
  const bool is_long = end - begin > 64 * lanes;
  W sum{};
#pragma unroll 2
  for (int32_t p = is_long ? end : begin + member; p < end; p += lanes)
    sum = sum + products[p];
  sum = group_sum(sum, lanes);
  for (uint32_t left = __ballot_sync(all_lanes, is_long && member == 0); left; left &= left - 1) {
    const int32_t owner = __ffs(static_cast<int32_t>(left)) - 1;
    const int32_t from = shuffle(begin, owner), to = shuffle(end, owner);
    W whole{};
#pragma unroll 2
    for (int32_t p = from + lane; p < to; p += warp_size)
      whole = whole + products[p];
    whole = group_sum(whole, warp_size);
    sum = lane == owner ? whole : sum;
  }
  return sum;
}

struct Tile {
  int32_t row, rows, begin, end;

  __device__ int32_t base() const {
    return begin & -SS_CSR_TILE_ALIGNMENT;
  }
  __device__ bool fits() const {
    return end - base() <= SS_CSR_TILE_ENTRIES;
  }
};

// Past the last tile, an empty one.
__device__ Tile load_tile(const ss_csr_tile *tiles, uint32_t number, uint32_t count) {
  const int2 *pairs = reinterpret_cast<const int2 *>(tiles);
  const int2 from = __ldg(pairs + min(number, count)), to = __ldg(pairs + min(number + 1, count));
  return {from.x, to.x - from.x, from.y, to.y};
}

// A thread's entries of a tile. One that is not in the tile has a negative index.
template <typename T>
struct Entries {
  int32_t index[per_thread];
  T value[per_thread];

  __device__ void load(const Operands<T> &on, Tile tile) {
    const int32_t own = static_cast<int32_t>(threadIdx.x);
    const int32_t count = tile.fits() ? tile.end - tile.base() - own : 0;
    const int32_t *indices = on.index + tile.base() + own;
    const T *values = on.values + tile.base() + own;
#pragma unroll
    for (int32_t k = 0; k < per_thread; k++)
      index[k] = k * threads < count ? __ldcs(indices + k * threads) : -1;
#pragma unroll
    for (int32_t k = 0; k < per_thread; k++)
      value[k] = k * threads < count ? load_once(values + k * threads) : T{};
  }
};

template <typename T>
__global__ void __launch_bounds__(threads, resident<T>)
    multiply(const __grid_constant__ Operands<T> on, uint32_t tiles) {
  using W = Wide<T>;
  __shared__ W products[SS_CSR_TILE_ENTRIES];
  const int32_t own = static_cast<int32_t>(threadIdx.x);
  W dot{};
  Entries<T> entries;
  Tile tile = load_tile(on.tiles, blockIdx.x, tiles);
  entries.load(on, tile);

  for (uint32_t number = blockIdx.x; number < tiles; number += gridDim.x) {
    const Tile next = load_tile(on.tiles, number + gridDim.x, tiles);
    // 1 << shift lanes share a row: as many as there are threads for, up to a warp.
    const int32_t shift = min(__clz(tile.rows - 1) - __clz(threads - 1), 5), lanes = 1 << shift;
    const bool has_row = own >> shift < tile.rows, stores = has_row && (own & (lanes - 1)) == 0;
    int32_t row = tile.row + (has_row ? own >> shift : 0);
    const int32_t begin = __ldg(on.start + row), end = __ldg(on.start + row + has_row);
    if (on.rows)
      row = __ldg(on.rows + row);

    W sum;
    T own_x;
    if (tile.fits()) {
      T x[per_thread];
#pragma unroll
      for (int32_t k = 0; k < per_thread; k++)
        x[k] = entries.index[k] < 0 ? T{} : load_read_only(on.x + entries.index[k]);
      __syncthreads(); // the last tile's products have been read
#pragma unroll
      for (int32_t k = 0; k < per_thread; k++)
        products[own + k * threads] = convert<W>(entries.value[k]) * convert<W>(x[k]);
      own_x = on.dot && stores ? load_read_only(on.own_x + row) : T{};
      entries.load(on, next);
      __syncthreads();
      sum = shared_row_sum(products, begin - tile.base(), end - tile.base(), lanes);
    } else {
      sum = long_row_sum(on, tile.begin, tile.end);
      own_x = on.dot && stores ? load_read_only(on.own_x + row) : T{};
      entries.load(on, next);
    }
    if (stores) {
      on.y[row] = convert<T>(on.rows ? convert<W>(on.y[row]) + sum : sum);
      dot = dot + convert<W>(conj(own_x)) * sum;
    }
    tile = next;
  }

  if (!on.dot)
    return;
  double sums[Traits<T>::is_complex ? 2 : 1] = {re(dot)};
  if constexpr (Traits<T>::is_complex)
    sums[1] = im(dot);
  if (!grid_sum(sums, on.scratch))
    return;
  ss_number total = on.rows ? *on.dot : ss_number{0, 0};
  total.real += sums[0];
  if constexpr (Traits<T>::is_complex)
    total.imaginary += sums[1];
  *on.dot = total;
}

template <typename T>
struct Product {
  struct State {};
  static constexpr bool measures = false;
  T *y;
  int32_t rows;

  __device__ void store(int64_t vector, int64_t row, RowSums<Wide<T>> sums, State &) const {
    y[vector * rows + row] = convert<T>(sums.sum);
  }
  __device__ void finish(int64_t, const State &) const {}
};

} // namespace

SS_CUDA_IMPLEMENTATION(ss_csr_multiply_cuda) {
  const auto &task = *static_cast<const ss_csr_multiply_arguments *>(arguments);
  const ss_csr_multiply_buffers at = ss_csr_multiply_buffers_of(&task, buffers);
  cudaStream_t stream = ss_device_stream(worker);
  const int32_t slice = max(shortest_slice, blocks_of(task.shape.nnz, most_slices));
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    const Operands<T> on = {at.start,
                            at.index,
                            at.rows,
                            at.tiles,
                            static_cast<const T *>(at.values),
                            static_cast<const T *>(at.x),
                            static_cast<const T *>(at.own_x),
                            static_cast<T *>(at.y),
                            at.dot,
                            ss_device_get_scratch(worker),
                            task.longest_row / 4 > slice ? slice : 0};
    if (task.vectors > 1) {
      launch_row_sums<4>(task.shape, task.longest_row, buffers, on.x, task.vectors,
                         Product<T>{on.y, task.shape.rows}, worker);
      return STARSOLVE_SUCCESS;
    }
    if (on.slice)
      sum_slices<<<task.shape.nnz / slice, threads, 0, stream>>>(on, task.shape.rows);
    const int32_t blocks = max(1, min(task.tiles, ss_device_processors(worker) * resident<T>));
    multiply<<<blocks, threads, 0, stream>>>(on, static_cast<uint32_t>(task.tiles));
    return STARSOLVE_SUCCESS;
  });
}
