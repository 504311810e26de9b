/* reciprocal: s = 1 / d or 1 / |d|, and 1 where that overflows.
 * Buffers: d (R), s (W). */
#include "codelets/common/pass.h"
#include "codelets/precond/precond.h"

#define SS_TEMPLATE "codelets/precond/reciprocal_cpu.h"
#include "codelets/common/instantiate.h"

static void reciprocal_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, reciprocal);
  const ss_reciprocal_arguments *task = arguments;
  ss_pass_run(typed[task->scalar], (ss_pass){task->scalar, task->rows, .vectors = 2}, task,
              buffers);
}

static ss_codelet reciprocal = {.name = "reciprocal",
                                .colour = 0xcc9944,
                                .cpu = reciprocal_cpu,
                                .cuda = SS_IF_CUDA(ss_reciprocal_cuda),
                                .teamed = true};

starsolve_status ss_reciprocal_submit(ss_queue queue, bool of_magnitudes, const ss_column *diagonal,
                                      const ss_column *scale) {
  for (int32_t b = 0; b < scale->cut.blocks; b++) {
    const ss_reciprocal_arguments arguments = {scale->scalar, ss_cut_rows(&scale->cut, b),
                                               of_magnitudes};
    ss_task *task = ss_task_create(&reciprocal, &arguments, sizeof arguments, 2);
    ss_task_use_span(task, diagonal->spans[b], STARPU_R);
    ss_task_use_span(task, scale->spans[b], STARPU_W);
    SS_CHECK(ss_task_submit(task, ss_queue_for(queue, b),
                            ss_pass_cost(scale->scalar, arguments.rows, 2)));
  }
  return STARSOLVE_SUCCESS;
}
