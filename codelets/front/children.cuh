// The extend-add of many small contribution blocks by one thread block.
//
// Taken in turn, each child would cost several trips to memory for a few entries. So the entries of
// 32 children are numbered through, and every thread loads a few, whoever's they are. They are then
// added child by child, with a barrier after each, so the sums repeat bit for bit.
#pragma once

#include "codelets/front/launch.cuh"

namespace ss {

// The contribution blocks that a task can read, on one side.
struct Children {
  const Buffers *buffers;
  const ss_contribution *contributions;
  const int32_t *maps;
  int32_t shift; // from the buffers that the contributions name to those of the side

  template <typename T>
  __device__ const T *block(const ss_contribution &source) const {
    return buffers->get<T>(source.buffer + shift) + source.offset;
  }
};

__device__ __forceinline__ Children children_of(const Batch &batch, int32_t side) {
  return {&batch.buffers, batch.buffers.get<ss_contribution>(SS_SUBTREES_CONTRIBUTIONS),
          batch.buffers.get<int32_t>(SS_SUBTREES_MAPS), side * batch.side_stride};
}

// The sum of `value` over the lanes up to this one.
__device__ __forceinline__ int32_t running_sum(int32_t value) {
#pragma unroll
  for (uint32_t distance = 1; distance < warp_size; distance *= 2) {
    const int32_t before = __shfl_up_sync(all_lanes, value, distance);
    value += threadIdx.x % warp_size >= distance ? before : 0;
  }
  return value;
}

// Entry (row, column) of a lower triangle is the k-th from its end, by columns.
__device__ __forceinline__ void locate_from_end(int32_t order, int32_t k, int32_t &row,
                                                int32_t &column) {
  const auto square = static_cast<float>(8 * k + 2); // never a square, so rounding is harmless
  const int32_t later = (static_cast<int32_t>(square * rsqrtf(square)) - 1) / 2;
  row = order - 1 - (k - later * (later + 1) / 2);
  column = order - 1 - later;
}

// Calls add(place(i, j), value) for the entries of the blocks from `begin` to before `end`, where
// (i, j) is in the parent, unless that place is negative. A barrier comes before the first, and
// after the last.
template <typename T, typename Place, typename Add>
__device__ __forceinline__ void add_small_blocks(Children children, int32_t begin, int32_t end,
                                                 Place place, Add add) {
  constexpr int32_t batch = 4;
  const auto thread = static_cast<int32_t>(threadIdx.x), threads = static_cast<int32_t>(blockDim.x);
  const int32_t lane = thread % warp_size;
  for (int32_t first = begin; first < end; first += warp_size) {
    const ss_contribution own = children.contributions[min(first + lane, end - 1)];
    const int64_t block = reinterpret_cast<int64_t>(children.block<T>(own));
    const int32_t reach = running_sum(first + lane < end ? own.order * (own.order + 1) / 2 : 0);
    const int32_t total = shuffle(reach, warp_size - 1);
    const auto child_of = [&](int32_t entry) {
      return __popc(__ballot_sync(all_lanes, reach <= entry));
    };
    await_earlier_launches();
    for (int32_t base = 0; base < total; base += batch * threads) {
      int32_t child[batch] = {}, rows[batch] = {}, columns[batch] = {};
      T values[batch] = {};
#pragma unroll
      for (int32_t turn = 0; turn < batch; turn++) {
        if (base + turn * threads >= total)
          break;
        const int32_t entry = min(base + turn * threads + thread, total - 1);
        int32_t c = 0, i = 0, j = 0;
#pragma unroll
        for (int32_t step = warp_size / 2; step > 0; step /= 2)
          c += shuffle(reach, c + step - 1) <= entry ? step : 0;
        const int32_t order = shuffle(own.order, c), *map = children.maps + shuffle(own.map, c);
        locate_from_end(order, shuffle(reach, c) - 1 - entry, i, j);
        child[turn] = c;
        rows[turn] = map[i];
        columns[turn] = map[j];
        values[turn] = load_once(reinterpret_cast<const T *>(shuffle(block, c)) + i + j * order);
      }
      int32_t places[batch];
      bool has_any = false;
#pragma unroll
      for (int32_t turn = 0; turn < batch; turn++) {
        const bool exists = base + turn * threads + thread < total;
        places[turn] = exists ? place(rows[turn], columns[turn]) : -1;
        has_any = has_any || places[turn] >= 0;
      }
      if (!__syncthreads_or(has_any))
        continue;
      const int32_t last = child_of(min(base + batch * threads, total) - 1);
      for (int32_t c = child_of(base); c <= last; c++) {
#pragma unroll
        for (int32_t turn = 0; turn < batch; turn++)
          if (child[turn] == c && places[turn] >= 0)
            add(places[turn], values[turn]);
        __syncthreads();
      }
    }
  }
}

} // namespace ss
