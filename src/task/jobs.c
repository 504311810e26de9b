/* Submits jobs as StarPU tasks, and runs their loops through ss_parallel_for(). */
#include "src/task/jobs.h"

#include "src/base/memory.h"
#include "src/task/context.h"
#include "src/task/parallel.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/machine.h"
#include "src/task/runtime/trace.h"

struct ss_jobs {
  ss_sequence sequence;
  int32_t workers; /* 0: everything runs on the calling thread */
};

typedef struct {
  ss_jobs *jobs;
  ss_job job;
  void *argument;
} spawned;

static void run_spawned(void *buffers[], void *argument) {
  const spawned *work = argument;
  (void)buffers;
  ss_activity_task_started();
  ss_parallel_begin(&work->jobs->sequence, SS_TEAM_PER_LOOP);
  ss_sequence_record(&work->jobs->sequence, work->job(work->jobs, work->argument));
  ss_parallel_end();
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

static bool submit(const char *name, int64_t priority, spawned work) {
  spawned *copy = NULL;
  if (work.jobs->workers == 0 || SS_NEW(copy, 1))
    return false;
  *copy = work;
  struct starpu_task *task = starpu_task_create();
  task->cl = &codelet;
  ss_trace_label(task, name);
  task->cl_arg = task->callback_arg = copy;
  task->callback_func = retire;
  task->priority = ss_clamp_priority(priority);
  ss_sequence_enter(&work.jobs->sequence, 0, true);
  if (ss_activity_submit(task))
    return true;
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

typedef struct {
  ss_sequence *sequence;
  ss_loop_body body;
  void *argument;
  atomic_bool failed;
} checked_loop;

static void run_checked(void *argument, int32_t part) {
  checked_loop *loop = argument;
  const starsolve_status status =
      loop->failed ? STARSOLVE_SUCCESS : loop->body(loop->argument, part);
  ss_sequence_record(loop->sequence, status);
  if (status)
    loop->failed = true;
}

starsolve_status ss_jobs_for(ss_jobs *jobs, const char *name, int32_t count, ss_loop_body body,
                             void *argument) {
  checked_loop loop = {&jobs->sequence, body, argument, false};
  ss_parallel_set_name(name);
  ss_parallel_for(count, run_checked, &loop);
  return loop.failed ? ss_sequence_peek(&jobs->sequence) : STARSOLVE_SUCCESS;
}

/* Run `index` of `runs` even runs that cover 0 to count - 1. */
static ss_range even_run(int64_t count, int64_t runs, int32_t index) {
  return (ss_range){(int32_t)(count * index / runs), (int32_t)(count * (index + 1) / runs)};
}

typedef struct {
  ss_rows_body body;
  void *argument;
  int64_t count, runs;
} rows_loop;

static starsolve_status run_rows(void *argument, int32_t index) {
  const rows_loop *rows = argument;
  rows->body(rows->argument, even_run(rows->count, rows->runs, index));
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

typedef struct {
  const char *name;
  int64_t count, runs;
  ss_run_body body;
  const void *argument;
} split_loop;

static starsolve_status take_run(void *argument, int32_t index) {
  const split_loop *all = argument;
  return all->body(all->argument, even_run(all->count, all->runs, index));
}

static starsolve_status take_runs(ss_jobs *jobs, void *argument) {
  const split_loop *all = argument;
  return ss_jobs_for(jobs, all->name, (int32_t)all->runs, take_run, argument);
}

starsolve_status ss_jobs_run_loop(starsolve_context *context, const char *name, int32_t count,
                                  int64_t work, ss_run_body body, const void *argument) {
  const int64_t least_work = 25000, workers = ss_runtime_machine()->cpu_workers;
  split_loop all = {name, count, SS_MIN(SS_MIN(count, work / least_work), 4 * workers), body,
                    argument};
  if (workers <= 1 || all.runs <= 1)
    return body(argument, (ss_range){0, count});
  return ss_jobs_run(context, NULL, true, take_runs, &all);
}
