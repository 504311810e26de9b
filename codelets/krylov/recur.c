/* recur: one step of a method's scalar recurrences.
 * Buffers: state (RW), sums (R), with a basis its table (RW).
 *
 * total: the first block's sums += those of the others, in order.
 * Buffers: the first block's sums (RW), each other's (R). */
#include "codelets/krylov/krylov.h"
#include "codelets/krylov/recurrence.h"

typedef struct {
  ss_recur_arguments task;
  const ss_recurrence *recurrence;
} recur_call;

static void recur_cpu(const void *arguments, void *const *buffers) {
  const recur_call *call = arguments;
  if (ss_recurrence_is_due(call->task, buffers[0]))
    call->recurrence->cpu(call->task, buffers[0], buffers[1],
                          call->task.restart ? buffers[2] : NULL);
}

static starsolve_status recur_cuda(const void *arguments, void *const *buffers,
                                   ss_device_worker *worker) {
  const recur_call *call = arguments;
  return call->recurrence->cuda(&call->task, buffers, worker);
}

static void total_cpu(const void *arguments, void *const *buffers) {
  const ss_total_arguments *task = arguments;
  ss_number *sums = buffers[0];
  for (int32_t block = 1; block < task->blocks; block++)
    for (int32_t k = 0; k < task->count; k++)
      sums[k] = ss_plus(sums[k], ((const ss_number *)buffers[block])[k]);
}

static ss_codelet recur = {
    .name = "recur", .colour = 0xcc9933, .cpu = recur_cpu, .cuda = recur_cuda, .teamed = true};
static ss_codelet total = {.name = "total",
                           .colour = 0xccaa66,
                           .cpu = total_cpu,
                           .cuda = SS_IF_CUDA(ss_total_cuda),
                           .teamed = true};

starsolve_status ss_recur_submit(ss_queue queue, const ss_recurrence *recurrence,
                                 ss_recur_arguments arguments, ss_slab state, ss_slab sums,
                                 ss_slab table) {
  ss_task *task =
      ss_task_create(&recur, &(recur_call){arguments, recurrence}, sizeof(recur_call), 3);
  ss_task_use(task, state, STARPU_RW);
  ss_task_use(task, sums, STARPU_R);
  if (table)
    ss_task_use(task, table, STARPU_RW);
  return ss_task_submit(task, queue, (ss_cost){0, 0, 1});
}

starsolve_status ss_total_submit(ss_queue queue, const ss_slab *sums, int32_t blocks,
                                 int32_t count) {
  ss_task *task = ss_task_create(&total, &(ss_total_arguments){blocks, count},
                                 sizeof(ss_total_arguments), blocks);
  ss_task_use(task, sums[0], STARPU_RW);
  ss_task_use_all(task, sums + 1, blocks - 1, STARPU_R);
  return ss_task_submit(task, queue, (ss_cost){0, 0, 1});
}
