/* Starts MPI for the program, and wraps the few collective calls that it makes. MPI starts only
 * under a launcher: on its own it costs a second, and fails on some machines. */
#include "config.h"
#include "src/cli/cli.h"

static int rank, ranks = 1;

bool launch_prints(void) {
  return rank == 0;
}

int32_t launch_ranks(void) {
  return ranks;
}

#ifdef STARSOLVE_HAVE_MPI
#include <starsolve/mpi.h>
#include <stdlib.h>

static bool started;

/* Slurm's count alone proves nothing, since its tasks may have no way to reach each other. Under
 * PMIx without a count, only MPI can tell. */
static bool is_one_of_several(void) {
  const char *count = getenv("OMPI_COMM_WORLD_SIZE");
  if (!count)
    count = getenv("PMI_SIZE");
  if (!count && getenv("PMIX_RANK")) {
    count = getenv("SLURM_STEP_NUM_TASKS");
    if (!count)
      return true;
  }
  return count && strtol(count, NULL, 10) > 1;
}

bool launch_begin(outcome *result) {
  if (!is_one_of_several())
    return true;
  int provided = MPI_THREAD_SINGLE;
  if (MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided) != MPI_SUCCESS)
    return fail(result, STARSOLVE_ERROR_DEVICE, "MPI did not start");
  started = true;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return true;
}

starsolve_status launch_create_context(const char *options, starsolve_context **context) {
  return started ? starsolve_context_create_mpi(MPI_COMM_WORLD, options, context)
                 : starsolve_context_create(options, context);
}

void launch_share(void *value, size_t size) {
  if (started)
    MPI_Bcast(value, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD);
}

bool launch_any(bool holds) {
  if (started)
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
  return holds;
}

void launch_end(void) {
  if (started)
    MPI_Finalize();
}

#else

bool launch_begin(outcome *result) {
  (void)result;
  return true;
}

starsolve_status launch_create_context(const char *options, starsolve_context **context) {
  return starsolve_context_create(options, context);
}

void launch_share(void *value, size_t size) {
  (void)value, (void)size;
}

bool launch_any(bool holds) {
  return holds;
}

void launch_end(void) {}

#endif
