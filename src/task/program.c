/* Records submissions, fuses neighbouring tasks into groups, and replays each group as one
 * StarPU task. */
#include "src/task/program.h"

#include "src/base/memory.h"
#include "src/task/launch.h"
#include "src/task/runtime/trace.h"
#include "src/task/step_log.h"

#include <string.h>

/* One StarPU task made of recorded ones, or else a host step. */
typedef struct group {
  struct group *next;
  ss_task *first, *last;
  ss_use *uses;                    /* each slab once */
  int64_t count, capacity, length; /* of the uses, and of the list of tasks */
  double flops, seconds[2];        /* on a core, on a GPU */
  const char *name;
  ss_host_step host;
  alignas(max_align_t) char arguments[];
} group;

struct ss_program {
  ss_sequence *sequence;
  bool fuses;
  group *first, *last;
  ss_slab *awaited; /* by host steps, and used by no task since */
  int64_t awaited_count, awaited_capacity;
};

/* A group's StarPU task has in its tag how many times over it runs. */
static void run(void *buffers[], const group *steps, bool on_gpu) {
  const struct starpu_task *starpu = starpu_task_get_current();
  ss_step_log *log = starpu->callback_func == ss_step_log_retire ? starpu->callback_arg : NULL;
  ss_task_enter(steps->first->queue, on_gpu);
  if (log)
    ss_step_log_mark(log, NULL, on_gpu);
  for (uint64_t turn = 0; turn < starpu->tag_id; turn++)
    for (ss_task *task = steps->first; task; task = task->next) {
      ss_task_run(task, buffers, on_gpu);
      if (log && task->ran)
        ss_step_log_mark(log, task, on_gpu);
    }
  ss_task_leave(on_gpu);
}

static void run_on_cpu(void *buffers[], void *argument) {
  run(buffers, argument, false);
}

static void run_on_cuda(void *buffers[], void *argument) {
  run(buffers, argument, true);
}

static void finish(void *argument) {
  ss_task_finish(((const group *)argument)->first);
}

static void retire(void *sequence) {
  ss_sequence_leave(sequence, 0);
}

static double expected_microseconds(struct starpu_task *starpu, struct starpu_perfmodel_arch *kind,
                                    unsigned implementation) {
  const group *steps = starpu->cl_arg;
  (void)implementation;
  return 1e6 * (double)starpu->tag_id * steps->seconds[kind->devices[0].type != STARPU_CPU_WORKER];
}

static struct starpu_perfmodel model = {
    .type = STARPU_PER_ARCH, .arch_cost_function = expected_microseconds, .symbol = "steps"};

static struct starpu_codelet codelet = {.where = STARPU_CPU | STARPU_CUDA,
                                        .cpu_funcs = {run_on_cpu},
                                        .cuda_funcs = {run_on_cuda},
                                        .cuda_flags = {STARPU_CUDA_ASYNC},
                                        .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                        .model = &model,
                                        .name = "steps",
                                        .color = 0x667788};

starsolve_status ss_program_begin(ss_sequence *sequence, bool fuses, ss_program **program) {
  SS_CHECK(SS_NEW(*program, 1));
  **program = (ss_program){.sequence = sequence, .fuses = fuses};
  sequence->recording = *program;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_program_end(ss_program *program, starsolve_status status) {
  program->sequence->recording = NULL;
  return status;
}

void ss_program_destroy(ss_program *program) {
  while (program && program->first) {
    group *steps = program->first;
    program->first = steps->next;
    while (steps->first) {
      ss_task *task = steps->first;
      steps->first = task->next;
      ss_free(task);
    }
    ss_free(steps->uses);
    ss_free(steps);
  }
  if (program)
    ss_free(program->awaited);
  ss_free(program);
}

static starsolve_status add_group(ss_program *program, size_t size) {
  group *steps = NULL;
  SS_CHECK(SS_ALLOCATE(steps, 1, sizeof *steps + size, true));
  *(program->last ? &program->last->next : &program->first) = steps;
  program->last = steps;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_program_call(ss_sequence *sequence, ss_host_step step, const void *arguments,
                                 size_t size, const ss_slab *awaited, int32_t count) {
  ss_program *program = sequence->recording;
  if (!program)
    return step(arguments, sequence);
  SS_CHECK(ss_memory_grow(&program->awaited, &program->awaited_capacity,
                          program->awaited_count + count, sizeof(ss_slab)));
  for (int32_t i = 0; i < count; i++)
    program->awaited[program->awaited_count++] = awaited[i];
  SS_CHECK(add_group(program, size));
  program->last->host = step;
  memcpy(program->last->arguments, arguments, size);
  return STARSOLVE_SUCCESS;
}

/* Whether the task is the first to need what a host step is slow to give. The steps before it must
 * not wait with it. */
static bool claims_awaited(ss_program *program, const ss_task *task) {
  const int64_t before = program->awaited_count;
  for (int32_t i = 0; i < task->buffers; i++)
    for (int64_t k = program->awaited_count; k-- > 0;)
      if (program->awaited[k] == task->uses[i].slab)
        program->awaited[k] = program->awaited[--program->awaited_count];
  return program->awaited_count < before;
}

static bool is_fusible(const ss_task *task) {
  const ss_place place = task->queue.place;
  return !task->codelet->finish && !ss_pager_of(task->uses, task->buffers) &&
         (place == SS_ON_CUDA || (place == SS_ON_CPU && task->codelet->teamed));
}

static bool may_join(const group *steps, const ss_task *task) {
  return steps && steps->last && is_fusible(steps->last) && is_fusible(task) &&
         steps->last->queue.place == task->queue.place &&
         steps->last->queue.block == task->queue.block;
}

/* A slab that is first written whole needs no value, whatever follows. */
static void merge_use(group *steps, ss_use *use) {
  use->buffer = 0;
  while (use->buffer < steps->count && steps->uses[use->buffer].slab != use->slab)
    use->buffer++;
  ss_use *merged = &steps->uses[use->buffer];
  if (use->buffer == steps->count) {
    *merged = *use;
    steps->count++;
  } else if (merged->mode != STARPU_W) {
    merged->mode = (enum starpu_data_access_mode)(merged->mode | use->mode);
  }
}

starsolve_status ss_program_record(ss_program *program, ss_task *task) {
  starsolve_status status = STARSOLVE_SUCCESS;
  if (claims_awaited(program, task) || !program->fuses || !may_join(program->last, task))
    SS_TRY(add_group(program, 0));
  group *steps = program->last;
  SS_TRY(SS_GROW(steps->uses, steps->capacity, steps->count + task->buffers));
  for (int32_t i = 0; i < task->buffers; i++)
    merge_use(steps, &task->uses[i]);
  for (int32_t on_gpu = 0; on_gpu < 2; on_gpu++)
    steps->seconds[on_gpu] += ss_cost_seconds(task->cost, on_gpu) -
                              (steps->last ? ss_cost_seconds((ss_cost){0, 0, 0}, on_gpu) : 0);
  steps->length++;
  steps->flops += task->cost.flops;
  steps->name = steps->last ? codelet.name : task->codelet->name;
  *(steps->last ? &steps->last->next : &steps->first) = task;
  steps->last = task;
done:
  if (status)
    ss_free(task);
  return status;
}

static starsolve_status submit_group(group *steps, int32_t times) {
  const ss_queue queue = steps->first->queue;
  const bool is_fused = steps->length > 1;
  ss_step_log *log =
      ss_tracing && is_fused ? ss_step_log_create(queue.sequence, times * steps->length) : NULL;
  struct starpu_task *starpu = starpu_task_create();
  starpu->cl = &codelet;
  starpu->name = steps->name;
  starpu->color = is_fused ? codelet.color : steps->first->codelet->colour;
  starpu->cl_arg = starpu->epilogue_callback_arg = steps;
  starpu->epilogue_callback_func = steps->first->codelet->finish ? finish : NULL;
  starpu->callback_func = log ? ss_step_log_retire : retire;
  starpu->callback_arg = log ? (void *)log : queue.sequence;
  starpu->tag_id = (starpu_tag_t)times;
  starpu->flops = times * steps->flops;
  const starsolve_status status =
      ss_task_launch(starpu, steps->uses, (int32_t)steps->count, queue, 0);
  if (status)
    ss_free(log);
  return status;
}

void ss_program_submit(ss_program *program, int32_t times) {
  const group *only = program->first == program->last ? program->first : NULL;
  const int32_t at_once =
      program->fuses && only && only->first && is_fusible(only->first) ? times : 1;
  for (int32_t turn = 0; turn < times; turn += at_once)
    for (group *steps = program->first; steps; steps = steps->next)
      ss_sequence_record(program->sequence, steps->first
                                                ? submit_group(steps, at_once)
                                                : steps->host(steps->arguments, program->sequence));
}

double ss_program_seconds(const ss_program *program) {
  const double host_step = 40e-6; /* about a message */
  const double cores = SS_MAX(ss_runtime_machine()->cpu_workers, 1);
  double seconds = 0;
  for (const group *steps = program->first; steps; steps = steps->next) {
    const bool on_gpu = steps->first && (steps->first->queue.place & SS_ON_CUDA);
    const double delay = ss_cost_seconds((ss_cost){0, 0, 0}, on_gpu);
    seconds += steps->host ? host_step
                           : (steps->seconds[on_gpu] - delay) / (on_gpu ? 1 : cores) +
                                 (steps->next ? delay : 1e-6);
  }
  return seconds;
}
