// The CUDA kernel of a move. A thread has one word, or one pair, of one target, and takes that
// target's edges in order.
#include "codelets/common/scalar.cuh"
#include "codelets/scatter/arguments.h"

#define SS_TEMPLATE "codelets/scatter/combine.h"
#include "codelets/scatter/words.h"

using namespace ss;

namespace {

constexpr int32_t threads = 256;

template <typename T>
__global__ void move(ss_move_arguments task, T *source, T *target,
                     const int32_t *__restrict__ list) {
  const ss_edges edges = task.edges;
  const bool pairs = ss_op_takes_pairs(task.op);
  int64_t q = int64_t{blockIdx.x} * threads + threadIdx.x, word = 0;
  if (task.width > 1) {
    const int64_t first = q << pairs;
    q = first / task.width;
    word = first - q * task.width;
  }
  if (q >= edges.count)
    return;
  const int64_t to = ss_end_at(edges.to, list, q);
  if (edges.repeats && q > 0 && ss_end_at(edges.to, list, q - 1) == to)
    return;
  target += to * task.width + word;
  T sum[2] = {};
  if (task.op != STARSOLVE_OP_REPLACE || task.fetches)
    sum[0] = target[0];
  if (pairs)
    sum[1] = target[1];
  do {
    T *value = source + ss_end_at(edges.from, list, q) * task.width + word;
    apply(task.op, task.fetches, sum, value);
  } while (edges.repeats && ++q < edges.count && ss_end_at(edges.to, list, q) == to);
  target[0] = sum[0];
  if (pairs)
    target[1] = sum[1];
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_move_cuda) {
  const auto &task = *static_cast<const ss_move_arguments *>(arguments);
  const ss_edges edges = task.edges;
  const bool listed = edges.from.listed || edges.to.listed;
  cudaStream_t stream = ss_device_stream(worker);
  if (!listed && task.op == STARSOLVE_OP_REPLACE && !task.fetches) {
    const int64_t unit = task.width * ss_scalar_size(task.word);
    return ss_device_check(
        cudaMemcpyAsync(static_cast<char *>(buffers[1]) + edges.to.first * unit,
                        static_cast<char *>(buffers[0]) + edges.from.first * unit,
                        edges.count * unit, cudaMemcpyDefault, stream));
  }
  const auto launch = [&](auto zero) {
    using T = decltype(zero);
    const int64_t items = edges.count * task.width >> ss_op_takes_pairs(task.op);
    move<<<blocks_of(items, threads), threads, 0, stream>>>(
        task, static_cast<T *>(buffers[0]), static_cast<T *>(buffers[1]),
        static_cast<const int32_t *>(listed ? buffers[2] : nullptr));
    return STARSOLVE_SUCCESS;
  };
  switch (task.word) {
  case STARSOLVE_F32:
    return launch(float{});
  case STARSOLVE_F64:
    return launch(double{});
  case STARSOLVE_I32:
    return launch(int32_t{});
  case STARSOLVE_I64:
    return launch(int64_t{});
  default:
    return launch(uint8_t{});
  }
}
