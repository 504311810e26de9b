/* Builds a task from a codelet, its arguments and its slabs, and submits or records it. */
#include "src/task/task.h"

#include "src/base/memory.h"
#include "src/task/launch.h"
#include "src/task/program.h"

#include <string.h>

static double expected_microseconds(struct starpu_task *starpu, struct starpu_perfmodel_arch *kind,
                                    unsigned implementation) {
  const ss_task *task = starpu->cl_arg;
  (void)implementation;
  return 1e6 * ss_cost_seconds(task->cost, kind->devices[0].type != STARPU_CPU_WORKER);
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

/* Keeps a task with paged slabs to one kind of worker: a core if they do not fit the arena. */
static starsolve_status place_paged(const ss_task *task, ss_place *place) {
  const ss_pager *pager = ss_pager_of(task->uses, task->buffers);
  if (!pager || *place == SS_ON_CPU)
    return STARSOLVE_SUCCESS;
  const int64_t bytes = ss_pager_count_bytes(task->uses, task->buffers);
  *place = bytes <= ss_pager_bytes(pager) && task->codelet->cuda ? SS_ON_CUDA : SS_ON_CPU;
  if (*place == SS_ON_CUDA || (task->codelet->cpu && ss_runtime_machine()->cpu_workers > 0))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the task %s needs %lld bytes, but the GPU has room for %lld, and StarPU has no "
                  "CPU worker to take it",
                  task->codelet->name, (long long)bytes, (long long)ss_pager_bytes(pager));
}

starsolve_status ss_task_submit(ss_task *task, ss_queue queue, ss_cost cost) {
  if (!task)
    return STARSOLVE_ERROR_MEMORY;
  if (place_paged(task, &queue.place)) {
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
