/* Ranks that may run on the same cores divide them, and so do ranks that see the same GPUs. */
#include "src/base/cgroup.h"
#include "src/base/hash.h"
#include "src/comm/communicator.h"
#include "src/task/cuda/device.h"
#include "src/task/start/binding.h"
#include "src/task/start/share.h"

/* This rank's place among those that have the same hash. */
static ss_fraction find_place(MPI_Comm comm, int64_t hash) {
  MPI_Comm alike = MPI_COMM_NULL;
  int rank = 0, ranks = 1;
  MPI_Comm_split(comm, (int)(hash % INT32_MAX), 0, &alike);
  MPI_Comm_rank(alike, &rank);
  MPI_Comm_size(alike, &ranks);
  MPI_Comm_free(&alike);
  return (ss_fraction){rank, ranks};
}

/* GPUs are known by their addresses, since each rank may number them differently. Ranks that list
 * the same GPUs in different orders each start from their own first. */
static ss_fraction divide_gpus(MPI_Comm local) {
  int64_t of_list = 0, of_set = 0;
  const int32_t visible = ss_device_count();
  for (int32_t device = 0; device < visible; device++) {
    const ss_gpu_address address = ss_gpu_get_address(device);
    of_list = ss_hash(of_list, &address, sizeof address);
    of_set += ss_hash(0, &address, sizeof address) % INT32_MAX;
  }
  const int32_t index = find_place(local, of_list).index;
  const int32_t count = find_place(local, of_set).count;
  return (ss_fraction){index % count, count};
}

void ss_share_divide(MPI_Comm comm, ss_share *share) {
  MPI_Comm local = MPI_COMM_NULL;
  int local_rank = 0, local_ranks = 1;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);
  MPI_Comm_rank(local, &local_rank);
  MPI_Comm_size(local, &local_ranks);
  *share = (ss_share){.local_ranks = local_ranks, .gpus = divide_gpus(local)};

  ss_host host = {0};
  ss_host_load(&host); /* starting StarPU reports a failure */
  ss_binding_get_cpus(&host, &share->cpus);
  share->moves_caller = ss_binding_is_default(&host, &share->cpus, local_rank, local_ranks);
  MPI_Allreduce(MPI_IN_PLACE, &share->moves_caller, 1, MPI_C_BOOL, MPI_LAND, local);
  if (share->moves_caller)
    ss_host_get_all_cpus(&host, &share->cpus);
  const ss_fraction cores = find_place(local, ss_hash(0, &share->cpus, sizeof share->cpus));
  ss_share_take_cores(&host, cores, ss_cgroup_get_limits().cores, share);
  MPI_Comm_free(&local);
}
