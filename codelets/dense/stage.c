/* copy: y = x.  narrow: y = x / p in single precision, where p is the largest |x|, so that nothing
 * overflows or vanishes.  widen: y = s p x in double precision.
 * Buffers: x (R), y (W), and unless it copies, p (W to narrow, R to widen). */
#include "codelets/dense/stage.h"

#include <math.h>
#include <string.h>

static void narrow(int64_t count, const double *x, float *y, double *peak) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++)
    largest = fabs(x[i]) > largest ? fabs(x[i]) : largest;
  const double unit = ss_stage_unit(*peak = largest);
  for (int64_t i = 0; i < count; i++)
    y[i] = (float)(x[i] / unit);
}

static void widen(int64_t count, const float *x, double *y, double scale) {
  for (int64_t i = 0; i < count; i++)
    y[i] = scale * x[i];
}

static void stage_cpu(const void *arguments, void *const *buffers) {
  const ss_stage_arguments *task = arguments;
  if (task->how == SS_STAGING_COPY)
    memcpy(buffers[1], buffers[0], (size_t)task->count);
  else if (task->how == SS_STAGING_NARROW)
    narrow(task->count, buffers[0], buffers[1], buffers[2]);
  else
    widen(task->count, buffers[0], buffers[1], task->scale * ss_stage_unit(*(double *)buffers[2]));
}

static ss_codelet codelet = {
    .name = "stage", .colour = 0xaaaaaa, .cpu = stage_cpu, .cuda = SS_IF_CUDA(ss_stage_cuda)};

starsolve_status ss_stage_submit(ss_queue queue, ss_stage_arguments arguments, ss_span x, ss_span y,
                                 ss_slab peak) {
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 3);
  ss_task_use_span(task, x, STARPU_R);
  ss_task_use_span(task, y, STARPU_W);
  if (peak)
    ss_task_use(task, peak, arguments.how == SS_STAGING_NARROW ? STARPU_W : STARPU_R);
  return ss_task_submit(task, queue, (ss_cost){0, (peak ? 16 : 2) * (double)arguments.count, 1});
}
