#include "src/runtime/runtime.h"

#include "src/runtime/activity.h"
#include "src/runtime/device.h"
#include "src/runtime/device_room.h"
#include "src/runtime/memory.h"
#include "src/runtime/settings.h"
#include "src/runtime/trace.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int64_t references;
static ss_machine machine;

static void survey_workers(void) {
  uint32_t last_node = 0;
  int32_t device = -1;
  memset(&machine, 0, sizeof machine);
  machine.tasks_may_submit = !getenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS");
  machine.cpu_workers = (int32_t)starpu_cpu_worker_get_count();
  machine.devices = (int32_t)starpu_memory_nodes_get_count_by_kind(STARPU_CUDA_RAM);
  for (uint32_t worker = 0; worker < starpu_worker_get_count(); worker++) {
    if (!SS_DEVICE_SUPPORT || starpu_worker_get_type((int)worker) != STARPU_CUDA_WORKER)
      continue;
    const uint32_t node = starpu_worker_get_memory_node(worker);
    if (machine.cuda_workers++ == 0) {
      machine.device_id = starpu_worker_get_devid((int)worker);
      machine.device_node = node;
      machine.device_bytes = starpu_memory_get_total(node);
      ss_device_get_name(worker, machine.device_name, sizeof machine.device_name);
    }
    device += node != last_node;
    last_node = node;
    if (device >= SS_MOST_DEVICES)
      continue;
    machine.device_nodes[device] = node;
    machine.device_workers[device][worker / 32] |= 1U << worker % 32;
  }
  int major = 0, minor = 0, release = 0;
  starpu_get_version(&major, &minor, &release);
  snprintf(machine.starpu_version, sizeof machine.starpu_version, "%d.%d.%d", major, minor,
           release);
  const struct starpu_sched_policy *policy = starpu_sched_get_sched_policy();
  machine.scheduler = policy && policy->policy_name ? policy->policy_name : "custom";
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

/* StarPU-MPI's thread polls with a lock held, so a worker on its core waits milliseconds to post a
 * message. Only a StarPU in which that is mended has this symbol. */
extern void starpu_mpi_polls_unlocked(void) __attribute__((weak));

/* Each GPU's driver takes a core, and so do messages where there are cores to spare. Neighbouring
 * ranks have neighbouring cores, and get neighbouring GPUs. */
static void keep_to_share(const ss_share *share, struct starpu_conf *configuration) {
  const int32_t present = configuration->ncuda == 0 ? 0 : ss_device_count();
  int32_t devices = configuration->ncuda < 0 ? present : SS_MIN(configuration->ncuda, present);
  configuration->will_use_mpi = 1;
  if (present > 0 && !getenv("STARPU_WORKERS_CUDAID")) {
    const int32_t first = present * share->local_rank / share->local_ranks;
    const int32_t end = present * (share->local_rank + 1) / share->local_ranks;
    if (configuration->ncuda < 0)
      configuration->ncuda = devices = SS_MAX(end - first, 1);
    configuration->use_explicit_workers_cuda_gpuid = 1;
    for (int32_t k = 0; k < devices && k < STARPU_NMAXWORKERS; k++)
      configuration->workers_cuda_gpuid[k] = (uint32_t)((first + k) % present);
  }
  const bool spares_core = share->cores >= (starpu_mpi_polls_unlocked ? 9 : 4);
  if (configuration->ncpus < 0 && share->cores > 0 && !getenv("STARPU_RESERVE_NCPU"))
    configuration->ncpus = SS_MAX(share->cores - devices - spares_core, 1);
}

/* StarPU aborts on a GPU that is full, and its first start on a host measures them all. */
static starsolve_status check_first_start(void) {
  const int32_t present = ss_settings_bus_is_measured() ? 0 : ss_device_count();
  for (int32_t device = 0; device < present; device++)
    if (!ss_device_can_start(device))
      return SS_ERROR(
          STARSOLVE_ERROR_MEMORY,
          "GPU %d is full or taken, and StarPU's first start on a host must measure it; "
          "start once when it has room, or hide it with CUDA_VISIBLE_DEVICES",
          device);
  return STARSOLVE_SUCCESS;
}

static void leave_out_full_gpus(struct starpu_conf *configuration) {
  if (configuration->ncuda == 0 || getenv("STARPU_WORKERS_CUDAID"))
    return;
  const int32_t present = SS_MIN(ss_device_count(), STARPU_MAXCUDADEVS);
  const int32_t wanted = configuration->ncuda < 0 ? present : SS_MIN(configuration->ncuda, present);
  uint32_t *ids = configuration->workers_cuda_gpuid;
  int32_t usable = 0;
  for (int32_t k = 0; k < wanted; k++) {
    ids[usable] = configuration->use_explicit_workers_cuda_gpuid ? ids[k] : (uint32_t)k;
    usable += ss_device_can_start((int32_t)ids[usable]);
  }
  if (usable == wanted)
    return;
  configuration->ncuda = usable;
  configuration->precedence_over_environment_variables = getenv("STARPU_NCUDA") != NULL;
  configuration->use_explicit_workers_cuda_gpuid = 1;
  for (int32_t k = usable; usable > 0 && k < STARPU_NMAXWORKERS; k++)
    ids[k] = ids[k % usable];
}

static starsolve_status start_own(bool with_cuda, const ss_share *share) {
  SS_CHECK(check_count("STARPU_NCPU", 0));
  SS_CHECK(check_count("STARPU_NCUDA", 0));
  SS_CHECK(check_count("STARPU_NWORKER_PER_CUDA", 1));
  SS_CHECK(check_scheduler());
  SS_CHECK(ss_settings_apply(share && share->crowded));
  struct starpu_conf configuration;
  starpu_conf_init(&configuration);
  configuration.catch_signals = 0;
  configuration.nopencl = 0;
  configuration.sched_policy = find_scheduler("prio"); /* STARPU_SCHED comes before it */
  if (!with_cuda || !SS_DEVICE_SUPPORT)
    configuration.ncuda = 0;
  if (share)
    keep_to_share(share, &configuration);
  leave_out_full_gpus(&configuration);
  const starsolve_status measurable = check_first_start();
  const int error = measurable ? 0 : starpu_init(&configuration);
  ss_settings_withdraw();
  SS_CHECK(measurable);
  if (error == -ENODEV)
    return SS_ERROR(STARSOLVE_ERROR_DEVICE,
                    "StarPU has no worker to start; check STARPU_NCPU and STARPU_NCUDA");
  if (error)
    return SS_ERROR(STARSOLVE_ERROR_DEVICE, "StarPU did not start: %s", strerror(-error));
  const starsolve_status status = ss_activity_start_pausing();
  if (status)
    starpu_shutdown();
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

starsolve_status ss_runtime_retain(bool with_cuda, const ss_share *share) {
  starsolve_status status = STARSOLVE_SUCCESS;
  pthread_mutex_lock(&mutex);
  if (references == 0) {
    status = starpu_is_initialized() ? join() : start_own(with_cuda, share);
    if (status) {
      ss_settings_clean_up();
    } else {
      survey_workers();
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

const ss_machine *ss_runtime_machine(void) {
  return &machine;
}
