/* panel: [A11; A21] becomes [L11; L21], where A11 = L11 L11^H and A21 = L21 L11^H.
 * Buffers: panel (RW). */
#include "codelets/cholesky/kernels.h"

static void panel_cpu(const void *arguments, void *const *buffers) {
  const ss_panel_arguments *task = arguments;
  ss_tally tally = SS_EMPTY_TALLY;
  ss_front_kernels_for(task->common.scalar)
      ->factor(task->panel.rows, task->panel.columns, buffers[0], task->common.first_column,
               &tally);
  ss_tally_report(&tally, &task->common);
}

static ss_codelet codelet = {.name = "panel",
                             .colour = 0xe63946,
                             .cpu = panel_cpu,
                             .cuda = SS_IF_CUDA(ss_panel_cuda),
                             .urgent = true,
                             .skip = ss_factor_skip,
                             .finish = ss_factor_note_failure};

starsolve_status ss_panel_submit(ss_queue queue, const ss_panel_arguments *arguments,
                                 ss_slab panel) {
  const starsolve_scalar scalar = arguments->common.scalar;
  const double rows = arguments->panel.rows, columns = arguments->panel.columns;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, 1);
  ss_task_use(task, panel, STARPU_RW);
  return ss_task_submit(
      task, queue,
      (ss_cost){columns * columns * (rows - 2 * columns / 3) * ss_scalar_flops(scalar),
                6 * rows * columns * (double)ss_scalar_size(scalar), 2 * columns / SS_STEP});
}
