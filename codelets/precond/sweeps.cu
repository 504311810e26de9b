// The CUDA kernel of sweeps: both triangles in one launch, with no barrier.
//
// A step's result is also its flag. The workspace starts with all bits set, a NaN that no step
// stores, and a lane reads what it needs again and again until that has changed. Warps take their
// groups from a counter, so whatever a step waits for is held by a warp that is running. Which lane
// adds which term is fixed by the groups, and so are the bits of the result.
#include "codelets/common/pending.cuh"
#include "codelets/precond/arguments.h"

#include <algorithm>

using namespace ss;

namespace {

constexpr int32_t threads = 128, batch = SS_SWEEP_BATCH;
static_assert(SS_SWEEP_LANES == warp_size);

template <typename T>
struct Tables {
  int32_t rows, groups;
  const int32_t *start, *index, *row, *group;
  const T *value, *b;
  T *x, *work;
};

// The entries that a lane is waiting to use.
template <typename T>
struct Terms {
  int32_t index[batch];
  T value[batch], known[batch];

  __device__ void load(const Tables<T> &tables, int32_t first, int32_t count, int32_t stride) {
#pragma unroll
    for (int32_t k = 0; k < batch; k++) {
      const bool present = k * stride < count;
      index[k] = present ? load_once(tables.index + first + k * stride) : -1;
      value[k] = present ? load_once(tables.value + first + k * stride) : T{};
    }
#pragma unroll
    for (int32_t k = 0; k < batch; k++)
      known[k] = index[k] < 0 ? T{} : poll(tables.work + index[k]);
  }

  __device__ bool are_ready(const T *work) {
    bool all = true;
#pragma unroll
    for (int32_t k = 0; k < batch; k++)
      if (is_pending(known[k]))
        known[k] = poll(work + index[k]);
#pragma unroll
    for (int32_t k = 0; k < batch; k++)
      all &= !is_pending(known[k]);
    return all;
  }

  __device__ T subtract_from(T sum) const {
#pragma unroll
    for (int32_t k = 0; k < batch; k++)
      sum = sum - value[k] * known[k];
    return sum;
  }
};

// No lane ever waits alone, since a step may need another of its own group.
template <typename T>
__device__ void run_group(const Tables<T> &tables, int32_t first, int32_t steps) {
  const int32_t lane = static_cast<int32_t>(threadIdx.x) % warp_size, lanes = ss_sweep_lanes(steps);
  const int32_t place = lane & (lanes - 1), step = first + lane / lanes;
  const uint32_t step_lanes = all_lanes >> (warp_size - lanes) << (lane - place);
  bool open = step < first + steps;
  const int32_t row = open ? tables.row[step] : 0, end = open ? tables.start[step + 1] : 0;
  int32_t left = open ? end - tables.start[step] - place : 0;
  T sum = open && place == 0 && step < tables.rows ? tables.b[row] : T{};
  Terms<T> terms;
  terms.load(tables, end - left, left, lanes);
  for (uint32_t busy = all_lanes; busy;) {
    if (left > 0 && terms.are_ready(tables.work)) {
      sum = terms.subtract_from(sum);
      left -= batch * lanes;
      if (left > 0)
        terms.load(tables, end - left, left, lanes);
    }
    busy = __ballot_sync(all_lanes, left > 0);
    const bool complete = open && !(busy & step_lanes);
    if (!__any_sync(all_lanes, complete))
      continue;
    T total = sum;
    for (int32_t distance = lanes / 2; distance > 0; distance /= 2)
      total = total + shuffle(total, lane ^ distance);
    if (complete && place == 0) {
      publish(tables.work + step, total);
      if (step >= tables.rows)
        tables.x[row] = total;
    }
    open &= !complete;
  }
}

template <typename T>
__global__ __launch_bounds__(threads) void sweeps(Tables<T> tables) {
  auto *counter = reinterpret_cast<uint32_t *>(tables.work + 2 * int64_t{tables.rows});
  for (;;) {
    uint32_t taken = threadIdx.x % warp_size == 0 ? atomicAdd(counter, 1) + 1 : 0;
    taken = shuffle(taken, 0);
    if (taken >= static_cast<uint32_t>(tables.groups))
      return;
    const int32_t first = tables.group[taken];
    run_group(tables, first, tables.group[taken + 1] - first);
  }
}

// Enough warps to have the entries of the next few levels loaded. More would only crowd the cache
// with their polling.
int32_t thread_blocks(const ss_sweeps_shape &shape, int32_t processors) {
  constexpr int64_t levels_ahead = 16, most_on_a_processor = 12;
  const int64_t warps = levels_ahead * shape.groups / shape.levels;
  return static_cast<int32_t>(
      std::min(warps / (threads / warp_size) + 1, most_on_a_processor * processors));
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_sweeps_cuda) {
  const auto &shape = *static_cast<const ss_sweeps_shape *>(arguments);
  const auto table = [&](int32_t which) { return static_cast<const int32_t *>(buffers[which]); };
  if (shape.rows == 0)
    return STARSOLVE_SUCCESS;
  cudaStream_t stream = ss_device_stream(worker);
  const int64_t bytes = ss_sweeps_work_values(shape) * ss_scalar_size(shape.scalar);
  SS_CHECK(ss_device_check(cudaMemsetAsync(buffers[SS_SWEEP_WORK], 0xff, bytes, stream)));
  return dispatch(shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    const Tables<T> tables = {shape.rows,
                              shape.groups,
                              table(SS_SWEEP_START),
                              table(SS_SWEEP_INDEX),
                              table(SS_SWEEP_ROW),
                              table(SS_SWEEP_GROUP),
                              static_cast<const T *>(buffers[SS_SWEEP_VALUE]),
                              static_cast<const T *>(buffers[SS_SWEEP_B]),
                              static_cast<T *>(buffers[SS_SWEEP_X]),
                              static_cast<T *>(buffers[SS_SWEEP_WORK])};
    sweeps<<<thread_blocks(shape, ss_device_processors(worker)), threads, 0, stream>>>(tables);
    return STARSOLVE_SUCCESS;
  });
}
