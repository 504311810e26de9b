/* Acquire and release on a caller's CUDA stream. A release submits a task that waits for the
 * stream, so that later tasks follow the caller's kernels. */
#include "codelets/vector/await.h"
#include "src/task/cuda/device_worker.h"
#include "src/vector/vector.h"

#include <starsolve/cuda.h>

/* The host waits, because a stream that waited for a task not yet launched would deadlock with any
 * call that synchronizes the device on the task's way, such as cudaFree or a kernel's first load.
 */
starsolve_status starsolve_vector_acquire_on_stream(const starsolve_vector *vector,
                                                    cudaStream_t stream, starsolve_access access,
                                                    int64_t *stride, void **values) {
  (void)stream;
  return starsolve_vector_acquire(vector, STARSOLVE_MEMORY_DEVICE, access, stride, values);
}

/* A further acquire of a slab that stays held would not wait for the task, so then the host waits,
 * as it does when there can be no task. */
static starsolve_status follow_stream(const starsolve_vector *vector, bool is_last, void *stream) {
  const bool wrote = ss_slab_get_notes(vector->slab)->modes[true] & STARPU_W;
  const ss_queue queue = {&vector->context->sequence, SS_ON_CUDA, 0,
                          ss_block_on_node(ss_slab_node(vector->slab, true))};
  if (is_last && !ss_await_submit(queue, stream, vector->slab, wrote ? STARPU_RW : STARPU_R))
    return STARSOLVE_SUCCESS;
  return ss_device_check(cudaStreamSynchronize(stream));
}

starsolve_status starsolve_vector_release_on_stream(const starsolve_vector *vector,
                                                    cudaStream_t stream) {
  SS_REQUIRE(vector);
  return ss_vector_end_hold(vector, follow_stream, stream);
}
