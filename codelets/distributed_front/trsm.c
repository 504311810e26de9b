/* below: the triangular solve  L21 = A21 R11^-H S,  in place, for a slice below a factored
 * diagonal block. The slice gets a copy of the block's pivot records, with its own largest
 * entries.
 * Buffers: the diagonal block of each side (R), the slice of each side (RW). */
#include "codelets/common/blas.h"
#include "codelets/distributed_front/distributed_front.h"
#include "codelets/front/kernels.h"
#include "src/base/memory.h"

#include <string.h>

#define SS_TEMPLATE "codelets/distributed_front/trsm_cpu.h"
#include "codelets/common/instantiate.h"

static void trsm_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(const ss_trsm_arguments *, void *const *) = SS_TYPED_TABLE(, trsm);
  const ss_trsm_arguments *task = arguments;
  typed[task->common.scalar](task, buffers);
}

static ss_codelet codelet = {.name = "below",
                             .colour = 0xe76f51,
                             .cpu = trsm_cpu,
                             .cuda = SS_IF_CUDA(ss_trsm_cuda),
                             .urgent = true,
                             .skip = ss_factor_skip};

starsolve_status ss_trsm_submit(ss_queue queue, const ss_trsm_arguments *arguments,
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
