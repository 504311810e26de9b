/* fill: x(i) = value.
 * Buffers: x (W). */
#include "codelets/vector/arguments.h"
#include "codelets/vector/vector.h"

static void fill_cpu(const void *arguments, void *const *buffers) {
  const ss_fill_arguments fill = *(const ss_fill_arguments *)arguments;
  for (int64_t i = 0; i < fill.count; i++)
    ss_scalar_store(fill.scalar, buffers[0], i, fill.value);
}

static ss_codelet codelet = {
    .name = "fill", .colour = 0xcccccc, .cpu = fill_cpu, .cuda = SS_IF_CUDA(ss_fill_cuda)};

starsolve_status ss_fill_submit(ss_queue queue, starsolve_scalar scalar, int64_t count,
                                ss_number value, ss_slab target) {
  const ss_fill_arguments arguments = {scalar, count, value};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 1);
  ss_task_use(task, target, STARPU_W);
  return ss_task_submit(task, queue, (ss_cost){0, (double)(count * ss_scalar_size(scalar)), 1});
}
