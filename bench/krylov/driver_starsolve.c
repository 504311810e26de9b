#include "bench/krylov/driver.h"
#include "bench/problem.h"

#include <starsolve.h>
#include <starsolve/mpi.h>
#include <stdio.h>

const char driver_name[] = "StarSolve";
const bool driver_has_threads = true;

static starsolve_vector *b, *x;
static starsolve_solver *solver;

static void check(starsolve_status status) {
  if (status)
    die("%s", starsolve_error_detail());
}

void driver_set_up(const rows *system, const char *options, double rtol, int32_t limit) {
  char all[512];
  starsolve_context *context = NULL;
  starsolve_matrix *matrix = NULL;
  snprintf(all, sizeof all, "method=cg precond=jacobi rtol=%g max_iterations=%d %s", rtol, limit,
           options);
  check(starsolve_context_create_mpi(MPI_COMM_WORLD, all, &context));
  check(starsolve_matrix_create_csr(context, STARSOLVE_F64, system->count, system->n, system->start,
                                    system->index, system->values, 0, &matrix));
  check(starsolve_vector_create(context, STARSOLVE_F64, system->count, 1, &b));
  check(starsolve_vector_create(context, STARSOLVE_F64, system->count, 1, &x));
  check(starsolve_vector_set_values(b, 0, system->b));
  check(starsolve_solver_create(matrix, NULL, &solver));
  starsolve_matrix_destroy(matrix);
  starsolve_context_destroy(context);
}

int32_t driver_solve(void) {
  double iterations = 0;
  check(starsolve_solver_solve(solver, b, x));
  check(starsolve_solver_get_stat(solver, "iterations", &iterations));
  return (int32_t)iterations;
}

void driver_finish(double *solution) {
  check(starsolve_vector_get_values(x, 0, solution));
  starsolve_solver_destroy(solver);
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(x);
}
