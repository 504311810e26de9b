/* basis: the operations of GMRES on its basis, which ss_basis_operation lists. The state says how
 * many columns there are, so the same task serves every iteration. Buffers: state (R), sums (RW),
 * basis (RW), w (RW), weights (R), to extend also v (RW). */
#include "codelets/common/pass.h"
#include "codelets/krylov/gmres_scalars.h"
#include "codelets/krylov/krylov.h"
#include "src/base/memory.h"

#include <string.h>

/* The sums of one pass. */
typedef struct {
  int64_t stride;
  int32_t first, count;
} projection;

#define SS_TEMPLATE "codelets/krylov/basis_cpu.h"
#include "codelets/common/instantiate.h"

static void basis_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel projects[] = SS_TYPED_TABLE(, project);
  static const ss_pass_kernel updates[] = SS_TYPED_TABLE(, update);
  const ss_basis_arguments *task = arguments;
  const ss_krylov_state *state = buffers[0];
  const int32_t terms = ss_basis_terms(task->operation, state);
  ss_number *sums = buffers[1];
  if (!state->running)
    return;
  if (task->operation > SS_BASIS_PROJECT_AGAIN) {
    const ss_pass pass = {task->scalar, task->rows, 3, task->operation == SS_BASIS_SUBTRACT,
                          sums + terms, false};
    ss_pass_run(updates[task->scalar], pass, task, buffers);
    return;
  }
  for (int32_t first = 0; first < terms; first += SS_PASS_SUMS) {
    const projection work = {task->stride, first, SS_MIN(terms - first, SS_PASS_SUMS)};
    const ss_pass pass = {task->scalar, task->rows, 3, work.count, sums + first, false};
    ss_pass_run(projects[task->scalar], pass, &work, buffers);
  }
}

static ss_codelet codelet = {.name = "basis",
                             .colour = 0x9966cc,
                             .cpu = basis_cpu,
                             .cuda = SS_IF_CUDA(ss_basis_cuda),
                             .teamed = true};

starsolve_status ss_basis_submit(const ss_krylov_block *block, ss_basis_operation operation,
                                 int32_t restart, ss_slab basis, ss_span w, ss_slab table,
                                 const ss_span *v) {
  const ss_basis_arguments arguments = {block->scalar, block->rows, ss_basis_stride(block->rows),
                                        operation, restart};
  const bool reads_half = operation == SS_BASIS_PROJECT || operation == SS_BASIS_SUBTRACT;
  ss_task *task = ss_krylov_task(&codelet, &arguments, sizeof arguments, block, 4);
  ss_task_use(task, basis, STARPU_RW);
  ss_task_use_span(task, w, STARPU_RW);
  ss_task_use(task, table, STARPU_R);
  if (v)
    ss_task_use_span(task, *v, STARPU_RW);
  return ss_task_submit(task, block->queue,
                        ss_krylov_cost(block, reads_half ? 2 + restart / 2.0 : 2));
}
