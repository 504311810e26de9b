/* A context's communicators, for the files that call MPI. */
#ifndef SS_COMM_COMMUNICATOR_H
#define SS_COMM_COMMUNICATOR_H

#include "src/task/context.h"

#include <mpi.h>

/* What StarPU-MPI sends on. It never forgets a communicator, so these last until it stops, and a
 * later context over the same ranks uses one again. */
typedef struct ss_starpu_comm {
  struct ss_starpu_comm *next;
  MPI_Comm comm;
  struct ss_channel *channels; /* those that exist, by rising number */
  int32_t *processes;          /* as in shared_memory.h; found for the first channel */
  bool in_use;
} ss_starpu_comm;

typedef struct ss_communicator {
  MPI_Comm comm;               /* for the calling thread */
  ss_starpu_comm *starpu_comm; /* NULL until the first channel */
  cpu_set_t cpus;              /* the rank's share, or none if that is unknown */
} ss_communicator;

/* progress_mpi.c. Collective. Starts StarPU-MPI unless it is running; the last release stops it. */
starsolve_status ss_starpu_comm_acquire(const starsolve_context *context,
                                        ss_starpu_comm **starpu_comm);
void ss_starpu_comm_release(ss_starpu_comm *starpu_comm);

/* share_mpi.c. Collective: this rank's part of the cores and GPUs of its host. */
void ss_share_divide(MPI_Comm comm, ss_share *share);

#endif
