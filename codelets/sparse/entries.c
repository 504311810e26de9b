/* One pass over the entries of A, whose three buffers come first.
 * sparse_diagonal: the blocks on its diagonal. Buffers: A (R), the blocks (W).
 * sparse_measure: its largest row sum of magnitudes and its sum of squares. Buffers: A (R), the
 *   measures (W); if it keeps the row sums, those (W); if it continues, measures (RW), sums (RW)
 *   and rows (R).
 * sparse_scale: A(i,j) *= factor left(i) right(j). Buffers: A (values RW), then any of rows, left
 *   and right (R). */
#include "codelets/sparse/sparse.h"
#include "src/task/parallel.h"

#include <math.h>
#include <string.h>

/* What the parts of a team share. */
typedef struct pass {
  void (*kernel)(const struct pass *work, ss_range rows, int32_t part);
  const void *task;
  void *const *buffers;
  ss_csr_measures *measures; /* of each part */
  int32_t rows, parts;
} pass;

typedef void (*pass_kernel)(const pass *work, ss_range rows, int32_t part);

#define SS_TEMPLATE "codelets/sparse/entries_cpu.h"
#include "codelets/common/instantiate.h"

static void run_part(void *argument, int32_t part) {
  const pass *work = argument;
  work->kernel(work, ss_csr_part(work->rows, work->buffers[0], work->parts, part), part);
}

/* Returns the number of parts. Each task's arguments start with the shape. */
static int32_t run(const pass_kernel *typed, const void *task, void *const *buffers,
                   ss_csr_measures *measures) {
  const ss_csr_shape shape = *(const ss_csr_shape *)task;
  const int32_t parts = ss_parallel_parts(ss_csr_bytes(shape));
  ss_parallel_for(parts, run_part,
                  &(pass){typed[shape.scalar], task, buffers, measures, shape.rows, parts});
  return parts;
}

static void diagonal_cpu(const void *arguments, void *const *buffers) {
  static const pass_kernel typed[] = SS_TYPED_TABLE(, diagonal);
  run(typed, arguments, buffers, NULL);
}

static void measure_cpu(const void *arguments, void *const *buffers) {
  static const pass_kernel typed[] = SS_TYPED_TABLE(, measure);
  const ss_csr_measure_arguments *task = arguments;
  ss_csr_measures found[SS_MOST_PARTS] = {{0, 0}}, *total = buffers[3];
  const int32_t parts = run(typed, arguments, buffers, found);
  if (!task->continues)
    *total = (ss_csr_measures){0, 0};
  for (int32_t part = 0; part < parts; part++) {
    total->largest_sum = ss_larger_size(total->largest_sum, found[part].largest_sum);
    total->squares += found[part].squares;
  }
}

static void scale_cpu(const void *arguments, void *const *buffers) {
  static const pass_kernel typed[] = SS_TYPED_TABLE(, scale);
  run(typed, arguments, buffers, NULL);
}

static ss_codelet diagonal = {.name = "sparse_diagonal",
                              .colour = 0x99cc99,
                              .cpu = diagonal_cpu,
                              .cuda = SS_IF_CUDA(ss_csr_diagonal_cuda),
                              .teamed = true};
static ss_codelet measure = {.name = "sparse_measure",
                             .colour = 0x88bb88,
                             .cpu = measure_cpu,
                             .cuda = SS_IF_CUDA(ss_csr_measure_cuda),
                             .teamed = true};
static ss_codelet scale = {.name = "sparse_scale",
                           .colour = 0x77bb99,
                           .cpu = scale_cpu,
                           .cuda = SS_IF_CUDA(ss_csr_scale_cuda),
                           .teamed = true};

static ss_cost cost_of(const ss_csr *matrix) {
  return (ss_cost){matrix->shape.nnz, ss_csr_bytes(matrix->shape), 1};
}

starsolve_status ss_csr_diagonal_submit(ss_queue queue, const ss_csr *matrix, int32_t size,
                                        ss_span target) {
  const ss_csr_diagonal_arguments arguments = {matrix->shape, size};
  ss_task *task = ss_task_create(&diagonal, &arguments, sizeof arguments, 4);
  ss_csr_use(task, matrix);
  ss_task_use_span(task, target, STARPU_W);
  return ss_task_submit(task, queue, cost_of(matrix));
}

starsolve_status ss_csr_measure_submit(ss_queue queue, const ss_csr *matrix, double factor,
                                       ss_slab sums, ss_slab rows, ss_slab measures) {
  const ss_csr_measure_arguments arguments = {matrix->shape, factor, sums && !rows, rows != NULL};
  ss_task *task = ss_task_create(&measure, &arguments, sizeof arguments, 6);
  ss_csr_use(task, matrix);
  ss_task_use(task, measures, rows ? STARPU_RW : STARPU_W);
  if (sums)
    ss_task_use(task, sums, rows ? STARPU_RW : STARPU_W);
  if (rows)
    ss_task_use(task, rows, STARPU_R);
  return ss_task_submit(task, queue, cost_of(matrix));
}

ss_task *ss_csr_scale_create(const ss_csr *matrix, ss_number factor, ss_slab rows,
                             const ss_span *left, const ss_span *right) {
  ss_csr_scale_arguments arguments = {matrix->shape, factor, 0, 0, 0};
  int32_t buffers = 3;
  arguments.rows = rows ? buffers++ : 0;
  arguments.left = left ? buffers++ : 0;
  arguments.right = right ? buffers++ : 0;
  ss_task *task = ss_task_create(&scale, &arguments, sizeof arguments, buffers);
  ss_task_use(task, matrix->start, STARPU_R);
  ss_task_use(task, matrix->index, STARPU_R);
  ss_task_use(task, matrix->values, STARPU_RW);
  if (rows)
    ss_task_use(task, rows, STARPU_R);
  if (left)
    ss_task_use_span(task, *left, STARPU_R);
  if (right)
    ss_task_use_span(task, *right, STARPU_R);
  return task;
}

starsolve_status ss_csr_scale_submit(ss_queue queue, const ss_csr *matrix, ss_task *task) {
  return ss_task_submit(task, queue, cost_of(matrix));
}
