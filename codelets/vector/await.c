/* await: the worker's stream waits for an event.
 * Buffers: what the event's stream works on (R or RW). */
#include "codelets/vector/await.h"

#include "src/task/cuda/device_worker.h"

typedef struct {
  cudaEvent_t event;
  ss_slab slab;
} await_arguments;

static starsolve_status await_cuda(const void *arguments, void *const *buffers,
                                   ss_device_worker *worker) {
  const await_arguments *task = arguments;
  const cudaError_t error = cudaStreamWaitEvent(ss_device_stream(worker), task->event, 0);
  (void)buffers;
  cudaEventDestroy(task->event);
  ss_slab_add_pins(task->slab, -1); /* a running task keeps its data in place */
  return ss_device_check(error);
}

static ss_codelet codelet = {.name = "await", .colour = 0xdddddd, .cuda = await_cuda};

starsolve_status ss_await_submit(ss_queue queue, cudaStream_t stream, ss_slab slab,
                                 enum starpu_data_access_mode mode) {
  await_arguments arguments = {NULL, slab};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_CHECK(ss_device_check(cudaEventCreateWithFlags(&arguments.event, cudaEventDisableTiming)));
  ss_slab_add_pins(slab, 1);
  SS_TRY(ss_device_check(cudaEventRecord(arguments.event, stream)));
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 1);
  ss_task_use(task, slab, mode);
  SS_TRY(ss_task_submit(task, queue, (ss_cost){0, 0, 1}));
  return STARSOLVE_SUCCESS;
done:
  ss_slab_add_pins(slab, -1);
  cudaEventDestroy(arguments.event);
  return status;
}
