/* relax: next = current + momentum (current - previous) + weight S (b - product).
 * Buffers: b (R), next (W), and then those that it has of S, current, product, previous (R). */
#include "codelets/common/pass.h"
#include "codelets/precond/precond.h"

#define SS_TEMPLATE "codelets/precond/relax_cpu.h"
#include "codelets/common/instantiate.h"

static int32_t streams_of(const ss_relax_arguments *task) {
  return 2 + task->scaled + 2 * task->has_current + task->has_previous;
}

static void relax_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, relax);
  const ss_relax_arguments *task = arguments;
  ss_pass_run(typed[task->scalar], (ss_pass){task->scalar, task->rows, .vectors = streams_of(task)},
              task, buffers);
}

static ss_codelet relax = {.name = "relax",
                           .colour = 0xddaa55,
                           .cpu = relax_cpu,
                           .cuda = SS_IF_CUDA(ss_relax_cuda),
                           .teamed = true};

starsolve_status ss_relax_submit(ss_queue queue, ss_relaxation step) {
  const ss_column *const optional[] = {step.scale, step.current, step.product, step.previous};
  for (int32_t b = 0; b < step.b->cut.blocks; b++) {
    const ss_relax_arguments arguments = {.scalar = step.b->scalar,
                                          .rows = ss_cut_rows(&step.b->cut, b),
                                          .momentum = step.momentum,
                                          .weight = step.weight,
                                          .scaled = step.scale != NULL,
                                          .has_current = step.current != NULL,
                                          .has_previous = step.previous != NULL};
    const int32_t streams = streams_of(&arguments);
    ss_task *task = ss_task_create(&relax, &arguments, sizeof arguments, streams);
    ss_task_use_span(task, step.b->spans[b], STARPU_R);
    ss_task_use_span(task, step.next->spans[b], STARPU_W);
    for (int32_t k = 0; k < 4; k++)
      if (optional[k])
        ss_task_use_span(task, optional[k]->spans[b], STARPU_R);
    SS_CHECK(ss_task_submit(task, ss_queue_for(queue, b),
                            ss_pass_cost(arguments.scalar, arguments.rows, streams)));
  }
  return STARSOLVE_SUCCESS;
}
