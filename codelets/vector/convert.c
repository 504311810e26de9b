/* convert: y = factor x, or y += factor x, where each of x and y is in single or double precision.
 * Buffers: x (R), y (W, or RW to add), optionally the columns' norms (R, or W if it finds them). */
#include "codelets/vector/convert.h"

#include "codelets/common/pass.h"

#include <math.h>

typedef struct {
  const ss_conversion *task;
  int64_t offset;
  double factor;
} column;

/* Its caller gives constant flags, so that each pair of types has a loop of its own. */
static SS_ALWAYS_INLINE void convert_between(column work, const void *x, void *y, int64_t first,
                                             int32_t count, bool from_single, bool to_single) {
  const bool adds = work.task->adds;
#pragma omp simd
  for (int64_t i = first; i < first + count; i++) {
    const double value =
        work.factor * (from_single ? ((const float *)x)[i] : ((const double *)x)[i]);
    if (to_single)
      ((float *)y)[i] = (float)(adds ? ((float *)y)[i] + value : value);
    else
      ((double *)y)[i] = adds ? ((double *)y)[i] + value : value;
  }
}

static void convert_run(const void *arguments, void *const *buffers, int64_t first, int32_t count,
                        ss_number *sums) {
  const column work = *(const column *)arguments;
  const bool from_single = work.task->from_single;
  (void)sums;
  first += work.offset;
  if (from_single == work.task->to_single)
    convert_between(work, buffers[0], buffers[1], first, count, from_single, from_single);
  else if (from_single)
    convert_between(work, buffers[0], buffers[1], first, count, true, false);
  else
    convert_between(work, buffers[0], buffers[1], first, count, false, true);
}

static double largest_magnitude(int64_t count, const double *x) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++)
    largest = fabs(x[i]) > largest ? fabs(x[i]) : largest;
  return largest;
}

static void convert_cpu(const void *arguments, void *const *buffers) {
  const ss_conversion *task = arguments;
  const double *norms = task->normalization == SS_NO_NORM ? NULL : buffers[2];
  if (task->normalization == SS_OVER_NEW_NORM)
    *(double *)buffers[2] = largest_magnitude(task->reals, buffers[0]);
  for (int64_t c = 0; c < task->columns; c++) {
    const column work = {task, c * task->reals, ss_conversion_factor(*task, norms, c)};
    ss_pass_run(convert_run, (ss_pass){STARSOLVE_F64, task->reals, .vectors = 2}, &work, buffers);
  }
}

static ss_codelet codelet = {.name = "convert",
                             .colour = 0xaaaaaa,
                             .cpu = convert_cpu,
                             .cuda = SS_IF_CUDA(ss_convert_cuda),
                             .teamed = true};

starsolve_status ss_convert_submit(ss_queue queue, ss_conversion conversion, ss_span x, ss_span y,
                                   ss_slab norms) {
  ss_task *task = ss_task_create(&codelet, &conversion, sizeof conversion, 3);
  ss_task_use_span(task, x, STARPU_R);
  ss_task_use_span(task, y, conversion.adds ? STARPU_RW : STARPU_W);
  if (norms)
    ss_task_use(task, norms, conversion.normalization == SS_OVER_NEW_NORM ? STARPU_W : STARPU_R);
  return ss_task_submit(task, queue,
                        (ss_cost){0, 16 * (double)(conversion.reals * conversion.columns), 1});
}
