#include "src/task/jobs.h"

#include "src/base/memory.h"
#include "src/task/activity.h"
#include "src/task/context.h"
#include "src/task/task.h"
#include "src/task/trace.h"

#include <sched.h>

struct ss_jobs {
  ss_sequence sequence;
  int32_t workers; /* 0: everything runs on the calling thread */
};

typedef struct {
  ss_jobs *jobs;
  ss_job job;
  void *argument;
} spawned;

/* Shared by the caller of a loop and the workers it invites, who may come after it has ended. */
typedef struct {
  ss_jobs *jobs;
  ss_loop_body body;
  void *argument;
  int32_t count;
  atomic_int next, finished, references, status;
} loop;

static void run_spawned(void *buffers[], void *argument) {
  const spawned *work = argument;
  (void)buffers;
  ss_activity_task_started();
  ss_sequence_record(&work->jobs->sequence, work->job(work->jobs, work->argument));
}

static void retire(void *argument) {
  spawned *work = argument;
  ss_sequence *sequence = &work->jobs->sequence;
  ss_free(work);
  ss_sequence_leave(sequence, 0);
}

/* Without a cost model, the dm schedulers give a job to the worker that has the fewest. */
static struct starpu_codelet codelet = {
    .where = STARPU_CPU, .cpu_funcs = {run_spawned}, .name = "job", .color = 0x999999};

/* A pale colour of the name's own: jobs prepare, and the strong colours are the arithmetic's. */
static uint32_t colour_of(const char *name) {
  uint32_t hash = 2166136261U;
  for (; *name; name++)
    hash = (hash ^ (unsigned char)*name) * 16777619U;
  return 0x707070 + (hash >> 8 & 0x7f7f7f);
}

static bool submit(const char *name, int64_t priority, spawned work) {
  spawned *copy = NULL;
  if (work.jobs->workers == 0 || SS_NEW(copy, 1))
    return false;
  *copy = work;
  struct starpu_task *task = starpu_task_create();
  task->cl = &codelet;
  task->name = name;
  task->color = ss_tracing && name ? colour_of(name) : 0;
  task->cl_arg = task->callback_arg = copy;
  task->callback_func = retire;
  task->priority = ss_task_clamp_priority(priority);
  ss_sequence_enter(&work.jobs->sequence, 0, true);
  ss_activity_task_coming();
  if (starpu_task_submit(task) == 0)
    return true;
  ss_activity_task_started();
  task->destroy = 0;
  starpu_task_destroy(task);
  retire(copy);
  return false;
}

void ss_jobs_spawn(ss_jobs *jobs, const char *name, int64_t weight, ss_job job, void *argument) {
  if (!submit(name, SS_MIN(weight, INT32_MAX - 1), (spawned){jobs, job, argument}))
    ss_sequence_record(&jobs->sequence, job(jobs, argument));
}

starsolve_status ss_jobs_run(starsolve_context *context, const char *phase, bool parallel,
                             ss_job job, void *argument) {
  const int32_t workers = ss_runtime_machine()->cpu_workers;
  parallel = parallel && workers > 1 && ss_runtime_machine()->tasks_may_submit;
  ss_jobs jobs = {.workers = parallel ? workers : 0};
  ss_sequence_init(&jobs.sequence, context);
  ss_jobs_spawn(&jobs, phase ? phase : ss_phase_name(), INT32_MAX, job, argument);
  const starsolve_status status = ss_sequence_wait(&jobs.sequence, phase);
  ss_sequence_close(&jobs.sequence);
  return status;
}

static void take_turns(loop *shared) {
  for (int32_t index = shared->next++; index < shared->count; index = shared->next++) {
    const starsolve_status status = shared->body(shared->argument, index);
    if (status) {
      ss_sequence_record(&shared->jobs->sequence, status);
      shared->status = status;
    }
    shared->finished++;
  }
}

static void leave(loop *shared) {
  if (--shared->references == 0)
    ss_free(shared);
}

static starsolve_status help(ss_jobs *jobs, void *argument) {
  (void)jobs;
  take_turns(argument);
  leave(argument);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_jobs_for(ss_jobs *jobs, const char *name, int32_t count, ss_loop_body body,
                             void *argument) {
  const int32_t guests = SS_MIN(count, jobs->workers) - 1;
  loop *shared = NULL;
  if (guests <= 0 || SS_NEW(shared, 1)) {
    for (int32_t index = 0; index < count; index++)
      SS_CHECK(body(argument, index));
    return STARSOLVE_SUCCESS;
  }
  *shared = (loop){jobs, body, argument, count, 0, 0, guests + 1, STARSOLVE_SUCCESS};
  for (int32_t guest = 0; guest < guests; guest++)
    if (shared->next >= count || !submit(name, INT32_MAX, (spawned){jobs, help, shared}))
      shared->references--;
  take_turns(shared);
  /* What remains is running on other workers, so this cannot deadlock. */
  while (shared->finished < count)
    sched_yield();
  const bool failed = shared->status != STARSOLVE_SUCCESS;
  leave(shared);
  return failed ? ss_sequence_peek(&jobs->sequence) : STARSOLVE_SUCCESS;
}

typedef struct {
  ss_rows_body body;
  void *argument;
  int64_t count, runs;
} rows_loop;

static starsolve_status run_rows(void *argument, int32_t index) {
  const rows_loop *rows = argument;
  rows->body(rows->argument, (ss_range){(int32_t)(rows->count * index / rows->runs),
                                        (int32_t)(rows->count * (index + 1) / rows->runs)});
  return STARSOLVE_SUCCESS;
}

void ss_jobs_for_rows(ss_jobs *jobs, const char *name, int32_t count, ss_rows_body body,
                      void *argument) {
  const int32_t least_run = 2048, runs = SS_MIN(count / least_run, 4 * jobs->workers) + 1;
  if (count > 0)
    ss_jobs_for(jobs, name, runs, run_rows, &(rows_loop){body, argument, count, runs});
}

int32_t ss_jobs_workers(const ss_jobs *jobs) {
  return SS_MAX(jobs->workers, 1);
}

bool ss_jobs_failed(const ss_jobs *jobs) {
  return jobs->sequence.status != STARSOLVE_SUCCESS;
}
