/* Submits the tasks that work on panels, and runs their CPU kernels in parallel. A sum is split
 * into parts that depend only on its size, so its bits do not depend on the number of cores. */
#include "codelets/vector/panels.h"

#include "src/base/memory.h"
#include "src/task/parallel.h"

ss_panel_shape ss_panel_shape_of(ss_extent extent, int32_t count, const ss_panel *panels) {
  ss_panel_shape shape = {extent.scalar, count, extent.rows, extent.columns, {0}};
  for (int32_t k = 0; k < count; k++)
    shape.strides[k] = panels[k].stride;
  return shape;
}

void ss_panels_make_real(ss_panel_shape *shape) {
  if (!ss_scalar_is_complex(shape->scalar))
    return;
  shape->scalar = ss_scalar_is_single(shape->scalar) ? STARSOLVE_F32 : STARSOLVE_F64;
  shape->rows *= 2;
  for (int32_t k = 0; k < shape->count; k++)
    shape->strides[k] *= 2;
}

starsolve_status ss_panels_submit(ss_queue queue, ss_codelet *codelet, ss_panel_shape *shape,
                                  size_t size, const ss_panel *panels) {
  bool packed = true;
  for (int32_t k = 0; k < shape->count; k++)
    packed &= shape->strides[k] == shape->rows;
  if (packed) {
    shape->rows *= shape->columns;
    shape->columns = 1;
  }
  ss_task *task = ss_task_create(codelet, shape, size, shape->count);
  for (int32_t k = 0; k < shape->count; k++)
    ss_task_use_span(task, panels[k].span, k == 0 ? STARPU_W : STARPU_R);
  const double flops = (double)(shape->rows * shape->columns) * ss_scalar_flops(shape->scalar) * 2 *
                       SS_MAX(shape->count - 2, 0);
  return ss_task_submit(task, queue, (ss_cost){flops, ss_panels_bytes(shape), 1});
}

typedef struct {
  const ss_panel_shape *shape;
  void *const *buffers;
  ss_run_kernel kernel;
  int32_t parts;
} loop;

static void run_part(void *argument, int32_t part) {
  const loop *job = argument;
  const ss_panel_shape *shape = job->shape;
  const int64_t values = shape->rows * shape->columns, size = ss_scalar_size(shape->scalar);
  const int64_t end = ss_parallel_start(values, job->parts, part + 1);
  for (int64_t next = ss_parallel_start(values, job->parts, part); next < end;) {
    const int64_t row = next % shape->rows, column = next / shape->rows;
    const int64_t count = SS_MIN(shape->rows - row, end - next);
    void *at[SS_MOST_TERMS + 1];
    for (int32_t k = 0; k < shape->count; k++)
      at[k] = (char *)job->buffers[k] + (row + column * shape->strides[k]) * size;
    job->kernel(shape, count, at);
    next += count;
  }
}

void ss_panels_run(const void *arguments, void *const *buffers, ss_run_kernel kernel) {
  loop job = {arguments, buffers, kernel, ss_parallel_parts(ss_panels_bytes(arguments))};
  ss_parallel_for(job.parts, run_part, &job);
}

starsolve_status ss_panels_submit_sums(ss_queue queue, ss_codelet *codelet,
                                       const ss_panel_shape *shape, size_t size,
                                       const ss_panel *panels, ss_span sums) {
  ss_task *task = ss_task_create(codelet, shape, size, shape->count + 1);
  for (int32_t k = 0; k < shape->count; k++)
    ss_task_use_span(task, panels[k].span, STARPU_R);
  ss_task_use_span(task, sums, STARPU_W);
  const double flops = (double)(shape->rows * shape->columns) * ss_scalar_flops(shape->scalar) * 2 *
                       SS_MAX(shape->count - 1, 1);
  return ss_task_submit(task, queue,
                        (ss_cost){flops, ss_panels_bytes(shape), (double)shape->columns});
}

typedef struct {
  const ss_panel_shape *shape;
  void *const *buffers;
  int64_t column;
  ss_sum_kernel kernel;
  int32_t parts;
  double (*sums)[SS_MOST_SUMS];
} summation;

static void sum_part(void *argument, int32_t part) {
  const summation *job = argument;
  const ss_panel_shape *shape = job->shape;
  const int64_t size = ss_scalar_size(shape->scalar), chunk = 1024;
  const int64_t end = ss_parallel_start(shape->rows, job->parts, part + 1);
  double sums[SS_MOST_SUMS] = {0};
  for (int64_t row = ss_parallel_start(shape->rows, job->parts, part); row < end; row += chunk) {
    void *at[SS_MOST_TERMS + 1];
    for (int32_t k = 0; k < shape->count; k++)
      at[k] = (char *)job->buffers[k] + (row + job->column * shape->strides[k]) * size;
    job->kernel(shape, SS_MIN(chunk, end - row), at, sums);
  }
  for (int32_t k = 0; k < SS_MOST_SUMS; k++)
    job->sums[part][k] = sums[k];
}

void ss_panels_sum(const void *arguments, void *const *buffers, int64_t column,
                   ss_sum_kernel kernel, bool seeks_maximum, double *sums) {
  const ss_panel_shape *shape = arguments;
  double of_parts[SS_MOST_PARTS][SS_MOST_SUMS];
  summation job = {shape,
                   buffers,
                   column,
                   kernel,
                   ss_parallel_parts((double)(shape->rows * ss_scalar_size(shape->scalar))),
                   of_parts};
  ss_parallel_for(job.parts, sum_part, &job);
  for (int32_t k = 0; k < SS_MOST_SUMS; k++) {
    sums[k] = 0;
    for (int32_t part = 0; part < job.parts; part++)
      sums[k] =
          seeks_maximum ? ss_larger_size(sums[k], of_parts[part][k]) : sums[k] + of_parts[part][k];
  }
}
