/* Solves a Laplace equation by conjugate gradients three times: with Jacobi, with multigrid, and
 * with the matrix A + I as a function of our own. */
#include <starsolve.h>
#include <stdio.h>
#include <stdlib.h>

static void check(starsolve_status status) {
  if (status == STARSOLVE_SUCCESS)
    return;
  fprintf(stderr, "%s: %s\n", starsolve_status_string(status), starsolve_error_detail());
  exit(EXIT_FAILURE);
}

static int32_t monitor(int64_t column, int64_t iteration, double residual, void *user) {
  (void)column, (void)user;
  printf("  %2d: %.1e\n", (int)iteration, residual);
  return 0; /* anything else ends the solve */
}

/* y = A x + x. The calls only submit tasks, so on a GPU the vectors stay there. */
static starsolve_status shifted_product(const starsolve_vector *x, starsolve_vector *y, void *a) {
  const starsolve_status status = starsolve_matrix_apply((starsolve_matrix *)a, x, y);
  return status ? status : starsolve_vector_axpy(y, 1, 0, x);
}

/* Prints the iterations and the distance of x from `exact`, and tells whether that is small. */
static int report(const char *name, starsolve_solver *solver, starsolve_vector *x,
                  const starsolve_vector *exact) {
  double iterations = 0, error = 0;
  check(starsolve_solver_get_stat(solver, "iterations", &iterations));
  check(starsolve_vector_axpy(x, -1, 0, exact));
  check(starsolve_vector_norm(x, STARSOLVE_NORM_INFINITY, &error));
  printf("%s: %g iterations, error %.0e\n", name, iterations, error);
  return error < 1e-7;
}

int main(void) {
  starsolve_context *context = NULL;
  starsolve_matrix *a = NULL, *shifted = NULL;
  starsolve_vector *ones = NULL, *b = NULL, *x = NULL;
  starsolve_solver *solver = NULL, *second = NULL;
  int64_t n = 0;
  check(starsolve_context_create(NULL, &context));
  check(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap3d:20", &a));
  check(starsolve_matrix_get_shape(a, NULL, &n, NULL));
  check(starsolve_vector_create(context, STARSOLVE_F64, n, 1, &ones));
  check(starsolve_vector_create(context, STARSOLVE_F64, n, 1, &b));
  check(starsolve_vector_create(context, STARSOLVE_F64, n, 1, &x));
  check(starsolve_vector_fill(ones, 1, 0));
  check(starsolve_matrix_apply(a, ones, b));

  check(starsolve_solver_create(a, "method=cg precond=jacobi rtol=1e-10", &solver));
  check(starsolve_solver_solve(solver, b, x));
  int right = report("Jacobi", solver, x, ones);

  check(starsolve_solver_set_options(solver, "precond=amg"));
  check(starsolve_solver_set_monitor(solver, monitor, NULL));
  check(starsolve_solver_solve(solver, b, x));
  right &= report("multigrid", solver, x, ones);

  check(starsolve_matrix_create_callback(context, STARSOLVE_F64, n, n, shifted_product, a,
                                         STARSOLVE_HERMITIAN, &shifted));
  check(starsolve_solver_create(shifted, "method=cg precond=ic rtol=1e-10", &second));
  check(starsolve_solver_set_precond_source(second, a));
  check(starsolve_matrix_apply(shifted, ones, b));
  check(starsolve_solver_solve(second, b, x));
  right &= report("our own matrix", second, x, ones);

  starsolve_solver_destroy(second);
  starsolve_solver_destroy(solver);
  starsolve_vector_destroy(x);
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(ones);
  starsolve_matrix_destroy(shifted);
  starsolve_matrix_destroy(a);
  starsolve_context_destroy(context);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
