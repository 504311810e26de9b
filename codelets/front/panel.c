/* panel: [A11; A21] becomes [L11; L21], where A11 = L11 S R11^H and A21 = L21 S R11^H.
 * Buffers: the panel of each side (RW). */
#include "codelets/front/kernels.h"

static void panel_cpu(const void *arguments, void *const *buffers) {
  const ss_panel_arguments *task = arguments;
  ss_tally tally = SS_EMPTY_TALLY;
  const ss_front_kernels *kernels = ss_front_kernels_for(task->common.scalar);
  const int32_t rows = task->panel.rows, columns = task->panel.columns;
  if (task->common.form == SS_CHOLESKY) {
    kernels->factor(rows, columns, buffers[0], task->common.first_column, &tally);
  } else {
    const int64_t start = ss_records_start((int64_t)rows * columns);
    ss_pivot_record *records =
        (ss_pivot_record *)((char *)buffers[0] + start * ss_scalar_size(task->common.scalar));
    void *const panels[2] = {buffers[0], buffers[ss_form_sides(task->common.form) - 1]};
    kernels->factor_pivoted(task->common.form, rows, columns, panels, records);
    ss_tally_records(&tally, &task->common, records, columns);
  }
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
