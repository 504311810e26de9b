/* points: y = B x, where B has small dense matrices on its diagonal.
 * Buffers: B (R), x (R), y (W). */
#include "codelets/common/pass.h"
#include "codelets/precond/precond.h"

#define SS_TEMPLATE "codelets/precond/points_cpu.h"
#include "codelets/common/instantiate.h"

static void points_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, points);
  const ss_points_arguments *task = arguments;
  ss_pass_run(
      typed[task->scalar],
      (ss_pass){task->scalar, task->rows / task->size, .vectors = task->size * (task->size + 2)},
      task, buffers);
}

static ss_codelet points = {.name = "points",
                            .colour = 0xcc8833,
                            .cpu = points_cpu,
                            .cuda = SS_IF_CUDA(ss_points_cuda),
                            .teamed = true};

starsolve_status ss_points_submit(ss_queue queue, int32_t size, const ss_slab *matrices,
                                  const ss_column *x, const ss_column *y) {
  for (int32_t b = 0; b < x->cut.blocks; b++) {
    const ss_points_arguments arguments = {x->scalar, ss_cut_rows(&x->cut, b), size};
    ss_task *task = ss_task_create(&points, &arguments, sizeof arguments, 3);
    ss_task_use(task, matrices[b], STARPU_R);
    ss_task_use_span(task, x->spans[b], STARPU_R);
    ss_task_use_span(task, y->spans[b], STARPU_W);
    SS_CHECK(ss_task_submit(task, ss_queue_for(queue, b),
                            ss_pass_cost(x->scalar, arguments.rows, size + 2)));
  }
  return STARSOLVE_SUCCESS;
}
