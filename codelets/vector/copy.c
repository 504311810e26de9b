/* copy: y = x.
 * Buffers: y (W), x (R). */
#include "codelets/vector/panels.h"

#include <string.h>

static void copy_run(const void *arguments, int64_t count, void *const *at) {
  if (at[0] != at[1])
    memcpy(at[0], at[1],
           (size_t)(count * ss_scalar_size(((const ss_panel_shape *)arguments)->scalar)));
}

static void copy_cpu(const void *arguments, void *const *buffers) {
  ss_panels_run(arguments, buffers, copy_run);
}

static ss_codelet codelet = {.name = "copy",
                             .colour = 0xbbbbbb,
                             .cpu = copy_cpu,
                             .cuda = SS_IF_CUDA(ss_copy_cuda),
                             .teamed = true};

starsolve_status ss_panel_copy_submit(ss_queue queue, ss_extent extent, ss_panel x, ss_panel y) {
  const ss_panel panels[] = {y, x};
  ss_panel_shape shape = ss_panel_shape_of(extent, 2, panels);
  return ss_panels_submit(queue, &codelet, &shape, sizeof shape, panels);
}

starsolve_status ss_copy_submit(ss_queue queue, starsolve_scalar scalar, int64_t count,
                                ss_slab source, ss_slab target) {
  return ss_span_copy_submit(queue, scalar, count, ss_span_of(source), ss_span_of(target));
}
