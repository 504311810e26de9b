/* Starts StarPU for the first context, or joins the one that the program runs, and stops it
 * after the last. */
#include "src/task/start/start.h"

#include "src/base/cgroup.h"
#include "src/task/cuda/device.h"
#include "src/task/runtime/activity.h"
#include "src/task/runtime/trace.h"
#include "src/task/start/binding.h"
#include "src/task/start/settings.h"
#include "src/task/start/workers.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int64_t references;

/* A child of fork() has a copy of StarPU's state and none of its threads, and StarPU cannot start
 * afresh from there. A lock that is held now would never be released. */
static void note_fork(void) {
  const bool unlocked = pthread_mutex_trylock(&mutex) == 0;
  ss_process_set_inherited(!unlocked || starpu_is_initialized());
  if (unlocked)
    pthread_mutex_unlock(&mutex);
}

/* From the start, since the program may run StarPU and fork before it first calls us. */
__attribute__((constructor)) static void watch_for_forks(void) {
  pthread_atfork(NULL, NULL, note_fork);
}

/* StarPU may give a task to any GPU of the program's own runtime, so all must be able to run it. */
static bool all_gpus_have_code(char reason[SS_REASON_SIZE]) {
  for (int32_t device = 0; device < STARPU_MAXCUDADEVS; device++)
    if (starpu_worker_get_by_devid(STARPU_CUDA_WORKER, device) >= 0 &&
        !ss_workers_have_code(device, reason))
      return false;
  return true;
}

static void survey_workers(bool with_gpus, ss_machine *machine) {
  uint32_t last_node = 0;
  int32_t device = -1;
  machine->tasks_may_submit = !getenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS");
  machine->cpu_workers = (int32_t)starpu_cpu_worker_get_count();
  machine->devices =
      !with_gpus ? 0 : (int32_t)starpu_memory_nodes_get_count_by_kind(STARPU_CUDA_RAM);
  for (uint32_t worker = 0; worker < starpu_worker_get_count(); worker++) {
    if (!with_gpus || starpu_worker_get_type((int)worker) != STARPU_CUDA_WORKER)
      continue;
    const uint32_t node = starpu_worker_get_memory_node(worker);
    if (machine->cuda_workers++ == 0) {
      machine->device_id = starpu_worker_get_devid((int)worker);
      machine->device_node = node;
      machine->device_bytes = starpu_memory_get_total(node);
      ss_device_get_name(worker, machine->device_name, sizeof machine->device_name);
    }
    device += node != last_node;
    last_node = node;
    if (device >= SS_MOST_DEVICES)
      continue;
    machine->device_nodes[device] = node;
    machine->device_workers[device][worker / 32] |= 1U << worker % 32;
  }
  int major = 0, minor = 0, release = 0;
  starpu_get_version(&major, &minor, &release);
  snprintf(machine->starpu_version, sizeof machine->starpu_version, "%d.%d.%d", major, minor,
           release);
  const struct starpu_sched_policy *policy = starpu_sched_get_sched_policy();
  machine->scheduler = policy && policy->policy_name ? policy->policy_name : "custom";
}

static struct starpu_sched_policy *find_scheduler(const char *name) {
  struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies();
  while (*policy && strcmp((*policy)->policy_name, name) != 0)
    policy++;
  return *policy;
}

/* StarPU falls back to its default in silence when it does not know a scheduler's name. Its
 * graph_test runs nothing until the whole graph is there, which jobs that spawn jobs cannot give.
 */
static starsolve_status check_scheduler(void) {
  const char *name = getenv("STARPU_SCHED");
  if (!name || !*name || strcmp(name, "help") == 0 || getenv("STARPU_SCHED_LIB"))
    return STARSOLVE_SUCCESS;
  if (find_scheduler(name) && strcmp(name, "graph_test") != 0)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(
      STARSOLVE_ERROR_OPTION,
      "STARPU_SCHED=%.80s is not a scheduler that StarSolve can use; try prio, eager, lws or dmdas",
      name);
}

/* StarPU aborts on a count that is not a number. */
static starsolve_status check_count(const char *name, int64_t least) {
  const char *text = getenv(name);
  char *end = NULL;
  if (!text || !*text)
    return STARSOLVE_SUCCESS;
  const int64_t count = strtoll(text, &end, 10);
  if (!*end && count >= least && count <= STARPU_NMAXWORKERS)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_OPTION, "%s=%.80s is not a count from %d to %d", name, text,
                  (int)least, STARPU_NMAXWORKERS);
}

static void take_whole_share(const ss_host *host, ss_share *share) {
  *share = (ss_share){.local_ranks = 1, .gpus = {0, 1}};
  ss_binding_get_cpus(host, &share->cpus);
  share->moves_caller = ss_binding_is_default(host, &share->cpus, 0, 1);
  if (share->moves_caller)
    ss_host_get_all_cpus(host, &share->cpus);
  ss_share_take_cores(host, (ss_fraction){0, 1}, ss_cgroup_get_limits().cores, share);
}

static starsolve_status launch(const ss_host *host, const ss_share *share,
                               struct starpu_conf *configuration, char reason[SS_REASON_SIZE]) {
  SS_CHECK(ss_workers_configure(host, share, configuration, reason));
  const starsolve_status applied = ss_settings_apply(host, share->unbound);
  const int error = applied ? 0 : starpu_init(configuration);
  ss_settings_withdraw();
  SS_CHECK(applied);
  if (error == -ENODEV)
    return SS_ERROR(STARSOLVE_ERROR_DEVICE,
                    "StarPU has no worker to start; check STARPU_NCPU and STARPU_NCUDA");
  if (error)
    return SS_ERROR(STARSOLVE_ERROR_DEVICE, "StarPU did not start: %s", strerror(-error));
  return STARSOLVE_SUCCESS;
}

static starsolve_status start_own(bool with_cuda, const ss_share *share, ss_idle_work idle_work,
                                  char reason[SS_REASON_SIZE]) {
  SS_CHECK(check_count("STARPU_NCPU", 0));
  SS_CHECK(check_count("STARPU_NCUDA", 0));
  SS_CHECK(check_count("STARPU_NWORKER_PER_CUDA", 1));
  SS_CHECK(check_count("STARPU_NTHREADS_PER_CORE", 1));
  SS_CHECK(check_scheduler());
  struct starpu_conf configuration;
  starpu_conf_init(&configuration);
  configuration.catch_signals = 0;
  configuration.bus_calibrate = 0;
  configuration.nopencl = 0;
  configuration.will_use_mpi = share != NULL;
  configuration.sched_policy = find_scheduler("prio"); /* STARPU_SCHED comes before it */
  if (!with_cuda && configuration.ncuda < 0)
    configuration.ncuda = 0;
  ss_host host;
  ss_share whole;
  SS_CHECK(ss_host_load(&host));
  if (!share) {
    take_whole_share(&host, &whole);
    share = &whole;
  }
  cpu_set_t before; /* threads that are not bound inherit the calling thread's CPUs */
  const bool moved = sched_getaffinity(0, sizeof before, &before) == 0 &&
                     sched_setaffinity(0, sizeof share->cpus, &share->cpus) == 0;
  starsolve_status status = launch(&host, share, &configuration, reason);
  if (!status) {
    status = ss_activity_start_pausing(idle_work);
    if (status)
      starpu_shutdown();
  }
  if (moved && (status || !share->moves_caller))
    sched_setaffinity(0, sizeof before, &before);
  return status;
}

/* starpu_init() counts its callers, so a joined runtime outlives the program's own shutdown. */
static starsolve_status join(void) {
  return starpu_init(NULL) == 0
             ? STARSOLVE_SUCCESS
             : SS_ERROR(STARSOLVE_ERROR_DEVICE, "cannot join the running StarPU");
}

starsolve_status ss_runtime_read_options(ss_options *options) {
  pthread_mutex_lock(&mutex);
  const starsolve_status status = ss_options_from_environment(options);
  pthread_mutex_unlock(&mutex);
  return status;
}

starsolve_status ss_runtime_retain(bool with_cuda, const ss_share *share, ss_idle_work idle_work) {
  starsolve_status status = STARSOLVE_SUCCESS;
  pthread_mutex_lock(&mutex);
  if (references == 0) {
    const bool joins = starpu_is_initialized();
    ss_machine machine = {0};
    status = joins ? join() : start_own(with_cuda, share, idle_work, machine.why_no_gpu);
    if (status) {
      ss_settings_clean_up();
    } else {
      survey_workers(SS_DEVICE_SUPPORT && (!joins || all_gpus_have_code(machine.why_no_gpu)),
                     &machine);
      ss_runtime_set_machine(&machine);
      ss_trace_start();
      ss_activity_guard_exit();
    }
  }
  references += status == STARSOLVE_SUCCESS;
  pthread_mutex_unlock(&mutex);
  return status;
}

void ss_runtime_release(void) {
  pthread_mutex_lock(&mutex);
  if (--references == 0) {
    ss_activity_stop_pausing();
    ss_device_close_workers();
    starpu_shutdown();
    ss_settings_clean_up();
  }
  pthread_mutex_unlock(&mutex);
}
