/* The context's communicator. Built only with MPI. */
#include "src/runtime/context.h"
#include "src/runtime/memory.h"

#include <starsolve/mpi.h>
#include <stdio.h>

typedef struct {
  MPI_Comm comm;
} communicator;

static void free_communicator(void *pointer) {
  communicator *own = pointer;
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (!finalized)
    MPI_Comm_free(&own->comm);
  ss_free(own);
}

/* Gives every rank the status and the detail of the first one that failed. */
static starsolve_status agree(MPI_Comm comm, starsolve_status status) {
  struct {
    int32_t status;
    char detail[SS_DETAIL_SIZE];
  } failure = {status, ""};
  int rank = 0, ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  int first = status ? rank : ranks;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
  if (first == ranks)
    return status;
  snprintf(failure.detail, sizeof failure.detail, "%s", starsolve_error_detail());
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, comm);
  return SS_ERROR((starsolve_status)failure.status, "on rank %d: %s", first, failure.detail);
}

starsolve_status starsolve_context_create_mpi(MPI_Comm comm, const char *options,
                                              starsolve_context **context) {
  SS_REQUIRE(context);
  *context = NULL;
  int initialized = 0, finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  if (!initialized || finalized)
    return SS_ERROR(STARSOLVE_ERROR_STATE, "MPI is not running; call MPI_Init_thread first");
  if (comm == MPI_COMM_NULL)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: comm is MPI_COMM_NULL", __func__);

  communicator *own = NULL;
  starsolve_context *made = NULL;
  starsolve_status status = SS_NEW(own, 1);
  if (!status)
    status = starsolve_context_create(options, &made);
  status = agree(comm, status);
  if (status || !made) {
    ss_free(own);
    starsolve_context_destroy(made);
    return status;
  }
  MPI_Comm_dup(comm, &own->comm);
  MPI_Comm_rank(comm, &made->rank);
  MPI_Comm_size(comm, &made->ranks);
  made->communicator = own;
  made->free_communicator = free_communicator;
  *context = made;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_context_get_comm(const starsolve_context *context, MPI_Comm *comm) {
  SS_REQUIRE(context);
  SS_REQUIRE(comm);
  const communicator *own = context->communicator;
  *comm = own ? own->comm : MPI_COMM_SELF;
  return STARSOLVE_SUCCESS;
}
