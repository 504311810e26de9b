/* assemble: panel = its entries of A, and zero elsewhere.
 * Buffers: the table of entries (R), A's values (R), panel (W). */
#include "codelets/front/kernels.h"

#include <string.h>

static void assemble_cpu(const void *arguments, void *const *buffers) {
  const ss_assemble_arguments *task = arguments;
  memset(buffers[2], 0, (size_t)(task->size * ss_scalar_size(task->common.scalar)));
  ss_front_kernels_for(task->common.scalar)
      ->scatter((const ss_entry *)buffers[0] + task->entry_begin,
                task->entry_end - task->entry_begin, buffers[1], buffers[2]);
}

static ss_codelet codelet = {.name = "assemble",
                             .colour = 0xe9c46a,
                             .cpu = assemble_cpu,
                             .cuda = SS_IF_CUDA(ss_assemble_cuda),
                             .skip = ss_factor_skip};

starsolve_status ss_assemble_submit(ss_queue queue, const ss_assemble_arguments *arguments,
                                    ss_slab entries, ss_slab values, ss_slab panel) {
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, 3);
  ss_task_use(task, entries, STARPU_R);
  ss_task_use(task, values, STARPU_R);
  ss_task_use(task, panel, STARPU_W);
  const double bytes = (double)(arguments->size * ss_scalar_size(arguments->common.scalar));
  return ss_task_submit(task, queue, (ss_cost){0, bytes, 2});
}
