// Sets the output to zero while the kernel runs, a little ahead of the cells that add to it. The
// zeros then live in the L2 cache alone, and a row costs the memory one write, where a separate
// pass makes it two writes and a read.
//
// The first thread blocks clear chunks of rows cyclically, and have no cells. The others wait for
// them, which is safe because the launch is cooperative: all its blocks run at once. The other way
// round there is only a hint, with a limit on the wait. The signals count rows from the launch's
// `origin`, which exceeds all that earlier launches have left there.
#pragma once

#include "codelets/operator/cuda/access.cuh"

namespace ss {

// Between the thread blocks of a launch. Those that are written often have cache lines to
// themselves.
struct Signals {
  alignas(128) uint64_t cleared[SS_CUDA_MOST_CLEARING]; // each clearing block's next row
  alignas(128) uint64_t wanted;                         // the last row that cells have reached
  alignas(128) uint32_t claimed[SS_CUDA_COUNTERS][256]; // for kernel.cuh; 0 between launches
};

__device__ Signals signals[SS_CUDA_STREAMS];

SS_INLINE uint64_t load_relaxed(const uint64_t *from) {
  return *static_cast<const volatile uint64_t *>(from);
}

SS_INLINE uint64_t load_acquire(const uint64_t *from) {
  uint64_t value;
  asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(from) : "memory");
  return value;
}

SS_INLINE void store_release(uint64_t *to, uint64_t value) {
  asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(value) : "memory");
}

SS_INLINE void request_zeros(const Arguments &on, uint32_t row) {
  asm volatile("red.global.max.u64 [%0], %1;" ::"l"(&signals[on.stream].wanted),
               "l"(on.clearing.origin + row));
}

// `values` is aligned to 16 bytes.
SS_INLINE void clear_chunks(const Arguments &on, Real *values) {
  constexpr int32_t most_waits = 64, nanoseconds = 200, width = sizeof(uint4) / sizeof(Real);
  const ss_cuda_clearing &job = on.clearing;
  uint32_t begin = blockIdx.x * job.chunk, limit = job.lead;
  do {
#pragma unroll 1
    for (int32_t wait = 0; threadIdx.x == 0 && begin >= limit && wait < most_waits; wait++) {
      if (wait > 0)
        __nanosleep(nanoseconds);
      const uint64_t wanted = load_relaxed(&signals[on.stream].wanted);
      limit = job.lead + (wanted > job.origin ? wanted - job.origin : 0);
    }
    __syncthreads();
    const uint32_t end = min(begin + job.chunk, job.rows), whole = end / width * width;
#pragma unroll 8
    for (uint32_t row = begin + threadIdx.x * width; row < whole; row += threads * width)
      *reinterpret_cast<uint4 *>(values + row) = {};
    if (whole + threadIdx.x < end && begin < end)
      values[whole + threadIdx.x] = 0;
    __syncthreads();
    begin += job.blocks * job.chunk;
    if (threadIdx.x == 0)
      store_release(&signals[on.stream].cleared[blockIdx.x], job.origin + begin);
  } while (begin < job.rows);
}

template <class Pick>
SS_INLINE uint32_t over_warp(uint32_t value, Pick pick) {
#pragma unroll
  for (int32_t step = warp_size / 2; step > 0; step /= 2)
    value = pick(value, __shfl_xor_sync(all_lanes, value, step));
  return value;
}

// A whole warp calls it, and goes on when each thread's `row` is below `cleared`.
SS_INLINE void await_zeros(const Arguments &on, uint32_t row, uint32_t &cleared) {
  constexpr uint32_t blocks_per_hint = 8, nanoseconds = 400;
  const uint32_t lane = threadIdx.x % warp_size;
  if (threadIdx.x == 0 && blockIdx.x % blocks_per_hint == 0)
    request_zeros(on, row);
  if (!__any_sync(all_lanes, row >= cleared))
    return;
  row = over_warp(row, [](uint32_t a, uint32_t b) { return max(a, b); });
  for (bool asked = false;; asked = true) {
    const uint64_t word =
        load_acquire(&signals[on.stream].cleared[min(lane, on.clearing.blocks - 1)]);
    cleared = over_warp(word > on.clearing.origin ? word - on.clearing.origin : 0,
                        [](uint32_t a, uint32_t b) { return min(a, b); });
    if (row < cleared)
      break;
    if (lane == 0 && !asked)
      request_zeros(on, row);
    __nanosleep(nanoseconds);
  }
  __syncwarp();
}

} // namespace ss
