/* arrange: turns a caller's array, by rows or one triangle, into all of A by columns.
 *   Buffers: A (RW); or A (W) and the array (R).
 * inspect: the infinity norm of A, its first value that is not finite, and its first that is not
 *   the conjugate of its mirror image.  Buffers: A (R), an ss_dense_inspection (W), and
 *   perhaps the rows' sums of magnitudes (W).
 * diagonal: A's diagonal blocks by rows, with zeros past its edge.  Buffers: A (R), those (W). */
#include "codelets/common/fronts.h"
#include "codelets/common/largest.h"
#include "codelets/common/team.h"
#include "codelets/dense/dense.h"
#include "src/base/memory.h"

enum { SIDE = 64 }; /* of a square that stays in cache together with its mirror image */

#define SS_TEMPLATE "codelets/dense/entries_cpu.h"
#include "codelets/common/instantiate.h"

static void arrange_cpu(const void *arguments, void *const *buffers) {
  static const ss_parallel_body typed[] = SS_TYPED_TABLE(, arrange_strip);
  const ss_dense_shape shape = ((const ss_arrange_arguments *)arguments)->shape;
  ss_team_run(ss_tiles(shape.columns, SIDE), typed[shape.scalar], arguments, buffers);
}

static void inspect_cpu(const void *arguments, void *const *buffers) {
  static const ss_parallel_body typed[] = SS_TYPED_TABLE(, inspect_strip);
  const ss_dense_shape shape = ((const ss_dense_inspect_arguments *)arguments)->shape;
  *(ss_dense_inspection *)buffers[1] = (ss_dense_inspection){0, 0, 0};
  ss_team_run(ss_tiles(shape.rows, SIDE), typed[shape.scalar], arguments, buffers);
}

static void diagonal_cpu(const void *arguments, void *const *buffers) {
  const ss_dense_diagonal_arguments *task = arguments;
  const ss_dense_shape shape = task->shape;
  for (int64_t place = 0; place < (int64_t)shape.rows * task->size; place++) {
    const int64_t i = place / task->size, j = i - i % task->size + place % task->size;
    ss_scalar_store(shape.scalar, buffers[1], place,
                    j < shape.columns ? ss_scalar_load(shape.scalar, buffers[0], i + j * shape.rows)
                                      : (ss_number){0, 0});
  }
}

static ss_codelet arrange = {.name = "dense_arrange",
                             .colour = 0xaaaaaa,
                             .cpu = arrange_cpu,
                             .cuda = SS_IF_CUDA(ss_dense_arrange_cuda),
                             .teamed = true};
static ss_codelet inspect = {.name = "dense_inspect",
                             .colour = 0x88bb88,
                             .cpu = inspect_cpu,
                             .cuda = SS_IF_CUDA(ss_dense_inspect_cuda),
                             .teamed = true};
static ss_codelet diagonal = {.name = "dense_diagonal",
                              .colour = 0x88bb88,
                              .cpu = diagonal_cpu,
                              .cuda = SS_IF_CUDA(ss_dense_diagonal_cuda),
                              .teamed = true};

starsolve_status ss_dense_arrange_submit(ss_queue queue, ss_arrange_arguments arguments,
                                         ss_slab source, ss_slab target) {
  ss_task *task = ss_task_create(&arrange, &arguments, sizeof arguments, 2);
  ss_task_use(task, target, arguments.in_place ? STARPU_RW : STARPU_W);
  if (!arguments.in_place)
    ss_task_use(task, source, STARPU_R);
  return ss_task_submit(task, queue, (ss_cost){0, 2 * ss_dense_bytes(arguments.shape), 1});
}

starsolve_status ss_dense_inspect_submit(ss_queue queue, ss_dense matrix, bool compares,
                                         ss_slab inspection, ss_slab row_sums) {
  const ss_dense_inspect_arguments arguments = {matrix.shape, compares, row_sums != NULL,
                                                64 * ss_scalar_epsilon(matrix.shape.scalar)};
  ss_task *task = ss_task_create(&inspect, &arguments, sizeof arguments, 3);
  ss_task_use(task, matrix.values, STARPU_R);
  ss_task_use(task, inspection, STARPU_W);
  if (row_sums)
    ss_task_use(task, row_sums, STARPU_W);
  return ss_task_submit(task, queue, (ss_cost){0, 2 * ss_dense_bytes(matrix.shape), 1});
}

starsolve_status ss_dense_diagonal_submit(ss_queue queue, ss_dense matrix, int32_t size,
                                          ss_span target) {
  const ss_dense_diagonal_arguments arguments = {matrix.shape, size};
  ss_task *task = ss_task_create(&diagonal, &arguments, sizeof arguments, 2);
  ss_task_use(task, matrix.values, STARPU_R);
  ss_task_use_span(task, target, STARPU_W);
  return ss_task_submit(task, queue, (ss_cost){0, 64.0 * matrix.shape.rows * size, 1});
}
