/* product: y = A x.  residual: r = b - A x, with the norms of residual.h.
 * Buffers: A (3, R), x (R), y or r (W); for the residual also b (R), norms (W).
 * Sums are in double precision. */
#include "codelets/common/largest.h"
#include "codelets/sparse/sparse.h"
#include "src/task/parallel.h"

typedef struct {
  const ss_product_arguments *task;
  void *const *buffers;
  int32_t parts;
} residual_call;

#define SS_TEMPLATE "codelets/sparse/product_cpu.h"
#include "codelets/common/instantiate.h"

static void product_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(const ss_product_arguments *, void *const *) =
      SS_TYPED_TABLE(, product);
  const ss_product_arguments *task = arguments;
  typed[task->shape.scalar](task, buffers);
}

static void residual_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(residual_call *) = SS_TYPED_TABLE(, residual);
  const ss_product_arguments *task = arguments;
  const int32_t parts = ss_parallel_parts(ss_csr_bytes(task->shape) * (double)task->job.vectors);
  typed[task->shape.scalar](&(residual_call){task, buffers, parts});
}

static ss_codelet product = {
    .name = "product", .colour = 0x66aa66, .cpu = product_cpu, .cuda = SS_IF_CUDA(ss_product_cuda)};
static ss_codelet residual = {.name = "residual",
                              .colour = 0x338833,
                              .cpu = residual_cpu,
                              .cuda = SS_IF_CUDA(ss_product_cuda),
                              .teamed = true};

static ss_cost cost_of(ss_csr_shape shape, int64_t vectors) {
  const double vector_bytes = (double)(shape.rows * ss_scalar_size(shape.scalar));
  return (ss_cost){2.0 * shape.nnz * (double)vectors * ss_scalar_flops(shape.scalar),
                   (ss_csr_bytes(shape) + 3 * vector_bytes) * (double)vectors, 1};
}

starsolve_status ss_product_submit(ss_queue queue, const ss_csr *matrix, int64_t vectors, ss_slab x,
                                   ss_slab y) {
  const ss_product_arguments arguments = {matrix->shape, {.vectors = vectors}, false};
  ss_task *task = ss_task_create(&product, &arguments, sizeof arguments, 5);
  ss_csr_use(task, matrix);
  ss_task_use(task, x, STARPU_R);
  ss_task_use(task, y, STARPU_W);
  return ss_task_submit(task, queue, cost_of(matrix->shape, vectors));
}

starsolve_status ss_residual_submit(ss_queue queue, const ss_csr *matrix, ss_residual_job job,
                                    ss_slab x, ss_slab b, ss_slab r, ss_slab norms) {
  const ss_product_arguments arguments = {matrix->shape, job, true};
  ss_task *task = ss_task_create(&residual, &arguments, sizeof arguments, 7);
  ss_csr_use(task, matrix);
  ss_task_use(task, x, STARPU_R);
  ss_task_use(task, r, STARPU_W);
  ss_task_use(task, b, STARPU_R);
  ss_task_use(task, norms, STARPU_W);
  return ss_task_submit(task, queue, cost_of(matrix->shape, job.vectors));
}
