/* collect: x(order(i), :) = scales(order(i)) conj(work(i, :)), or += to refine, over the pivots of
 * every sweep. The order, the scales and the conjugation are each optional.
 * Buffers: the order, the scales, each sweep's first pivot (R), x (W or RW), the sweeps' work (R).
 */
#include "codelets/triangular/triangular.h"

#define SS_TEMPLATE "codelets/triangular/collect_cpu.h"
#include "codelets/common/instantiate.h"

static void collect_cpu(const void *arguments, void *const *buffers) {
  static void (*const typed[])(const ss_collect_arguments *, void *const *) =
      SS_TYPED_TABLE(, collect);
  const ss_collect_arguments *task = arguments;
  typed[task->scalar](task, buffers);
}

static ss_codelet codelet = {
    .name = "collect", .colour = 0xc8a2c8, .cpu = collect_cpu, .cuda = SS_IF_CUDA(ss_collect_cuda)};

starsolve_status ss_collect_submit(ss_queue queue, const ss_collect_arguments *arguments,
                                   bool whole, const ss_slab *slabs, const ss_slab *work) {
  ss_task *task =
      ss_task_create(&codelet, arguments, sizeof *arguments, SS_COLLECT_WORK + arguments->sweeps);
  ss_task_use_all(task, slabs, SS_COLLECT_SOLUTION, STARPU_R);
  ss_task_use(task, slabs[SS_COLLECT_SOLUTION], whole && !arguments->add ? STARPU_W : STARPU_RW);
  ss_task_use_all(task, work, arguments->sweeps, STARPU_R);
  const int64_t values = arguments->columns.rows * arguments->columns.count;
  return ss_task_submit(task, queue,
                        (ss_cost){0, 3 * (double)(values * ss_scalar_size(arguments->scalar)), 1});
}
