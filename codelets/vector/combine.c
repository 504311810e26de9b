/* combine: w = a(0) x(0) + a(1) x(1) + ...
 * Buffers: w (W), each x (R). */
#include "codelets/vector/panels.h"
#include "src/base/memory.h"

#define SS_TEMPLATE "codelets/vector/combine_cpu.h"
#include "codelets/common/instantiate.h"

static void combine_cpu(const void *arguments, void *const *buffers) {
  static const ss_run_kernel kernels[] = SS_TYPED_TABLE(, combine);
  ss_panels_run(arguments, buffers, kernels[((const ss_panel_shape *)arguments)->scalar]);
}

static ss_codelet codelet = {.name = "combine",
                             .colour = 0x99bbdd,
                             .cpu = combine_cpu,
                             .cuda = SS_IF_CUDA(ss_combine_cuda),
                             .teamed = true};

starsolve_status ss_panel_combine_submit(ss_queue queue, ss_extent extent, int32_t terms,
                                         const ss_number *a, const ss_panel *x, ss_panel w) {
  ss_combine_arguments arguments = {0};
  ss_panel panels[SS_MOST_TERMS + 1] = {w};
  int32_t kept = 0;
  bool are_real = true;
  for (int32_t k = 0; k < terms; k++) {
    if (a[k].real == 0 && a[k].imaginary == 0)
      continue;
    are_real &= a[k].imaginary == 0;
    arguments.a[kept++] = a[k];
    panels[kept] = x[k];
  }
  if (kept == 0)
    return ss_panel_fill_submit(queue, extent, (ss_number){0, 0}, w);
  arguments.shape = ss_panel_shape_of(extent, kept + 1, panels);
  if (are_real)
    ss_panels_make_real(&arguments.shape);
  return ss_panels_submit(queue, &codelet, &arguments.shape, sizeof arguments, panels);
}
