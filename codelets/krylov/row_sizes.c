/* add_sizes: sizes += |y|.
 * Buffers: y (R), the sizes (RW), which are doubles.
 *
 * weigh_rows: weights = sqrt(1 + (factor / sizes)^2).
 * Buffers: the weights (W), the sizes (R). */
#include "codelets/common/pass.h"
#include "codelets/krylov/krylov.h"

#include <math.h>

#define SS_TEMPLATE "codelets/krylov/row_sizes_cpu.h"
#include "codelets/common/instantiate.h"

static void run(const ss_pass_kernel *typed, const ss_rows_arguments *task, void *const *buffers) {
  ss_pass_run(typed[task->scalar], (ss_pass){task->scalar, task->rows, .vectors = 3}, task,
              buffers);
}

static void add_sizes_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, add_sizes);
  run(typed, arguments, buffers);
}

static void weigh_rows_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, weigh_rows);
  run(typed, arguments, buffers);
}

static ss_codelet add_sizes = {.name = "add_sizes",
                               .colour = 0x449999,
                               .cpu = add_sizes_cpu,
                               .cuda = SS_IF_CUDA(ss_add_sizes_cuda),
                               .teamed = true};
static ss_codelet weigh_rows = {.name = "weigh_rows",
                                .colour = 0x55aaaa,
                                .cpu = weigh_rows_cpu,
                                .cuda = SS_IF_CUDA(ss_weigh_rows_cuda),
                                .teamed = true};

starsolve_status ss_add_sizes_submit(const ss_krylov_block *block, ss_span y, ss_span sizes) {
  const ss_rows_arguments arguments = {block->scalar, block->rows, 0};
  ss_task *task = ss_task_create(&add_sizes, &arguments, sizeof arguments, 2);
  ss_task_use_span(task, y, STARPU_R);
  ss_task_use_span(task, sizes, STARPU_RW);
  return ss_task_submit(task, block->queue, ss_krylov_cost(block, 3));
}

starsolve_status ss_weigh_rows_submit(const ss_krylov_block *block, double factor, ss_span sizes,
                                      ss_span weights) {
  const ss_rows_arguments arguments = {block->scalar, block->rows, factor};
  ss_task *task = ss_task_create(&weigh_rows, &arguments, sizeof arguments, 2);
  ss_task_use_span(task, weights, STARPU_W);
  ss_task_use_span(task, sizes, STARPU_R);
  return ss_task_submit(task, block->queue, ss_krylov_cost(block, 2));
}
