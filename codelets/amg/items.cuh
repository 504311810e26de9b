// The loops of items.h on a GPU. A header of passes is included in a class template of T.
// The threads of one item are a row of the thread block, and lie in one warp.
#pragma once

#include "codelets/amg/arguments.h"
#include "codelets/common/scalar.cuh"

#include <algorithm>

namespace ss {

constexpr int32_t item_threads = 128;

// A power of two up to a warp: about one for each two of an item's steps.
inline int32_t lanes_for(int64_t count, int64_t work) {
  int32_t lanes = 1;
  while (lanes < warp_size && 2 * lanes * count < work)
    lanes *= 2;
  return lanes;
}

inline dim3 threads_for(int32_t lanes) {
  return dim3(lanes, item_threads / lanes);
}

__device__ __forceinline__ int64_t own_item() {
  return int64_t{blockIdx.x} * blockDim.y + threadIdx.y;
}

template <typename Combine>
__device__ __forceinline__ double over_lanes(double value, Combine combine) {
  const uint32_t mask = all_lanes >> (warp_size - blockDim.x)
                                         << (threadIdx.y * blockDim.x % warp_size);
  for (uint32_t step = blockDim.x / 2; step > 0; step /= 2)
    value = combine(value, __shfl_xor_sync(mask, value, step));
  return value;
}

template <typename T>
__device__ __forceinline__ T lane_sum(T value) {
  if constexpr (Traits<T>::is_complex)
    return {lane_sum(value.re), lane_sum(value.im)};
  else
    return over_lanes(value, [](double a, double b) { return a + b; });
}

__device__ __forceinline__ double lane_max(double value) {
  return over_lanes(value, [](double a, double b) { return fmax(a, b); });
}

__device__ __forceinline__ void raise_to(uint64_t *address, uint64_t value) {
  if (*address < value)
    atomicMax(reinterpret_cast<unsigned long long *>(address), value);
}

template <void (*Pass)(const void *, ss_range), typename On>
__global__ void each_item(On on, int32_t count) {
  const int64_t item = own_item();
  if (item < count)
    Pass(&on, ss_range{static_cast<int32_t>(item), static_cast<int32_t>(item) + 1});
}

template <void (*Pass)(const void *, ss_range), typename On>
void launch_items(const On *on, int32_t count, int32_t lanes, ss_device_worker *worker) {
  if (count > 0)
    each_item<Pass, On><<<blocks_of(count, item_threads / lanes), threads_for(lanes), 0,
                          ss_device_stream(worker)>>>(*on, count);
}

// The worker looks for errors when the task ends.
void sum_up(int32_t *numbers, int32_t count, ss_device_worker *worker);

template <typename On>
On bind_operands(const void *arguments, void *const *buffers) {
  On on;
  ss_operands_bind(&on, arguments, sizeof on, buffers);
  return on;
}

} // namespace ss

// Defines the CUDA implementation that runs the function `called` of the class template Passes.
#define SS_ITEMS_IMPLEMENTATION(called, type)                                                      \
  SS_CUDA_IMPLEMENTATION(ss_amg_##called##_cuda) {                                                 \
    const type on = bind_operands<type>(arguments, buffers);                                       \
    dispatch(on.operands.scalar, [&](auto zero) { Passes<decltype(zero)>::called(&on, worker); }); \
    return STARSOLVE_SUCCESS;                                                                      \
  }

// The same for a function that does not depend on the scalar type.
#define SS_PATTERN_IMPLEMENTATION(called, type)                                                    \
  SS_CUDA_IMPLEMENTATION(ss_amg_##called##_cuda) {                                                 \
    const type on = bind_operands<type>(arguments, buffers);                                       \
    called(&on, worker);                                                                           \
    return STARSOLVE_SUCCESS;                                                                      \
  }

#define SS_PASS static __device__ __forceinline__
#define SS_HELPER SS_PASS
#define SS_EACH(pass, count, work) launch_items<pass>(on, count, 1, worker)
#define SS_EACH_IN_LANES(pass, count, work)                                                        \
  launch_items<pass>(on, count, lanes_for(count, work), worker)
#define SS_SUM_UP(array, count) sum_up(array, count, worker)
#define SS_CLEAR(array, count)                                                                     \
  cudaMemsetAsync(array, 0, static_cast<size_t>(count) * sizeof *(array), ss_device_stream(worker))
#define LANE static_cast<int32_t>(threadIdx.x)
#define LANES static_cast<int32_t>(blockDim.x)
#define LANE_SUM lane_sum
#define LANE_MAX lane_max
#define RAISE raise_to
#define TAKE_NEXT(address) atomicAdd(address, 1)
#define WIDEN convert<Wide<T>>
#define NARROW convert<T>

#define Typed(name) name
#define WIDE Wide<T>
#define CONJ ss::conj
#define RE re
#define ABS magnitude
#define IS_SINGLE (sizeof(Real<T>) == sizeof(float))
