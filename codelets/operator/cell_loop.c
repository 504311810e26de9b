/* operator: y += the sum over a set of cells of R' B' f(B R x), and dot += x . that. R is the
 * element restriction, B the basis and f the point function.
 *
 * Buffers: the parameters (R), the cells (R); for each operand its array (R) unless it is
 * strided, and its values (R, or RW for an output) unless it is packed; the dot (RW) if there is
 * one. A task that also initializes y has the output and the dot as W, and perhaps x and the
 * mask in front. */
#include "codelets/operator/operator.h"
#include "codelets/operator/start.h"
#include "src/task/parallel.h"

typedef struct {
  const ss_cell_loop *loop;
  bool adds, gives_dot, starts, has_identity;
  int64_t rows;
} loop_arguments;

/* Fills in all but the range, and returns the dot or NULL. */
static ss_number *unpack(const loop_arguments *task, void *const *buffers, ss_run *run) {
  const ss_kernel *kernel = &task->loop->backend->kernel;
  buffers += task->has_identity ? 2 : 0;
  *run = (ss_run){.adds = task->adds, .parameters = buffers[0], .cells = buffers[1]};
  buffers += 2;
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    const int64_t *strides = task->loop->strides[k];
    ss_operand_data *data =
        k < kernel->input_count ? &run->inputs[k] : &run->outputs[k - kernel->input_count];
    *data = (ss_operand_data){NULL, NULL, strides[0], strides[1], strides[2]};
    if (ss_operand_at(kernel, k)->access == SS_INDEXED)
      data->indices = *buffers++;
    data->values = *buffers++;
  }
  return task->gives_dot ? *buffers : NULL;
}

typedef struct {
  const ss_kernel_backend *backend;
  const ss_cell_range *ranges;
  ss_run run;
  double dots[SS_MOST_RANGES];
} phase;

static void run_range(void *argument, int32_t part) {
  phase *work = argument;
  const ss_kernel_backend *backend = work->backend;
  char *scratch =
      backend->scratch + starpu_worker_get_devid(starpu_worker_get_id()) * backend->scratch_bytes;
  ss_run run = work->run;
  run.first = work->ranges[part].first;
  run.last = work->ranges[part].last;
  work->dots[part] = backend->cpu
                         ? ss_cpu_kernel_run(backend->cpu, &run, scratch)
                         : ss_interpret(&backend->kernel, backend->qfunction, &run, scratch);
}

static void loop_cpu(const void *arguments, void *const *buffers) {
  const ss_cell_loop *loop = ((const loop_arguments *)arguments)->loop;
  phase work;
  ss_number *dot = unpack(arguments, buffers, &work.run);
  work.backend = loop->backend;
  work.run.prefetch_end = loop->ranges[loop->phase_start[loop->phases] - 1].last;
  for (int32_t p = 0; p < loop->phases; p++) {
    const int32_t parts = loop->phase_start[p + 1] - loop->phase_start[p];
    work.ranges = loop->ranges + loop->phase_start[p];
    ss_parallel_for(parts, run_range, &work);
    for (int32_t part = 0; dot && part < parts; part++)
      dot->real += work.dots[part];
  }
}

/* If the kernel clears y itself, only the rows of the identity are left, and come after it. */
static starsolve_status start_cuda(const loop_arguments *task, const ss_run *run,
                                   void *const *buffers, ss_number *dot, ss_device_worker *worker) {
  const ss_device_function function = SS_IF_CUDA(ss_start_cuda);
  const bool clears = run->clears > 0;
  const ss_start_arguments start = {task->loop->backend->kernel.scalar,
                                    task->rows,
                                    clears,
                                    task->has_identity,
                                    task->gives_dot,
                                    clears};
  if (!function)
    return STARSOLVE_ERROR_UNSUPPORTED;
  void *const operands[] = {run->outputs[0].values, task->has_identity ? buffers[0] : dot,
                            buffers[1], dot};
  return function(&start, operands, worker);
}

static starsolve_status loop_cuda(const void *arguments, void *const *buffers,
                                  ss_device_worker *worker) {
  const loop_arguments *task = arguments;
  const ss_cell_loop *loop = task->loop;
  const int64_t bytes = task->rows * ss_scalar_size(loop->backend->kernel.scalar);
  ss_run run;
  ss_number *dot = unpack(task, buffers, &run);
  if (task->starts && loop->ascending &&
      ss_cuda_kernel_can_clear(loop->backend->cuda, run.outputs[0].values, bytes))
    run.clears = task->rows;
  else if (task->starts)
    SS_CHECK(start_cuda(task, &run, buffers, dot, worker));
  for (int32_t r = 0; r < loop->phase_start[loop->phases]; r++) {
    run.first = loop->ranges[r].first;
    run.last = loop->ranges[r].last;
    SS_CHECK(ss_cuda_kernel_launch(loop->backend->cuda, &run, dot, worker));
  }
  return run.clears && task->has_identity ? start_cuda(task, &run, buffers, dot, worker)
                                          : STARSOLVE_SUCCESS;
}

static ss_codelet codelet = {.name = "operator",
                             .colour = 0x3377cc,
                             .cpu = loop_cpu,
                             .cuda = SS_DEVICE_SUPPORT ? loop_cuda : NULL,
                             .teamed = true};

starsolve_status ss_cell_loop_submit(ss_queue queue, const ss_cell_loop *loop, bool adds,
                                     const ss_span *values, const ss_span *dot,
                                     const ss_start *start) {
  const ss_kernel *kernel = &loop->backend->kernel;
  const int32_t operands = kernel->input_count + kernel->output_count;
  const loop_arguments arguments = {
      loop, adds, dot != NULL, start != NULL, start && start->mask, start ? start->rows : 0};
  const enum starpu_data_access_mode written = start ? STARPU_W : STARPU_RW;
  ss_task *task = ss_task_create(&codelet, &arguments, sizeof arguments, 5 + 2 * operands);
  if (start && start->mask) {
    ss_task_use_span(task, start->x, STARPU_R);
    ss_task_use(task, start->mask, STARPU_R);
  }
  ss_task_use(task, loop->parameters, STARPU_R);
  ss_task_use(task, loop->cells, STARPU_R);
  for (int32_t k = 0; k < operands; k++) {
    if (loop->arrays[k])
      ss_task_use(task, loop->arrays[k], STARPU_R);
    if (ss_operand_at(kernel, k)->access != SS_PACKED)
      ss_task_use_span(task, values[k], k < kernel->input_count ? STARPU_R : written);
  }
  if (dot)
    ss_task_use_span(task, *dot, written);
  queue.place = loop->backend->cuda ? SS_ON_CUDA : SS_ON_CPU;
  return ss_task_submit(task, queue, loop->cost);
}
