/* copy: y = x.
 * Buffers: x (R), y (W). */
#include "codelets/vector/arguments.h"
#include "codelets/vector/vector.h"

#include <string.h>

static void copy_cpu(const void *arguments, void *const *buffers) {
  memcpy(buffers[1], buffers[0], (size_t)((const ss_copy_arguments *)arguments)->bytes);
}

static ss_codelet codelet = {
    .name = "copy", .colour = 0xbbbbbb, .cpu = copy_cpu, .cuda = SS_IF_CUDA(ss_copy_cuda)};

starsolve_status ss_copy_submit(ss_queue queue, starsolve_scalar scalar, int64_t count,
                                ss_slab source, ss_slab target) {
  const ss_copy_arguments arguments = {count * ss_scalar_size(scalar)};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 2);
  ss_task_use(task, source, STARPU_R);
  ss_task_use(task, target, STARPU_W);
  return ss_task_submit(task, queue, (ss_cost){0, 2 * (double)arguments.bytes, 1});
}
