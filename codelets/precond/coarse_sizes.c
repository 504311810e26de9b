/* coarse_sizes: t(i) = the mean of |s(j)| over row i of a restriction R, with weights |R(i,j)|^2.
 * Where the diagonal entry C(i,i) of the coarse matrix is a rounding error of t(i), it becomes
 * t(i). Buffers: R's starts, indices and values (R), s (R), C's starts and indices (R), its values
 * (RW), t (W). */
#include "codelets/common/pass.h"
#include "codelets/precond/precond.h"

#define SS_TEMPLATE "codelets/precond/coarse_sizes_cpu.h"
#include "codelets/common/instantiate.h"

static void coarse_sizes_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel typed[] = SS_TYPED_TABLE(, coarse_sizes);
  const ss_coarse_sizes_arguments *task = arguments;
  ss_pass_run(typed[task->scalar], (ss_pass){task->scalar, task->rows, .vectors = task->row_length},
              task, buffers);
}

static ss_codelet codelet = {.name = "coarse_sizes",
                             .colour = 0xccaa77,
                             .cpu = coarse_sizes_cpu,
                             .cuda = SS_IF_CUDA(ss_coarse_sizes_cuda),
                             .teamed = true};

starsolve_status ss_coarse_sizes_submit(ss_queue queue, ss_null_range null,
                                        const ss_csr *restriction, ss_slab fine_sizes,
                                        const ss_csr *coarse, ss_slab sizes) {
  const ss_csr_shape shape = restriction->shape;
  const ss_coarse_sizes_arguments arguments = {shape.scalar, shape.rows,
                                               shape.nnz / (shape.rows + 1) + 1, null};
  const ss_slab read[] = {restriction->start, restriction->index, restriction->values,
                          fine_sizes,         coarse->start,      coarse->index};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 8);
  ss_task_use_all(task, read, 6, STARPU_R);
  ss_task_use(task, coarse->values, STARPU_RW);
  ss_task_use(task, sizes, STARPU_W);
  return ss_task_submit(task, queue, ss_csr_product_cost(shape, 1));
}
