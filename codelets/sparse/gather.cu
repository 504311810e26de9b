// The CUDA kernel of gather.
#include "codelets/common/scalar.cuh"
#include "codelets/sparse/arguments.h"

using namespace ss;

namespace {

constexpr int32_t threads = 256;

template <typename T>
__device__ T fetch(const ss_gather_arguments &task, const T *given, const T *received,
                   uint32_t source) {
  const ss_mirror mirror = task.mirror;
  const int64_t at = source / 2;
  const T value = at < task.given ? given[at] : received[at - task.given];
  if (source % 2 == 0 || mirror == SS_MIRROR_SAME)
    return value;
  return mirror == SS_MIRROR_NEGATE ? -value : conj(value);
}

template <typename T>
__global__ void gather(ss_gather_arguments task, const T *given, const T *received, T *values,
                       const uint32_t *source, const int32_t *start) {
  const int64_t p = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (p >= task.shape.nnz)
    return;
  const int64_t begin = start ? start[p] : p, end = start ? start[p + 1] : p + 1;
  T sum = fetch(task, given, received, source[begin]);
  for (int64_t q = begin + 1; q < end; q++)
    sum = sum + fetch(task, given, received, source[q]);
  values[p] = sum;
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_gather_cuda) {
  const auto &task = *static_cast<const ss_gather_arguments *>(arguments);
  return dispatch(task.shape.scalar, [&](auto zero) {
    using T = decltype(zero);
    if (task.shape.nnz > 0)
      gather<<<blocks_of(task.shape.nnz, threads), threads, 0, ss_device_stream(worker)>>>(
          task, static_cast<const T *>(buffers[0]), static_cast<const T *>(buffers[1]),
          static_cast<T *>(buffers[2]), static_cast<const uint32_t *>(buffers[3]),
          static_cast<const int32_t *>(task.duplicates ? buffers[4] : nullptr));
    return STARSOLVE_SUCCESS;
  });
}
