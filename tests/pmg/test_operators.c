/* precond=pmg on a caller's own operators: sums of stiffness and mass, and a point function with a
 * coefficient at its points. The right-hand side is the operator times a known vector. */
#include "src/base/memory.h"
#include "tests/pmg/devices.h"
#include "tests/space/grid.h"

static void wave(const double *x, double *u, void *components) {
  for (int32_t c = 0; c < *(const int64_t *)components; c++)
    u[c] = sin(3 * x[0] + c) * cos(2 * x[1] - x[2]);
}

/* Destroys the operator. */
static void check_solve(const char *name, const starsolve_space *space, starsolve_matrix *op,
                        const char *options, double most) {
  starsolve_solver *solver = NULL;
  starsolve_vector *known = NULL, *b = NULL, *x = NULL;
  int64_t components = 0;
  double iterations = NAN, error = NAN;
  MUST(starsolve_space_get_shape(space, NULL, &components, NULL, NULL));
  starsolve_vector **vectors[] = {&known, &b, &x};
  for (int32_t k = 0; k < SS_LENGTH(vectors); k++)
    MUST(starsolve_space_interpolate(space, wave, &components, vectors[k]));
  MUST(starsolve_matrix_apply(op, known, b));
  MUST(starsolve_solver_create(op, "precond=pmg rtol=1e-10", &solver));
  MUST(starsolve_solver_set_options(solver, options));
  MUST(starsolve_solver_solve(solver, b, x));
  MUST(starsolve_solver_get_stat(solver, "iterations", &iterations));
  MUST(starsolve_vector_axpy(x, -1, 0, known));
  MUST(starsolve_vector_norm(x, STARSOLVE_NORM_INFINITY, &error));
  all_ok(iterations <= most && error < 1e-7, "%s: %s: %g iterations, error %.1e", device, name,
         iterations, error);
  for (int32_t k = 0; k < SS_LENGTH(vectors); k++)
    starsolve_vector_destroy(*vectors[k]);
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(op);
}

static starsolve_matrix *builtin(const starsolve_space *space, starsolve_cell cell,
                                 const char *name, double factor) {
  starsolve_field fields[2];
  starsolve_function *function = NULL;
  starsolve_matrix *op = NULL;
  MUST(starsolve_space_get_fields(space, cell, &fields[0], &fields[1]));
  MUST(starsolve_function_create_builtin(context, name, &function));
  MUST(starsolve_operator_create(function, STARSOLVE_F64, 2, fields, NULL, &op));
  MUST(starsolve_operator_set_parameters(op, 1, &factor));
  starsolve_function_destroy(function);
  return op;
}

/* Destroys the parts. */
static starsolve_matrix *sum_of(int32_t count, starsolve_matrix **parts) {
  starsolve_matrix *sum = NULL;
  MUST(starsolve_operator_create_sum(count, parts, &sum));
  for (int32_t k = 0; k < count; k++)
    starsolve_matrix_destroy(parts[k]);
  return sum;
}

/* The stiffness is a problem's, and brings its constraints. */
static void check_time_step(void) {
  starsolve_mesh *mesh = grid_create(context, TETRAHEDRA, 4, 0.05);
  starsolve_problem *problem = NULL;
  starsolve_space *space = NULL;
  starsolve_matrix *parts[2];
  MUST(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 2, &problem));
  MUST(starsolve_problem_set_dirichlet(problem, "x0", 0, NULL, NULL, NULL));
  MUST(starsolve_problem_set_dirichlet(problem, "y1", 2, NULL, NULL, NULL));
  MUST(starsolve_problem_get_system(problem, &parts[0], NULL, NULL));
  MUST(starsolve_problem_get_space(problem, &space));
  starsolve_problem_destroy(problem);
  starsolve_mesh_destroy(mesh);
  parts[1] = builtin(space, STARSOLVE_CELL_TETRAHEDRON, "mass", 30);
  check_solve("an elastic body's stiffness and mass", space, sum_of(2, parts),
              "pmg_coarse=amg amg_coarsest=40 precision=mixed", 25);
  starsolve_space_destroy(space);
}

static void check_mixed_cells(void) {
  starsolve_mesh *mesh = grid_create(context, MIXED, 8, 0.05);
  starsolve_space *space = NULL;
  starsolve_matrix *parts[4];
  MUST(starsolve_space_create(mesh, 4, 3, &space));
  starsolve_mesh_destroy(mesh);
  for (int32_t k = 0; k < 4; k++)
    parts[k] = builtin(space, k % 2 ? STARSOLVE_CELL_TRIANGLE : STARSOLVE_CELL_QUADRILATERAL,
                       k / 2 ? "mass" : "diffusion", k / 2 ? 10 : 0.5);
  check_solve("three components on mixed cells", space, sum_of(4, parts),
              "pmg_coarse=amg amg_coarsest=40", 15);
  starsolve_space_destroy(space);
}

/* grad u, the metric, u, the measure and c -> grad v = a G grad u, v = c w det(J) u, in the plane.
 */
static void screened(const double *parameters, const double *const *in, double *const *out) {
  out[0][0] = parameters[0] * (in[1][0] * in[0][0] + in[1][1] * in[0][1]);
  out[0][1] = parameters[0] * (in[1][1] * in[0][0] + in[1][2] * in[0][1]);
  out[1][0] = in[4][0] * in[3][0] * in[2][0];
}

static void screening(const double *x, double *c, void *unused) {
  (void)unused;
  c[0] = 1 + 500 * x[0] * x[1];
}

static starsolve_matrix *make_screened(const starsolve_space *space, uint32_t properties) {
  static const starsolve_argument in[] = {{"u", STARSOLVE_GRADIENT, 2},
                                          {NULL, STARSOLVE_METRIC, 3},
                                          {"u", STARSOLVE_VALUE, 1},
                                          {NULL, STARSOLVE_MEASURE, 1},
                                          {"c", STARSOLVE_VALUE, 1}},
                                  out[] = {{"u", STARSOLVE_GRADIENT, 2}, {"u", STARSOLVE_VALUE, 1}};
  starsolve_field fields[3];
  starsolve_function *function = NULL;
  starsolve_matrix *op = NULL;
  MUST(starsolve_space_get_fields(space, STARSOLVE_CELL_QUADRILATERAL, &fields[0], &fields[1]));
  fields[2] = (starsolve_field){"c", fields[0].restriction, fields[0].basis, NULL};
  MUST(starsolve_space_interpolate(space, screening, NULL, &fields[2].vector));
  MUST(starsolve_function_create(context, "screened", NULL, screened, 5, in, 2, out, properties,
                                 &function));
  MUST(starsolve_operator_create(function, STARSOLVE_F64, 3, fields, NULL, &op));
  MUST(starsolve_operator_set_parameters(op, 1, (double[]){3}));
  starsolve_function_destroy(function);
  starsolve_vector_destroy(fields[2].vector);
  return op;
}

/* Fails allocations all through a set-up, on the last rank. */
static void check_allocations(const starsolve_space *space) {
  const int64_t live = ss_memory_live_count();
  starsolve_matrix *op = make_screened(space, STARSOLVE_FUNCTION_SYMMETRIC);
  int32_t refusals = 0, faults = 0;
  double reached = 1;
  for (int64_t turn = 1; reached > 0; turn += ranks > 1 ? 97 : 5) {
    starsolve_solver *solver = NULL;
    MUST(starsolve_solver_create(op, "precond=pmg", &solver));
    ss_memory_fail_after(rank == ranks - 1 ? turn : 0);
    const starsolve_status status = starsolve_solver_factor(solver);
    reached = ss_memory_fail_after(0) <= 0 && rank == ranks - 1;
    ranks_sum(&reached, 1);
    refusals += status == STARSOLVE_ERROR_MEMORY;
    faults += status && status != STARSOLVE_ERROR_MEMORY;
    starsolve_solver_destroy(solver);
  }
  starsolve_matrix_destroy(op);
  all_ok(faults == 0 && refusals > 2 && ss_memory_live_count() == live,
         "%d failed allocations are reported, and %lld leak", refusals,
         (long long)(ss_memory_live_count() - live));
}

static void check_own_function(void) {
  starsolve_mesh *mesh = grid_create(context, QUADRILATERALS, 6, 0.05);
  starsolve_space *space = NULL;
  starsolve_solver *solver = NULL;
  MUST(starsolve_space_create(mesh, 5, 1, &space));
  starsolve_mesh_destroy(mesh);
  check_solve("a function with a coefficient", space,
              make_screened(space, STARSOLVE_FUNCTION_SYMMETRIC), "", 12);
  starsolve_matrix *op = make_screened(space, 0);
  MUST(starsolve_solver_create(op, "precond=pmg", &solver));
  all_fail(starsolve_solver_factor(solver), STARSOLVE_ERROR_UNSUPPORTED,
           "screened lacks STARSOLVE_FUNCTION_SYMMETRIC", "one that may be unsymmetric is refused");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(op);
  check_allocations(space);
  starsolve_space_destroy(space);
}

static void cases(bool on_cores) {
  check_time_step();
  if (on_cores) {
    check_mixed_cells();
    check_own_function();
  }
}

int main(void) {
  return run_on_cores_and_gpu(cases);
}
