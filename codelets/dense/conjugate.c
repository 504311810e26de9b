/* conjugate: X = conj(X), for packed columns.  Buffers: X (RW). */
#include "codelets/dense/dense.h"

static starsolve_status conjugate(const void *arguments, void *const *buffers,
                                  ss_device_worker *worker) {
  const ss_dense_shape *shape = arguments;
  return ss_tile_kernels_for(worker, shape->scalar)
      ->conjugate(worker, ss_tile_packed(shape->scalar, shape->rows, shape->columns, buffers[0]));
}

static void conjugate_cpu(const void *arguments, void *const *buffers) {
  conjugate(arguments, buffers, NULL);
}

static ss_codelet codelet = {
    .name = "conjugate", .colour = 0xcccccc, .cpu = conjugate_cpu, .cuda = SS_IF_CUDA(conjugate)};

starsolve_status ss_dense_conjugate_submit(ss_queue queue, ss_dense matrix) {
  ss_task *task = ss_task_create(&codelet, &matrix.shape, sizeof matrix.shape, 1);
  ss_task_use(task, matrix.values, STARPU_RW);
  return ss_task_submit(task, queue, (ss_cost){0, 2 * ss_dense_bytes(matrix.shape), 1});
}
