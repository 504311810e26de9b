// Sums over rows too long for one warp, such as the dense rows of an optimizer's matrix.
//
// The entries are cut into slices of one length. A row of at least that length has the first or the
// last entry of every slice that it meets. So a first launch, with a thread block for each slice,
// sums the slice's part of those two rows. A warp later adds up a row's parts, in a fixed order.
#pragma once

#include "codelets/sparse/rows.cuh"

#include <cstddef>

namespace ss {

// A Sum starts from zero, and has `+` and shuffle().
template <typename Sum>
struct Slices {
  int32_t length, count; // no row is sliced if `count` is 0
  Sum *parts;            // two for each slice and vector

  __device__ bool covers(int32_t begin, int32_t end) const {
    return count > 0 && end - begin >= length;
  }

  // A row that starts inside a slice is its second.
  __device__ Sum &part(int64_t vector, int32_t slice, int32_t begin) const {
    return parts[2 * (vector * count + slice) + (begin > int64_t{slice} * length)];
  }

  // By a whole warp.
  __device__ Sum sum_parts(int64_t vector, int32_t begin, int32_t end) const {
    Sum own{};
    for (int32_t slice = begin / length + static_cast<int32_t>(threadIdx.x) % warp_size;
         slice <= (end - 1) / length; slice += warp_size)
      own = own + part(vector, slice, begin);
    return group_sum(own, warp_size);
  }
};

// The parts go to the worker's scratch, and the slices are as short as that allows.
template <typename Sum>
Slices<Sum> slices_of(ss_csr_shape shape, int32_t longest_row, int64_t vectors,
                      const ss_device_worker *worker) {
  static_assert((offsetof(ss_device_scratch, sums) + sizeof(double)) % alignof(Sum) == 0);
  constexpr int32_t shortest = 4 * row_threads;
  const auto most = static_cast<int32_t>((SS_SCRATCH_SUMS - 1) * sizeof(double) /
                                         (2 * sizeof(Sum)) / max(vectors, int64_t{1}));
  const int32_t length = most > 0 ? max(shortest, blocks_of(shape.nnz, most)) : INT32_MAX;
  return {length,
          most > 0 && vectors > 0 && longest_row >= length ? blocks_of(shape.nnz, length) : 0,
          reinterpret_cast<Sum *>(ss_device_get_scratch(worker)->sums + 1)};
}

// The row that has an entry, by a whole warp.
__device__ inline int32_t find_row(const int32_t *start, int32_t rows, int32_t entry) {
  int32_t low = 0;
  for (int32_t count = rows; count > 1;) {
    const int32_t step = blocks_of(count, warp_size);
    const int64_t probe = low + (int64_t{threadIdx.x % warp_size} + 1) * step;
    low += step * __popc(__ballot_sync(all_lanes, probe < rows && start[probe] <= entry));
    count = step;
  }
  return low;
}

// The first launch, on a grid of slices by vectors. sum_entries(row, first, end, step) gives a
// thread's share.
template <typename Sum, typename SumEntries>
__device__ void sum_slice(Slices<Sum> slices, ss_csr_shape shape, const int32_t *start,
                          SumEntries sum_entries) {
  constexpr int32_t warps = row_threads / warp_size;
  __shared__ Sum of_warp[2][warps];
  const auto slice = static_cast<int32_t>(blockIdx.x), thread = static_cast<int32_t>(threadIdx.x);
  const int32_t first = slice * slices.length, end = first + min(slices.length, shape.nnz - first);
  const int32_t rows[2] = {find_row(start, shape.rows, first),
                           find_row(start, shape.rows, end - 1)};
  for (int32_t which = 0; which <= (rows[1] != rows[0]); which++) {
    const int32_t row = which ? rows[1] : rows[0], begin = start[row];
    if (!slices.covers(begin, start[row + 1]))
      continue;
    Sum sum = sum_entries(row, int64_t{max(begin, first)} + thread, min(start[row + 1], end),
                          row_threads);
    sum = group_sum(sum, warp_size);
    if (thread % warp_size == 0)
      of_warp[which][thread / warp_size] = sum;
    __syncthreads();
    if (thread < warp_size)
      sum = group_sum(of_warp[which][thread % warps], warps);
    if (thread == 0)
      slices.part(blockIdx.y, slice, begin) = sum;
  }
}

} // namespace ss
