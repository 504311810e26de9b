/* operator_start: y = (y if it adds) + (x in the rows of the identity); start.h has the buffers. */
#include "codelets/operator/start.h"

#include "codelets/operator/operator.h"
#include "src/task/parallel.h"

#include <string.h>

typedef struct {
  ss_start_arguments task;
  int32_t parts;
  void *y;
  const void *x;
  const uint32_t *mask;
  double dots[SS_MOST_PARTS];
} start;

static void start_part(void *argument, int32_t part) {
  start *work = argument;
  const starsolve_scalar scalar = work->task.scalar;
  const int64_t rows = work->task.rows, words = (rows + 31) / 32, size = ss_scalar_size(scalar);
  const int64_t first = words * part / work->parts, last = words * (part + 1) / work->parts;
  double dot = 0;
  if (!work->task.adds && first < last)
    memset((char *)work->y + 32 * first * size, 0,
           (size_t)(((last == words ? rows : 32 * last) - 32 * first) * size));
  for (int64_t word = first; work->mask && word < last; word++)
    for (uint32_t bits = work->mask[word]; bits; bits &= bits - 1) {
      const int64_t i = 32 * word + __builtin_ctz(bits);
      const double x = ss_scalar_load(scalar, work->x, i).real;
      ss_scalar_store(scalar, work->y, i,
                      (ss_number){ss_scalar_load(scalar, work->y, i).real + x, 0});
      dot += x * x;
    }
  work->dots[part] = dot;
}

static void start_cpu(const void *arguments, void *const *buffers) {
  const ss_start_arguments *task = arguments;
  start work = {.task = *task,
                .parts = ss_parallel_parts((double)(task->rows * ss_scalar_size(task->scalar))),
                .y = buffers[0],
                .x = task->has_identity ? buffers[1] : NULL,
                .mask = task->has_identity ? buffers[2] : NULL};
  ss_number dot = {0, 0};
  ss_parallel_for(work.parts, start_part, &work);
  for (int32_t part = 0; part < work.parts; part++)
    dot.real += work.dots[part];
  if (task->gives_dot)
    *(ss_number *)buffers[task->has_identity ? 3 : 1] = dot;
}

static ss_codelet codelet = {.name = "operator_start",
                             .colour = 0x99bbee,
                             .cpu = start_cpu,
                             .cuda = SS_IF_CUDA(ss_start_cuda),
                             .teamed = true};

starsolve_status ss_start_submit(ss_queue queue, starsolve_scalar scalar, int64_t rows, bool adds,
                                 ss_span y, ss_span x, ss_slab mask, const ss_span *dot) {
  if (adds && !mask && !dot)
    return STARSOLVE_SUCCESS;
  const ss_start_arguments arguments = {scalar, rows, adds, mask != NULL, dot != NULL, false};
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 4);
  ss_task_use_span(task, y, adds ? STARPU_RW : STARPU_W);
  if (mask) {
    ss_task_use_span(task, x, STARPU_R);
    ss_task_use(task, mask, STARPU_R);
  }
  if (dot)
    ss_task_use_span(task, *dot, STARPU_W);
  return ss_task_submit(task, queue, (ss_cost){0, (double)(rows * ss_scalar_size(scalar)), 1});
}
