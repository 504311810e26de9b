/* Chooses the workers of a dense factorization and the width of its panels, from its cost. */
#include "src/base/memory.h"
#include "src/direct/dense/factor.h"

double ss_dense_factor_flops(ss_panels panels) {
  const double n = panels.n;
  const double flops = panels.pivoted ? n * (n - 1) * (4 * n + 1) : n * (n + 1) * (2 * n + 1);
  return flops / 6 * ss_scalar_flops(panels.scalar);
}

double ss_dense_factor_bytes(ss_dense_plan plan) {
  double bytes = 0;
  for (int32_t k = 0; k < ss_panel_count(plan.panels); k++)
    bytes += (double)ss_pool_rounded(ss_panel_bytes(plan.panels, k));
  return bytes + (ss_dense_has_workspace(plan) ? (double)ss_panel_bytes(plan.panels, 0) : 0);
}

/* Wide panels make BLAS efficient, and narrow ones give more tasks to more workers. */
static ss_dense_plan plan_at(ss_place place, ss_panels panels, const ss_options *options) {
  const int32_t unit = 64, cores = SS_MAX(ss_runtime_machine()->cpu_workers, 1);
  int32_t width = SS_MAX(128, SS_MIN(panels.n / (4 * cores), 384));
  if (place & SS_ON_CUDA)
    width = place == SS_ON_CUDA && panels.n > 12000 ? 1024 : 512;
  if (options->panel_width != SS_AUTO)
    width = options->panel_width;
  panels.width = (width + unit - 1) / unit * unit;
  return (ss_dense_plan){panels, place};
}

/* The GPU must be faster, counting the upload of the matrix, and have enough memory. */
static bool prefers_gpu(const starsolve_matrix *matrix, ss_dense_plan plan) {
  const double upload_rate = 1e10, libraries = 2e8, n = plan.panels.n;
  const double missing = ss_dense_missing_on_device(matrix);
  const ss_cost cost = {ss_dense_factor_flops(plan.panels), 3 * matrix->bytes,
                        100 + n / (plan.panels.pivoted ? 2 : 8)};
  const double cores = SS_MIN(ss_runtime_machine()->cpu_workers, 1 + n / 512);
  return ss_cost_seconds(cost, true) + missing / upload_rate <
             ss_cost_seconds(cost, false) / cores &&
         missing + ss_dense_factor_bytes(plan) + libraries <= (double)ss_device_free_bytes();
}

starsolve_status ss_dense_make_plan(const starsolve_matrix *matrix, const ss_options *options,
                                    bool pivoted, ss_dense_plan *plan) {
  const ss_panels panels = {matrix->scalar, (int32_t)matrix->rows.own, 0, pivoted};
  ss_place place = SS_ON_CPU;
  SS_CHECK(ss_context_allowed_place(options, &place));
  if (place == SS_ON_ANY && options->placement == SS_PLACEMENT_AUTO)
    place = prefers_gpu(matrix, plan_at(SS_ON_CUDA, panels, options)) ? SS_ON_CUDA : SS_ON_CPU;
  *plan = plan_at(place, panels, options);
  return STARSOLVE_SUCCESS;
}
