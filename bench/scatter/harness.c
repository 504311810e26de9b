/* Times broadcasts and reduces: mpirun -n RANKS PROGRAM SIZE...
 *
 * Each rank has SIZE roots and SIZE leaves. In the pattern "run" its leaves are the next rank's
 * roots, in order; in "random" each leaf has a random root of a random rank. A time is the median
 * of seven batches on the slowest rank, in microseconds an operation. "waited" has the result read
 * on the host after every operation, and "queued" only after the batch. */
#include "bench/scatter/driver.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 7 };

static int rank, ranks;

static double time_batch(bool reduces, bool waits, int32_t count) {
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = -MPI_Wtime();
  for (int32_t k = 0; k < count; k++) {
    driver_move(reduces);
    if (waits || k == count - 1)
      driver_read(reduces, 1);
  }
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds / count;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_microseconds(bool reduces, bool waits) {
  const double batch_seconds = 0.008;
  double times[BATCHES];
  const int32_t count = 3 + (int32_t)(batch_seconds / (time_batch(reduces, waits, 3) + 1e-5));
  for (int32_t batch = 0; batch < BATCHES; batch++)
    times[batch] = time_batch(reduces, waits, count);
  qsort(times, BATCHES, sizeof *times, compare);
  return 1e6 * times[BATCHES / 2];
}

static double value_of(int32_t owner, int32_t index) {
  return (owner * 31 + index) % 1000;
}

/* A broadcast must give the leaves `taken` in all, and a reduce must add that to the roots. */
static void check(int32_t size, double taken) {
  double before = driver_read(true, size);
  driver_move(false);
  double wrong = driver_read(false, size) != taken;
  driver_move(true);
  double sums[] = {wrong, driver_read(true, size) - before - taken};
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (sums[0] == 0 && sums[1] == 0)
    return;
  fputs("wrong values\n", stderr);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void measure(int32_t size, bool is_random) {
  int32_t *owner = calloc((size_t)size, sizeof *owner),
          *index = calloc((size_t)size, sizeof *index);
  double *roots = calloc((size_t)size, sizeof *roots), taken = 0;
  if (!owner || !index || !roots)
    abort();
  uint64_t state = (uint64_t)rank + 1;
  for (int32_t k = 0; k < size; k++) {
    state = state * UINT64_C(6364136223846793005) + 1;
    const uint64_t root = (state >> 24) % ((uint64_t)size * (uint64_t)ranks);
    owner[k] = is_random ? (int32_t)(root / (uint64_t)size) : (rank + 1) % ranks;
    index[k] = is_random ? (int32_t)(root % (uint64_t)size) : k;
    roots[k] = value_of(rank, k);
    taken += value_of(owner[k], index[k]);
  }
  driver_open(size, owner, index, roots);
  check(size, taken);
  double times[4];
  for (int32_t k = 0; k < 4; k++)
    times[k] = median_microseconds(k % 2, k < 2);
  if (rank == 0)
    printf("%5d %-7s %8d %10.1f %10.1f %10.1f %10.1f\n", ranks, is_random ? "random" : "run", size,
           times[0], times[1], times[2], times[3]);
  fflush(stdout);
  driver_close();
  free(owner);
  free(index);
  free(roots);
}

int main(int argc, char **argv) {
  driver_start();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (rank == 0)
    puts("ranks pattern     size  waited: broadcast, reduce  queued: broadcast, reduce");
  for (int k = 1; k < argc; k++) {
    const long size = strtol(argv[k], NULL, 10);
    for (int is_random = 0; is_random < 1 + (size > 1) && size > 0 && size <= INT32_MAX;
         is_random++)
      measure((int32_t)size, is_random);
  }
  driver_stop();
  return 0;
}
