// The CUDA kernel of product and residual. A few lanes share each row; the warp takes a long one.
#include "codelets/sparse/rows.cuh"

using namespace ss;

namespace {

template <typename T>
struct Operands {
  const int32_t *start, *index;
  const T *values, *x, *b;
  T *y;
  ss_residual_norms *norms;
};

template <typename T>
__device__ Wide<T> long_row_sum(const Operands<T> &on, const T *x, int32_t begin, int32_t end) {
  using W = Wide<T>;
  W sum{}, lost{};
  for (int64_t p = begin + threadIdx.x % warp_size; p < end; p += warp_size) {
    const W term = convert<W>(on.values[p]) * convert<W>(x[on.index[p]]) - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return group_sum(sum, warp_size);
}

// One pass over the matrix serves Width vectors, of which `count` exist.
template <typename T, int32_t Width>
__global__ void __launch_bounds__(row_threads)
    product(Operands<T> on, ss_csr_shape shape, int32_t lanes, int64_t first, int64_t vectors) {
  using W = Wide<T>;
  first += int64_t{blockIdx.y} * Width;
  const int32_t count = static_cast<int32_t>(min(int64_t{Width}, vectors - first));
  const int32_t member = threadIdx.x % lanes, block_rows = row_threads / lanes;
  const T *x = on.x + first * shape.columns;
  uint64_t norms[Width][3] = {};

  for (int64_t base = int64_t{blockIdx.x} * block_rows; base < shape.rows;
       base += int64_t{gridDim.x} * block_rows) {
    const int64_t row = base + threadIdx.x / lanes;
    const bool exists = row < shape.rows;
    const int32_t begin = exists ? on.start[row] : 0, end = exists ? on.start[row + 1] : 0;
    const bool is_long = end - begin > SS_LONG_ROW;
    W sums[Width] = {};
    for (int64_t p = begin + member; p < end && !is_long; p += lanes) {
      const W value = convert<W>(on.values[p]);
      const int32_t column = on.index[p];
#pragma unroll
      for (int32_t v = 0; v < Width; v++)
        if (v < count)
          sums[v] = sums[v] + value * convert<W>(x[int64_t{v} * shape.columns + column]);
    }
    const uint32_t long_rows = __ballot_sync(all_lanes, is_long && member == 0);
#pragma unroll
    for (int32_t v = 0; v < Width; v++) {
      if (v >= count)
        break;
      const T *column = x + int64_t{v} * shape.columns;
      W sum = group_sum(sums[v], lanes);
      for (uint32_t left = long_rows; left; left &= left - 1) {
        const int32_t owner = __ffs(static_cast<int32_t>(left)) - 1;
        const W whole = long_row_sum(on, column, shuffle(begin, owner), shuffle(end, owner));
        if (threadIdx.x % warp_size == owner)
          sum = whole;
      }
      if (!exists || member != 0)
        continue;
      const int64_t at = (first + v) * shape.rows + row;
      if (on.b) {
        sum = convert<W>(on.b[at]) - sum;
        norms[v][0] = larger_bits(norms[v][0], magnitude(sum));
        norms[v][1] = larger_bits(norms[v][1], magnitude(column[row]));
        norms[v][2] = larger_bits(norms[v][2], magnitude(on.b[at]));
      }
      on.y[at] = convert<T>(sum);
    }
  }
#pragma unroll
  for (int32_t v = 0; v < Width; v++) {
    if (v >= count || !on.b)
      break;
    publish_norm(&on.norms[first + v].residual, norms[v][0]);
    publish_norm(&on.norms[first + v].solution, norms[v][1]);
    publish_norm(&on.norms[first + v].right_side, norms[v][2]);
  }
}

template <typename T>
__global__ void __launch_bounds__(row_threads)
    scale_rows(Operands<T> on, ss_csr_shape shape, int32_t lanes, int64_t vectors) {
  const int32_t block_rows = row_threads / lanes;
  for (int64_t base = int64_t{blockIdx.x} * block_rows; base < shape.rows;
       base += int64_t{gridDim.x} * block_rows) {
    const int64_t row = min(base + threadIdx.x / lanes, int64_t{shape.rows} - 1);
    double size = 0;
    for (int64_t p = on.start[row] + threadIdx.x % lanes; p < on.start[row + 1]; p += lanes)
      size += magnitude(on.values[p]);
    size = group_sum(size, lanes);
    for (int64_t v = 0; v < vectors; v++)
      publish_norm(&on.norms[v].row_scaled,
                   larger_bits(0, magnitude(on.y[v * shape.rows + row]) / size));
  }
}

template <typename T, int32_t Width>
void launch(const Operands<T> &on, const ss_product_arguments &task, cudaStream_t stream) {
  constexpr int64_t most_in_grid = int64_t{32768} * Width;
  const int32_t lanes = lanes_per_row(task.shape);
  for (int64_t first = 0; first < task.vectors; first += most_in_grid) {
    const dim3 grid(row_blocks(task.shape, lanes),
                    blocks_of(min(most_in_grid, task.vectors - first), Width));
    product<T, Width><<<grid, row_threads, 0, stream>>>(on, task.shape, lanes, first, task.vectors);
  }
  if (task.scales_rows)
    scale_rows<<<row_blocks(task.shape, lanes), row_threads, 0, stream>>>(on, task.shape, lanes,
                                                                          task.vectors);
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_product_cuda) {
  const auto &task = *static_cast<const ss_product_arguments *>(arguments);
  cudaStream_t stream = ss_device_stream(worker);
  auto *norms = static_cast<ss_residual_norms *>(task.residual ? buffers[6] : nullptr);
  if (norms)
    SS_CHECK(ss_device_check(cudaMemsetAsync(norms, 0, task.vectors * sizeof *norms, stream)));
  if (task.shape.rows == 0)
    return STARSOLVE_SUCCESS;
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    const Operands<T> on = {static_cast<const int32_t *>(buffers[0]),
                            static_cast<const int32_t *>(buffers[1]),
                            static_cast<const T *>(buffers[2]),
                            static_cast<const T *>(buffers[3]),
                            static_cast<const T *>(task.residual ? buffers[5] : nullptr),
                            static_cast<T *>(buffers[4]),
                            norms};
    if (task.vectors == 1)
      launch<T, 1>(on, task, stream);
    else
      launch<T, 4>(on, task, stream);
    return STARSOLVE_SUCCESS;
  });
}
