/* dots: d(k, j) = the sum over i of conj(x(k)(i, j)) y(i, j), in double precision.
 * Buffers: y (R), each x (R), d (W). */
#include "codelets/vector/panels.h"

#define SS_TEMPLATE "codelets/vector/dots_cpu.h"
#include "codelets/common/instantiate.h"

static void dots_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel kernels[] = SS_TYPED_TABLE(, dots);
  const ss_panel_shape *shape = arguments;
  const starsolve_scalar wide = ss_scalar_is_complex(shape->scalar) ? STARSOLVE_C64 : STARSOLVE_F64;
  for (int64_t j = 0; j < shape->columns; j++) {
    ss_number sums[SS_PASS_SUMS];
    ss_panels_sum(shape, buffers, j, kernels[shape->scalar], false, sums);
    for (int32_t k = 0; k + 1 < shape->count; k++)
      ss_scalar_store(wide, buffers[shape->count], k * shape->columns + j, sums[k]);
  }
}

static ss_codelet codelet = {.name = "dots",
                             .colour = 0xddbb99,
                             .cpu = dots_cpu,
                             .cuda = SS_IF_CUDA(ss_dots_cuda),
                             .teamed = true};

starsolve_status ss_panel_dots_submit(ss_queue queue, ss_extent extent, int32_t terms,
                                      const ss_panel *x, ss_panel y, ss_span dots) {
  ss_panel panels[SS_MOST_TERMS + 1] = {y};
  for (int32_t k = 0; k < terms; k++)
    panels[k + 1] = x[k];
  const ss_panel_shape shape = ss_panel_shape_of(extent, terms + 1, panels);
  return ss_panels_submit_sums(queue, &codelet, &shape, sizeof shape, panels, dots);
}
