/* Reads the host's cores, hardware threads and NUMA nodes from hwloc. */
#include "src/task/start/host.h"

#include "src/base/memory.h"

#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

static void describe(hwloc_topology_t topology, ss_host *host) {
  const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  *host = (ss_host){.cores = (int32_t)hwloc_get_nbobjs_by_depth(topology, depth)};
  for (hwloc_obj_t cpu = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
       cpu && host->cpus < CPU_SETSIZE; cpu = cpu->next_cousin) {
    const struct hwloc_obj *core = hwloc_get_ancestor_obj_by_depth(topology, depth, cpu);
    host->cpu[host->cpus].number = (int32_t)cpu->os_index;
    host->cpu[host->cpus++].core = (int32_t)(core ? core : cpu)->logical_index;
  }
  for (hwloc_obj_t node = hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, 0);
       node && host->numa_nodes < STARPU_MAXNUMANODES; node = node->next_cousin)
    host->numa_numbers[host->numa_nodes++] = (int32_t)node->os_index;
  host->numa_nodes = SS_MAX(host->numa_nodes, 1);
}

starsolve_status ss_host_load(ss_host *host) {
  hwloc_topology_t topology = NULL;
  if (hwloc_topology_init(&topology) != 0)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of memory: hwloc cannot start");
  const char *input = getenv("STARPU_HWLOC_INPUT");
  if (input && *input)
    hwloc_topology_set_xml(topology, input);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM);
  starsolve_status status = STARSOLVE_SUCCESS;
  if (hwloc_topology_load(topology) == 0)
    describe(topology, host);
  else
    status = SS_ERROR(STARSOLVE_ERROR_DEVICE,
                      "hwloc cannot describe this host (%s); check STARPU_HWLOC_INPUT and the "
                      "HWLOC_ variables",
                      strerror(errno));
  hwloc_topology_destroy(topology);
  return status;
}

void ss_host_get_all_cpus(const ss_host *host, cpu_set_t *cpus) {
  CPU_ZERO(cpus);
  for (int32_t k = 0; k < host->cpus; k++)
    CPU_SET(host->cpu[k].number, cpus);
}

int32_t ss_host_count_cores(const ss_host *host, const cpu_set_t *cpus) {
  int32_t cores = 0, last = -1;
  for (int32_t k = 0; k < host->cpus; k++)
    if (CPU_ISSET(host->cpu[k].number, cpus) && host->cpu[k].core != last) {
      last = host->cpu[k].core;
      cores++;
    }
  return cores;
}
