/* measure: r = scale (b - r), where r holds A x, or else r = scale b; with the norms of r, b and x,
 * and those of r and b once each row is divided by its size.
 * Buffers: an ss_measures (W), b (R), r (RW), the sizes (R), optionally x (R). */
#include "codelets/common/pass.h"
#include "codelets/krylov/krylov.h"

#define SS_TEMPLATE "codelets/krylov/measure_cpu.h"
#include "codelets/common/instantiate.h"

static void measure_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, measure);
  const ss_measure_arguments *task = arguments;
  ss_measures *measures = buffers[0];
  ss_number sums[SS_SQUARES];
  ss_pass_run(typed[task->scalar], (ss_pass){task->scalar, task->rows, 3, SS_SQUARES, sums, true},
              task, buffers);
  measures->residual = sums[SS_SQUARES_R].imaginary;
  measures->right_side = sums[SS_SQUARES_B].imaginary;
  measures->solution = sums[SS_SQUARES_X].imaginary;
  for (int32_t k = 0; k < SS_SQUARES; k++)
    measures->squares[k] = sums[k].real;
}

static ss_codelet codelet = {.name = "measure",
                             .colour = 0x338888,
                             .cpu = measure_cpu,
                             .cuda = SS_IF_CUDA(ss_measure_cuda),
                             .teamed = true};

starsolve_status ss_measure_submit(const ss_krylov_block *block, double scale, double unit,
                                   ss_span sizes, ss_span b, ss_span r, const ss_span *x,
                                   ss_slab measures) {
  const ss_measure_arguments arguments = {block->scalar, block->rows, scale, unit, x != NULL};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 5);
  ss_task_use(task, measures, STARPU_W);
  ss_task_use_span(task, b, STARPU_R);
  ss_task_use_span(task, r, STARPU_RW);
  ss_task_use_span(task, sizes, STARPU_R);
  if (x)
    ss_task_use_span(task, *x, STARPU_R);
  return ss_task_submit(task, block->queue, ss_krylov_cost(block, x ? 5 : 3));
}
