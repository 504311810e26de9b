// A whole small front in one block's shared memory: extend-add, factorization and update, with one
// pass over device memory. The front is a packed lower triangle; there is a thread for each row.
#include "codelets/cholesky/launch.cuh"
#include "codelets/common/warp_product.cuh"

namespace ss {
namespace {

constexpr int32_t most_threads = 128;

template <typename T>
struct Triangle {
  T *values;
  int32_t order;

  __device__ T &operator()(int32_t i, int32_t j) const {
    return values[j * (2 * order - j - 1) / 2 + i];
  }
};

// A thread takes a row, and has several of its loads in flight.
template <typename T>
__device__ void add_child(Triangle<T> front, const ss_source &source, const T *block,
                          const int32_t *map, int32_t *shared_map) {
  constexpr int32_t batch = 8;
  const int32_t i = static_cast<int32_t>(threadIdx.x);
  const int32_t row = i < source.order ? map[i] : 0;
  const int32_t columns = i < source.order ? min(i + 1, source.columns) : 0;
  shared_map[i] = row;
  __syncthreads();
  for (int32_t first = 0; first < columns; first += batch) {
    // A strip's width is a multiple of the batch, so these columns are evenly spaced.
    const T *from = block + ss_strip_column(source.order, source.width, first) + i;
    const int32_t stride = source.order - (first < source.width ? 0 : first - first % source.width);
    T values[batch];
#pragma unroll
    for (int32_t j = 0; j < batch; j++)
      values[j] = first + j < columns ? load_once(from + j * stride) : T{};
#pragma unroll
    for (int32_t j = 0; j < batch; j++)
      if (first + j < columns) {
        T &target = front(row, shared_map[first + j]);
        target = target + values[j];
      }
  }
  __syncthreads();
}

// Left-looking. Every thread works out the pivot for itself, so a column takes one barrier.
template <typename T>
__device__ void factor_panel(Triangle<T> front, int32_t pivots, T *panel, T *diagonal) {
  const int32_t i = static_cast<int32_t>(threadIdx.x);
  for (int32_t j = 0; j < pivots; j++) {
    if (i >= j && i < front.order) {
      Real<T> pivot = re(front(j, j));
      T value = front(i, j);
      const T *column = front.values;
#pragma unroll 4
      for (int32_t k = 0; k < j; k++) {
        const T multiplier = conj(column[j]);
        pivot -= re(column[j] * multiplier);
        value = value - column[i] * multiplier;
        column += front.order - k - 1;
      }
      const Real<T> inverse = rsqrt(pivot);
      if (i == j)
        diagonal[j] = value = make<T>(pivot * inverse); // NaN unless the pivot is positive
      else
        front(i, j) = value = value * inverse;
      panel[i + j * front.order] = value;
    }
    __syncthreads();
  }
}

// The warps share the 16 x 16 tiles of the block.
template <typename T>
__device__ void write_block(Triangle<T> front, int32_t pivots, T *block, int32_t width) {
  constexpr int32_t side = 16;
  const int32_t order = front.order - pivots, warps = static_cast<int32_t>(blockDim.x) / warp_size;
  const auto l21 = [&](int32_t i, int32_t k) {
    return i < order && k < pivots ? front(pivots + i, k) : T{};
  };
  int32_t turn = static_cast<int32_t>(threadIdx.x) / warp_size;
  for (int32_t left = 0; left < order; left += side) {
    T *strip = block + ss_strip_column(order, width, left);
    const int32_t stride = order - (left < width ? 0 : left - left % width);
    for (int32_t top = left; top < order; top += side) {
      if (turn-- > 0)
        continue;
      turn = warps - 1;
      T sum[2][2][2] = {};
      for (int32_t k = lane_in_group(); k - lane_in_group() < pivots; k += 4) {
        const int32_t i = top + lane_group(), j = left + lane_group();
        const T a[2] = {l21(i, k), l21(i + 8, k)}, b[2] = {conj(l21(j, k)), conj(l21(j + 8, k))};
        warp_product(sum, a, b);
      }
#pragma unroll
      for (int32_t e = 0; e < 8; e++) {
        const int32_t i = top + e / 4 * 8 + lane_group();
        const int32_t j = left + e / 2 % 2 * 8 + 2 * lane_in_group() + e % 2;
        if (i < order && j <= i)
          strip[i + (j - left) * stride] =
              front(pivots + i, pivots + j) - sum[e / 4][e / 2 % 2][e % 2];
      }
    }
  }
}

template <typename T>
__global__ void __launch_bounds__(most_threads) small_fronts(const __grid_constant__ Batch batch) {
  extern __shared__ __align__(16) char memory[];
  __shared__ int32_t shared_map[most_threads];
  const ss_front front = batch.front(batch.items[blockIdx.x].front);
  const Triangle<T> triangle = {reinterpret_cast<T *>(memory), front.rows};
  const int32_t i = static_cast<int32_t>(threadIdx.x);
  T *panel = batch.panel<T>(front);

  if (i < front.rows) {
#pragma unroll 8
    for (int32_t j = 0; j < min(i + 1, front.pivots); j++)
      triangle(i, j) = load_once(panel + i + j * front.rows);
    for (int32_t j = front.pivots; j <= i; j++)
      triangle(i, j) = T{};
  }
  for (int32_t s = front.source_begin; s < front.source_end; s++) {
    const ss_source source = batch.buffers.get<ss_source>(SS_FOREST_SOURCES)[s];
    add_child(triangle, source, batch.buffers.get<T>(source.buffer) + source.offset,
              batch.buffers.get<int32_t>(SS_FOREST_MAPS) + source.map, shared_map);
  }
  __syncthreads();
  factor_panel(triangle, front.pivots, panel, &batch.diagonal_at<T>(front.first));
  write_block(triangle, front.pivots, batch.block<T>(front), batch.block_width);
}

} // namespace

void launch_small(Queue queue, const Batch &batch, int32_t items) {
  const int32_t rows = batch.detail;
  const int32_t threads =
      rows > 2 * warp_size ? most_threads : blocks_of(rows, warp_size) * warp_size;
  dispatch(queue.scalar, [&](auto zero) {
    small_fronts<decltype(zero)>
        <<<items, threads, rows *(rows + 1) / 2 * sizeof zero, queue.stream>>>(batch);
  });
}

void preload_small(starsolve_scalar scalar) {
  dispatch(scalar, [](auto zero) { preload(small_fronts<decltype(zero)>); });
}

} // namespace ss
