/* scale: A(i,j) *= factor left(i) right(j).  Buffers: A (RW), then left and right if given (R).
 * sums: the columns' sums of magnitudes, and of squares.  Buffers: A (R), those (W). */
#include "codelets/common/largest.h"
#include "codelets/common/team.h"
#include "codelets/dense/dense.h"

#define SS_TEMPLATE "codelets/dense/columns_cpu.h"
#include "codelets/common/instantiate.h"

static void scale_cpu(const void *arguments, void *const *buffers) {
  static const ss_parallel_body typed[] = SS_TYPED_TABLE(, scale_part);
  const ss_dense_shape shape = ((const ss_dense_scale_arguments *)arguments)->shape;
  const ss_parallel_body body = typed[shape.scalar];
  ss_team_run(ss_parallel_parts(ss_dense_bytes(shape)), body, arguments, buffers);
}

static void sums_cpu(const void *arguments, void *const *buffers) {
  static const ss_parallel_body typed[] = SS_TYPED_TABLE(, sum_part);
  const ss_dense_shape shape = ((const ss_dense_sums_arguments *)arguments)->shape;
  const ss_parallel_body body = typed[shape.scalar];
  ss_team_run(ss_parallel_parts(ss_dense_bytes(shape)), body, arguments, buffers);
}

static ss_codelet scaling = {.name = "dense_scale",
                             .colour = 0xaaaaaa,
                             .cpu = scale_cpu,
                             .cuda = SS_IF_CUDA(ss_dense_scale_cuda),
                             .teamed = true};
static ss_codelet summing = {.name = "dense_sums",
                             .colour = 0x88bb88,
                             .cpu = sums_cpu,
                             .cuda = SS_IF_CUDA(ss_dense_sums_cuda),
                             .teamed = true};

starsolve_status ss_dense_scale_submit(ss_queue queue, ss_dense matrix, ss_number factor,
                                       ss_span left, ss_span right) {
  const ss_dense_scale_arguments arguments = {matrix.shape, factor, left.slab != NULL,
                                              right.slab != NULL};
  ss_task *task = ss_task_create(&scaling, &arguments, sizeof arguments, 3);
  ss_task_use(task, matrix.values, STARPU_RW);
  if (left.slab)
    ss_task_use_span(task, left, STARPU_R);
  if (right.slab)
    ss_task_use_span(task, right, STARPU_R);
  return ss_task_submit(task, queue, (ss_cost){0, 2 * ss_dense_bytes(matrix.shape), 1});
}

starsolve_status ss_dense_sums_submit(ss_queue queue, ss_dense matrix, double unit, ss_slab sums) {
  const ss_dense_sums_arguments arguments = {matrix.shape, unit};
  ss_task *task = ss_task_create(&summing, &arguments, sizeof arguments, 2);
  ss_task_use(task, matrix.values, STARPU_R);
  ss_task_use(task, sums, STARPU_W);
  return ss_task_submit(task, queue, (ss_cost){0, ss_dense_bytes(matrix.shape), 1});
}
