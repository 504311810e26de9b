/* substitute: the part of a block substitution that lies between two stages of large blocks.
 *   z_i = the sweeps' result                                for the stage before,
 *   z_i = H_i^-H G_i^-1 (scaled b_i - sum of B_ij z_j)      for each small block G_i H_i^H in turn,
 *   next_i = b_i - (sum of B_ij z_j) unscaled               for the stage after.
 * Buffers: the tables (6, R), B's values (R), b (R), z (W or RW), next (W), the small blocks'
 * factor (R), the sweeps' work (R). */
#include "codelets/blocks/blocks.h"
#include "codelets/common/blas.h"

#include <string.h>

#define SS_TEMPLATE "codelets/blocks/substitute_cpu.h"
#include "codelets/common/instantiate.h"

static void take_sweeps(const ss_substitute_arguments *task, void *const *buffers) {
  const int64_t row_bytes = task->columns.count * ss_scalar_size(task->scalar);
  for (int32_t s = 0; s < task->sweeps; s++)
    memcpy((char *)buffers[SS_SUBSTITUTE_SOLUTION] + task->first_pivot[s] * row_bytes,
           buffers[ss_substitute_first_work(task) + s],
           (size_t)((task->first_pivot[s + 1] - task->first_pivot[s]) * row_bytes));
}

static void substitute_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(const ss_substitute_arguments *, void *const *) =
      SS_TYPED_TABLE(, substitute);
  const ss_substitute_arguments *task = arguments;
  void (*const kernel)(const ss_substitute_arguments *, void *const *) = typed[task->scalar];
  take_sweeps(task, buffers);
  kernel(task, buffers);
}

static ss_codelet codelet = {.name = "substitute",
                             .colour = 0xd45bd0,
                             .cpu = substitute_cpu,
                             .cuda = SS_IF_CUDA(ss_substitute_cuda)};

starsolve_status ss_substitute_submit(ss_queue queue, const ss_substitute_arguments *arguments,
                                      int32_t couplings, const ss_slab *slabs,
                                      const ss_slab *inputs) {
  const int32_t count = ss_substitute_first_work(arguments) + arguments->sweeps;
  ss_task *task = ss_task_create(&codelet, arguments, sizeof *arguments, count);
  ss_task_use_all(task, slabs, SS_SUBSTITUTE_SOLUTION, STARPU_R);
  ss_task_use(task, slabs[SS_SUBSTITUTE_SOLUTION], arguments->is_first ? STARPU_W : STARPU_RW);
  ss_task_use(task, slabs[SS_SUBSTITUTE_NEXT], STARPU_W);
  ss_task_use_all(task, inputs, count - SS_SUBSTITUTE_FACTOR, STARPU_R);
  const double levels_a_launch = 6;
  const double terms =
      arguments->columns.count *
      (couplings + 2.0 * ss_range_size(arguments->small.rows) + ss_range_size(arguments->next));
  return ss_task_submit(task, queue,
                        (ss_cost){2 * terms * ss_scalar_flops(arguments->scalar),
                                  terms * (8 + 2 * (double)ss_scalar_size(arguments->scalar)),
                                  4 + arguments->small.levels / levels_a_launch});
}
