/* below: A21 becomes L21 = A21 R11^-H S, for a slice under a corner that has been factored. The
 * slice gets the corner's notes, whose largest entries then take in its own rows.
 * Buffers: the corner of each side (R), the slice of each side (RW). */
#include "codelets/common/blas.h"
#include "codelets/front/kernels.h"
#include "codelets/grid/grid.h"
#include "src/base/memory.h"

#include <string.h>

#define SS_TEMPLATE "codelets/grid/below_cpu.h"
#include "codelets/common/instantiate.h"

static void below_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(const ss_below_arguments *, void *const *) = SS_TYPED_TABLE(, below);
  const ss_below_arguments *task = arguments;
  typed[task->common.scalar](task, buffers);
}

static ss_codelet codelet = {.name = "below",
                             .colour = 0xe76f51,
                             .cpu = below_cpu,
                             .cuda = SS_IF_CUDA(ss_below_cuda),
                             .urgent = true,
                             .skip = ss_factor_skip};

starsolve_status ss_below_submit(ss_queue queue, const ss_below_arguments *arguments,
                                 const ss_slab *slabs) {
  const starsolve_scalar scalar = arguments->common.scalar;
  const int32_t sides = ss_form_sides(arguments->common.form);
  const double values = (double)sides * arguments->rows * arguments->columns;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, 2 * sides);
  ss_task_use_all(task, slabs, sides, STARPU_R);
  ss_task_use_all(task, slabs + sides, sides, STARPU_RW);
  return ss_task_submit(task, queue,
                        (ss_cost){values * arguments->columns * ss_scalar_flops(scalar),
                                  6 * values * (double)ss_scalar_size(scalar),
                                  2.0 * sides * arguments->columns / SS_STEP});
}
