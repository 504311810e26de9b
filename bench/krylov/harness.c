/* Times one solver's Jacobi-CG, on any number of ranks, and checks its answer.
 * Usage: DRIVER MATRIX [SEED [REPEATS [OPTIONS]]]. It prints one line. */
#include "bench/krylov/driver.h"
#include "bench/problem.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static double resident_megabytes(void) {
  char line[128] = "", *after_size = NULL;
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file))
    die("cannot read /proc/self/statm");
  fclose(file);
  strtod(line, &after_size);
  return strtod(after_size, NULL) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  const double rtol = 1e-8;
  int provided = 0, rank = 0, ranks = 1;
  if (argc < 2)
    die("usage: %s MATRIX [SEED [REPEATS [OPTIONS]]]", argv[0]);
  MPI_Init_thread(NULL, NULL, driver_has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
  const int64_t repeats = argc > 3 ? strtol(argv[3], NULL, 10) : 5;
  if (repeats < 1)
    die("REPEATS must be at least 1");
  const rows own = take_rows(argv[1], seed, rank, ranks);
  double *seconds = allocate(repeats + 1, sizeof *seconds), memory = -resident_megabytes();
  int32_t iterations = 0;
  for (int64_t run = 0; run <= repeats; run++) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    if (run == 0)
      driver_set_up(&own, argc > 4 ? argv[4] : "", rtol, 100000);
    iterations = driver_solve();
    seconds[run] = MPI_Wtime() - start;
  }
  memory += resident_megabytes();
  MPI_Allreduce(MPI_IN_PLACE, &memory, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  double *x = allocate(own.n, sizeof *x), entries = own.start[own.count];
  driver_finish(x + own.first);
  const double residual = residual_of(&own, x);
  MPI_Allreduce(MPI_IN_PLACE, &entries, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  qsort(seconds + 1, (size_t)repeats, sizeof *seconds, by_value);
  /* The matrix in compressed rows, and twelve vectors: two for the product, four and six for the
   * passes that the iteration's two sums keep apart. */
  const double each = seconds[1 + repeats / 2] / iterations,
               bytes = 12 * entries + (4.0 + 12 * 8) * own.n;
  if (rank == 0)
    printf("%-10s %-12s seed %d  ranks %2d  iterations %5d  %8.4f ms each  %7.1f GB/s  first solve "
           "%6.3f s  "
           "host MB a rank %5.0f  residual %.1e\n",
           driver_name, argv[1], (int)seed, ranks, iterations, 1e3 * each, bytes / each / 1e9,
           seconds[0], memory, residual);
  free(x);
  free(seconds);
  MPI_Finalize();
  return residual <= 1.1 * rtol ? 0 : 1;
}
