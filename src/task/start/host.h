/* The host's processors and memories, counted and numbered as StarPU does it through hwloc. */
#ifndef SS_TASK_START_HOST_H
#define SS_TASK_START_HOST_H

#include "src/base/error.h"

#include <sched.h>
#include <starpu_config.h>

/* A CPU is one hardware thread of a core. Those outside the process's cpuset do not appear. */
typedef struct ss_host {
  int32_t cores, cpus, numa_nodes;
  struct {
    int32_t number; /* the system's, as in a cpu_set_t */
    int32_t core;
  } cpu[CPU_SETSIZE]; /* in hwloc's logical order, where those of a core are adjacent */
  int32_t numa_numbers[STARPU_MAXNUMANODES];
} ss_host;

starsolve_status ss_host_load(ss_host *host);

void ss_host_get_all_cpus(const ss_host *host, cpu_set_t *cpus);

/* The number of cores that have a CPU in the set. */
int32_t ss_host_count_cores(const ss_host *host, const cpu_set_t *cpus);

#endif
