/* The ranks of a benchmark, which without MPI are one. */
#include "bench/harness/harness.h"

static int own, count = 1;

int32_t ranks_own(void) {
  return own;
}

int32_t ranks_count(void) {
  return count;
}

#ifdef BENCH_MPI /* the thread level that the solver needs */
#include <mpi.h>

void ranks_start(void) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, BENCH_MPI, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  MPI_Comm_size(MPI_COMM_WORLD, &count);
}

void ranks_stop(void) {
  MPI_Finalize();
}

double ranks_largest(double value) {
  if (count > 1)
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

void ranks_sum(double *values, int32_t length) {
  if (count > 1)
    MPI_Allreduce(MPI_IN_PLACE, values, length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}
#else
void ranks_start(void) {
  die("this driver was built without MPI");
}

void ranks_stop(void) {}

double ranks_largest(double value) {
  return value;
}

void ranks_sum(double *values, int32_t length) { /* NOLINT(readability-non-const-parameter) */
  (void)values, (void)length;
}
#endif
