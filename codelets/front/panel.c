/* panel: [A11; A21] becomes [L11; L21], where A11 = L11 S R11^H and A21 = L21 S R11^H.
 * Buffers: the panel of each side (RW). */
#include "codelets/front/kernels.h"

static void panel_cpu(const void *arguments, void *const *buffers) {
  const ss_panel_arguments *task = arguments;
  ss_tally tally = SS_EMPTY_TALLY;
  const int32_t rows = task->panel.rows, columns = task->panel.columns;
  const int64_t start =
      ss_records_start((int64_t)rows * columns) * ss_scalar_size(task->common.scalar);
  void *records = task->common.form == SS_CHOLESKY ? NULL : (char *)buffers[0] + start;
  void *const panels[2] = {buffers[0], buffers[ss_form_sides(task->common.form) - 1]};
  ss_front_factor(&task->common, rows, columns, task->common.first_column, panels,
                  ss_panel_spare_rows(task), records, &tally);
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
                                 const ss_slab *panels) {
  const int32_t sides = ss_form_sides(arguments->common.form);
  const starsolve_scalar scalar = arguments->common.scalar;
  const double rows = arguments->panel.rows, columns = arguments->panel.columns;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, sides);
  ss_task_use_all(task, panels, sides, STARPU_RW);
  return ss_task_submit(
      task, queue,
      (ss_cost){sides * columns * columns * (rows - 2 * columns / 3) * ss_scalar_flops(scalar),
                6 * sides * rows * columns * (double)ss_scalar_size(scalar),
                2 * columns / SS_STEP});
}
