/* narrow: y = s x, from double to single precision.  widen: y += s x, from single to double.
 * With norms, each column is also divided (narrow) or multiplied (widen) by its residual's norm, so
 * that single precision neither overflows nor underflows.
 * Buffers: x (R), y (W or RW), optionally an ss_residual_norms for each column (R). */
#include "codelets/vector/arguments.h"
#include "codelets/vector/vector.h"

static void convert_cpu(const void *arguments, void *const *buffers) {
  const ss_convert_arguments task = *(const ss_convert_arguments *)arguments;
  const ss_residual_norms *norms = task.has_norms ? buffers[2] : NULL;
  for (int64_t c = 0; c < task.columns; c++) {
    const double scale = ss_convert_scale(task, norms, c);
    for (int64_t i = c * task.reals; i < (c + 1) * task.reals; i++) {
      if (task.widen)
        ((double *)buffers[1])[i] += scale * ((const float *)buffers[0])[i];
      else
        ((float *)buffers[1])[i] = (float)(scale * ((const double *)buffers[0])[i]);
    }
  }
}

static ss_codelet codelet = {
    .name = "convert", .colour = 0xaaaaaa, .cpu = convert_cpu, .cuda = SS_IF_CUDA(ss_convert_cuda)};

starsolve_status ss_convert_submit(ss_queue queue, bool widen, int64_t reals, int64_t columns,
                                   double scale, ss_slab source, ss_slab target, ss_slab norms) {
  const ss_convert_arguments arguments = {reals, columns, scale, widen, norms != NULL};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 3);
  ss_task_use(task, source, STARPU_R);
  ss_task_use(task, target, widen ? STARPU_RW : STARPU_W);
  if (norms)
    ss_task_use(task, norms, STARPU_R);
  return ss_task_submit(task, queue, (ss_cost){0, 16 * (double)(reals * columns), 1});
}
