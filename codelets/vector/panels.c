/* Submits the tasks that work on panels, and runs their CPU kernels in parallel. */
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

_Static_assert((int)SS_MOST_TERMS <= (int)SS_PASS_SUMS, "a pass has a sum for each dot product");

void ss_panels_sum(const void *arguments, void *const *buffers, int64_t column,
                   ss_pass_kernel kernel, bool seeks_maximum, ss_number sums[SS_PASS_SUMS]) {
  const ss_panel_shape *shape = arguments;
  void *columns[SS_MOST_TERMS + 1];
  for (int32_t k = 0; k < shape->count; k++)
    columns[k] = (char *)buffers[k] + column * shape->strides[k] * ss_scalar_size(shape->scalar);
  ss_pass_run(kernel, (ss_pass){shape->scalar, shape->rows, 1, SS_PASS_SUMS, sums, seeks_maximum},
              arguments, columns);
}
