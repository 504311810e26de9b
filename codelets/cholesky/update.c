/* update: target -= L(target's rows, :) L(target's columns, :)^H, for an earlier panel L.
 * Buffers: source (R), target (RW). */
#include "codelets/cholesky/kernels.h"

static void update_cpu(const void *arguments, void *const *buffers) {
  const ss_update_arguments *task = arguments;
  const ss_panel_shape source = task->source, target = task->target;
  const char *rows = (const char *)buffers[0] +
                     (target.origin - source.origin) * ss_scalar_size(task->common.scalar);
  ss_front_kernels_for(task->common.scalar)
      ->update(target.rows, target.columns, source.columns, rows, source.rows, buffers[1],
               target.rows, false);
}

static ss_codelet codelet = {.name = "update",
                             .colour = 0x457b9d,
                             .cpu = update_cpu,
                             .cuda = SS_IF_CUDA(ss_update_cuda),
                             .skip = ss_factor_skip};

starsolve_status ss_update_submit(ss_queue queue, const ss_update_arguments *arguments,
                                  ss_slab source, ss_slab target) {
  const starsolve_scalar scalar = arguments->common.scalar;
  const double rows = arguments->target.rows, columns = arguments->target.columns;
  const double depth = arguments->source.columns;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, 2);
  ss_task_use(task, source, STARPU_R);
  ss_task_use(task, target, STARPU_RW);
  return ss_task_submit(task, queue,
                        (ss_cost){(2 * rows - columns) * columns * depth * ss_scalar_flops(scalar),
                                  rows * (depth + 2 * columns) * (double)ss_scalar_size(scalar),
                                  1});
}
