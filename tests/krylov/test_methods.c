/* The Krylov methods, through the solver. */
#include "src/base/memory.h"
#include "tests/krylov/problem.h"

static const struct {
  const char *name;
  problem_kind kind;
} methods[] = {{"cg", DEFINITE},
               {"minres", INDEFINITE},
               {"gmres", UNSYMMETRIC},
               {"fgmres", UNSYMMETRIC},
               {"bicgstab", UNSYMMETRIC}};

static bool solves(problem *p, const char *method, const char *options) {
  const double rtol = is_single(p->all.scalar) ? 1e-4 : 1e-8;
  starsolve_solver *solver = solver_with(p->matrix, "method=%s restart=7 %s", method, options);
  const starsolve_status status = solve(solver, p);
  const double residual = residual_of(p), slack = 4 * epsilon_of(p->all.scalar);
  const bool right = !status && residual <= rtol + slack &&
                     fabs(number_of(solver, "residual") - residual) <= slack &&
                     number_of(solver, "iterations") < 80 &&
                     number_of(solver, "backward_error") < 10 * rtol &&
                     text_is(solver, "reason", "converged") && text_is(solver, "device", device);
  if (!right)
    tap_note("%s: residual %g after %g: %s", options, residual, number_of(solver, "iterations"),
             status ? starsolve_error_detail() : "success");
  starsolve_solver_destroy(solver);
  return right;
}

static void check_types(starsolve_context *context, int m) {
  static const char *const setups[] = {"precond=none", "precond=jacobi blocks=3",
                                       "precond=jacobi fuse=no"};
  for (int s = 0; s < COUNT(scalars); s++) {
    problem p = make_problem(context, methods[m].kind, scalars[s], 150);
    bool right = true;
    for (int k = 0; k < (ranks > 1 && s != 3 ? 1 : COUNT(setups)); k++)
      right &= solves(&p, methods[m].name, setups[k]);
    all_ok(right, "%s: %s in %s", device, methods[m].name, scalar_names[scalars[s]]);
    free_problem(&p);
  }
}

static void check_preconditioners(starsolve_context *context, int m) {
  static const char *const setups[] = {"precond=point_block point_size=2 blocks=2",
                                       "precond=chebyshev blocks=2",
                                       "precond=ilu blocks=2",
                                       "precond=block_jacobi",
                                       "precond=block_jacobi subdomains=3 inner_method=cholesky",
                                       "precond=ic"};
  const bool hermitian = methods[m].kind != UNSYMMETRIC;
  problem p = make_problem(context, hermitian ? DEFINITE : UNSYMMETRIC, STARSOLVE_C64, 200);
  bool right = true;
  for (int k = 0; k < (hermitian ? COUNT(setups) : 4); k++)
    right &= solves(&p, methods[m].name, setups[k]);
  if (m == 0)
    right &= solves(&p, "cg", "precond=block_jacobi inner_method=cg inner_rtol=0.1");
  all_ok(right, "%s: %s with each preconditioner", device, methods[m].name);
  free_problem(&p);
}

static void check_finite_termination(starsolve_context *context, int m) {
  problem p = make_problem(context, FIVE_VALUES, STARSOLVE_C64, 100);
  starsolve_solver *solver =
      solver_with(p.matrix, "method=%s precond=none rtol=1e-11", methods[m].name);
  all_ok(!solve(solver, &p) && number_of(solver, "iterations") == 5,
         "%s: %s takes five iterations for five eigenvalues", device, methods[m].name);
  MUST(starsolve_solver_set_options(solver, "precond=jacobi"));
  all_ok(!solve(solver, &p) && number_of(solver, "iterations") == 1,
         "and one with the exact inverse");
  starsolve_solver_destroy(solver);
  free_problem(&p);
}

typedef struct {
  int64_t calls, stop_at;
  bool in_order;
  double last;
} watch;

static int32_t monitor(int64_t column, int64_t iteration, double residual, void *user) {
  watch *seen = user;
  seen->in_order &= column == 0 && iteration == seen->calls++ && (iteration > 0 || residual == 1);
  seen->last = residual;
  return iteration == seen->stop_at && rank == ranks - 1;
}

static void check_monitor(starsolve_context *context, int m) {
  problem p = make_problem(context, methods[m].kind, STARSOLVE_C64, 150);
  starsolve_solver *solver = solver_with(p.matrix, "method=%s restart=4", methods[m].name);
  const size_t bytes = (size_t)p.rows * sizeof(double complex);
  MUST(solve(solver, &p));
  const double iterations = number_of(solver, "iterations");
  void *unwatched = memcpy(zeros(bytes, 1), p.x, bytes);
  watch seen = {0, -1, true, 0};
  MUST(starsolve_solver_set_monitor(solver, monitor, &seen));
  all_ok(!solve(solver, &p) && seen.in_order && (double)seen.calls == iterations + 1 &&
             seen.last <= 1e-8 && memcmp(unwatched, p.x, bytes) == 0,
         "%s: %s tells the monitor of every iteration, and gives the same bits", device,
         methods[m].name);
  seen = (watch){0, 6, true, 0};
  all_fail(solve(solver, &p), STARSOLVE_ERROR_STOPPED, "after 6 iterations",
           "one rank's monitor stops it");
  all_ok(fabs(residual_of(&p) / seen.last - 1) < 1e-6 && text_is(solver, "reason", "stopped"),
         "and x is the iterate whose residual it saw");
  MUST(starsolve_solver_set_monitor(solver, NULL, NULL));
  MUST(starsolve_solver_set_options(solver, "max_iterations=6"));
  all_fail(solve(solver, &p), STARSOLVE_ERROR_TOLERANCE, "iteration limit",
           "the limit is a failure");
  all_ok(fabs(residual_of(&p) / seen.last - 1) < 1e-6 && number_of(solver, "iterations") == 6,
         "with the same iterate");
  MUST(starsolve_solver_set_options(solver, "max_iterations=1000 guess=given"));
  const bool resumed = !solve(solver, &p) && number_of(solver, "iterations") < iterations;
  all_ok(residual_of(&p) <= 1e-8 && resumed, "it goes on from a guess");
  all_ok(!solve(solver, &p) && number_of(solver, "iterations") == 0,
         "and a guess that is good enough costs no iteration");
  MUST(starsolve_solver_set_options(solver, "rtol=1e-19 guess=zero"));
  const starsolve_status status = solve(solver, &p);
  all_ok(status == STARSOLVE_ERROR_TOLERANCE && text_is(solver, "reason", "stagnation"),
         "a tolerance below rounding is stagnation, though the recurrence meets it");
  free(unwatched);
  starsolve_solver_destroy(solver);
  free_problem(&p);
}

/* The allocations of one solve that is cut off after so many iterations. */
static int64_t allocations_in(starsolve_solver *solver, problem *p, const char *limit) {
  const int64_t many = INT64_C(1) << 40;
  MUST(starsolve_solver_set_options(solver, limit));
  ss_memory_fail_after(many);
  const starsolve_status status = solve(solver, p);
  const int64_t made = many - ss_memory_fail_after(0);
  return status == STARSOLVE_ERROR_TOLERANCE ? made : -1;
}

/* Large enough for teams, and for several thread blocks. */
static void check_large(starsolve_context *context, int m) {
  problem p = make_problem(context, methods[m].kind, STARSOLVE_F64, 40001);
  starsolve_solver *solver = solver_with(p.matrix, "method=%s restart=11", methods[m].name);
  const starsolve_status status = solve(solver, &p);
  all_ok(residual_of(&p) <= 1e-8 && !status, "%s: %s on 40001 rows", device, methods[m].name);
  MUST(starsolve_solver_set_options(solver, "rtol=0"));
  const int64_t few = allocations_in(solver, &p, "max_iterations=1");
  all_ok(allocations_in(solver, &p, "max_iterations=13") == few && few > 0,
         "iterations allocate nothing");
  starsolve_solver_destroy(solver);
  free_problem(&p);
}

static void check_scales(starsolve_context *context) {
  static const double scales[] = {1e-290, 1e290};
  problem p = make_problem(context, DEFINITE, STARSOLVE_F64, 60);
  double *b = zeros(60, sizeof *b);
  bool right = true;
  for (int m = 0; m < COUNT(methods); m++) {
    starsolve_solver *solver = solver_with(p.matrix, "method=%s", methods[m].name);
    for (int s = 0; s < COUNT(scales); s++) {
      for (int i = 0; i < p.rows; i++)
        b[i] = scales[s] * ((double *)p.b)[i];
      right &= !starsolve_solver_solve_array(solver, 1, b, p.x);
      right &= scaled_residual_of(&p, b, p.x, scales[s]) <= 1e-8;
    }
    starsolve_solver_destroy(solver);
  }
  all_ok(right, "%s: right-hand sides near the ends of the range", device);
  free(b);
  free_problem(&p);
}

static void cases(starsolve_context *context) {
  for (int m = 0; m < COUNT(methods); m++) {
    check_types(context, m);
    check_preconditioners(context, m);
    check_finite_termination(context, m);
    check_monitor(context, m);
    check_large(context, m);
  }
  check_scales(context);
}

int main(void) {
  return run_on_each_device(cases);
}
