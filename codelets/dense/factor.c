/* load: panel k = its part of A.                      Buffers: A (R), the panel (W).
 * factor: panel k = L L^H, or P^T L U.                Buffers: the panel (RW), LU's workspace (W).
 * update: panel j -= L(:,k) L(j,k)^H, or likewise with U(k,j) = L(k,k)^-1 P A(k,j).
 *                                                     Buffers: panel k (R), panel j (RW).
 * measure: asks cuSOLVER for the size of that workspace. It has no buffers. */
#include "codelets/dense/panels.h"
#include "src/base/memory.h"

typedef struct {
  ss_panel_job *job;
  int32_t k, j;
} step;

static starsolve_status load(const void *arguments, void *const *buffers,
                             ss_device_worker *worker) {
  const step *task = arguments;
  const ss_panels panels = task->job->panels;
  const ss_tile matrix = ss_tile_packed(panels.scalar, panels.n, panels.n, buffers[0]);
  const ss_tile columns = ss_tile_columns(matrix, task->k * panels.width, panels.width);
  return ss_tile_kernels_for(worker, panels.scalar)
      ->copy(worker, false, ss_tile_below(columns, ss_panel_top(panels, task->k)),
             ss_panel_tile(panels, task->k, buffers[1]));
}

static starsolve_status factor(const void *arguments, void *const *buffers,
                               ss_device_worker *worker) {
  const step *task = arguments;
  const ss_panels panels = task->job->panels;
  return ss_tile_kernels_for(worker, panels.scalar)
      ->factor(worker, panels.pivoted, ss_panel_lower(panels, task->k, buffers[0]),
               ss_panel_pivots(panels, task->k, buffers[0]),
               worker && panels.pivoted ? buffers[1] : NULL, &task->job->reports[task->k]);
}

static starsolve_status update(const void *arguments, void *const *buffers,
                               ss_device_worker *worker) {
  const step *task = arguments;
  const ss_panels panels = task->job->panels;
  const ss_tile_kernels *kernels = ss_tile_kernels_for(worker, panels.scalar);
  const ss_tile target = ss_panel_tile(panels, task->j, buffers[1]);
  if (panels.pivoted)
    return ss_panel_eliminate(worker, panels, task->k, buffers[0],
                              ss_tile_below(target, task->k * panels.width));
  const ss_tile source =
      ss_tile_below(ss_panel_tile(panels, task->k, buffers[0]), (task->j - task->k) * panels.width);
  const ss_tile top = ss_tile_rows(source, 0, target.columns);
  SS_CHECK(kernels->herk(worker, top, ss_tile_rows(target, 0, top.rows)));
  return kernels->multiply(worker, (ss_tile_product){SS_AS_IS, SS_AS_ADJOINT, -1, 1,
                                                     ss_tile_below(source, top.rows), top,
                                                     ss_tile_below(target, top.rows)});
}

static void load_cpu(const void *arguments, void *const *buffers) {
  load(arguments, buffers, NULL);
}

static void factor_cpu(const void *arguments, void *const *buffers) {
  factor(arguments, buffers, NULL);
}

static void update_cpu(const void *arguments, void *const *buffers) {
  update(arguments, buffers, NULL);
}

static bool has_failed(const void *arguments) {
  return ((const step *)arguments)->job->failed_panel >= 0;
}

static void read_report(const void *arguments) {
  const step *task = arguments;
  if (task->job->reports[task->k].failed >= 0)
    task->job->failed_panel = task->k;
}

static ss_codelet loading = {.name = "dense_load",
                             .colour = 0xbbbbbb,
                             .cpu = load_cpu,
                             .cuda = SS_IF_CUDA(load),
                             .skip = has_failed};
static ss_codelet factoring = {.name = "dense_factor",
                               .colour = 0xe63946,
                               .cpu = factor_cpu,
                               .cuda = SS_IF_CUDA(factor),
                               .urgent = true,
                               .skip = has_failed,
                               .finish = read_report};
static ss_codelet looking_ahead = {.name = "dense_look_ahead",
                                   .colour = 0xf4a261,
                                   .cpu = update_cpu,
                                   .cuda = SS_IF_CUDA(update),
                                   .urgent = true,
                                   .skip = has_failed};
static ss_codelet updating = {.name = "dense_update",
                              .colour = 0x457b9d,
                              .cpu = update_cpu,
                              .cuda = SS_IF_CUDA(update),
                              .skip = has_failed};

starsolve_status ss_panel_load_submit(ss_queue queue, ss_panel_job *job, int32_t k,
                                      ss_slab matrix) {
  ss_task *task = ss_task_create(&loading, &(step){job, k, k}, sizeof(step), 2);
  ss_task_use(task, matrix, STARPU_R);
  ss_task_use(task, job->slabs[k], STARPU_W);
  return ss_task_submit(task, queue, (ss_cost){0, 2 * (double)ss_panel_bytes(job->panels, k), 1});
}

starsolve_status ss_panel_factor_submit(ss_queue queue, ss_panel_job *job, int32_t k) {
  const ss_panels panels = job->panels;
  const double width = ss_panel_tile(panels, k, NULL).columns, rows = panels.n - k * panels.width;
  const double flops = width * width * (rows - (panels.pivoted ? 1 : 2) * width / 3);
  ss_task *task = ss_task_create(&factoring, &(step){job, k, k}, sizeof(step), 2);
  ss_task_use(task, job->slabs[k], STARPU_RW);
  if (panels.pivoted && (queue.place & SS_ON_CUDA))
    ss_task_use(task, job->workspace, STARPU_W);
  return ss_task_submit(task, queue,
                        (ss_cost){flops * ss_scalar_flops(panels.scalar),
                                  2 * (double)ss_panel_bytes(panels, k),
                                  width / (panels.pivoted ? 2 : 8)});
}

starsolve_status ss_panel_update_submit(ss_queue queue, ss_panel_job *job, int32_t k, int32_t j) {
  const ss_panels panels = job->panels;
  const ss_tile target = ss_panel_tile(panels, j, NULL);
  const double rows =
      panels.pivoted ? panels.n - (k + 0.5) * panels.width : target.rows - target.columns / 2.0;
  ss_task *task =
      ss_task_create(j == k + 1 ? &looking_ahead : &updating, &(step){job, k, j}, sizeof(step), 2);
  ss_task_use(task, job->slabs[k], STARPU_R);
  ss_task_use(task, job->slabs[j], STARPU_RW);
  return ss_task_submit(
      task, queue,
      (ss_cost){2 * rows * target.columns * panels.width * ss_scalar_flops(panels.scalar),
                3 * rows * panels.width * (double)ss_scalar_size(panels.scalar),
                panels.pivoted ? 8 : 2});
}

typedef struct {
  ss_panels panels;
  int64_t *bytes;
} question;

static starsolve_status measure(const void *arguments, void *const *buffers,
                                ss_device_worker *worker) {
  starsolve_status (*const ask)(ss_device_worker *, ss_tile, int64_t *) =
      SS_IF_CUDA(ss_tile_cuda_workspace);
  const question *task = arguments;
  (void)buffers;
  for (int32_t k = 0; SS_DEVICE_SUPPORT && k < ss_panel_count(task->panels); k++) {
    int64_t bytes = 0;
    ss_tile panel = ss_panel_tile(task->panels, k, NULL);
    panel.rows -= k * task->panels.width;
    SS_CHECK(ask(worker, panel, &bytes));
    *task->bytes = SS_MAX(*task->bytes, bytes);
  }
  return STARSOLVE_SUCCESS;
}

static ss_codelet measuring = {.name = "dense_measure", .colour = 0xdddddd, .cuda = measure};

starsolve_status ss_panel_measure_submit(ss_sequence *sequence, ss_panels panels, int64_t *bytes) {
  return ss_task_submit(ss_task_create(&measuring, &(question){panels, bytes}, sizeof(question), 0),
                        (ss_queue){sequence, SS_ON_CUDA, 0, 0}, (ss_cost){0, 0, 1});
}
