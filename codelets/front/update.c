/* update: C -= A S B^H, where A and B are rows of an earlier panel, on C's side and on the other.
 * Buffers: A (R), C (RW), B (R) unless it is in A's slab. */
#include "codelets/front/kernels.h"

static void update_cpu(const void *arguments, void *const *buffers) {
  const ss_update_arguments *task = arguments;
  const int64_t size = ss_scalar_size(task->common.scalar);
  const char *a = buffers[SS_UPDATE_A], *b = buffers[task->b_buffer];
  ss_front_kernels_for(task->common.scalar)
      ->update(task->common.form, (const ss_pivot_record *)(b + task->records * size),
               &(ss_product){task->rows, task->columns, task->depth, a + task->a.offset * size,
                             b + task->b.offset * size,
                             (char *)buffers[SS_UPDATE_C] + task->c.offset * size, task->a.stride,
                             task->b.stride, task->c.stride, false, task->lower});
}

static ss_codelet codelet = {.name = "update",
                             .colour = 0x457b9d,
                             .cpu = update_cpu,
                             .cuda = SS_IF_CUDA(ss_update_cuda),
                             .skip = ss_factor_skip};

starsolve_status ss_update_submit(ss_queue queue, ss_update_arguments arguments, ss_slab a,
                                  ss_slab b, ss_slab c) {
  const starsolve_scalar scalar = arguments.common.scalar;
  const double rows = arguments.rows, columns = arguments.columns, depth = arguments.depth;
  arguments.b_buffer = a == b ? SS_UPDATE_A : SS_UPDATE_B;
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 3);
  ss_task_use(task, a, STARPU_R);
  ss_task_use(task, c, STARPU_RW);
  if (a != b)
    ss_task_use(task, b, STARPU_R);
  return ss_task_submit(
      task, queue,
      (ss_cost){(2 * rows - arguments.lower * columns) * columns * depth * ss_scalar_flops(scalar),
                rows * (depth + 2 * columns) * (double)ss_scalar_size(scalar), 1});
}
