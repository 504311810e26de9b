/* residual: r = b - A x, with the norms of codelets/common/residual.h.
 * Buffers: A (3, R), x (R), r (W), b (R), norms (W).
 * Sums are in double precision. */
#include "codelets/common/largest.h"
#include "codelets/sparse/sparse.h"
#include "src/base/memory.h"
#include "src/task/parallel.h"

typedef struct {
  const ss_residual_arguments *task;
  void *const *buffers;
  int32_t parts;
} residual_call;

#define SS_TEMPLATE "codelets/sparse/residual_cpu.h"
#include "codelets/common/instantiate.h"

static void residual_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(residual_call *) = SS_TYPED_TABLE(, residual);
  const ss_residual_arguments *task = arguments;
  void (*const kernel)(residual_call *) = typed[task->shape.scalar];
  const int32_t parts = ss_parallel_parts(ss_csr_bytes(task->shape) * (double)task->job.vectors);
  kernel(&(residual_call){task, buffers, parts});
  if (task->job.copy)
    *task->job.copy = *(const ss_residual_norms *)buffers[6];
}

static ss_codelet residual = {.name = "residual",
                              .colour = 0x338833,
                              .cpu = residual_cpu,
                              .cuda = SS_IF_CUDA(ss_residual_cuda),
                              .teamed = true};

starsolve_status ss_residual_submit(ss_queue queue, const ss_csr *matrix, ss_residual_job job,
                                    ss_slab x, ss_slab b, ss_slab r, ss_slab norms) {
  const ss_residual_arguments arguments = {matrix->shape, job, matrix->longest_row};
  ss_task *task = ss_task_create(&residual, &arguments, sizeof arguments, 7);
  ss_csr_use(task, matrix);
  ss_task_use(task, x, STARPU_R);
  ss_task_use(task, r, STARPU_W);
  ss_task_use(task, b, STARPU_R);
  ss_task_use(task, norms, STARPU_W);
  return ss_task_submit(task, queue, ss_csr_product_cost(matrix->shape, job.vectors));
}
