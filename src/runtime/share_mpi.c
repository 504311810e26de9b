/* Ranks that may run on the same cores divide them, and the ranks of a host divide its GPUs. */
#include "src/runtime/communicator.h"
#include "src/runtime/memory.h"

#include <hwloc.h>
#include <stdlib.h>

/* Open MPI binds each rank to one core or one socket unless it is told otherwise. That suits
 * programs without threads, so it counts for nothing when the context has all of the host's ranks.
 */
static bool has_default_binding(int local_ranks) {
  const char *launched = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  return getenv("OMPI_MCA_orte_bound_at_launch") && !getenv("OMPI_MCA_hwloc_base_binding_policy") &&
         !getenv("OMPI_MCA_rmaps_base_mapping_policy") && !getenv("OMPI_MCA_hwloc_base_cpu_set") &&
         !getenv("OMPI_MCA_hwloc_base_cpu_list") && !getenv("OMPI_MCA_orte_rankfile") && launched &&
         strtol(launched, NULL, 10) == local_ranks;
}

static int hash_of(hwloc_const_bitmap_t set) {
  uint32_t hash = 0;
  for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu))
    hash = hash * 1000003U + (uint32_t)cpu + 1;
  return (int)(hash >> 1);
}

static void take_cores(hwloc_topology_t topology, hwloc_bitmap_t usable, int place, int sharers,
                       ss_share *share) {
  const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  int64_t cores = 0, index = 0;
  for (hwloc_obj_t core = hwloc_get_obj_by_depth(topology, depth, 0); core;
       core = core->next_cousin)
    cores += hwloc_bitmap_intersects(core->cpuset, usable);
  share->crowded = cores < sharers;
  const int64_t first = share->crowded ? 0 : cores * place / sharers;
  const int64_t end = share->crowded ? cores : cores * (place + 1) / sharers;
  share->cores = (int32_t)(share->crowded ? 1 : end - first);
  for (hwloc_obj_t core = hwloc_get_obj_by_depth(topology, depth, 0); core;
       core = core->next_cousin) {
    if (!hwloc_bitmap_intersects(core->cpuset, usable))
      continue;
    for (int cpu = hwloc_bitmap_first(core->cpuset); cpu >= 0 && index >= first && index < end;
         cpu = hwloc_bitmap_next(core->cpuset, cpu))
      if (hwloc_bitmap_isset(usable, (unsigned)cpu))
        CPU_SET(cpu, &share->cpus);
    index++;
  }
}

void ss_share_divide(MPI_Comm comm, ss_share *share) {
  MPI_Comm host = MPI_COMM_NULL, sharing = MPI_COMM_NULL;
  int local_rank = 0, local_ranks = 1, place = 0, sharers = 1;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &local_rank);
  MPI_Comm_size(host, &local_ranks);
  *share = (ss_share){.local_rank = local_rank, .local_ranks = local_ranks};

  hwloc_topology_t topology = NULL;
  hwloc_bitmap_t usable = hwloc_bitmap_alloc();
  const bool known = usable && hwloc_topology_init(&topology) == 0 &&
                     hwloc_topology_load(topology) == 0 &&
                     hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_THREAD) == 0;
  share->moves_caller = known && has_default_binding(local_ranks);
  if (share->moves_caller)
    hwloc_bitmap_copy(usable, hwloc_topology_get_allowed_cpuset(topology));
  MPI_Comm_split(host, known ? hash_of(usable) : 0, 0, &sharing);
  MPI_Comm_rank(sharing, &place);
  MPI_Comm_size(sharing, &sharers);
  if (known)
    take_cores(topology, usable, place, sharers, share);
  MPI_Comm_free(&sharing);
  MPI_Comm_free(&host);
  hwloc_bitmap_free(usable);
  if (topology)
    hwloc_topology_destroy(topology);
}
