/* Hands a task to StarPU with its buffers, workers and priority, and runs its codelet on the
 * worker that StarPU picks. */
#include "src/task/launch.h"

#include "src/base/range.h"
#include "src/task/context.h"
#include "src/task/parallel.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/trace.h"

#include <errno.h>
#include <stdlib.h>

void ss_task_enter(ss_queue queue, bool on_gpu) {
  if (queue.place & SS_ON_CPU)
    ss_activity_task_started();
  if (on_gpu)
    return;
  ss_activity_confine_blas();
  ss_parallel_begin(queue.sequence, SS_TEAM_PERSISTENT);
}

void ss_task_leave(bool on_gpu) {
  if (!on_gpu)
    ss_parallel_end();
}

void ss_task_run(ss_task *task, void *const *buffers, bool on_gpu) {
  ss_sequence *sequence = task->queue.sequence;
  const ss_codelet *codelet = task->codelet;
  ss_sequence_record(sequence, ss_activity_check_exit());
  task->ran = !sequence->status && !(codelet->skip && codelet->skip(task->arguments));
  if (!task->ran)
    return;
  for (int32_t i = 0; i < task->buffers - task->tokens; i++)
    task->pointers[i] =
        (char *)ss_slab_pointer(buffers[task->uses[i].buffer]) + task->uses[i].offset;
  const bool is_numerical = codelet->cpu != NULL;
  sequence->tasks[on_gpu] += is_numerical;
  sequence->context->tasks[on_gpu] += is_numerical;
  if (on_gpu) {
    ss_nvtx_push(codelet->name, codelet->colour);
    ss_sequence_record(
        sequence, ss_device_run(codelet->cuda, codelet->urgent, task->arguments, task->pointers));
    ss_nvtx_pop();
  } else if (codelet->cpu) {
    ss_parallel_set_name(codelet->name);
    codelet->cpu(task->arguments, task->pointers);
  }
}

void ss_task_finish(const ss_task *task) {
  if (task->ran && task->codelet->finish && !task->queue.sequence->status)
    task->codelet->finish(task->arguments);
}

/* -1 unless the tasks are bound to a GPU. */
static int32_t device_of(ss_queue queue) {
  const int32_t devices = SS_MAX(SS_MIN(ss_runtime_machine()->devices, SS_MOST_DEVICES), 1);
  return queue.place == SS_ON_CUDA ? queue.block % devices : -1;
}

static void restrict_place(struct starpu_task *starpu, ss_queue queue) {
  const ss_machine *machine = ss_runtime_machine();
  starpu->where = (int32_t)((queue.place & SS_ON_CPU ? STARPU_CPU : 0) |
                            (queue.place & SS_ON_CUDA ? STARPU_CUDA : 0));
  if (queue.place == SS_ON_CUDA) {
    const int32_t device = device_of(queue);
    starpu->workerids = (uint32_t *)machine->device_workers[device];
    starpu->workerids_len = SS_LENGTH(machine->device_workers[device]);
  }
}

static bool give_buffers(struct starpu_task *starpu, const ss_use *uses, int32_t count) {
  if (count > STARPU_NMAXBUFS) {
    /* StarPU frees these two itself. */
    starpu->dyn_handles = malloc(count * sizeof(ss_slab));
    starpu->dyn_modes = malloc(count * sizeof *starpu->dyn_modes);
    if (!starpu->dyn_handles || !starpu->dyn_modes)
      return false;
  }
  starpu->nbuffers = count;
  for (int32_t i = 0; i < count; i++) {
    (starpu->dyn_handles ? starpu->dyn_handles : starpu->handles)[i] = uses[i].slab;
    (starpu->dyn_modes ? starpu->dyn_modes : starpu->modes)[i] = uses[i].mode;
  }
  return true;
}

starsolve_status ss_task_launch(struct starpu_task *starpu, const ss_use *uses, int32_t count,
                                ss_queue queue, double flops) {
  const char *name = starpu->name ? starpu->name : starpu->cl->name;
  const bool cores_may_run = queue.place & SS_ON_CPU;
  bool whole = give_buffers(starpu, uses, count);
  for (int32_t i = 0; i < count && whole; i++)
    whole = !ss_slab_preallocate(uses[i].slab);
  starpu->priority = ss_clamp_priority(queue.priority);
  restrict_place(starpu, queue);
  ss_sequence_enter(queue.sequence, flops, cores_may_run);
  if (cores_may_run)
    ss_activity_task_coming();
  for (int32_t i = 0; i < count && whole; i++)
    ss_slab_note_use(uses[i].slab, queue.place == SS_ON_CUDA, uses[i].mode);
  const int error = whole ? ss_pager_submit(starpu, uses, count, device_of(queue)) : -ENOMEM;
  if (!error)
    return STARSOLVE_SUCCESS;
  if (cores_may_run)
    ss_activity_task_started();
  ss_task_abandon(starpu);
  ss_sequence_leave(queue.sequence, flops);
  return error != -ENOMEM ? SS_ERROR(STARSOLVE_ERROR_DEVICE, "no worker can run the task %s", name)
                          : SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of memory for the task %s", name);
}
