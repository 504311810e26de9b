/* extend_add: panel(map(i), map(j)) += block(i, j), for each child's block in a fixed order.
 * Buffers: the contributions and the maps (R), panel (RW, or W to start from zero), the blocks (R),
 * a token (R). */
#include "codelets/front/kernels.h"
#include "src/base/memory.h"

#include <string.h>

static void extend_cpu(const void *arguments, void *const *buffers) {
  const int32_t cached_columns = 8;
  const ss_extend_arguments *task = arguments;
  const ss_front_kernels *kernels = ss_front_kernels_for(task->common.scalar);
  const ss_contribution *contributions = buffers[SS_EXTEND_CONTRIBUTIONS];
  const int64_t size = ss_scalar_size(task->common.scalar);
  const ss_front_panel panel = task->target;
  /* Few children: finish a few columns at a time, in cache. Many: visit each child once. */
  const int32_t step =
      task->contribution_end - task->contribution_begin <= 32 ? cached_columns : panel.columns;
  for (int32_t j = 0; j < panel.columns; j += step) {
    char *columns = (char *)buffers[SS_EXTEND_TARGET] + size * panel.rows * j;
    const ss_target_panel target = {columns + j * size, panel.origin + j,
                                    SS_MIN(step, panel.columns - j), panel.rows, SS_ONE_STRIP};
    if (task->overwrite)
      memset(columns, 0, (size_t)(size * panel.rows * target.columns));
    for (int32_t s = task->contribution_begin; s < task->contribution_end; s++)
      kernels->extend_add(&contributions[s], buffers[contributions[s].buffer],
                          buffers[SS_EXTEND_MAPS], &target);
  }
}

static ss_codelet codelet = {.name = "extend_add",
                             .colour = 0xf4a261,
                             .cpu = extend_cpu,
                             .cuda = SS_IF_CUDA(ss_extend_cuda),
                             .skip = ss_factor_skip};

starsolve_status ss_extend_submit(ss_queue queue, const ss_extend_arguments *arguments,
                                  const ss_slab *slabs, const ss_slab *inputs, ss_slab token) {
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments,
                                 SS_EXTEND_INPUTS + arguments->inputs + 1);
  ss_task_use_all(task, slabs, SS_EXTEND_TARGET, STARPU_R);
  ss_task_use(task, slabs[SS_EXTEND_TARGET], arguments->overwrite ? STARPU_W : STARPU_RW);
  ss_task_use_all(task, inputs, arguments->inputs, STARPU_R);
  ss_task_use_token(task, token, STARPU_R);
  const double entries = (double)arguments->target.rows * arguments->target.columns;
  return ss_task_submit(
      task, queue, (ss_cost){0, 3 * entries * (double)ss_scalar_size(arguments->common.scalar), 1});
}
