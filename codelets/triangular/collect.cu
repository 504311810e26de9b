// The CUDA kernel of collect, which permutes and scales a solve's result into x.
#include "codelets/common/buffers.cuh"
#include "codelets/common/overlap.cuh"
#include "codelets/triangular/arguments.h"

using namespace ss;

namespace {

constexpr int32_t threads = 256, columns_per_thread = 4;

// A thread takes a whole sector of its row. Few columns of x are then being written at a time, so
// their scattered writes meet in the cache.
template <typename T>
__global__ void collect(const __grid_constant__ Buffers buffers, ss_collect_arguments task) {
  await_earlier_launches();
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i >= task.pivots)
    return;
  const int32_t *start = buffers.get<int32_t>(SS_COLLECT_STARTS);
  int32_t sweep = 0;
  for (int32_t last = task.sweeps - 1; sweep < last;) {
    const int32_t middle = (sweep + last + 1) / 2;
    if (start[middle] <= i)
      sweep = middle;
    else
      last = middle - 1;
  }
  const T *work = buffers.get<T>(SS_COLLECT_WORK + sweep) + (i - start[sweep]) * task.columns.count;
  const int64_t row = task.reorders ? buffers.get<int32_t>(SS_COLLECT_ORDER)[i] : i;
  if (row >= task.columns.rows)
    return;
  const double scale = task.scales ? buffers.get<double>(SS_COLLECT_SCALES)[row] : 1;
  T *x = buffers.get<T>(SS_COLLECT_SOLUTION) + row;
  const int32_t first = static_cast<int32_t>(blockIdx.y) * columns_per_thread;
  for (int32_t c = first; c < min(first + columns_per_thread, task.columns.count); c++) {
    T &target = x[(task.columns.first + c) * task.columns.rows];
    const T value = convert<T>(convert<Wide<T>>(task.conjugates ? conj(work[c]) : work[c]) * scale);
    target = task.add ? target + value : value;
  }
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_collect_cuda) {
  const auto &task = *static_cast<const ss_collect_arguments *>(arguments);
  Buffers described;
  SS_CHECK(describe_buffers(worker, buffers, SS_COLLECT_WORK + task.sweeps, &described));
  const dim3 grid(blocks_of(task.pivots, threads),
                  blocks_of(task.columns.count, columns_per_thread));
  dispatch(task.scalar, [&](auto zero) {
    launch_early(stream_of(worker), collect<decltype(zero)>, grid, threads, 0, described, task);
  });
  return STARSOLVE_SUCCESS;
}
