/* product: y = A x, A^T x or A^H x.  Buffers: A (R), x (R), y (W).
 * residual: r = b - that product, with the norms of residual.h. Its sums are in double precision,
 * and taken in runs, or their rounding would pass for error.
 * Buffers: A, x, b (R), r (W), the norms (W), the rows' sums of magnitudes (R). */
#include "codelets/common/largest.h"
#include "codelets/dense/dense.h"
#include "src/base/memory.h"
#include "src/task/parallel.h"

#include <string.h>

typedef struct {
  ss_dense_shape shape;
  ss_tile_form form;
} product_arguments;

static starsolve_status multiply(const void *arguments, void *const *buffers,
                                 ss_device_worker *worker) {
  const product_arguments *task = arguments;
  const starsolve_scalar scalar = task->shape.scalar;
  const ss_tile a = ss_tile_packed(scalar, task->shape.rows, task->shape.columns, buffers[0]);
  const ss_tile x = ss_tile_packed(scalar, task->form ? a.rows : a.columns, 1, buffers[1]);
  const ss_tile y = ss_tile_packed(scalar, task->form ? a.columns : a.rows, 1, buffers[2]);
  return ss_tile_kernels_for(worker, scalar)
      ->multiply(worker, (ss_tile_product){task->form, SS_AS_IS, 1, 0, a, x, y});
}

static void product_cpu(const void *arguments, void *const *buffers) {
  multiply(arguments, buffers, NULL);
}

/* A member of the team takes this much of r at a time. */
enum { PART_ROWS = 128, PART_VECTORS = 32, TERMS_AT_ONCE = 32 };

typedef struct {
  ss_dense_residual_arguments task;
  void *const *buffers;
  int32_t parts_down;
} residual_call;

#define SS_TEMPLATE "codelets/dense/product_cpu.h"
#include "codelets/common/instantiate.h"

static void residual_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(residual_call *) = SS_TYPED_TABLE(, residual);
  const ss_dense_residual_arguments task = *(const ss_dense_residual_arguments *)arguments;
  typed[task.shape.scalar](
      &(residual_call){task, buffers, (task.shape.rows + PART_ROWS - 1) / PART_ROWS});
}

static ss_codelet product = {.name = "dense_product",
                             .colour = 0x66aa66,
                             .cpu = product_cpu,
                             .cuda = SS_IF_CUDA(multiply),
                             .teamed = true};
static ss_codelet residual = {.name = "dense_residual",
                              .colour = 0x338833,
                              .cpu = residual_cpu,
                              .cuda = SS_IF_CUDA(ss_dense_residual_cuda),
                              .teamed = true};

static ss_cost cost_of(ss_dense_shape shape, int32_t vectors) {
  return (ss_cost){2.0 * shape.rows * shape.columns * vectors * ss_scalar_flops(shape.scalar),
                   ss_dense_bytes(shape), 1};
}

starsolve_status ss_dense_product_submit(ss_queue queue, ss_dense matrix, ss_tile_form form,
                                         ss_span x, ss_span y) {
  const product_arguments arguments = {matrix.shape, form};
  ss_task *task = ss_task_create(&product, &arguments, sizeof arguments, 3);
  ss_task_use(task, matrix.values, STARPU_R);
  ss_task_use_span(task, x, STARPU_R);
  ss_task_use_span(task, y, STARPU_W);
  return ss_task_submit(task, queue, cost_of(matrix.shape, 1));
}

starsolve_status ss_dense_residual_submit(ss_queue queue, ss_dense matrix, ss_tile_form form,
                                          ss_slab row_sums, ss_residual_job job, ss_slab x,
                                          ss_slab b, ss_slab r, ss_slab norms) {
  const ss_dense_residual_arguments arguments = {matrix.shape, job, form};
  ss_task *task = ss_task_create(&residual, &arguments, sizeof arguments, 6);
  ss_task_use_all(task, (const ss_slab[]){matrix.values, x, b}, 3, STARPU_R);
  ss_task_use_all(task, (const ss_slab[]){r, norms}, 2, STARPU_W);
  ss_task_use(task, row_sums, STARPU_R);
  return ss_task_submit(task, queue, cost_of(matrix.shape, (int32_t)job.vectors));
}
