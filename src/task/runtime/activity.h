/* What happens while the library is busy, and stops when it is not.
 *
 * Idle StarPU workers spin, so a runtime that we own is paused shortly after the last hold ends.
 * Every task holds until it completes, and so must any call that waits on StarPU. While anything
 * holds, BLAS runs on one thread. */
#ifndef SS_TASK_RUNTIME_ACTIVITY_H
#define SS_TASK_RUNTIME_ACTIVITY_H

#include "src/base/error.h"

#include <starpu.h>
#include <stdbool.h>

void ss_activity_hold(void);
void ss_activity_release(void);

/* Bracket the wait of a task that a core may run. While none waits, our own runtime's CPU workers
 * sleep, so that they do not take the cores from the calling thread or from a GPU's driver. */
void ss_activity_task_coming(void);
void ss_activity_task_started(void);

/* Submits a task for the cores, whose function must call ss_activity_task_started(). If StarPU
 * refuses it, the task is destroyed and the result is false. */
bool ss_activity_submit(struct starpu_task *task);
/* Destroys a task that was not submitted. */
void ss_task_abandon(struct starpu_task *task);

/* What an idle CPU worker does before it waits. It returns whether it found anything to do. */
typedef bool (*ss_idle_work)(void);

/* Whether all idle CPU workers keep calling that. */
bool ss_activity_idlers_are_awake(void);
/* Whether none of them has lacked a task lately; `now` is from ss_clock_seconds(). */
bool ss_activity_workers_are_busy(double now);

/* A program that exits with tasks still running would unload BLAS and CUDA under them. From this
 * call on, exit() first waits for the holds to end, while tasks not yet started fail the check. */
void ss_activity_guard_exit(void);
starsolve_status ss_activity_check_exit(void);

/* Start and stop the thread that pauses the workers. Stopping leaves them running. */
starsolve_status ss_activity_start_pausing(ss_idle_work work);
void ss_activity_stop_pausing(void);

/* Keeps an OpenMP or MKL BLAS on the calling worker's thread. */
void ss_activity_confine_blas(void);

#endif
