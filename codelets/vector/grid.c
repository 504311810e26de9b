#include "codelets/vector/grid.h"

#include "src/base/memory.h"
#include "src/task/parallel.h"

ss_grid ss_grid_of(ss_extent extent, int32_t count, const ss_panel *panels) {
  ss_grid grid = {extent.scalar, count, extent.rows, extent.columns, {0}};
  for (int32_t k = 0; k < count; k++)
    grid.strides[k] = panels[k].stride;
  return grid;
}

void ss_grid_make_real(ss_grid *grid) {
  if (!ss_scalar_is_complex(grid->scalar))
    return;
  grid->scalar = ss_scalar_is_single(grid->scalar) ? STARSOLVE_F32 : STARSOLVE_F64;
  grid->rows *= 2;
  for (int32_t k = 0; k < grid->panels; k++)
    grid->strides[k] *= 2;
}

starsolve_status ss_grid_submit(ss_queue queue, ss_codelet *codelet, ss_grid *grid, size_t size,
                                const ss_panel *panels) {
  bool packed = true;
  for (int32_t k = 0; k < grid->panels; k++)
    packed &= grid->strides[k] == grid->rows;
  if (packed) {
    grid->rows *= grid->columns;
    grid->columns = 1;
  }
  ss_task *task = ss_task_create(codelet, grid, size, grid->panels);
  for (int32_t k = 0; k < grid->panels; k++)
    ss_task_use_span(task, panels[k].span, k == 0 ? STARPU_W : STARPU_R);
  const double flops = (double)(grid->rows * grid->columns) * ss_scalar_flops(grid->scalar) * 2 *
                       SS_MAX(grid->panels - 2, 0);
  return ss_task_submit(task, queue, (ss_cost){flops, ss_grid_bytes(grid), 1});
}

typedef struct {
  const ss_grid *grid;
  void *const *buffers;
  ss_run_kernel kernel;
  int32_t parts;
} loop;

static void run_part(void *argument, int32_t part) {
  const loop *job = argument;
  const ss_grid *grid = job->grid;
  const int64_t values = grid->rows * grid->columns, size = ss_scalar_size(grid->scalar);
  const int64_t end = ss_parallel_start(values, job->parts, part + 1);
  for (int64_t next = ss_parallel_start(values, job->parts, part); next < end;) {
    const int64_t row = next % grid->rows, column = next / grid->rows;
    const int64_t count = SS_MIN(grid->rows - row, end - next);
    void *at[SS_MOST_TERMS + 1];
    for (int32_t k = 0; k < grid->panels; k++)
      at[k] = (char *)job->buffers[k] + (row + column * grid->strides[k]) * size;
    job->kernel(grid, count, at);
    next += count;
  }
}

void ss_grid_run(const void *arguments, void *const *buffers, ss_run_kernel kernel) {
  loop job = {arguments, buffers, kernel, ss_parallel_parts(ss_grid_bytes(arguments))};
  ss_parallel_for(job.parts, run_part, &job);
}

starsolve_status ss_grid_submit_sums(ss_queue queue, ss_codelet *codelet, const ss_grid *grid,
                                     size_t size, const ss_panel *panels, ss_span sums) {
  ss_task *task = ss_task_create(codelet, grid, size, grid->panels + 1);
  for (int32_t k = 0; k < grid->panels; k++)
    ss_task_use_span(task, panels[k].span, STARPU_R);
  ss_task_use_span(task, sums, STARPU_W);
  const double flops = (double)(grid->rows * grid->columns) * ss_scalar_flops(grid->scalar) * 2 *
                       SS_MAX(grid->panels - 1, 1);
  return ss_task_submit(task, queue, (ss_cost){flops, ss_grid_bytes(grid), (double)grid->columns});
}

typedef struct {
  const ss_grid *grid;
  void *const *buffers;
  int64_t column;
  ss_sum_kernel kernel;
  int32_t parts;
  double (*sums)[SS_MOST_SUMS];
} summation;

static void sum_part(void *argument, int32_t part) {
  const summation *job = argument;
  const ss_grid *grid = job->grid;
  const int64_t size = ss_scalar_size(grid->scalar), piece = 1024;
  const int64_t end = ss_parallel_start(grid->rows, job->parts, part + 1);
  double sums[SS_MOST_SUMS] = {0};
  for (int64_t row = ss_parallel_start(grid->rows, job->parts, part); row < end; row += piece) {
    void *at[SS_MOST_TERMS + 1];
    for (int32_t k = 0; k < grid->panels; k++)
      at[k] = (char *)job->buffers[k] + (row + job->column * grid->strides[k]) * size;
    job->kernel(grid, SS_MIN(piece, end - row), at, sums);
  }
  for (int32_t k = 0; k < SS_MOST_SUMS; k++)
    job->sums[part][k] = sums[k];
}

void ss_grid_sum(const void *arguments, void *const *buffers, int64_t column, ss_sum_kernel kernel,
                 bool seeks_maximum, double *sums) {
  const ss_grid *grid = arguments;
  double of_parts[SS_MOST_PARTS][SS_MOST_SUMS];
  summation job = {grid,
                   buffers,
                   column,
                   kernel,
                   ss_parallel_parts((double)(grid->rows * ss_scalar_size(grid->scalar))),
                   of_parts};
  ss_parallel_for(job.parts, sum_part, &job);
  for (int32_t k = 0; k < SS_MOST_SUMS; k++) {
    sums[k] = 0;
    for (int32_t part = 0; part < job.parts; part++)
      sums[k] =
          seeks_maximum ? ss_greater(sums[k], of_parts[part][k]) : sums[k] + of_parts[part][k];
  }
}
