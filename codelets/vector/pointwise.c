/* pointwise: w(i) = x(i) y(i), x(i) / y(i), or 1 / conj(x(i)).
 * Buffers: w (W), x (R), y (R). */
#include "codelets/vector/panels.h"

#define SS_TEMPLATE "codelets/vector/pointwise_cpu.h"
#include "codelets/common/instantiate.h"

static void pointwise_cpu(const void *arguments, void *const *buffers) {
  static const ss_run_kernel kernels[][SS_SCALAR_TABLE] = {
      SS_TYPED_TABLE(, multiply), SS_TYPED_TABLE(, divide), SS_TYPED_TABLE(, invert_conjugate)};
  const ss_pointwise_arguments *task = arguments;
  ss_panels_run(task, buffers, kernels[task->operation][task->shape.scalar]);
}

static ss_codelet codelet = {.name = "pointwise",
                             .colour = 0x99ddbb,
                             .cpu = pointwise_cpu,
                             .cuda = SS_IF_CUDA(ss_pointwise_cuda),
                             .teamed = true};

starsolve_status ss_panel_pointwise_submit(ss_queue queue, ss_extent extent, ss_pointwise operation,
                                           ss_panel x, ss_panel y, ss_panel w) {
  const ss_panel panels[] = {w, x, y};
  ss_pointwise_arguments arguments = {ss_panel_shape_of(extent, 3, panels), operation};
  return ss_panels_submit(queue, &codelet, &arguments.shape, sizeof arguments, panels);
}
