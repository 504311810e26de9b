/* Times a solver's set-up and its solve to 1e-8, for a random right-hand side, and checks the
 * answer. Usage: DRIVER MATRIX SEED OPTIONS... It prints a line for each OPTIONS. */
#include "bench/krylov/driver.h"
#include "bench/problem.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static double timed_solve(int32_t *iterations) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  *iterations = driver_solve();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

/* The first solve sets the preconditioner up. The quickest of the next three is the solve alone. */
static bool measure(const rows *own, char *const *names, const char *options, int rank, int ranks) {
  const double rtol = 1e-8;
  int32_t iterations = 0;
  driver_set_up(own, options, rtol, 1000);
  const double first = timed_solve(&iterations);
  double solve = INFINITY;
  for (int32_t run = 0; run < 3; run++)
    solve = fmin(solve, timed_solve(&iterations));
  double *x = allocate(own->n, sizeof *x);
  driver_finish(x + own->first);
  const double residual = residual_of(own, x);
  free(x);
  if (rank == 0)
    printf("%-9s %s seed %s  ranks %2d  iterations %3d  set-up %.3f  solve %.4f  both %.3f s  "
           "residual %.1e  %s\n",
           driver_name, names[0], names[1], ranks, iterations, first - solve, solve, first,
           residual, options);
  fflush(stdout);
  return residual <= 1.1 * rtol;
}

int main(int argc, char **argv) {
  int provided = 0, rank = 0, ranks = 1;
  if (argc < 4)
    die("usage: %s MATRIX SEED OPTIONS...", argv[0]);
  MPI_Init_thread(NULL, NULL, driver_has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const rows own = take_rows(argv[1], strtoull(argv[2], NULL, 10), rank, ranks);
  uint64_t state = 1;
  for (int32_t i = -own.first; i < own.count; i++) {
    const double value = (double)(next_random(&state) >> 11) * 0x1p-53;
    if (i >= 0)
      own.b[i] = value;
  }
  bool right = true;
  for (int k = 3; k < argc; k++)
    right &= measure(&own, argv + 1, argv[k], rank, ranks);
  MPI_Finalize();
  return right ? 0 : 1;
}
