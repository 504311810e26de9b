/* solve: x = L^-H L^-1 b, or x = U^-1 L^-1 P b. To refine, that is done in b and added to x.
 * Buffers: b (R, or RW to refine), x (W, or RW to refine), the panels (R). */
#include "codelets/dense/panels.h"

typedef struct {
  ss_panels panels;
  int32_t columns;
  bool add;
} solving;

starsolve_status ss_panel_eliminate(ss_device_worker *worker, ss_panels panels, int32_t k,
                                    void *slab, ss_tile b) {
  const ss_tile_kernels *kernels = ss_tile_kernels_for(worker, panels.scalar);
  const ss_tile l = ss_panel_lower(panels, k, slab), top = ss_tile_rows(b, 0, l.columns);
  if (panels.pivoted)
    SS_CHECK(kernels->swap(worker, ss_panel_pivots(panels, k, slab), l.columns, b));
  SS_CHECK(kernels->divide(worker, panels.pivoted ? SS_BY_UNIT_LOWER : SS_BY_LOWER, l, top));
  return kernels->multiply(worker,
                           (ss_tile_product){SS_AS_IS, SS_AS_IS, -1, 1, ss_tile_below(l, top.rows),
                                             top, ss_tile_below(b, top.rows)});
}

static starsolve_status substitute_back(ss_device_worker *worker, ss_panels panels, int32_t k,
                                        void *slab, ss_tile x) {
  const ss_tile_kernels *kernels = ss_tile_kernels_for(worker, panels.scalar);
  const int32_t first = k * panels.width;
  const ss_tile l = ss_panel_lower(panels, k, slab), own = ss_tile_rows(x, first, l.columns);
  if (panels.pivoted) {
    const ss_tile above = ss_tile_rows(ss_panel_tile(panels, k, slab), 0, first);
    SS_CHECK(kernels->divide(worker, SS_BY_UPPER, l, own));
    return kernels->multiply(worker, (ss_tile_product){SS_AS_IS, SS_AS_IS, -1, 1, above, own,
                                                       ss_tile_rows(x, 0, first)});
  }
  SS_CHECK(kernels->multiply(worker, (ss_tile_product){SS_AS_ADJOINT, SS_AS_IS, -1, 1,
                                                       ss_tile_below(l, own.rows),
                                                       ss_tile_below(x, first + own.rows), own}));
  return kernels->divide(worker, SS_BY_LOWER_ADJOINT, l, own);
}

static starsolve_status solve(const void *arguments, void *const *buffers,
                              ss_device_worker *worker) {
  const solving *task = arguments;
  const ss_panels panels = task->panels;
  const ss_tile_kernels *kernels = ss_tile_kernels_for(worker, panels.scalar);
  const ss_tile b = ss_tile_packed(panels.scalar, panels.n, task->columns, buffers[0]);
  const ss_tile x = ss_tile_packed(panels.scalar, panels.n, task->columns, buffers[1]);
  const ss_tile work = task->add ? b : x;
  if (!task->add)
    SS_CHECK(kernels->copy(worker, false, b, x));
  for (int32_t k = 0; k < ss_panel_count(panels); k++)
    SS_CHECK(ss_panel_eliminate(worker, panels, k, buffers[2 + k],
                                ss_tile_below(work, k * panels.width)));
  for (int32_t k = ss_panel_count(panels) - 1; k >= 0; k--)
    SS_CHECK(substitute_back(worker, panels, k, buffers[2 + k], work));
  return task->add ? kernels->copy(worker, true, b, x) : STARSOLVE_SUCCESS;
}

static void solve_cpu(const void *arguments, void *const *buffers) {
  solve(arguments, buffers, NULL);
}

static ss_codelet codelet = {.name = "dense_solve",
                             .colour = 0x9b5de5,
                             .cpu = solve_cpu,
                             .cuda = SS_IF_CUDA(solve),
                             .teamed = true};

starsolve_status ss_panel_solve_submit(ss_queue queue, const ss_panel_job *job, int32_t columns,
                                       ss_span b, ss_span x, bool add) {
  const ss_panels panels = job->panels;
  const int32_t count = ss_panel_count(panels);
  const double values = (double)panels.n * panels.n;
  ss_task *task =
      ss_task_create(&codelet, &(solving){panels, columns, add}, sizeof(solving), 2 + count);
  ss_task_use_span(task, b, add ? STARPU_RW : STARPU_R);
  ss_task_use_span(task, x, add ? STARPU_RW : STARPU_W);
  ss_task_use_all(task, job->slabs, count, STARPU_R);
  return ss_task_submit(task, queue,
                        (ss_cost){2 * values * columns * ss_scalar_flops(panels.scalar),
                                  values * (double)ss_scalar_size(panels.scalar), 10.0 * count});
}
