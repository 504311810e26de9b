/* solve: x = L^-H L^-1 b, or x = U^-1 L^-1 P b; or one half of that, or its adjoint or transpose.
 * To refine, that is done in b and added to x.
 * Buffers: b (R, or RW to refine), x (W, or RW to refine), the panels (R). */
#include "codelets/dense/panels.h"

typedef struct {
  ss_panels panels;
  ss_panel_solving how;
} solving;

starsolve_status ss_panel_eliminate(ss_device_worker *worker, ss_panels panels, int32_t k,
                                    void *slab, ss_tile b) {
  const ss_tile_kernels *kernels = ss_tile_kernels_for(worker, panels.scalar);
  const ss_tile l = ss_panel_lower(panels, k, slab), top = ss_tile_rows(b, 0, l.columns);
  if (panels.pivoted)
    SS_CHECK(kernels->swap(worker, false, ss_panel_pivots(panels, k, slab), l.columns, b));
  SS_CHECK(kernels->trsm(worker, panels.pivoted ? SS_BY_UNIT_LOWER : SS_BY_LOWER, l, top));
  return kernels->multiply(worker,
                           (ss_tile_product){SS_AS_IS, SS_AS_IS, -1, 1, ss_tile_below(l, top.rows),
                                             top, ss_tile_below(b, top.rows)});
}

/* The adjoint of that. */
static starsolve_status substitute_back(ss_device_worker *worker, ss_panels panels, int32_t k,
                                        void *slab, ss_tile b) {
  const ss_tile_kernels *kernels = ss_tile_kernels_for(worker, panels.scalar);
  const ss_tile l = ss_panel_lower(panels, k, slab), top = ss_tile_rows(b, 0, l.columns);
  SS_CHECK(kernels->multiply(worker, (ss_tile_product){SS_AS_ADJOINT, SS_AS_IS, -1, 1,
                                                       ss_tile_below(l, top.rows),
                                                       ss_tile_below(b, top.rows), top}));
  if (!panels.pivoted)
    return kernels->trsm(worker, SS_BY_LOWER_ADJOINT, l, top);
  SS_CHECK(kernels->trsm(worker, SS_BY_UNIT_LOWER_ADJOINT, l, top));
  return kernels->swap(worker, true, ss_panel_pivots(panels, k, slab), l.columns, b);
}

/* Panel k's share of U^-1 x, or of U^-H x. */
static starsolve_status solve_upper(ss_device_worker *worker, ss_panels panels, int32_t k,
                                    bool adjoint, void *slab, ss_tile x) {
  const ss_tile_kernels *kernels = ss_tile_kernels_for(worker, panels.scalar);
  const int32_t first = k * panels.width;
  const ss_tile u = ss_panel_lower(panels, k, slab), own = ss_tile_rows(x, first, u.columns);
  const ss_tile above = ss_tile_rows(ss_panel_tile(panels, k, slab), 0, first);
  const ss_tile earlier = ss_tile_rows(x, 0, first);
  if (adjoint) {
    SS_CHECK(kernels->multiply(
        worker, (ss_tile_product){SS_AS_ADJOINT, SS_AS_IS, -1, 1, above, earlier, own}));
    return kernels->trsm(worker, SS_BY_UPPER_ADJOINT, u, own);
  }
  SS_CHECK(kernels->trsm(worker, SS_BY_UPPER, u, own));
  return kernels->multiply(worker,
                           (ss_tile_product){SS_AS_IS, SS_AS_IS, -1, 1, above, own, earlier});
}

/* Multiplies x by one half of the inverse, or by its adjoint. */
static starsolve_status sweep(ss_device_worker *worker, ss_panels panels, bool upper, bool adjoint,
                              void *const *slabs, ss_tile x) {
  const int32_t count = ss_panel_count(panels);
  const bool backward = upper != adjoint;
  for (int32_t turn = 0; turn < count; turn++) {
    const int32_t k = backward ? count - 1 - turn : turn;
    if (upper && panels.pivoted)
      SS_CHECK(solve_upper(worker, panels, k, adjoint, slabs[k], x));
    else
      SS_CHECK((backward ? substitute_back : ss_panel_eliminate)(
          worker, panels, k, slabs[k], ss_tile_below(x, k * panels.width)));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status solve(const void *arguments, void *const *buffers,
                              ss_device_worker *worker) {
  const ss_panels panels = ((const solving *)arguments)->panels;
  const ss_panel_solving how = ((const solving *)arguments)->how;
  const ss_tile_kernels *kernels = ss_tile_kernels_for(worker, panels.scalar);
  const ss_tile b = ss_tile_packed(panels.scalar, panels.n, how.columns, buffers[0]);
  const ss_tile x = ss_tile_packed(panels.scalar, panels.n, how.columns, buffers[1]);
  const ss_tile work = how.add ? b : x;
  const bool adjoint = how.form != SS_AS_IS;
  if (!how.add)
    SS_CHECK(kernels->copy(worker, false, b, x));
  if (how.form == SS_AS_TRANSPOSE)
    SS_CHECK(kernels->conjugate(worker, work));
  if (adjoint ? how.upper : how.lower)
    SS_CHECK(sweep(worker, panels, adjoint, adjoint, buffers + 2, work));
  if (adjoint ? how.lower : how.upper)
    SS_CHECK(sweep(worker, panels, !adjoint, adjoint, buffers + 2, work));
  if (how.form == SS_AS_TRANSPOSE)
    SS_CHECK(kernels->conjugate(worker, work));
  return how.add ? kernels->copy(worker, true, b, x) : STARSOLVE_SUCCESS;
}

static void solve_cpu(const void *arguments, void *const *buffers) {
  solve(arguments, buffers, NULL);
}

static ss_codelet codelet = {.name = "dense_solve",
                             .colour = 0x9b5de5,
                             .cpu = solve_cpu,
                             .cuda = SS_IF_CUDA(solve),
                             .teamed = true};

starsolve_status ss_panel_solve_submit(ss_queue queue, const ss_panel_job *job,
                                       ss_panel_solving how, ss_span b, ss_span x) {
  const ss_panels panels = job->panels;
  const int32_t count = ss_panel_count(panels);
  const double values = (double)panels.n * panels.n;
  ss_task *task = ss_task_create(&codelet, &(solving){panels, how}, sizeof(solving), 2 + count);
  ss_task_use_span(task, b, how.add ? STARPU_RW : STARPU_R);
  ss_task_use_span(task, x, how.add ? STARPU_RW : STARPU_W);
  ss_task_use_all(task, job->slabs, count, STARPU_R);
  return ss_task_submit(task, queue,
                        (ss_cost){2 * values * how.columns * ss_scalar_flops(panels.scalar),
                                  values * (double)ss_scalar_size(panels.scalar), 10.0 * count});
}
