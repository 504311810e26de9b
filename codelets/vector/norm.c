/* norm: for each column of x, the sum of its magnitudes, their maximum, or the sum of their squares
 * in the three parts of terms.h.
 * Buffers: x (R), SS_NORM_SUMS doubles for each column (W). */
#include "codelets/vector/panels.h"

#define SS_TEMPLATE "codelets/vector/norm_cpu.h"
#include "codelets/common/instantiate.h"

static void norm_cpu(const void *arguments, void *const *buffers) {
  static const ss_pass_kernel of_squares[] = SS_TYPED_TABLE(, add_squares);
  static const ss_pass_kernel of_magnitudes[] = SS_TYPED_TABLE(, add_magnitudes);
  static const ss_pass_kernel of_greatest[] = SS_TYPED_TABLE(, find_greatest);
  const ss_norm_arguments *task = arguments;
  const bool seeks_maximum = task->norm == STARSOLVE_NORM_INFINITY;
  const ss_pass_kernel *kernels = seeks_maximum                    ? of_greatest
                                  : task->norm == STARSOLVE_NORM_1 ? of_magnitudes
                                                                   : of_squares;
  for (int64_t j = 0; j < task->shape.columns; j++) {
    ss_number sums[SS_PASS_SUMS];
    ss_panels_sum(task, buffers, j, kernels[task->shape.scalar], seeks_maximum, sums);
    for (int32_t k = 0; k < SS_NORM_SUMS; k++)
      ((double *)buffers[1])[j * SS_NORM_SUMS + k] =
          seeks_maximum ? sums[k].imaginary : sums[k].real;
  }
}

static ss_codelet codelet = {.name = "norm",
                             .colour = 0xdd99bb,
                             .cpu = norm_cpu,
                             .cuda = SS_IF_CUDA(ss_norm_cuda),
                             .teamed = true};

starsolve_status ss_panel_norm_submit(ss_queue queue, ss_extent extent, starsolve_norm norm,
                                      ss_panel x, ss_span sums) {
  const ss_norm_arguments arguments = {ss_panel_shape_of(extent, 1, &x), norm};
  return ss_panels_submit_sums(queue, &codelet, &arguments.shape, sizeof arguments, &x, sums);
}

/* The root of large scale^2 + middle + small / scale^2. Beside a large part, the small one is
 * negligible. */
double ss_norm_of_sums(starsolve_norm norm, const double *sums) {
  const double scale = SS_SQUARES_SCALE, middle = sums[SS_SQUARES_MIDDLE];
  if (norm == STARSOLVE_NORM_1 || norm == STARSOLVE_NORM_INFINITY)
    return sums[0];
  if (sums[SS_SQUARES_LARGE] != 0)
    return sqrt(sums[SS_SQUARES_LARGE] + middle / scale / scale) * scale;
  if (middle != 0)
    return sqrt(middle + sums[SS_SQUARES_SMALL] / scale / scale);
  return sqrt(sums[SS_SQUARES_SMALL]) / scale;
}
