/* krylov_combine: y = c0 x0 + c1 x1 + c2 x2, or fewer terms, or none; then up to two sums conj(u)
 * y. Buffers: state (R), sums (RW), y (RW, or R), each x (R), each u (R). Any may be y. */
#include "codelets/common/pass.h"
#include "codelets/krylov/krylov.h"

#define SS_TEMPLATE "codelets/krylov/combine_cpu.h"
#include "codelets/common/instantiate.h"

static void combine_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, combine);
  const ss_krylov_combine_arguments *task = arguments;
  ss_number *sums = (ss_number *)buffers[1] + task->first_sum;
  if (((const ss_krylov_state *)buffers[0])->running)
    ss_pass_run(typed[task->scalar],
                (ss_pass){task->scalar, task->rows, 3, task->dots, sums, false}, task, buffers);
}

static ss_codelet codelet = {.name = "krylov_combine",
                             .colour = 0x6699cc,
                             .cpu = combine_cpu,
                             .cuda = SS_IF_CUDA(ss_krylov_combine_cuda),
                             .teamed = true};

starsolve_status ss_krylov_combine_submit(const ss_krylov_block *block,
                                          ss_krylov_combine_arguments arguments,
                                          const ss_span *spans) {
  const int32_t count = 1 + arguments.terms + arguments.dots;
  arguments.scalar = block->scalar;
  arguments.rows = block->rows;
  ss_task *task = ss_krylov_task(&codelet, &arguments, sizeof arguments, block, count);
  for (int32_t k = 0; k < count; k++)
    ss_task_use_span(task, spans[k], k == 0 && arguments.terms > 0 ? STARPU_RW : STARPU_R);
  return ss_task_submit(task, block->queue, ss_krylov_cost(block, count));
}
