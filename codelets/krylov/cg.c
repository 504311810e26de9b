/* cg_residual: r -= alpha q, with the sums |r|^2 and conj(r) D r.
 * Buffers: state (R), sums (RW), r (RW), q (R), optionally the real diagonal D (R).
 *
 * cg_direction: x += alpha p, and then p = D z + beta p.
 * Buffers: state (R), sums (RW), x (RW), p (RW), z (R), optionally D (R). */
#include "codelets/common/pass.h"
#include "codelets/krylov/cg_scalars.h"
#include "codelets/krylov/krylov.h"

#define SS_TEMPLATE "codelets/krylov/cg_cpu.h"
#include "codelets/common/instantiate.h"

static void run(const ss_pass_kernel *typed, const ss_cg_arguments *task, void *const *buffers,
                int32_t sums) {
  if (((const ss_krylov_state *)buffers[0])->running)
    ss_pass_run(typed[task->scalar],
                (ss_pass){task->scalar, task->rows, 3, sums, buffers[1], false}, task, buffers);
}

static void residual_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, residual);
  run(typed, arguments, buffers, 2);
}

static void direction_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, direction);
  run(typed, arguments, buffers, 0);
}

static ss_codelet residual = {.name = "cg_residual",
                              .colour = 0x3366cc,
                              .cpu = residual_cpu,
                              .cuda = SS_IF_CUDA(ss_cg_residual_cuda),
                              .teamed = true};
static ss_codelet direction = {.name = "cg_direction",
                               .colour = 0x33aacc,
                               .cpu = direction_cpu,
                               .cuda = SS_IF_CUDA(ss_cg_direction_cuda),
                               .teamed = true};

starsolve_status ss_cg_residual_submit(const ss_krylov_block *block, ss_span r, ss_span q,
                                       const ss_span *weights) {
  const ss_cg_arguments arguments = {block->scalar, block->rows, weights != NULL};
  ss_task *task = ss_krylov_task(&residual, &arguments, sizeof arguments, block, 3);
  ss_task_use_span(task, r, STARPU_RW);
  ss_task_use_span(task, q, STARPU_R);
  if (weights)
    ss_task_use_span(task, *weights, STARPU_R);
  return ss_task_submit(task, block->queue, ss_krylov_cost(block, 3 + arguments.weighted));
}

starsolve_status ss_cg_direction_submit(const ss_krylov_block *block, ss_span x, ss_span p,
                                        ss_span z, const ss_span *weights) {
  const ss_cg_arguments arguments = {block->scalar, block->rows, weights != NULL};
  ss_task *task = ss_krylov_task(&direction, &arguments, sizeof arguments, block, 4);
  ss_task_use_span(task, x, STARPU_RW);
  ss_task_use_span(task, p, STARPU_RW);
  ss_task_use_span(task, z, STARPU_R);
  if (weights)
    ss_task_use_span(task, *weights, STARPU_R);
  return ss_task_submit(task, block->queue, ss_krylov_cost(block, 5 + arguments.weighted));
}
