/* A child of fork() works, or fails at once and names the remedy. It never hangs. */
#include "tests/systems.h"

#include <starpu.h>
#include <sys/wait.h>
#include <unistd.h>

static test_system problem;
static starsolve_context *context;
static starsolve_matrix *matrix;
static starsolve_solver *solver;

/* Whether `body` holds in a child, and the child then exits in time. */
static bool in_child(bool (*body)(void)) {
  int status = -1;
  fflush(NULL);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    exit(!body());
  }
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void create(void) {
  MUST(starsolve_context_create("device=cpu", &context));
  matrix = matrix_of(context, &problem);
  solver = solver_of(matrix, NULL, NULL);
}

static bool destroy(void) {
  return !starsolve_solver_destroy(solver) && !starsolve_matrix_destroy(matrix) &&
         !starsolve_context_destroy(context);
}

static bool solves_afresh(void) {
  create();
  return solve_and_check(solver, &problem, 1) < 1e-14 && destroy();
}

static bool is_refused(starsolve_status status) {
  return status == STARSOLVE_ERROR_STATE && strstr(starsolve_error_detail(), "fork()") &&
         strstr(starsolve_error_detail(), "spawn");
}

static bool is_refused_a_context(void) {
  starsolve_context *fresh = NULL;
  return is_refused(starsolve_context_create(NULL, &fresh)) && !fresh;
}

static bool passes_the_refusal_on(void) {
  return in_child(is_refused_a_context);
}

static bool destroys_the_context(void) {
  return !starsolve_context_destroy(context) && is_refused_a_context();
}

static bool is_refused_the_objects(void) {
  double *b = zeros((size_t)problem.n, sizeof *b);
  starsolve_vector *vector = NULL;
  starsolve_matrix *model = NULL;
  const bool refused =
      is_refused(starsolve_solver_factor(solver)) &&
      is_refused(starsolve_solver_solve_array(solver, 1, b, b)) &&
      is_refused(starsolve_matrix_create_model(context, STARSOLVE_F64, "lap2d:4", &model)) &&
      is_refused(starsolve_vector_create(context, STARSOLVE_F64, 8, 1, &vector));
  free(b);
  return refused && destroy();
}

int main(void) {
#ifdef __SANITIZE_ADDRESS__
  tap_skip("children of fork()", "AddressSanitizer's allocator may stay locked in them");
  return tap_finish();
#endif
  problem = make_system(GRID, 4000, STARSOLVE_F64);
  tap_ok(in_child(solves_afresh), "a child forked before the first context solves");

  MUST(starsolve_context_create("device=cpu", &context));
  tap_ok(in_child(is_refused_a_context), "one forked beside a context is refused its own");
  tap_ok(in_child(passes_the_refusal_on), "and so is its child");
  tap_ok(in_child(destroys_the_context), "it may destroy the context that it inherited");
  starsolve_context_destroy(context);

  create();
  MUST(starsolve_solver_factor_begin(solver));
  tap_ok(in_child(is_refused_a_context), "one forked in mid-factorization is refused, and exits");
  tap_ok(in_child(is_refused_the_objects), "calls on inherited objects fail, and destroying works");
  tap_ok(solve_and_check(solver, &problem, 1) < 1e-14 && destroy(), "the parent solves on");
  tap_ok(in_child(solves_afresh), "a child forked after the last context solves");

  setenv("STARPU_SILENT", "1", 1);
  if (starpu_init(NULL) != 0)
    abort();
  tap_ok(in_child(is_refused_a_context), "a child of a program that runs StarPU is refused");
  starpu_shutdown();
  free_system(&problem);
  return tap_finish();
}
