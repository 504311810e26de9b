/* Lets idle workers sleep, pauses StarPU between calls, and keeps BLAS on one thread while tasks
 * run. */
#include "src/task/runtime/activity.h"

#include "src/base/clock.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Weak: present only with the BLAS that has them. */
extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int threads) __attribute__((weak));
extern void omp_set_num_threads(int threads) __attribute__((weak));
extern int MKL_Set_Num_Threads_Local(int threads) __attribute__((weak));

/* Calls that follow each other within this time find the workers awake. */
enum { LINGER_MILLISECONDS = 2 };
/* A program that has joined our StarPU finds them awake for its own tasks within this time. */
enum { LOOK_MILLISECONDS = 50 };

static const double idle_resolution = 1e-4;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_t pauser;
static atomic_int_fast64_t holds;
static int64_t busy_periods;
static atomic_bool exiting;
static pid_t guarded_process;
static bool pausing, paused, pauser_asleep;
static int32_t blas_threads;

static pthread_mutex_t sleep_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t task_coming = PTHREAD_COND_INITIALIZER;
static atomic_int waiting_tasks, sleepers;
static _Thread_local double idle_since;
static _Atomic double last_idle; /* when any worker last found no task, roughly */
static int idle_hook;
static ss_idle_work idle_work;

static void resume(void) {
  if (paused)
    starpu_resume();
  paused = false;
}

void ss_activity_hold(void) {
  pthread_mutex_lock(&mutex);
  if (holds++ == 0) {
    busy_periods++;
    resume();
    blas_threads = openblas_get_num_threads ? openblas_get_num_threads() : 1;
    if (blas_threads > 1)
      openblas_set_num_threads(1);
  }
  pthread_mutex_unlock(&mutex);
}

void ss_activity_release(void) {
  pthread_mutex_lock(&mutex);
  if (--holds == 0) {
    if (blas_threads > 1)
      openblas_set_num_threads(blas_threads);
    if (pauser_asleep)
      pthread_cond_signal(&changed);
  }
  pthread_mutex_unlock(&mutex);
}

void ss_activity_task_coming(void) {
  if (waiting_tasks++ > 0 || sleepers == 0)
    return;
  pthread_mutex_lock(&sleep_mutex);
  pthread_cond_broadcast(&task_coming);
  pthread_mutex_unlock(&sleep_mutex);
}

void ss_activity_task_started(void) {
  idle_since = 0;
  waiting_tasks--;
}

void ss_task_abandon(struct starpu_task *task) {
  task->destroy = 0;
  starpu_task_destroy(task);
}

bool ss_activity_submit(struct starpu_task *task) {
  ss_activity_task_coming();
  if (starpu_task_submit(task) == 0)
    return true;
  waiting_tasks--;
  ss_task_abandon(task);
  return false;
}

bool ss_activity_idlers_are_awake(void) {
  return pausing && sleepers == 0;
}

bool ss_activity_workers_are_busy(double now) {
  return pausing && holds > 0 && last_idle > 0 && sleepers == 0 &&
         now - last_idle > 5 * idle_resolution;
}

/* StarPU calls this in a CPU worker that has found no task. Its sleep has a limit because the
 * worker has other duties, such as pausing. */
static unsigned sleep_when_idle(void *unused) {
  const double patience = 1e-3;
  (void)unused;
  if (idle_work()) {
    idle_since = 0;
    return 1;
  }
  const double now = ss_clock_seconds();
  if (now - last_idle > idle_resolution)
    last_idle = now;
  if (idle_since == 0 || waiting_tasks > 0)
    idle_since = now;
  if (now - idle_since < patience) {
    sched_yield();
    return 1;
  }
  pthread_mutex_lock(&sleep_mutex);
  sleepers++;
  if (waiting_tasks == 0)
    ss_clock_wait(&task_coming, &sleep_mutex, LINGER_MILLISECONDS);
  sleepers--;
  pthread_mutex_unlock(&sleep_mutex);
  return 1;
}

static void *pause_when_idle(void *unused) {
  pthread_mutex_lock(&mutex);
  while (pausing) {
    if (holds > 0 || paused) {
      pauser_asleep = true;
      ss_clock_wait(&changed, &mutex, LOOK_MILLISECONDS);
      pauser_asleep = false;
      if (paused && starpu_task_nsubmitted() > 0)
        resume();
      continue;
    }
    const int64_t period = busy_periods;
    ss_clock_wait(&changed, &mutex, LINGER_MILLISECONDS);
    /* StarPU's own tasks, which free invalidated data, may outlast ours. */
    if (pausing && period == busy_periods && starpu_task_nsubmitted() == 0) {
      starpu_pause();
      paused = true;
    }
  }
  pthread_mutex_unlock(&mutex);
  return unused;
}

starsolve_status ss_activity_start_pausing(ss_idle_work work) {
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  pausing = true;
  const int error = pthread_create(&pauser, NULL, pause_when_idle, NULL);
  pthread_sigmask(SIG_SETMASK, &old, NULL);
  if (!error) {
    idle_work = work;
    idle_hook = starpu_idle_hook_register(sleep_when_idle, NULL);
    return STARSOLVE_SUCCESS;
  }
  pausing = false;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY, "cannot start a thread: %s", strerror(error));
}

void ss_activity_stop_pausing(void) {
  pthread_mutex_lock(&mutex);
  const bool started = pausing;
  pausing = false;
  resume();
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
  if (!started)
    return;
  pthread_join(pauser, NULL);
  starpu_idle_hook_deregister(idle_hook);
}

/* The exiting thread may itself hold, so the wait has a limit. A forked child has no tasks. */
static void wait_at_exit(void) {
  const double until = ss_clock_seconds() + 10;
  exiting = true;
  while (holds > 0 && getpid() == guarded_process && ss_clock_seconds() < until)
    usleep(1000);
  exiting = false;
}

void ss_activity_guard_exit(void) {
  if (guarded_process == 0 && atexit(wait_at_exit) == 0)
    guarded_process = getpid();
}

starsolve_status ss_activity_check_exit(void) {
  return exiting ? SS_ERROR(STARSOLVE_ERROR_STATE, "the program is exiting") : STARSOLVE_SUCCESS;
}

void ss_activity_confine_blas(void) {
  static _Thread_local bool confined;
  if (!confined && omp_set_num_threads)
    omp_set_num_threads(1);
  if (!confined && MKL_Set_Num_Threads_Local)
    MKL_Set_Num_Threads_Local(1);
  confined = true;
}
