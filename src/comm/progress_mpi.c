/* Starts and stops StarPU-MPI, keeps its communicators, and stops its progress thread from
 * starving the workers. */
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/comm/communicator.h"
#include "src/comm/ranks.h"
#include "src/task/runtime/activity.h"

#include <dlfcn.h>
#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static ss_starpu_comm *starpu_comms;
static MPI_Comm first_comm = MPI_COMM_NULL; /* set while StarPU-MPI is ours */
static bool ever_started;

/* StarPU-MPI's thread polls MPI without a pause, and so does a rank that waits in a collective
 * call. On a core that a worker also needs, each message would wait for a whole time slice. */
static void yield_when_idle(void) {
  bool (*set)(bool) = NULL;
  *(void **)&set = dlsym(RTLD_DEFAULT, "opal_progress_set_yield_when_idle");
  if (set && !getenv("OMPI_MCA_mpi_yield_when_idle"))
    set(true);
}

static bool is_message_thread(void) {
  static _Thread_local char name[16];
  if (!*name && pthread_getname_np(pthread_self(), name, sizeof name) != 0)
    *name = '?';
  return strcmp(name, "MPI") == 0;
}

/* A thread that yields still gets half of a busy worker's core. So while no worker waits, a poll
 * that was too short to have moved anything is followed by a short sleep. Open MPI calls this in
 * each poll, and does not yield if it returns 1. */
static int sleep_beside_workers(void) {
  enum { SLEEP_MICROSECONDS = 200 };
  static _Thread_local double returned;
  const double short_poll = 1e-5;
  if (!is_message_thread())
    return 0;
  const double now = ss_clock_seconds();
  if (!ss_activity_workers_are_busy(now))
    return 0;
  if (now - returned < short_poll)
    usleep(SLEEP_MICROSECONDS);
  returned = ss_clock_seconds();
  return 1;
}

static void hook_into_polls(const char *verb) {
  int (*call)(int (*)(void)) = NULL;
  *(void **)&call = dlsym(RTLD_DEFAULT, verb);
  if (call && !getenv("OMPI_MCA_mpi_yield_when_idle"))
    call(sleep_beside_workers);
}

static void start(MPI_Comm comm, const cpu_set_t *cpus) {
  /* StarPU-MPI cannot be asked whether it runs, but its thread has a core from its first start on.
   */
  const bool is_the_programs = !ever_started && starpu_mpi_get_thread_cpuid() >= 0;
  if (first_comm != MPI_COMM_NULL || is_the_programs)
    return;
  const bool unbinds = !getenv("STARPU_MPI_NOBIND") && !getenv("STARPU_MPI_THREAD_CPUID") &&
                       !getenv("STARPU_MPI_THREAD_COREID");
  if (unbinds)
    setenv("STARPU_MPI_NOBIND", "1", 1);
  cpu_set_t before; /* the new thread inherits this one's cores */
  const bool moved = sched_getaffinity(0, sizeof before, &before) == 0 &&
                     sched_setaffinity(0, sizeof *cpus, cpus) == 0;
  starpu_mpi_init_comm(NULL, NULL, 0, comm);
  if (moved)
    sched_setaffinity(0, sizeof before, &before);
  if (unbinds)
    unsetenv("STARPU_MPI_NOBIND");
  yield_when_idle();
  hook_into_polls("opal_progress_register");
  first_comm = comm;
  ever_started = true;
}

static ss_starpu_comm *find_free(MPI_Comm comm) {
  for (ss_starpu_comm *starpu_comm = starpu_comms; starpu_comm; starpu_comm = starpu_comm->next) {
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(starpu_comm->comm, comm, &relation);
    if (relation == MPI_CONGRUENT)
      return starpu_comm->in_use
                 ? NULL
                 : starpu_comm; /* only the newest is sure to be the same on all ranks */
  }
  return NULL;
}

starsolve_status ss_starpu_comm_acquire(const starsolve_context *context,
                                        ss_starpu_comm **starpu_comm) {
  ss_starpu_comm *fresh = NULL;
  const starsolve_status status = ss_ranks_agree(context, SS_NEW_ZEROED(fresh, 1));
  if (status || !fresh) {
    ss_free(fresh);
    return status;
  }
  pthread_mutex_lock(&mutex);
  ss_starpu_comm *old = find_free(context->communicator->comm);
  if (old)
    old->in_use = true;
  pthread_mutex_unlock(&mutex);
  if (ss_ranks_combine(context, SS_REDUCE_MIN, old != NULL)) {
    ss_free(fresh);
    *starpu_comm = old;
    return STARSOLVE_SUCCESS;
  }
  MPI_Comm_dup(context->communicator->comm, &fresh->comm);
  pthread_mutex_lock(&mutex);
  if (old)
    old->in_use = false;
  start(fresh->comm, &context->communicator->cpus);
  if (fresh->comm != first_comm)
    starpu_mpi_comm_register(fresh->comm);
  fresh->in_use = true;
  fresh->next = starpu_comms;
  *starpu_comm = starpu_comms = fresh;
  pthread_mutex_unlock(&mutex);
  return STARSOLVE_SUCCESS;
}

static void stop(void) {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (!finalized)
    hook_into_polls("opal_progress_unregister");
  ss_activity_hold();
  starpu_mpi_shutdown_comm(first_comm);
  ss_activity_release();
  first_comm = MPI_COMM_NULL;
  while (starpu_comms) {
    ss_starpu_comm *starpu_comm = starpu_comms;
    starpu_comms = starpu_comm->next;
    if (!finalized)
      MPI_Comm_free(&starpu_comm->comm);
    ss_free(starpu_comm->processes);
    ss_free(starpu_comm);
  }
}

void ss_starpu_comm_release(ss_starpu_comm *starpu_comm) {
  if (!starpu_comm)
    return;
  pthread_mutex_lock(&mutex);
  starpu_comm->in_use = false;
  const ss_starpu_comm *used = starpu_comms;
  while (used && !used->in_use)
    used = used->next;
  if (!used && first_comm != MPI_COMM_NULL)
    stop();
  pthread_mutex_unlock(&mutex);
}
