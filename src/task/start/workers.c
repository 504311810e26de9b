/* Fills in StarPU's configuration with the usable GPUs and the cores that are left for CPU
 * workers. */
#include "src/task/start/workers.h"

#include "src/base/memory.h"
#include "src/task/cuda/device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* StarPU-MPI's thread polls with a lock held, so a worker on its core waits milliseconds to post a
 * message. Only a StarPU in which that is mended has this symbol. */
extern void starpu_mpi_polls_unlocked(void) __attribute__((weak));

bool ss_workers_have_code(int32_t device, char reason[SS_REASON_SIZE]) {
  const int32_t capability = ss_gpu_find_missing_code(device);
  if (capability)
    snprintf(reason, SS_REASON_SIZE,
             "this StarSolve has no code that GPU %d, of compute capability %d.%d, can load; "
             "configure it with --with-cuda-arch=%d",
             device, capability / 10, capability % 10, capability);
  return !capability;
}

/* StarPU aborts on a GPU that is full. */
static bool is_usable(int32_t device, char reason[SS_REASON_SIZE]) {
  if (ss_device_can_start(device))
    return ss_workers_have_code(device, reason);
  snprintf(reason, SS_REASON_SIZE, "GPU %d was full or taken when the first context was made",
           device);
  return false;
}

static starsolve_status choose_gpus(const ss_share *share, struct starpu_conf *configuration,
                                    char reason[SS_REASON_SIZE]) {
  const int32_t visible = configuration->ncuda == 0 ? 0 : ss_device_count();
  const char *named = getenv("STARPU_WORKERS_CUDAID");
  ss_gpu_list list = ss_share_list_gpus(share->gpus, visible, configuration->ncuda);
  if (named && *named && visible > 0)
    SS_CHECK(ss_share_parse_gpus(named, visible, configuration->ncuda, &list));
  uint32_t *ids = configuration->workers_cuda_gpuid;
  int32_t usable = 0;
  for (int32_t k = 0; k < list.count; k++) {
    if (!is_usable(list.ids[k], reason))
      continue;
    /* While it numbers the GPUs itself, StarPU binds each one's driver to a core that is near. */
    configuration->use_explicit_workers_cuda_gpuid |= list.ids[k] != usable;
    ids[usable++] = (uint32_t)list.ids[k];
  }
  for (int32_t k = usable; usable > 0 && k < STARPU_NMAXWORKERS; k++)
    ids[k] = ids[k - usable];
  configuration->ncuda = usable;
  return STARSOLVE_SUCCESS;
}

/* Each GPU's driver takes a core, and so do messages where there are cores to spare. The CPUs are
 * listed because StarPU itself heeds only a mask without gaps. */
static void choose_cpus(const ss_host *host, const ss_share *share,
                        struct starpu_conf *configuration) {
  const int32_t per_core = starpu_getenv_number_default("STARPU_NTHREADS_PER_CORE", 1);
  const int32_t cores = ss_host_count_cores(host, &share->cpus);
  const int32_t listed = ss_share_list_cpus(host, share, per_core, configuration->workers_bindid);
  configuration->use_explicit_workers_bindid = listed > 0;
  const bool spares_core = configuration->will_use_mpi && configuration->reserve_ncpus < 0 &&
                           share->cores >= (starpu_mpi_polls_unlocked ? 9 : 4);
  const int32_t threads = share->unbound || listed <= cores ? 1 : listed / cores;
  if (configuration->ncpus < 0)
    configuration->ncpus = SS_MAX((share->cores - configuration->ncuda - spares_core) * threads, 1);
}

/* StarPU aborts if it cannot start a thread. Each has a stack, and glibc gives each an arena for
 * malloc while the address space allows. Two more threads pause the workers and carry messages. */
static starsolve_status check_address_space(int32_t workers) {
  const int64_t arena = 64 << 20;
  pthread_attr_t attributes;
  size_t stack = 8 << 20;
  if (!ss_memory_is_confined())
    return STARSOLVE_SUCCESS;
  if (pthread_attr_init(&attributes) == 0) {
    pthread_attr_getstacksize(&attributes, &stack);
    pthread_attr_destroy(&attributes);
  }
  const int64_t bytes = (workers + 2) * ((int64_t)stack + arena);
  if (ss_memory_can_map(bytes))
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY,
                  "the limit on the address space leaves less than the %lld MiB that StarPU needs "
                  "for %d worker%s; raise ulimit -v%s",
                  (long long)(bytes >> 20), workers, workers == 1 ? "" : "s",
                  workers > 1 ? ", or lower STARPU_NCPU" : "");
}

starsolve_status ss_workers_configure(const ss_host *host, const ss_share *share,
                                      struct starpu_conf *configuration,
                                      char reason[SS_REASON_SIZE]) {
  SS_CHECK(choose_gpus(share, configuration, reason));
  choose_cpus(host, share, configuration);
  return check_address_space(configuration->ncpus + configuration->ncuda);
}
