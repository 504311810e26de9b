/* Times a finite-element problem from its mesh to its solution, by CG with p-multigrid.
 *
 * The mesh is a model or a file, and --degree that of the space. --problem is poisson or
 * elasticity, with the whole boundary held at zero and a smooth source that is no eigenfunction; or
 * bracket, a steel part that is fixed at "wall" and loaded at "tip". The operator has no entries
 * for a componentwise error, so the residual is checked. */
#include "bench/harness/context.h"

#include <math.h>
#include <starsolve/problem.h>
#include <string.h>
#include <unistd.h>

static starsolve_matrix *matrix;
static starsolve_vector *b, *x;
static starsolve_solver *solver;

static void source(const double *at, double *values, void *components) {
  for (int32_t c = 0; c < *(const int32_t *)components; c++)
    values[c] = 1 + exp(at[c]) * sin(7 * at[0] * at[1] + 5 * at[2] + c);
}

static void build(const starsolve_mesh *mesh) {
  const bool is_bracket = setting_is("--problem", "bracket");
  const bool elastic = is_bracket || setting_is("--problem", "elasticity");
  if (!elastic && strcmp(setting("--problem", "poisson"), "poisson") != 0)
    die("--problem=%s is not poisson, elasticity or bracket", setting("--problem", ""));
  starsolve_problem *problem = NULL;
  double dimension = 0;
  check(starsolve_mesh_get_stat(mesh, "dimension", &dimension));
  int32_t components = elastic ? (int32_t)dimension : 1;
  check(starsolve_problem_create(mesh, elastic ? STARSOLVE_ELASTICITY : STARSOLVE_POISSON,
                                 (int64_t)setting_number("--degree", 2), &problem));
  if (is_bracket) {
    check(starsolve_problem_set_material(problem, NULL, (double[]){210e9, 0.3}));
    check(starsolve_problem_set_flux(problem, "tip", (double[]){0, 0, -1e6}, NULL, NULL));
  } else
    check(starsolve_problem_set_source(problem, NULL, NULL, source, &components));
  check(starsolve_problem_set_dirichlet(problem, is_bracket ? "wall" : NULL,
                                        STARSOLVE_ALL_COMPONENTS, NULL, NULL, NULL));
  check(starsolve_problem_get_system(problem, &matrix, &b, &x));
  check(starsolve_problem_destroy(problem));
}

static double time_solve(void) {
  const double start = clock_start();
  check_solve(starsolve_solver_solve(solver, b, x));
  return clock_stop(start);
}

/* Records the time since `*start`, and starts the next phase. */
static double end_phase(const char *name, double *start) {
  const double seconds = clock_stop(*start);
  record(name, seconds);
  *start = clock_start();
  return seconds;
}

static double true_residual(void) {
  starsolve_vector *r = NULL;
  int64_t rows = 0;
  double left = 0, given = 0;
  check(starsolve_vector_get_shape(b, NULL, &rows, NULL));
  check(starsolve_vector_create(context, STARSOLVE_F64, rows, 1, &r));
  check(starsolve_matrix_residual(matrix, b, x, r));
  check(starsolve_vector_norm(r, STARSOLVE_NORM_2, &left));
  check(starsolve_vector_norm(b, STARSOLVE_NORM_2, &given));
  check(starsolve_vector_destroy(r));
  return left / given;
}

void measure(const char *name) {
  const double idle_device = device_bytes();
  starsolve_mesh *mesh = NULL;
  double start = clock_start();
  check(access(name, F_OK) == 0 ? starsolve_mesh_read(context, name, &mesh)
                                : starsolve_mesh_create_model(context, name, &mesh));
  double cold = end_phase("mesh", &start);
  build(mesh);
  check(starsolve_mesh_destroy(mesh));
  cold += end_phase("build", &start);
  check(starsolve_solver_create(matrix, "method=cg precond=pmg", &solver));
  check(starsolve_solver_set_options(solver, options()));
  check(starsolve_solver_factor(solver));
  cold += end_phase("setup", &start);
  record("cold", cold + time_solve());

  samples solves = {0};
  while (samples_wanted(&solves))
    samples_add(&solves, time_solve());
  record("solve", samples_median(&solves));
  record_stat("n", solver, "n");
  record_stat("iterations", solver, "iterations");
  record("host_bytes", host_bytes("VmHWM"));
  record("device_bytes", device_bytes() - idle_device);
  const double residual = true_residual();
  record("residual", residual);
  record("wrong", !(residual <= 1.1 * setting_number("rtol", 1e-8)));
  check(starsolve_solver_destroy(solver));
  check(starsolve_vector_destroy(b));
  check(starsolve_vector_destroy(x));
  check(starsolve_matrix_destroy(matrix));
}
