/* multiply: C = alpha A B + beta C, or the same with A^T or A^H, for blocks of columns.
 * Buffers: A (R), B (R), C (W, or RW if beta is 1). */
#include "codelets/dense/dense.h"

static starsolve_status multiply(const void *arguments, void *const *buffers,
                                 ss_device_worker *worker) {
  ss_tile_product product = *(const ss_tile_product *)arguments;
  product.a.values = buffers[0];
  product.b.values = buffers[1];
  product.c.values = buffers[2];
  return ss_tile_kernels_for(worker, product.c.scalar)->multiply(worker, product);
}

static void multiply_cpu(const void *arguments, void *const *buffers) {
  multiply(arguments, buffers, NULL);
}

static ss_codelet codelet = {.name = "dense_multiply",
                             .colour = 0x559955,
                             .cpu = multiply_cpu,
                             .cuda = SS_IF_CUDA(multiply),
                             .teamed = true};

starsolve_status ss_dense_multiply_submit(ss_queue queue, ss_tile_product product, ss_span a,
                                          ss_span b, ss_span c) {
  const double entries = (double)product.a.rows * product.a.columns;
  const ss_cost cost = {2 * entries * product.c.columns * ss_scalar_flops(product.c.scalar),
                        entries * (double)ss_scalar_size(product.c.scalar), 1};
  ss_task *task = ss_task_create(&codelet, &product, sizeof product, 3);
  ss_task_use_span(task, a, STARPU_R);
  ss_task_use_span(task, b, STARPU_R);
  ss_task_use_span(task, c, product.beta == 0 ? STARPU_W : STARPU_RW);
  return ss_task_submit(task, queue, cost);
}
