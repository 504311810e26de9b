/* inspect: the infinity norm of A, its first value that is not finite, its first that is not
 * the conjugate of its mirror image (a missing one counts as zero), its first that is not that
 * image itself, and whether its diagonal is positive. Buffers: A (3, R), an ss_inspection (W). */
#include "codelets/sparse/sparse.h"

#define SS_TEMPLATE "codelets/sparse/inspect_cpu.h"
#include "codelets/common/instantiate.h"

static void inspect_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(const ss_inspect_arguments *, void *const *) =
      SS_TYPED_TABLE(, inspect);
  const ss_inspect_arguments *task = arguments;
  typed[task->shape.scalar](task, buffers);
}

static ss_codelet codelet = {
    .name = "inspect", .colour = 0x88bb88, .cpu = inspect_cpu, .cuda = SS_IF_CUDA(ss_inspect_cuda)};

starsolve_status ss_inspect_submit(ss_queue queue, const ss_csr *matrix, bool mirrored,
                                   ss_slab inspection) {
  /* Element matrices summed in two orders differ by a few roundings. */
  const double tolerance = 64 * ss_scalar_epsilon(matrix->shape.scalar);
  const ss_inspect_arguments arguments = {matrix->shape, mirrored, tolerance, matrix->longest_row};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 4);
  ss_csr_use(task, matrix);
  ss_task_use(task, inspection, STARPU_W);
  return ss_task_submit(
      task, queue,
      (ss_cost){matrix->shape.nnz, ss_csr_bytes(matrix->shape) * (mirrored ? 1 : 4), 1});
}
