// The sums over each row of A(i,j) x(j), for several vectors in one pass over A. A few lanes share
// each row, the whole warp takes a long one, and the longest are sliced. The product of several
// vectors and the residual differ only in their Output, which has:
//   measures                       whether it needs the sums of the magnitudes
//   State                          what a thread accumulates for a vector, from zero
//   store(vector, row, sums, state)
//   finish(vector, state)          called by all threads, after their last rows
#pragma once

#include "codelets/common/overlap.cuh"
#include "codelets/sparse/slices.cuh"

namespace ss {

// Within a factor of sqrt(2) of the modulus, as in LAPACK's backward errors.
template <typename W>
__device__ double size_of(W value) {
  return Traits<W>::is_complex ? fabs(re(value)) + fabs(im(value)) : fabs(re(value));
}

// The sums over j of A(i,j) x(j), of |A(i,j) x(j)|, and of |A(i,j)|.
template <typename W>
struct RowSums {
  W sum;
  double products, size;

  __device__ friend RowSums operator+(RowSums a, RowSums b) {
    return {a.sum + b.sum, a.products + b.products, a.size + b.size};
  }

  __device__ friend RowSums shuffle(RowSums a, int32_t lane) {
    return {ss::shuffle(a.sum, lane), ss::shuffle(a.products, lane), ss::shuffle(a.size, lane)};
  }
};

template <bool Measures, typename W>
__device__ RowSums<W> sum_lanes(RowSums<W> own, int32_t lanes) {
  if constexpr (Measures)
    return group_sum(own, lanes);
  else
    return {group_sum(own.sum, lanes), 0, 0};
}

// Every `step`-th entry from `first` to before `end`, with Kahan's compensation.
template <typename T>
__device__ RowSums<Wide<T>> sum_entries(const Csr<T> &a, const T *x, int64_t first, int32_t end,
                                        int32_t step) {
  using W = Wide<T>;
  RowSums<W> own{};
  W lost{};
#pragma unroll 4
  for (int64_t p = first; p < end; p += step) {
    const W value = convert<W>(a.values[p]);
    const W term = value * convert<W>(x[a.index[p]]) - lost, next = own.sum + term;
    lost = (next - own.sum) - term;
    own = {next, own.products + size_of(term), own.size + size_of(value)};
  }
  return own;
}

template <typename T>
__global__ void __launch_bounds__(row_threads)
    sum_row_slices(Csr<T> a, ss_csr_shape shape, const T *x, Slices<RowSums<Wide<T>>> slices) {
  await_earlier_launches();
  sum_slice(slices, shape, a.start, [&](int32_t, int64_t first, int32_t end, int32_t step) {
    return sum_entries(a, x + int64_t{blockIdx.y} * shape.columns, first, end, step);
  });
}

// Each row of the grid takes Width of the vectors from `first` on, of which `count` exist.
template <int32_t Width, typename T, typename Output>
__global__ void __launch_bounds__(row_threads)
    sum_rows(Csr<T> a, ss_csr_shape shape, int32_t lanes, const T *x, int64_t first,
             int64_t vectors, Slices<RowSums<Wide<T>>> slices, Output output) {
  using W = Wide<T>;
  first += int64_t{blockIdx.y} * Width;
  x += first * shape.columns;
  const int32_t count = static_cast<int32_t>(min(int64_t{Width}, vectors - first));
  const int32_t member = threadIdx.x % lanes, block_rows = row_threads / lanes;
  typename Output::State state[Width] = {};
  await_earlier_launches();

  for (int64_t base = int64_t{blockIdx.x} * block_rows; base < shape.rows;
       base += int64_t{gridDim.x} * block_rows) {
    const int64_t row = base + threadIdx.x / lanes;
    const bool exists = row < shape.rows;
    const int32_t begin = exists ? a.start[row] : 0, end = exists ? a.start[row + 1] : 0;
    const bool is_long = is_long_row(end - begin, lanes);
    W sums[Width] = {};
    double products[Width] = {}, size = 0;
    for (int64_t p = begin + member; p < end && !is_long; p += lanes) {
      const W value = convert<W>(a.values[p]);
      const int32_t column = a.index[p];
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
      RowSums<W> own = sum_lanes<Output::measures>(RowSums<W>{sums[v], products[v], size}, lanes);
      for (uint32_t left = long_rows; left; left &= left - 1) {
        const int32_t owner = __ffs(static_cast<int32_t>(left)) - 1;
        const int32_t from = shuffle(begin, owner), to = shuffle(end, owner);
        const RowSums<W> whole =
            slices.covers(from, to)
                ? slices.sum_parts(first + v, from, to)
                : sum_lanes<Output::measures>(sum_entries(a, x + int64_t{v} * shape.columns,
                                                          int64_t{from} + threadIdx.x % warp_size,
                                                          to, warp_size),
                                              warp_size);
        if (threadIdx.x % warp_size == owner)
          own = whole;
      }
      if (exists && member == 0)
        output.store(first + v, row, own, state[v]);
    }
  }
#pragma unroll
  for (int32_t v = 0; v < Width; v++)
    if (v < count)
      output.finish(first + v, state[v]);
}

// `buffers` start with those of A, and `x` is packed.
template <int32_t Width, typename T, typename Output>
void launch_row_sums(ss_csr_shape shape, int32_t longest_row, void *const *buffers, const T *x,
                     int64_t vectors, Output output, const ss_device_worker *worker) {
  constexpr int64_t most_in_grid = int64_t{32768} * Width;
  const int32_t lanes = lanes_per_row(shape);
  const Stream stream = stream_of(worker);
  const auto slices = slices_of<RowSums<Wide<T>>>(shape, longest_row, vectors, worker);
  if (slices.count > 0)
    launch_early(stream, sum_row_slices<T>, dim3(slices.count, vectors), row_threads, 0,
                 csr_of<T>(buffers), shape, x, slices);
  for (int64_t first = 0; first < vectors && shape.rows > 0; first += most_in_grid) {
    const dim3 grid(row_blocks(shape, lanes), blocks_of(min(most_in_grid, vectors - first), Width));
    launch_early(stream, sum_rows<Width, T, Output>, grid, row_threads, 0, csr_of<T>(buffers),
                 shape, lanes, x, first, vectors, slices, output);
  }
}

} // namespace ss
