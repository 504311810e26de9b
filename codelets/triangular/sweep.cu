// The CUDA implementation of forward and backward: marks the work slab as not yet computed, and
// launches a kernel for each size class of fronts.
#include "codelets/triangular/sweep.cuh"

using namespace ss;

SS_CUDA_IMPLEMENTATION(ss_sweep_cuda) {
  const auto &task = *static_cast<const ss_sweep_arguments *>(arguments);
  const int64_t row_bytes = task.columns.count * ss_scalar_size(task.scalar);
  cudaStream_t stream = ss_device_stream(worker);
  char *work = static_cast<char *>(buffers[SS_SWEEP_WORK]);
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
  if (task.backward && !task.starts)
    SS_CHECK(ss_device_check(cudaMemcpyAsync(work + sweep.saved_row * row_bytes, work,
                                             task.pivots * row_bytes, cudaMemcpyDeviceToDevice,
                                             stream)));
  SS_CHECK(ss_device_check(cudaMemsetAsync(work, 0xff, sweep.saved_row * row_bytes, stream)));
  for (const ss_launch *list = task.launches; list < task.launches + task.launch_count; list++) {
    sweep.items = static_cast<const ss_item *>(buffers[SS_SWEEP_ITEMS]) + list->first_item;
    sweep.item_count = list->items;
    sweep.overlaps = list > task.launches && ss_device_generation(worker) >= 9;
    if (list->kind == SS_LAUNCH_SMALL_SWEEP)
      launch_small_sweep(task.scalar, task.backward, sweep, stream);
    else
      launch_tile_sweep(task.scalar, task.backward, sweep, list->detail, stream);
  }
  return STARSOLVE_SUCCESS;
}
