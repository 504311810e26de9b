/* Host work, such as ordering, as StarPU tasks on the CPU workers.
 *
 * A job may spawn more jobs and run the parallel loop of parallel.h, but never waits for another
 * job. Without CPU workers, or when a task cannot be made, the work runs on the thread that asked
 * for it. */
#ifndef SS_TASK_JOBS_H
#define SS_TASK_JOBS_H

#include "src/base/error.h"
#include "src/base/range.h"

#include <stdbool.h>

typedef struct ss_jobs ss_jobs;
typedef void (*ss_rows_body)(void *argument, ss_range rows);
typedef starsolve_status (*ss_job)(ss_jobs *jobs, void *argument);
typedef starsolve_status (*ss_loop_body)(void *argument, int32_t index);

/* Runs `job` and all that it spawns, and returns the first failure with its detail. `phase` is
 * NULL or what the progress callback is told. Unless `parallel`, everything runs on the calling
 * thread. */
starsolve_status ss_jobs_run(starsolve_context *context, const char *phase, bool parallel,
                             ss_job job, void *argument);

/* Starts `job`, which runs even after a failure so that it can free its argument. Heavier jobs go
 * first. Costs about 10 us. `name` is a constant, shown in traces. */
void ss_jobs_spawn(ss_jobs *jobs, const char *name, int64_t weight, ss_job job, void *argument);

/* ss_parallel_for() for a body that can fail. It returns the first failure, after which no further
 * part starts. */
starsolve_status ss_jobs_for(ss_jobs *jobs, const char *name, int32_t count, ss_loop_body body,
                             void *argument);

/* The same for a body that cannot fail, over runs that cover 0 to count - 1. */
void ss_jobs_for_rows(ss_jobs *jobs, const char *name, int32_t count, ss_rows_body body,
                      void *argument);

/* A job that is one loop. It calls `body` for runs that cover 0 to count - 1 and take about `work`
 * steps in all; with little work, on the calling thread. */
typedef starsolve_status (*ss_run_body)(const void *argument, ss_range run);
starsolve_status ss_jobs_run_loop(starsolve_context *context, const char *name, int32_t count,
                                  int64_t work, ss_run_body body, const void *argument);

/* Whether a few passes over so many entries repay waking the workers. */
static inline bool ss_jobs_pay_off(int64_t entries) {
  return entries > 50000;
}

/* How many threads may run jobs at once. Results must not depend on it. */
int32_t ss_jobs_workers(const ss_jobs *jobs);

/* Whether a job has failed, so that others can stop early. */
bool ss_jobs_failed(const ss_jobs *jobs);

#endif
