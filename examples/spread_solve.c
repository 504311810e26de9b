/* Solves -u'' = 2 on (0, 1), with u = 0 at both ends, on any number of ranks:
 *   mpirun -np 4 spread_solve */
#include <starsolve.h>
#include <starsolve/mpi.h>
#include <stdio.h>

enum { ROWS = 100 }; /* on each rank */

int main(int argc, char **argv) {
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int32_t n = ROWS * ranks, first = ROWS * rank;
  const double h = 1.0 / (n + 1);
  int32_t start[ROWS + 1] = {0}, column[3 * ROWS], count = 0;
  double value[3 * ROWS], b[ROWS], u[ROWS];
  for (int32_t i = first; i < first + ROWS; i++) {
    for (int32_t j = i > 0 ? i - 1 : 0; j <= i + 1 && j < n; j++) {
      column[count] = j;
      value[count++] = j == i ? 2 : -1;
    }
    start[i - first + 1] = count;
    b[i - first] = 2 * h * h;
  }

  starsolve_context *context = NULL;
  starsolve_matrix *a = NULL;
  const int failed =
      starsolve_context_create_mpi(MPI_COMM_WORLD, "method=cg precond=block_jacobi", &context) ||
      starsolve_matrix_create_csr(context, STARSOLVE_F64, ROWS, n, start, column, value, 0, &a) ||
      starsolve_matrix_solve(a, b, u);
  const double x = (first + ROWS) * h;
  if (!failed)
    printf("rank %d: u(%.4f) = %.6f, exactly %.6f\n", rank, x, u[ROWS - 1], x * (1 - x));
  else if (rank == 0)
    fprintf(stderr, "%s\n", starsolve_error_detail());
  starsolve_matrix_destroy(a);
  starsolve_context_destroy(context);
  MPI_Finalize();
  return failed;
}
