// The CUDA kernel of product and residual. A few lanes share each row; the warp takes a long one.
#include "codelets/common/residual.cuh"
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

// Within a factor of sqrt(2) of the modulus, as in LAPACK's backward errors.
template <typename W>
__device__ double size_of(W value) {
  return Traits<W>::is_complex ? fabs(re(value)) + fabs(im(value)) : fabs(re(value));
}

// Of a row: the sum of A(i,j) x(j), and the sums of the sizes of those terms and of the A(i,j).
template <typename W>
struct RowSums {
  W sum;
  double products, size;
};

template <bool IsResidual, typename W>
__device__ RowSums<W> sum_lanes(RowSums<W> own, int32_t lanes) {
  if constexpr (IsResidual)
    return {group_sum(own.sum, lanes), group_sum(own.products, lanes), group_sum(own.size, lanes)};
  else
    return {group_sum(own.sum, lanes), 0, 0};
}

template <bool IsResidual, typename T>
__device__ RowSums<Wide<T>> sum_long_row(const Operands<T> &on, const T *x, int32_t begin,
                                         int32_t end) {
  using W = Wide<T>;
  RowSums<W> own{};
  W lost{};
  for (int64_t p = begin + threadIdx.x % warp_size; p < end; p += warp_size) {
    const W value = convert<W>(on.values[p]);
    const W term = value * convert<W>(x[on.index[p]]) - lost, next = own.sum + term;
    lost = (next - own.sum) - term;
    own = {next, own.products + size_of(term), own.size + size_of(value)};
  }
  return sum_lanes<IsResidual>(own, warp_size);
}

// One pass over the matrix serves Width vectors, of which `count` exist.
template <typename T, int32_t Width, bool IsResidual>
__global__ void __launch_bounds__(row_threads)
    product(Operands<T> on, ss_csr_shape shape, int32_t lanes, int64_t first, ss_residual_job job) {
  using W = Wide<T>;
  first += int64_t{blockIdx.y} * Width;
  const int32_t count = static_cast<int32_t>(min(int64_t{Width}, job.vectors - first));
  const int32_t member = threadIdx.x % lanes, block_rows = row_threads / lanes;
  const T *x = on.x + first * shape.columns;
  ss_residual_norms found[Width] = {};

  for (int64_t base = int64_t{blockIdx.x} * block_rows; base < shape.rows;
       base += int64_t{gridDim.x} * block_rows) {
    const int64_t row = base + threadIdx.x / lanes;
    const bool exists = row < shape.rows;
    const int32_t begin = exists ? on.start[row] : 0, end = exists ? on.start[row + 1] : 0;
    const bool is_long = end - begin > SS_LONG_ROW;
    W sums[Width] = {};
    double products[Width] = {}, size = 0;
    for (int64_t p = begin + member; p < end && !is_long; p += lanes) {
      const W value = convert<W>(on.values[p]);
      const int32_t column = on.index[p];
      size += size_of(value);
#pragma unroll
      for (int32_t v = 0; v < Width; v++)
        if (v < count) {
          const W entry = convert<W>(x[int64_t{v} * shape.columns + column]);
          sums[v] = sums[v] + value * entry;
          products[v] += size_of(value * entry);
        }
    }
    const uint32_t long_rows = __ballot_sync(all_lanes, is_long && member == 0);
#pragma unroll
    for (int32_t v = 0; v < Width; v++) {
      if (v >= count)
        break;
      RowSums<W> own = sum_lanes<IsResidual>(RowSums<W>{sums[v], products[v], size}, lanes);
      for (uint32_t left = long_rows; left; left &= left - 1) {
        const int32_t owner = __ffs(static_cast<int32_t>(left)) - 1;
        const RowSums<W> whole = sum_long_row<IsResidual>(
            on, x + int64_t{v} * shape.columns, shuffle(begin, owner), shuffle(end, owner));
        if (threadIdx.x % warp_size == owner)
          own = whole;
      }
      if (!exists || member != 0)
        continue;
      const int64_t at = (first + v) * shape.rows + row;
      W result = own.sum;
      if constexpr (IsResidual) {
        const ss_residual_limits limits = limits_of<T>(shape.rows, &on.norms[first + v]);
        const W b = convert<W>(on.b[at]);
        result = job.perturbs ? with_sign_of(b, limits.epsilon * own.products) : b - own.sum;
        ss_residual_add_row(&found[v], {magnitude(result), magnitude(b), own.products, own.size},
                            limits);
      }
      on.y[at] = convert<T>(result);
    }
  }
#pragma unroll
  for (int32_t v = 0; v < Width; v++)
    if (IsResidual && v < count)
      raise_norms(&on.norms[first + v], found[v]);
}

template <typename T, int32_t Width, bool IsResidual>
void launch(const Operands<T> &on, const ss_product_arguments &task, cudaStream_t stream) {
  constexpr int64_t most_in_grid = int64_t{32768} * Width;
  const int32_t lanes = lanes_per_row(task.shape);
  for (int64_t first = 0; first < task.job.vectors; first += most_in_grid) {
    const dim3 grid(row_blocks(task.shape, lanes),
                    blocks_of(min(most_in_grid, task.job.vectors - first), Width));
    product<T, Width, IsResidual>
        <<<grid, row_threads, 0, stream>>>(on, task.shape, lanes, first, task.job);
  }
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_product_cuda) {
  const auto &task = *static_cast<const ss_product_arguments *>(arguments);
  const cudaStream_t stream = ss_device_stream(worker);
  return dispatch(task.shape.scalar, [&](auto zero) -> starsolve_status {
    using T = decltype(zero);
    const Operands<T> on = {static_cast<const int32_t *>(buffers[0]),
                            static_cast<const int32_t *>(buffers[1]),
                            static_cast<const T *>(buffers[2]),
                            static_cast<const T *>(buffers[3]),
                            static_cast<const T *>(task.residual ? buffers[5] : nullptr),
                            static_cast<T *>(buffers[4]),
                            static_cast<ss_residual_norms *>(task.residual ? buffers[6] : nullptr)};
    if (task.residual)
      SS_CHECK(begin_norms(task.shape.rows, task.job.vectors, on.x, on.b, on.norms, stream));
    if (task.shape.rows == 0)
      return STARSOLVE_SUCCESS;
    if (!task.residual)
      launch<T, 4, false>(on, task, stream);
    else if (task.job.vectors == 1)
      launch<T, 1, true>(on, task, stream);
    else
      launch<T, 4, true>(on, task, stream);
    return STARSOLVE_SUCCESS;
  });
}
