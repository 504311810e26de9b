/* Creates a context over an MPI communicator. */
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/comm/communicator.h"
#include "src/comm/ranks.h"
#include "src/task/runtime/trace.h"
#include "src/task/start/share.h"

#include <starsolve/mpi.h>

static void free_communicator(ss_communicator *own) {
  int finalized = 0;
  MPI_Finalized(&finalized);
  ss_starpu_comm_release(own->starpu_comm);
  if (!finalized)
    MPI_Comm_free(&own->comm);
  ss_free(own);
}

/* Each process needs a file of its own. The files can be joined only if StarPU-MPI has noted their
 * ranks and clocks, which it does for the whole of MPI_COMM_WORLD; so it starts even if no message
 * is to come. */
static starsolve_status prepare_trace(starsolve_context *context) {
  ss_communicator *own = context->communicator;
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  ss_trace_set_rank(rank);
  const bool joins = ss_ranks_combine(context, SS_REDUCE_MIN,
                                      ss_tracing && context->threaded && context->ranks == ranks);
  return joins ? ss_starpu_comm_acquire(context, &own->starpu_comm) : STARSOLVE_SUCCESS;
}

static starsolve_status create(MPI_Comm comm, const char *options, starsolve_context **context) {
  int rank = 0, ranks = 0, threads = MPI_THREAD_SINGLE;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  MPI_Query_thread(&threads);
  const starsolve_context plain = {
      .rank = rank, .ranks = ranks, .communicator = &(ss_communicator){.comm = comm}};
  ss_share part;
  ss_share *share = ranks > 1 ? &part : NULL;
  if (share)
    ss_share_divide(comm, share);
  starsolve_context *self = NULL;
  ss_communicator *own = NULL;
  starsolve_status status = SS_NEW_ZEROED(own, 1);
  if (!status)
    status = ss_context_create(options, share, context);
  if (!status && share)
    status = ss_context_create(options, share, &self);
  status = ss_ranks_agree(&plain, status);
  if (status || !own) {
    ss_free(own);
    starsolve_context_destroy(self);
    return status;
  }
  MPI_Comm_dup(comm, &own->comm);
  (*context)->rank = rank;
  (*context)->ranks = ranks;
  (*context)->communicator = own;
  (*context)->free_communicator = free_communicator;
  if (!share)
    return prepare_trace(*context);
  (*context)->self = self;
  (*context)->neighbours = share->local_ranks;
  (*context)->threaded = ss_ranks_combine(*context, SS_REDUCE_MIN, threads == MPI_THREAD_MULTIPLE);
  own->cpus = share->cpus;
  return prepare_trace(*context);
}

starsolve_status starsolve_context_create_mpi(MPI_Comm comm, const char *options,
                                              starsolve_context **context) {
  if (context)
    *context = NULL;
  SS_REQUIRE(context);
  const double start = ss_clock_seconds();
  int initialized = 0, finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  if (!initialized || finalized)
    return SS_ERROR(STARSOLVE_ERROR_STATE, "MPI is not running; call MPI_Init_thread first");
  if (comm == MPI_COMM_NULL)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: comm is MPI_COMM_NULL", __func__);

  const starsolve_status status = create(comm, options, context);
  if (status) {
    starsolve_context_destroy(*context);
    *context = NULL;
    return status;
  }
  (*context)->start_seconds = ss_clock_seconds() - start;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_context_get_comm(const starsolve_context *context, MPI_Comm *comm) {
  SS_REQUIRE(context);
  SS_REQUIRE(comm);
  *comm = context->communicator ? context->communicator->comm : MPI_COMM_SELF;
  return STARSOLVE_SUCCESS;
}
