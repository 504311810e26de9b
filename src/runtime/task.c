#include "src/runtime/task.h"

#include "src/runtime/activity.h"
#include "src/runtime/context.h"
#include "src/runtime/memory.h"

#include <stdalign.h>
#include <string.h>

struct ss_task {
  const ss_codelet *codelet;
  struct starpu_task *starpu;
  ss_sequence *sequence;
  ss_cost cost;
  bool cores_may_run, ran;
  int32_t buffers, tokens;
  void **pointers;
  alignas(max_align_t) char arguments[];
};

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

/* Finds the addresses and counts the task, unless it need not run. */
static bool begin(ss_task *task, void *buffers[], bool on_gpu) {
  if (task->cores_may_run)
    ss_activity_task_started();
  ss_sequence_record(task->sequence, ss_activity_check_exit());
  if (task->sequence->status || (task->codelet->skip && task->codelet->skip(task->arguments)))
    return false;
  for (int32_t i = 0; i < task->buffers - task->tokens; i++)
    task->pointers[i] = ss_slab_pointer(buffers[i]);
  const bool is_numerical = task->codelet->cpu != NULL;
  task->sequence->tasks[on_gpu] += is_numerical;
  task->sequence->context->tasks[on_gpu] += is_numerical;
  task->ran = true;
  return true;
}

static void run_on_cpu(void *buffers[], void *argument) {
  ss_task *task = argument;
  ss_activity_confine_blas();
  if (begin(task, buffers, false))
    task->codelet->cpu(task->arguments, task->pointers);
}

static void run_on_cuda(void *buffers[], void *argument) {
  ss_task *task = argument;
  if (begin(task, buffers, true))
    ss_sequence_record(task->sequence, ss_device_run(task->codelet->cuda, task->codelet->urgent,
                                                     task->arguments, task->pointers));
}

/* Runs before the task's dependants are released. */
static void finish(void *argument) {
  const ss_task *task = argument;
  if (task->ran && task->codelet->finish && !task->sequence->status)
    task->codelet->finish(task->arguments);
}

static void retire(void *argument) {
  ss_task *task = argument;
  ss_sequence *sequence = task->sequence;
  const double flops = task->cost.flops;
  ss_free(task);
  ss_sequence_leave(sequence, flops);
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
  ss_task *task = ss_memory_allocate(1, sizeof *task + padded + buffers * sizeof(void *), true);
  if (!task)
    return NULL;
  if (!codelet->ready)
    prepare(codelet);
  task->codelet = codelet;
  task->pointers = (void **)(task->arguments + padded);
  memcpy(task->arguments, arguments, size);
  task->starpu = starpu_task_create();
  task->starpu->cl = &codelet->starpu;
  if (buffers > STARPU_NMAXBUFS) {
    /* StarPU frees these two itself. */
    task->starpu->dyn_handles = malloc(buffers * sizeof(ss_slab));
    task->starpu->dyn_modes = malloc(buffers * sizeof *task->starpu->dyn_modes);
  }
  return task;
}

static bool has_room(const ss_task *task, int32_t buffers) {
  return buffers <= STARPU_NMAXBUFS || (task->starpu->dyn_handles && task->starpu->dyn_modes);
}

void ss_task_use(ss_task *task, ss_slab slab, enum starpu_data_access_mode mode) {
  if (!task || !has_room(task, ++task->buffers))
    return;
  struct starpu_task *starpu = task->starpu;
  (starpu->dyn_handles ? starpu->dyn_handles : starpu->handles)[task->buffers - 1] = slab;
  (starpu->dyn_modes ? starpu->dyn_modes : starpu->modes)[task->buffers - 1] = mode;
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

static void restrict_place(struct starpu_task *starpu, ss_place place) {
  const ss_machine *machine = ss_runtime_machine();
  starpu->where =
      (int32_t)((place & SS_ON_CPU ? STARPU_CPU : 0) | (place & SS_ON_CUDA ? STARPU_CUDA : 0));
  if (place == SS_ON_CUDA) {
    starpu->workerids = (uint32_t *)machine->device_workers;
    starpu->workerids_len = SS_LENGTH(machine->device_workers);
  }
}

starsolve_status ss_task_submit(ss_task *task, ss_queue queue, ss_cost cost) {
  if (!task)
    return STARSOLVE_ERROR_MEMORY;
  struct starpu_task *starpu = task->starpu;
  const char *name = task->codelet->name;
  task->sequence = queue.sequence;
  task->cost = cost;
  starpu->nbuffers = task->buffers;
  starpu->cl_arg = starpu->epilogue_callback_arg = starpu->callback_arg = task;
  starpu->epilogue_callback_func = finish;
  starpu->callback_func = retire;
  starpu->flops = cost.flops;
  starpu->priority = ss_task_clamp_priority(queue.priority);
  restrict_place(starpu, queue.place);

  task->cores_may_run = queue.place & SS_ON_CPU;
  ss_sequence_enter(queue.sequence, cost.flops, task->cores_may_run);
  if (task->cores_may_run)
    ss_activity_task_coming();
  const bool whole = has_room(task, task->buffers);
  if (whole && starpu_task_submit(starpu) == 0)
    return STARSOLVE_SUCCESS;
  if (task->cores_may_run)
    ss_activity_task_started();
  starpu->destroy = 0;
  starpu_task_destroy(starpu);
  retire(task);
  return whole ? SS_ERROR(STARSOLVE_ERROR_DEVICE, "no worker can run the task %s", name)
               : SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of memory for the task %s", name);
}
