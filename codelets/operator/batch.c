/* operator: y += the sum over a batch's cells of R' B' f(B R x), and dot += x . that.
 * Buffers: the parameters (R), the cells (R); for each operand its array (R) unless it is strided,
 * and its values (R, or RW for an output) unless it is packed; the dot (RW) if there is one.
 * A task that also starts has the output and the dot as W, and perhaps x and the mask in front. */
#include "codelets/operator/operator.h"
#include "codelets/operator/start.h"
#include "src/task/team.h"

typedef struct {
  const ss_batch *batch;
  bool adds, gives_dot, starts, keeps;
  int64_t rows;
} batch_arguments;

/* Fills in all but the range, and returns the dot or NULL. */
static ss_number *unpack(const batch_arguments *task, void *const *buffers, ss_run *run) {
  const ss_kernel *kernel = &task->batch->engine->kernel;
  buffers += task->keeps ? 2 : 0;
  *run = (ss_run){.adds = task->adds, .parameters = buffers[0], .cells = buffers[1]};
  buffers += 2;
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    const int64_t *strides = task->batch->strides[k];
    ss_operand_data *data =
        k < kernel->input_count ? &run->inputs[k] : &run->outputs[k - kernel->input_count];
    *data = (ss_operand_data){NULL, NULL, strides[0], strides[1], strides[2]};
    if (ss_kernel_operand(kernel, k)->access == SS_INDEXED)
      data->indices = *buffers++;
    data->values = *buffers++;
  }
  return task->gives_dot ? *buffers : NULL;
}

typedef struct {
  const ss_engine *engine;
  const ss_cell_range *ranges;
  ss_run run;
  double dots[SS_MOST_RANGES];
} phase;

static void run_range(void *argument, int32_t part) {
  phase *work = argument;
  const ss_engine *engine = work->engine;
  char *scratch =
      engine->scratch + starpu_worker_get_devid(starpu_worker_get_id()) * engine->scratch_bytes;
  ss_run run = work->run;
  run.first = work->ranges[part].first;
  run.last = work->ranges[part].last;
  work->dots[part] = engine->cpu ? ss_cpu_kernel_run(engine->cpu, &run, scratch)
                                 : ss_interpret(&engine->kernel, engine->recipe, &run, scratch);
}

static void batch_cpu(const void *arguments, void *const *buffers) {
  const ss_batch *batch = ((const batch_arguments *)arguments)->batch;
  phase work;
  ss_number *dot = unpack(arguments, buffers, &work.run);
  work.engine = batch->engine;
  work.run.horizon = batch->ranges[batch->phase_start[batch->phases] - 1].last;
  for (int32_t p = 0; p < batch->phases; p++) {
    const int32_t parts = batch->phase_start[p + 1] - batch->phase_start[p];
    work.ranges = batch->ranges + batch->phase_start[p];
    ss_team_run(parts, run_range, &work);
    for (int32_t part = 0; dot && part < parts; part++)
      dot->real += work.dots[part];
  }
}

/* If the kernel clears y itself, only the rows of the identity are left, and come after it. */
static starsolve_status start_cuda(const batch_arguments *task, const ss_run *run,
                                   void *const *buffers, ss_number *dot, ss_device_worker *worker) {
  const ss_device_function function = SS_IF_CUDA(ss_start_cuda);
  const bool clears = run->clears > 0;
  const ss_start_arguments start = {
      task->batch->engine->kernel.scalar, task->rows, clears, task->keeps, task->gives_dot, clears};
  if (!function)
    return STARSOLVE_ERROR_UNSUPPORTED;
  void *const operands[] = {run->outputs[0].values, task->keeps ? buffers[0] : dot, buffers[1],
                            dot};
  return function(&start, operands, worker);
}

static starsolve_status batch_cuda(const void *arguments, void *const *buffers,
                                   ss_device_worker *worker) {
  const batch_arguments *task = arguments;
  const ss_batch *batch = task->batch;
  const int64_t bytes = task->rows * ss_scalar_size(batch->engine->kernel.scalar);
  ss_run run;
  ss_number *dot = unpack(task, buffers, &run);
  if (task->starts && batch->sweeps &&
      ss_cuda_kernel_can_clear(batch->engine->cuda, run.outputs[0].values, bytes))
    run.clears = task->rows;
  else if (task->starts)
    SS_CHECK(start_cuda(task, &run, buffers, dot, worker));
  for (int32_t r = 0; r < batch->phase_start[batch->phases]; r++) {
    run.first = batch->ranges[r].first;
    run.last = batch->ranges[r].last;
    SS_CHECK(ss_cuda_kernel_launch(batch->engine->cuda, &run, dot, worker));
  }
  return run.clears && task->keeps ? start_cuda(task, &run, buffers, dot, worker)
                                   : STARSOLVE_SUCCESS;
}

static ss_codelet codelet = {.name = "operator",
                             .colour = 0x3377cc,
                             .cpu = batch_cpu,
                             .cuda = SS_DEVICE_SUPPORT ? batch_cuda : NULL,
                             .teamed = true};

starsolve_status ss_batch_submit(ss_queue queue, const ss_batch *batch, bool adds,
                                 const ss_span *values, const ss_span *dot, const ss_start *start) {
  const ss_kernel *kernel = &batch->engine->kernel;
  const int32_t operands = kernel->input_count + kernel->output_count;
  const batch_arguments arguments = {
      batch, adds, dot != NULL, start != NULL, start && start->mask, start ? start->rows : 0};
  const enum starpu_data_access_mode written = start ? STARPU_W : STARPU_RW;
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 5 + 2 * operands);
  if (start && start->mask) {
    ss_task_use_span(task, start->x, STARPU_R);
    ss_task_use(task, start->mask, STARPU_R);
  }
  ss_task_use(task, batch->parameters, STARPU_R);
  ss_task_use(task, batch->cells, STARPU_R);
  for (int32_t k = 0; k < operands; k++) {
    if (batch->arrays[k])
      ss_task_use(task, batch->arrays[k], STARPU_R);
    if (ss_kernel_operand(kernel, k)->access != SS_PACKED)
      ss_task_use_span(task, values[k], k < kernel->input_count ? STARPU_R : written);
  }
  if (dot)
    ss_task_use_span(task, *dot, written);
  queue.place = batch->engine->cuda ? SS_ON_CUDA : SS_ON_CPU;
  return ss_task_submit(task, queue, batch->cost);
}
