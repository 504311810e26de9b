// A pass over a block's rows on a GPU: as many threads as the device holds, striding.
#pragma once

#include "codelets/common/launch.cuh"
#include "codelets/common/reduce.cuh"
#include "codelets/krylov/arguments.h"

#include <algorithm>

namespace ss {

constexpr int32_t pass_threads = 512;

// Without rows one block still runs, to write sums of zero.
inline int32_t pass_blocks(const ss_device_worker *worker, int64_t rows) {
  return std::clamp(blocks_of(rows, pass_threads), 1, 4 * ss_device_processors(worker));
}

template <typename Kernel, typename... Arguments>
starsolve_status launch_pass(Kernel kernel, int64_t rows, ss_device_worker *worker,
                             Arguments... arguments) {
  return launch_kernel(kernel, pass_blocks(worker, rows), pass_threads, worker, arguments...);
}

template <typename Body>
__device__ __forceinline__ void for_rows(int64_t rows, Body body) {
  for (int64_t i = int64_t{blockIdx.x} * pass_threads + threadIdx.x; i < rows;
       i += int64_t{gridDim.x} * pass_threads)
    body(i);
}

template <typename T>
__device__ __forceinline__ T value_of(ss_number number) {
  return convert<T>(Complex<double>{number.real, number.imaginary});
}

template <typename T>
__device__ __forceinline__ double square(T value) {
  const Wide<T> wide = convert<Wide<T>>(value);
  return re(conj(wide) * wide);
}

// sum[0] + i sum[1] += conj(u) y.
template <typename T>
__device__ __forceinline__ void add_dot(T u, T y, double *sum) {
  const Wide<T> product = conj(convert<Wide<T>>(u)) * convert<Wide<T>>(y);
  sum[0] += re(product);
  if constexpr (Traits<T>::is_complex)
    sum[1] += im(product);
}

// The two buffers that every vector step has, and the worker's scratch.
struct Shared {
  const ss_krylov_state *state;
  ss_number *sums;
  ss_device_scratch *scratch;
};

inline Shared shared_of(void *const *buffers, const ss_device_worker *worker) {
  return {static_cast<const ss_krylov_state *>(buffers[0]), static_cast<ss_number *>(buffers[1]),
          ss_device_get_scratch(worker)};
}

} // namespace ss
