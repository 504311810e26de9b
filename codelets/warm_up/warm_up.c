/* warm_up: loads the kernels of one scalar type, and makes a worker's streams and cuBLAS handle.
 * CUDA would otherwise do each at its first use, in the middle of the first factorization.
 * Buffers: none. It has no work on a core. */
#include "codelets/warm_up/warm_up.h"

static ss_codelet codelet = {
    .name = "warm_up", .colour = 0xdddddd, .cuda = SS_IF_CUDA(ss_warm_up_cuda)};

starsolve_status ss_warm_up_submit(ss_queue queue, ss_warm_up_arguments arguments) {
  return ss_task_submit(ss_task_create(&codelet, &arguments, sizeof arguments, 0), queue,
                        (ss_cost){0, 0, 1});
}
