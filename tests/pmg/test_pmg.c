/* precond=pmg: right answers, few iterations, and a cycle that conjugate gradients may take. The
 * reference is a quadratic solution, which every space of degree 2 or more holds on a box. */
#include "src/base/memory.h"
#include "src/krylov/iterative.h"
#include "tests/pmg/devices.h"

#include <math.h>
#include <starsolve/problem.h>

/* u = size (x^2 + 2 y z, y^2 - z x, x y + 3 z^2), or its first component. */
typedef struct {
  const char *mesh;
  starsolve_equation equation;
  int32_t degree;
  double stiffness, size;
} description;

static void exact(const double *x, double *u, void *user) {
  const description *given = user;
  const double all[] = {x[0] * x[0] + 2 * x[1] * x[2], x[1] * x[1] - x[2] * x[0],
                        x[0] * x[1] + 3 * x[2] * x[2]};
  for (int32_t c = 0; c < (given->equation == STARSOLVE_POISSON ? 1 : 3); c++)
    u[c] = given->size * all[c];
}

static starsolve_problem *make(description *given) {
  const double nu = 0.3, k = given->stiffness, material[] = {k, nu};
  /* The Laplacian of u and the gradient of its divergence are both size (2, 2, 6). */
  const double modulus =
      given->equation == STARSOLVE_POISSON ? k : k * (1 - nu) / ((1 + nu) * (1 - 2 * nu));
  const double f = -modulus * given->size, source[] = {2 * f, 2 * f, 6 * f};
  starsolve_mesh *mesh = NULL;
  starsolve_problem *problem = NULL;
  MUST(starsolve_mesh_create_model(context, given->mesh, &mesh));
  MUST(starsolve_problem_create(mesh, given->equation, given->degree, &problem));
  MUST(starsolve_problem_set_material(problem, NULL, material));
  MUST(starsolve_problem_set_source(problem, NULL, source, NULL, NULL));
  MUST(starsolve_problem_set_dirichlet(problem, NULL, 0, NULL, exact, given));
  starsolve_mesh_destroy(mesh);
  return problem;
}

static double stat_of(const starsolve_solver *solver, const char *name) {
  double value = NAN;
  MUST(starsolve_solver_get_stat(solver, name, &value));
  return value;
}

static bool says(const starsolve_solver *solver, const char *name, const char *expected) {
  const char *text = "";
  MUST(starsolve_solver_get_stat_text(solver, name, &text));
  return strcmp(text, expected) == 0;
}

typedef struct {
  double iterations, levels, error;
  bool mixed;
} outcome;

static outcome solve(description given, const char *options) {
  starsolve_problem *problem = make(&given);
  starsolve_solver *solver = NULL;
  starsolve_space *space = NULL;
  starsolve_vector *u = NULL;
  double error = NAN;
  MUST(starsolve_problem_solve(problem, options, &u));
  MUST(starsolve_problem_get_solver(problem, &solver));
  MUST(starsolve_problem_get_space(problem, &space));
  MUST(starsolve_space_norm(space, u, exact, &given, &error, NULL));
  const bool as_asked = says(solver, "precond", "pmg") && says(solver, "device", device);
  const outcome found = {stat_of(solver, "iterations"), stat_of(solver, "precond.levels"),
                         as_asked ? error / given.size : NAN, says(solver, "precision", "mixed")};
  starsolve_vector_destroy(u);
  starsolve_space_destroy(space);
  starsolve_solver_destroy(solver);
  starsolve_problem_destroy(problem);
  return found;
}

/* Messages are slow on a small machine, so several ranks take only some of the cases. */
static int32_t stride(void) {
  return ranks > 1 ? 2 : 1;
}

#define AMG "pmg_coarse=amg amg_coarsest=20 "

static void check_convergence(void) {
  static const struct {
    description given;
    const char *options;
    double iterations, least_levels, error;
  } cases[] = {
      {{"box:6", STARSOLVE_POISSON, 1, 1, 1}, "", 1, 1, 0.01},
      {{"box:9", STARSOLVE_POISSON, 1, 1, 1}, AMG, 15, 2, 0.01},
      {{"box:1", STARSOLVE_POISSON, 2, 1, 1}, "", 2, 2, 1e-7},
      {{"box:4", STARSOLVE_POISSON, 2, 1, 1}, "", 10, 2, 1e-7},
      {{"box:8", STARSOLVE_POISSON, 2, 1, 1}, AMG, 10, 3, 1e-7},
      {{"box:4", STARSOLVE_POISSON, 2, 1, 1}, "method=gmres fuse=no", 10, 2, 1e-7},
      {{"box:4", STARSOLVE_POISSON, 2, 1, 1}, "method=minres precision=mixed", 10, 2, 1e-7},
      {{"box:6", STARSOLVE_POISSON, 2, 1, 1}, AMG "blocks=3", 10, 3, 1e-7},
      {{"box:6", STARSOLVE_POISSON, 2, 1, 1}, AMG "blocks=3 precision=mixed", 10, 3, 1e-7},
      {{"box:2", STARSOLVE_POISSON, 2, 1, 1}, "pmg_smoothing=32 rtol=1e-13", 10, 2, 1e-12},
      {{"box:3", STARSOLVE_POISSON, 4, 1, 1}, "blocks=2", 10, 3, 1e-7},
      {{"box:2", STARSOLVE_POISSON, 8, 1, 1}, "", 10, 4, 1e-7},
      {{"kershaw:6:0.3", STARSOLVE_POISSON, 3, 1, 1}, "", 15, 3, 1e-6},
      {{"box:4", STARSOLVE_ELASTICITY, 2, 2e11, 1e-3}, AMG, 25, 3, 1e-7},
  };
  for (int32_t k = 0; k < SS_LENGTH(cases); k += stride()) {
    const outcome found = solve(cases[k].given, cases[k].options);
    all_ok(found.iterations <= cases[k].iterations && found.levels >= cases[k].least_levels &&
               found.error < cases[k].error && found.mixed == !!strstr(cases[k].options, "mixed"),
           "%s: %s, degree %d, '%s': %g levels, %g iterations, error %.1e", device,
           cases[k].given.mesh, cases[k].given.degree, cases[k].options, found.levels,
           found.iterations, found.error);
  }
  const description given = {"box:4", STARSOLVE_POISSON, 2, 1, 1};
  all_ok(solve(given, "pmg_smoothing=1").iterations > solve(given, "pmg_smoothing=8").iterations,
         "%s: more smoothing takes fewer iterations", device);
}

static void check_units(void) {
  static const struct {
    double stiffness, size;
    bool stays_mixed;
  } cases[] = {{2e11, 1e-18, true}, {1e-15, 1e22, true}, {1, 1e-100, true},
               {1e60, 1, false},    {1e-60, 1, false},   {1e-30, 1, false}};
  for (int32_t k = 0; k < SS_LENGTH(cases); k += 2 * stride() - 1) {
    const description given = {"box:4", STARSOLVE_POISSON, 2, cases[k].stiffness, cases[k].size};
    const outcome found = solve(given, "precision=mixed rtol=1e-13");
    all_ok(found.error < 1e-12 && found.iterations <= 16 && found.mixed == cases[k].stays_mixed,
           "%s: stiffness %g, size %g: %s precision, %g iterations, error %.1e", device,
           given.stiffness, given.size, found.mixed ? "mixed" : "full", found.iterations,
           found.error);
  }
}

/* No precision reaches this tolerance, but single precision must not be the last to try. */
static void check_fallback(void) {
  description given = {"box:3", STARSOLVE_POISSON, 2, 1, 1};
  starsolve_problem *problem = make(&given);
  starsolve_solver *solver = NULL;
  starsolve_vector *b = NULL, *x = NULL;
  MUST(starsolve_problem_get_solver(problem, &solver));
  MUST(starsolve_problem_get_system(problem, NULL, &b, &x));
  MUST(starsolve_solver_set_options(solver, "precision=mixed rtol=1e-19"));
  all_fail(starsolve_solver_solve(solver, b, x), STARSOLVE_ERROR_TOLERANCE, "stagnation",
           "%s: a tolerance below rounding is missed", device);
  all_ok(says(solver, "precision", "full") && stat_of(solver, "residual") < 1e-14,
         "%s: after falling back to full precision", device);
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(x);
  starsolve_solver_destroy(solver);
  starsolve_problem_destroy(problem);
}

/* y = M x, by the solver's preconditioner alone. */
static void precondition(starsolve_solver *solver, starsolve_vector *x, starsolve_vector *y) {
  const ss_iterative *state = solver->state;
  ss_map *cycle = state->inverse;
  const ss_column from = ss_column_over(ss_vector_span(x, 0), x->scalar, &cycle->columns);
  const ss_column to = ss_column_over(ss_vector_span(y, 0), y->scalar, &cycle->rows);
  MUST(cycle->apply(cycle, (ss_queue){&solver->sequence, state->place, 0, 0}, &from, &to, NULL));
  MUST(ss_sequence_wait(&solver->sequence, NULL));
}

static void check_symmetry(const char *options, double tolerance) {
  description given = {"kershaw:4:0.3", STARSOLVE_POISSON, 2, 1, 1};
  starsolve_problem *problem = make(&given);
  starsolve_solver *solver = NULL;
  starsolve_vector *x[2], *y[2];
  double products[2][2];
  MUST(starsolve_problem_get_solver(problem, &solver));
  MUST(starsolve_solver_set_options(solver, options));
  MUST(starsolve_solver_factor(solver));
  for (int32_t k = 0; k < 2; k++) {
    MUST(starsolve_problem_get_system(problem, NULL, &x[k], &y[k]));
    double *values = ss_slab_acquire(x[k]->slab, STARPU_RW);
    for (int64_t i = 0; i < x[k]->rows; i++)
      values[i] = 0.1 + sin((double)((i + k) * (i + rank)));
    ss_slab_release(x[k]->slab);
    precondition(solver, x[k], y[k]);
  }
  for (int32_t k = 0; k < 4; k++)
    MUST(starsolve_vector_dot(x[k / 2], y[k % 2], &products[k / 2][k % 2]));
  const double skew = fabs(products[0][1] - products[1][0]) / products[0][0];
  all_ok(products[0][0] > 0 && products[1][1] > 0 && skew < tolerance,
         "%s: the cycle with '%s' is positive, and symmetric to %.1e", device, options, skew);
  for (int32_t k = 0; k < 2; k++) {
    starsolve_vector_destroy(x[k]);
    starsolve_vector_destroy(y[k]);
  }
  starsolve_solver_destroy(solver);
  starsolve_problem_destroy(problem);
}

/* The assembled matrix has no problem behind it, unless the operator is named as the source. */
static void check_other_matrices(void) {
  description given = {"box:3", STARSOLVE_POISSON, 2, 1, 1};
  starsolve_problem *problem = make(&given);
  starsolve_matrix *op = NULL, *sparse = NULL;
  starsolve_solver *solver = NULL;
  starsolve_vector *b = NULL, *x = NULL;
  MUST(starsolve_problem_get_system(problem, &op, &b, &x));
  starsolve_problem_destroy(problem);
  MUST(starsolve_operator_assemble(op, &sparse));
  MUST(starsolve_solver_create(sparse, "method=cg precond=pmg blocks=3", &solver));
  all_fail(starsolve_solver_solve(solver, b, x), STARSOLVE_ERROR_UNSUPPORTED, "use precond=amg",
           "%s: a sparse matrix is refused, with the remedy", device);
  MUST(starsolve_solver_set_precond_source(solver, op));
  MUST(starsolve_solver_solve(solver, b, x));
  all_ok(stat_of(solver, "iterations") <= 10, "%s: its operator serves as the source", device);
  starsolve_solver_destroy(solver);
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(x);
  starsolve_matrix_destroy(sparse);
  starsolve_matrix_destroy(op);
}

/* Fails allocations all through a set-up, on the last rank. */
static void check_allocations(const char *options) {
  description given = {"box:3", STARSOLVE_POISSON, 2, 1, 1};
  const int64_t live = ss_memory_live_count();
  starsolve_problem *problem = make(&given);
  starsolve_matrix *op = NULL;
  int32_t refusals = 0, faults = 0;
  double reached = 1;
  MUST(starsolve_problem_get_system(problem, &op, NULL, NULL));
  for (int64_t turn = 1; reached > 0; turn += ranks > 1 ? 197 : 11) {
    starsolve_solver *solver = NULL;
    MUST(starsolve_solver_create(op, options, &solver));
    ss_memory_fail_after(rank == ranks - 1 ? turn : 0);
    const starsolve_status status = starsolve_solver_factor(solver);
    reached = ss_memory_fail_after(0) <= 0 && rank == ranks - 1;
    ranks_sum(&reached, 1);
    refusals += status == STARSOLVE_ERROR_MEMORY;
    faults += status && status != STARSOLVE_ERROR_MEMORY;
    starsolve_solver_destroy(solver);
  }
  starsolve_matrix_destroy(op);
  starsolve_problem_destroy(problem);
  all_ok(faults == 0 && refusals > 2 && ss_memory_live_count() == live,
         "%d failed allocations are reported, and %lld leak", refusals,
         (long long)(ss_memory_live_count() - live));
}

static void cases(bool on_cores) {
  check_convergence();
  check_units();
  if (ranks == 1) {
    check_fallback();
    check_symmetry("", 1e-13);
    check_symmetry("pmg_smoothing=32", 1e-12);
  }
  check_symmetry(AMG "blocks=2", 1e-13);
  check_symmetry(AMG "precision=mixed", 1e-5);
  check_other_matrices();
  if (on_cores)
    check_allocations(AMG "precision=mixed");
}

int main(void) {
  return run_on_cores_and_gpu(cases);
}
