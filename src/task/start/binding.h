/* Which CPUs the process was given, and whether anyone chose them. */
#ifndef SS_TASK_START_BINDING_H
#define SS_TASK_START_BINDING_H

#include "src/task/start/host.h"

#include <stdbool.h>

/* The calling thread's CPUs, and those of OpenMP's places if OpenMP has bound it to one. */
void ss_binding_get_cpus(const ss_host *host, cpu_set_t *cpus);

/* Open MPI binds each rank to a core or a socket unless it is told otherwise, which is meant for
 * programs without threads. This says whether `cpus` is such a binding, in a job that has just
 * `local_ranks` ranks on the host. */
bool ss_binding_is_default(const ss_host *host, const cpu_set_t *cpus, int32_t local_rank,
                           int32_t local_ranks);

/* The same, from the policies that Open MPI 5 reports, for a rank that has `cores` cores. */
bool ss_binding_policies_are_default(const char *binding, const char *mapping, int32_t cores);

#endif
