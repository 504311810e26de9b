// The CUDA implementation of forward and backward: marks the work slab as not yet computed, and
// launches a kernel for each size class of fronts.
#include "codelets/triangular/sweep.cuh"

using namespace ss;

namespace {

constexpr int32_t threads = 256, batch = 8;

// Sets all bits of `words` words. The first `saved` of them move to the words that follow.
__global__ void mark_pending(uint32_t *work, int64_t words, int64_t saved) {
  await_earlier_launches();
  for (int64_t first = int64_t{blockIdx.x} * threads * batch + threadIdx.x; first < words;
       first += int64_t{gridDim.x} * threads * batch) {
    uint32_t kept[batch];
#pragma unroll
    for (int32_t turn = 0; turn < batch; turn++)
      kept[turn] = first + turn * threads < saved ? work[first + turn * threads] : 0;
#pragma unroll
    for (int32_t turn = 0; turn < batch; turn++) {
      const int64_t at = first + turn * threads;
      if (at < saved)
        work[words + at] = kept[turn];
      if (at < words)
        work[at] = UINT32_MAX;
    }
  }
}

} // namespace

SS_CUDA_IMPLEMENTATION(ss_sweep_cuda) {
  const auto &task = *static_cast<const ss_sweep_arguments *>(arguments);
  const int64_t row_words = task.columns.count * ss_scalar_size(task.scalar) / 4;
  const Stream stream = stream_of(worker);
  Sweep sweep = {};
  sweep.tickets = &ss_device_get_scratch(worker)->arrived;
  sweep.columns = task.columns;
  sweep.saved_row = task.pivots + task.vector_rows;
  sweep.first_pivot = task.first_pivot;
  sweep.groups = ss_tiles(task.columns.count, SS_SWEEP_GROUP);
  sweep.form = task.form;
  sweep.conjugates = task.backward ? task.form != SS_LDLT : task.conjugates;
  sweep.starts = task.starts;
  SS_CHECK(describe_buffers(worker, buffers, SS_SWEEP_FACTOR + task.panels + task.inputs,
                            &sweep.buffers));
  const int64_t words = sweep.saved_row * row_words;
  const int64_t saved = task.backward && !task.starts ? task.pivots * row_words : 0;
  launch_early(stream, mark_pending, max(1, min(blocks_of(words, threads * batch), 1 << 16)),
               threads, 0, static_cast<uint32_t *>(buffers[SS_SWEEP_WORK]), words, saved);
  for (const ss_launch *list = task.launches; list < task.launches + task.launch_count; list++) {
    sweep.items = static_cast<const ss_item *>(buffers[SS_SWEEP_ITEMS]) + list->first_item;
    sweep.item_count = list->items;
    // Any but the first needs only the blocks before it to have started.
    const Stream early = {stream.handle, stream.overlaps && list > task.launches};
    if (list->kind == SS_LAUNCH_LEAF_SWEEP)
      launch_leaf_sweep(task.scalar, task.backward, sweep, early);
    else if (list->kind == SS_LAUNCH_SMALL_SWEEP)
      launch_small_sweep(task.scalar, task.backward, sweep, early);
    else
      launch_tile_sweep(task.scalar, task.backward, sweep, list->detail, early);
  }
  return STARSOLVE_SUCCESS;
}
