/* Spaces and problems. By default the cores interpret their kernels, to spare the compiler.
 * STARSOLVE_TEST_SWEEP=N/M instead runs share N of M of all shapes, degrees and meshes, with
 * compiled kernels, on the GPU if there is one. */
#include "tests/space/files.h"
#include "tests/space/patches.h"
#include "tests/space/refusals.h"

static double distance(const starsolve_vector *u, starsolve_vector *v) {
  double size = NAN, difference = NAN;
  MUST(starsolve_vector_axpy(v, -1, 0, u));
  MUST(starsolve_vector_norm(u, STARSOLVE_NORM_2, &size));
  MUST(starsolve_vector_norm(v, STARSOLVE_NORM_2, &difference));
  starsolve_vector_destroy(v);
  return difference / size;
}

static starsolve_solver *solver_of(starsolve_problem *problem) {
  starsolve_solver *solver = NULL;
  MUST(starsolve_problem_get_solver(problem, &solver));
  return solver;
}

static void test_solvers(starsolve_context *context, grid_kind kind) {
  starsolve_mesh *mesh = grid_create(context, kind, kind == MIXED ? 6 : 2, 0.1);
  starsolve_problem *problem = NULL;
  starsolve_matrix *a = NULL;
  starsolve_vector *b = NULL, *g = NULL, *u = NULL, *v = NULL;
  const char *precond = NULL;
  double iterations = NAN;
  MUST(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 3, &problem));
  starsolve_mesh_destroy(mesh);
  MUST(starsolve_problem_set_dirichlet(problem, "x0", 0, (double[]){1, 0, 0}, NULL, NULL));
  MUST(starsolve_problem_set_pressure(problem, "y1", 0.25));
  MUST(starsolve_problem_solve(problem, "rtol=1e-10", &u));
  starsolve_solver *first = solver_of(problem), *solver = NULL;
  MUST(starsolve_solver_get_stat_text(first, "precond", &precond));
  MUST(starsolve_solver_get_stat(first, "iterations", &iterations));
  all_ok(!strcmp(precond, "pmg") && iterations <= 35, "%s: %s is the default, with %.0f iterations",
         grid_names[kind], precond, iterations);

  MUST(starsolve_problem_set_dirichlet(problem, "x0", 0, (double[]){2, 0, 0}, NULL, NULL));
  MUST(starsolve_problem_set_pressure(problem, "y1", 0.5));
  MUST(starsolve_problem_solve(problem, NULL, &v));
  MUST(starsolve_vector_scale(u, 2, 0));
  solver = solver_of(problem);
  all_ok(distance(u, v) < 1e-8 && solver == first, "new values keep the solver");
  starsolve_solver_destroy(solver);
  starsolve_solver_destroy(first);
  MUST(starsolve_problem_solve(problem, "precond=amg", &v));
  all_ok(distance(u, v) < 1e-8, "precond=amg agrees");
  if (ranks == 1) {
    MUST(starsolve_problem_solve(problem, "method=cholesky precond=auto", &v));
    all_ok(distance(u, v) < 1e-8, "method=cholesky agrees");
  }

  MUST(starsolve_problem_get_system(problem, &a, &b, &g));
  starsolve_problem_destroy(problem);
  MUST(starsolve_solver_create(a, "rtol=1e-10", &solver));
  MUST(starsolve_solver_solve(solver, b, b));
  MUST(starsolve_vector_axpy(g, 1, 0, b));
  all_ok(distance(u, g) < 1e-8, "the system outlives its problem, and serves the user's solver");
  starsolve_solver_destroy(solver);
  starsolve_matrix_destroy(a);
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(u);
}

/* u . M u is the integral of u^2, here of (0.2 + 0.5 x - 0.3 y)^2 over the unit square. */
static void test_fields(starsolve_context *context) {
  starsolve_mesh *mesh = grid_create(context, MIXED, 3, 0.1);
  starsolve_space *space = NULL;
  starsolve_function *mass = NULL;
  starsolve_matrix *parts[2] = {NULL, NULL}, *sum = NULL;
  starsolve_vector *u = NULL, *product = NULL;
  starsolve_field fields[2];
  const double expected = 0.09 + (0.25 + 0.09) / 12;
  double dot = NAN, l2 = NAN, h1 = NAN;
  MUST(starsolve_space_create(mesh, 2, 1, &space));
  MUST(starsolve_function_create_builtin(context, "mass", &mass));
  for (int k = 0; k < 2; k++) {
    MUST(starsolve_space_get_fields(
        space, k ? STARSOLVE_CELL_TRIANGLE : STARSOLVE_CELL_QUADRILATERAL, &fields[0], &fields[1]));
    MUST(starsolve_operator_create(mass, STARSOLVE_F64, 2, fields, NULL, &parts[k]));
  }
  MUST(starsolve_operator_create_sum(2, parts, &sum));
  MUST(starsolve_space_interpolate(space, power_at, &(power){1, 1}, &u));
  MUST(starsolve_space_interpolate(space, power_at, &(power){0, 1}, &product));
  MUST(starsolve_matrix_apply(sum, u, product));
  MUST(starsolve_vector_dot(u, product, &dot));
  MUST(starsolve_space_norm(space, u, NULL, NULL, &l2, &h1));
  all_ok(fabs(dot - expected) < 1e-14, "a space's fields make the user's own operator");
  all_ok(fabs(l2 * l2 - expected) < 1e-14 && fabs(h1 * h1 - 0.34) < 1e-14, "the norms are exact");
  REFUSED(starsolve_space_get_fields(space, STARSOLVE_CELL_HEXAHEDRON, NULL, NULL), "no cell",
          "fields of a shape that is not there");
  starsolve_vector_destroy(u);
  starsolve_vector_destroy(product);
  starsolve_matrix_destroy(sum);
  starsolve_matrix_destroy(parts[0]);
  starsolve_matrix_destroy(parts[1]);
  starsolve_function_destroy(mass);
  starsolve_space_destroy(space);
  starsolve_mesh_destroy(mesh);
}

static void run_sweep(starsolve_context *context, const char *share, const glob_t *files) {
  char *rest = NULL;
  const long own = strtol(share, &rest, 10), shares = *rest ? strtol(rest + 1, NULL, 10) : 1;
  long next = 0;
  for (size_t k = 0; k < files->gl_pathc; k++)
    if (next++ % shares == own % shares)
      test_file(context, files->gl_pathv[k], true);
  for (grid_kind kind = 0; kind < GRID_KINDS; kind++)
    for (int elastic = 0; elastic < 2; elastic++) {
      if (next++ % shares != own % shares)
        continue;
      for (int degree = 1; degree <= 4; degree++)
        test_order(context, kind, elastic, degree);
      if (elastic)
        test_patches(context, kind, 2);
    }
}

static void run_all(starsolve_context *context, const glob_t *files) {
  for (grid_kind kind = 0; kind < GRID_KINDS; kind++) {
    test_spaces(context, kind);
    for (int degree = 1; degree <= 4; degree++)
      if (ranks == 1 || (degree == 3 && kind >= MIXED))
        test_order(context, kind, false, degree);
    if (ranks == 1) {
      test_order(context, kind, true, 2);
      test_patches(context, kind, 1);
    }
    if (ranks == 1 || kind == MIXED || kind == TETRAHEDRA)
      test_patches(context, kind, grid_dimension(kind) == 2 ? 3 : 2);
  }
  test_solvers(context, MIXED);
  test_fields(context);
  test_bad_data(context);
  test_uncovered_cells(context);
  test_loose_body(context);
  test_loose_parts(context);
  test_allocations(context);
  for (size_t k = 0; k < files->gl_pathc && ranks == 1; k++)
    test_file(context, files->gl_pathv[k], false);
}

int main(void) {
  const char *share = getenv("STARSOLVE_TEST_SWEEP");
  double gpus = 0;
  ranks_begin();
  glob_t files = find_files();
  starsolve_context *cores = ranks_context(share ? "device=cpu" : "device=cpu kernel=interpreted");
  MUST(starsolve_context_get_stat(cores, "workers.cuda", &gpus));
  starsolve_context *gpu = gpus > 0 ? ranks_context("device=cuda") : NULL;
  if (share)
    run_sweep(gpu ? gpu : cores, share, &files);
  else
    run_all(cores, &files);
  if (gpu && !share) {
    test_order(gpu, HEXAHEDRA, false, 3);
    test_patches(gpu, TETRAHEDRA, 2);
    test_solvers(gpu, MIXED);
  } else if (!gpu && rank == 0) {
    tap_skip("problems on a GPU", "there is none");
  }
  starsolve_context_destroy(gpu);
  starsolve_context_destroy(cores);
  globfree(&files);
  return ranks_finish();
}
