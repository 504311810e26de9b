/* Contexts over communicators. test_mpi.sh starts it on two ranks; the first prints. */
#include "tests/systems.h"

#include <starsolve/mpi.h>

static int rank;

static void all_ok(bool passed, const char *name) {
  int everywhere = passed;
  MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (rank == 0)
    tap_ok(everywhere, "%s", name);
}

int main(void) {
  starsolve_context *world = NULL, *own = NULL;
  starsolve_matrix *matrix = NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  int provided = 0, relation = 0;
  const starsolve_status early = starsolve_context_create_mpi(MPI_COMM_WORLD, NULL, &world);
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  all_ok(early == STARSOLVE_ERROR_STATE, "a context before MPI_Init is refused");

  all_ok(starsolve_context_create_mpi(MPI_COMM_WORLD, rank ? "rtol=x" : NULL, &world) ==
                 STARSOLVE_ERROR_OPTION &&
             !world && strstr(starsolve_error_detail(), "on rank 1: option rtol"),
         "a bad option on one rank fails on all");

  MUST(starsolve_context_create_mpi(MPI_COMM_WORLD, NULL, &world));
  MUST(starsolve_context_get_comm(world, &comm));
  MPI_Comm_compare(comm, MPI_COMM_WORLD, &relation);
  all_ok(relation == MPI_CONGRUENT && context_stat(world, "rank") == rank &&
             context_stat(world, "ranks") == 2,
         "a context has its own duplicate of the communicator");
  all_ok(starsolve_matrix_create_model(world, STARSOLVE_F64, "lap2d:4", &matrix) ==
                 STARSOLVE_ERROR_UNSUPPORTED &&
             strstr(starsolve_error_detail(), "MPI_THREAD_MULTIPLE"),
         "a matrix over two ranks is refused without MPI_THREAD_MULTIPLE");

  test_system a = make_system(GRID, 500 + 100 * rank, STARSOLVE_F64);
  MUST(starsolve_context_create_mpi(MPI_COMM_SELF, NULL, &own));
  matrix = matrix_of(own, &a);
  starsolve_solver *solver = solver_of(matrix, NULL, NULL);
  all_ok(solve_and_check(solver, &a, 1) < 1e-14, "each rank solves a system of its own");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(matrix);
  starsolve_context_destroy(own);
  starsolve_context_destroy(world);
  free_system(&a);
  MPI_Finalize();
  return rank == 0 ? tap_finish() : 0;
}
