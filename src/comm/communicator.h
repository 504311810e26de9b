/* A context's communicators, for the files that call MPI. */
#ifndef SS_COMM_COMMUNICATOR_H
#define SS_COMM_COMMUNICATOR_H

#include "src/comm/ranks.h"

#include <mpi.h>

/* What StarPU-MPI sends on. It never forgets a communicator, so these last until it stops, and a
 * later context over the same ranks takes one over. */
typedef struct ss_wire {
  struct ss_wire *next;
  MPI_Comm comm;
  struct ss_channel *channels; /* those that exist, by rising number */
  int32_t *processes;          /* as in handover.h; found for the first channel */
  bool taken;
} ss_wire;

typedef struct ss_communicator {
  MPI_Comm comm;  /* for the calling thread */
  ss_wire *wire;  /* NULL until the first channel */
  bool threaded;  /* all ranks have MPI_THREAD_MULTIPLE */
  cpu_set_t cpus; /* the rank's share, or none if that is unknown */
} ss_communicator;

/* wire.c. Collective. Starts StarPU-MPI unless it is running; the last to give back stops it. */
starsolve_status ss_wire_take(const starsolve_context *context, ss_wire **wire);
void ss_wire_give_back(ss_wire *wire);

/* share_mpi.c. Collective: this rank's part of the cores and GPUs of its host. */
void ss_share_divide(MPI_Comm comm, ss_share *share);

#endif
