// A task's buffers, as a kernel argument, and the search of a relative map.
#pragma once

#include "codelets/common/fronts.h"
#include "codelets/common/scalar.cuh"

namespace ss {

// The first few addresses are arguments of each launch. Any others are in the worker's table.
struct Buffers {
  static constexpr int32_t near_count = 32;
  void *near[near_count];
  void **far;

  template <typename T>
  __device__ T *get(int32_t index) const {
    return static_cast<T *>(index < near_count ? near[index] : far[index]);
  }
};

starsolve_status describe_buffers(ss_device_worker *worker, void *const *buffers, int32_t count,
                                  Buffers *described);

// Has a warp call found(i, map[i] - origin) for each i < count with map[i] in [origin, origin +
// Span). The map increases.
template <int32_t Span, typename Found>
__device__ __forceinline__ void search_map(const int32_t *map, int32_t count, int32_t origin,
                                           Found found) {
  const int32_t lane = static_cast<int32_t>(threadIdx.x) % warp_size;
  int32_t low = 0, high = min(count, origin); // the first match is in [low, high], as map[i] >= i
  while (high - low > warp_size) {
    const int32_t step = blocks_of(high - low, warp_size), probe = low + (lane + 1) * step - 1;
    low += step * __popc(__ballot_sync(all_lanes, probe < high && map[probe] < origin));
    high = min(high, low + step - 1);
  }
  int32_t places[Span / warp_size + 1];
#pragma unroll
  for (int32_t turn = 0; turn <= Span / warp_size; turn++) {
    const int32_t i = low + turn * warp_size + lane;
    places[turn] = i < count ? map[i] - origin : -1;
  }
#pragma unroll
  for (int32_t turn = 0; turn <= Span / warp_size; turn++)
    if (places[turn] >= 0 && places[turn] < Span)
      found(low + turn * warp_size + lane, places[turn]);
}

} // namespace ss
