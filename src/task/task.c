#include "src/task/task.h"

#include "src/base/memory.h"
#include "src/task/activity.h"
#include "src/task/context.h"
#include "src/task/data/pager.h"
#include "src/task/program.h"
#include "src/task/task_parts.h"
#include "src/task/team.h"
#include "src/task/trace.h"

#include <errno.h>
#include <string.h>

double ss_cost_seconds(ss_cost cost, bool on_gpu) {
  /* Rates of one server core and of one data-centre GPU. Only their ratio places tasks. */
  const double flops_rate = on_gpu ? 3e13 : 3.5e10, bytes_rate = on_gpu ? 1.5e12 : 8e9;
  const double task_delay = on_gpu ? 21e-6 : 9e-6, launch_delay = on_gpu ? 6e-6 : 0;
  return task_delay + launch_delay * cost.launches +
         SS_MAX(cost.flops / flops_rate, cost.bytes / bytes_rate);
}

static double expected_microseconds(struct starpu_task *starpu, struct starpu_perfmodel_arch *kind,
                                    unsigned implementation) {
  const ss_task *task = starpu->cl_arg;
  (void)implementation;
  return 1e6 * ss_cost_seconds(task->cost, kind->devices[0].type != STARPU_CPU_WORKER);
}

void ss_task_enter(ss_queue queue, bool on_gpu) {
  if (queue.place & SS_ON_CPU)
    ss_activity_task_started();
  if (on_gpu)
    return;
  ss_activity_confine_blas();
  ss_team_open(queue.sequence);
}

void ss_task_leave(bool on_gpu) {
  if (!on_gpu)
    ss_team_close();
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
    ss_range_push(codelet->name, codelet->colour);
    ss_sequence_record(
        sequence, ss_device_run(codelet->cuda, codelet->urgent, task->arguments, task->pointers));
    ss_range_pop();
  } else if (codelet->cpu) {
    ss_team_set_name(codelet->name);
    codelet->cpu(task->arguments, task->pointers);
  }
}

static void run(void *buffers[], ss_task *task, bool on_gpu) {
  ss_task_enter(task->queue, on_gpu);
  ss_task_run(task, buffers, on_gpu);
  ss_task_leave(on_gpu);
}

static void run_on_cpu(void *buffers[], void *argument) {
  run(buffers, argument, false);
}

static void run_on_cuda(void *buffers[], void *argument) {
  run(buffers, argument, true);
}

void ss_task_finish(const ss_task *task) {
  if (task->ran && task->codelet->finish && !task->queue.sequence->status)
    task->codelet->finish(task->arguments);
}

/* Runs before the task's dependants are released, so whoever waits for its slabs finds it freed. */
static void finish(void *task) {
  ss_task_finish(task);
  ss_free(task);
}

static void retire(void *sequence) {
  ss_sequence_leave(sequence, starpu_task_get_current()->flops);
}

static void prepare(ss_codelet *codelet) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  if (!codelet->ready) {
    codelet->model.type = STARPU_PER_ARCH;
    codelet->model.arch_cost_function = expected_microseconds;
    codelet->model.symbol = codelet->name;
    codelet->starpu.name = codelet->name;
    codelet->starpu.color = codelet->colour;
    codelet->starpu.model = &codelet->model;
    codelet->starpu.nbuffers = STARPU_VARIABLE_NBUFFERS;
    codelet->starpu.where = STARPU_CPU | (codelet->cuda ? STARPU_CUDA : 0);
    codelet->starpu.cpu_funcs[0] = run_on_cpu;
    codelet->starpu.cuda_funcs[0] = codelet->cuda ? run_on_cuda : NULL;
    codelet->starpu.cuda_flags[0] = STARPU_CUDA_ASYNC;
    codelet->ready = true;
  }
  pthread_mutex_unlock(&mutex);
}

ss_task *ss_task_create(ss_codelet *codelet, const void *arguments, size_t size, int32_t buffers) {
  const size_t padded = (size + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
  ss_task *task = ss_memory_allocate(
      1, sizeof *task + padded + buffers * (sizeof(void *) + sizeof(ss_use)), true);
  if (!task)
    return NULL;
  if (!codelet->ready)
    prepare(codelet);
  task->codelet = codelet;
  task->pointers = (void **)(task->arguments + padded);
  task->uses = (ss_use *)(task->pointers + buffers);
  memcpy(task->arguments, arguments, size);
  return task;
}

void ss_task_use(ss_task *task, ss_slab slab, enum starpu_data_access_mode mode) {
  if (!task)
    return;
  task->uses[task->buffers] = (ss_use){slab, 0, mode, task->buffers};
  task->buffers++;
}

void ss_task_use_span(ss_task *task, ss_span span, enum starpu_data_access_mode mode) {
  if (!task)
    return;
  if (span.partial && mode == STARPU_W)
    mode = STARPU_RW;
  ss_task_use(task, span.slab, mode);
  task->uses[task->buffers - 1].offset = span.offset;
  /* StarPU fetches a slab once for a task, by one of its modes, so they must all be the same. */
  for (int32_t i = 0; i < task->buffers; i++)
    if (task->uses[i].slab == span.slab)
      mode = (enum starpu_data_access_mode)(mode | task->uses[i].mode);
  for (int32_t i = 0; i < task->buffers; i++)
    if (task->uses[i].slab == span.slab)
      task->uses[i].mode = mode;
}

void ss_task_use_all(ss_task *task, const ss_slab *slabs, int32_t count,
                     enum starpu_data_access_mode mode) {
  for (int32_t i = 0; i < count; i++)
    ss_task_use(task, slabs[i], mode);
}

void ss_task_use_token(ss_task *task, ss_slab token, enum starpu_data_access_mode mode) {
  ss_task_use(task, token, mode);
  if (task)
    task->tokens++;
}

int32_t ss_task_clamp_priority(int64_t priority) {
  const int64_t least = starpu_sched_get_min_priority(), most = starpu_sched_get_max_priority();
  return (int32_t)SS_MAX(least, SS_MIN(most, priority));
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
    whole = !ss_slab_promise(uses[i].slab);
  starpu->priority = ss_task_clamp_priority(queue.priority);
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
  starpu->destroy = 0;
  starpu_task_destroy(starpu);
  ss_sequence_leave(queue.sequence, flops);
  return error != -ENOMEM ? SS_ERROR(STARSOLVE_ERROR_DEVICE, "no worker can run the task %s", name)
                          : SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of memory for the task %s", name);
}

starsolve_status ss_task_submit(ss_task *task, ss_queue queue, ss_cost cost) {
  if (!task)
    return STARSOLVE_ERROR_MEMORY;
  if (ss_pager_place(task, &queue.place)) {
    ss_free(task);
    return STARSOLVE_ERROR_MEMORY;
  }
  task->queue = queue;
  task->cost = cost;
  if (queue.sequence->recording)
    return ss_program_record(queue.sequence->recording, task);
  struct starpu_task *starpu = starpu_task_create();
  starpu->cl = &task->codelet->starpu;
  starpu->cl_arg = starpu->epilogue_callback_arg = task;
  starpu->callback_arg = queue.sequence;
  starpu->epilogue_callback_func = finish;
  starpu->callback_func = retire;
  starpu->flops = cost.flops;
  const starsolve_status status =
      ss_task_launch(starpu, task->uses, task->buffers, queue, cost.flops);
  if (status)
    ss_free(task);
  return status;
}
