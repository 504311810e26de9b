/* Bad input, problems that are singular, and allocations that fail. */
#ifndef TESTS_SPACE_REFUSALS_H
#define TESTS_SPACE_REFUSALS_H

#include "src/base/memory.h"
#include "tests/space/grid.h"

#define REFUSED(call, words, name) all_fail(call, STARSOLVE_ERROR_ARGUMENT, words, name)

static inline void bad_in_a_corner(const double *x, double *values, void *unused) {
  (void)unused;
  values[0] = x[0] > 0.8 && x[1] > 0.8 ? NAN : 1;
}

static inline starsolve_status try_system(starsolve_problem *problem) {
  return starsolve_problem_get_system(problem, NULL, NULL, NULL);
}

static inline void test_bad_data(starsolve_context *context) {
  starsolve_mesh *mesh = grid_create(context, MIXED, 4, 0);
  starsolve_problem *p = NULL;
  starsolve_space *space = NULL;
  starsolve_vector *u = NULL;
  const double ones[3] = {1, 1, 1};
  REFUSED(starsolve_problem_create(mesh, STARSOLVE_POISSON, 0, &p), "not 0", "degree 0");
  all_fail(starsolve_problem_create(mesh, STARSOLVE_POISSON, 5, &p), STARSOLVE_ERROR_UNSUPPORTED,
           "1 to 4 on triangles", "degree 5 on triangles");
  REFUSED(starsolve_problem_create(mesh, (starsolve_equation)0, 1, &p), "equation", "no equation");
  REFUSED(starsolve_space_create(mesh, 1, 0, &space), "components", "no components");
  if (ranks > 1)
    REFUSED(starsolve_space_create(mesh, 1 + (rank == 1), 1, &space), "degree",
            "degrees that differ");

  MUST(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 2, &p));
  REFUSED(starsolve_problem_set_dirichlet(p, "top", 0, NULL, NULL, NULL), "y1",
          "an unknown group, with the known ones");
  REFUSED(starsolve_problem_set_material(p, "x0", (double[]){1, 0}), "x0", "a material on faces");
  REFUSED(starsolve_problem_set_flux(p, "left half", ones, NULL, NULL), "left half",
          "a flux in cells");
  REFUSED(starsolve_problem_set_pressure(p, "middle", 1), "inside", "a pressure on inner faces");
  REFUSED(starsolve_problem_set_material(p, NULL, (double[]){1, 0.5}), "not 0.5", "a ratio of 0.5");
  REFUSED(starsolve_problem_set_material(p, NULL, (double[]){-2, 0}), "not -2",
          "a negative modulus");
  REFUSED(starsolve_problem_set_dirichlet(p, "x0", STARSOLVE_COMPONENT_Z, NULL, NULL, NULL),
          "2 components", "z in the plane");
  REFUSED(starsolve_problem_set_source(p, NULL, ones, bad_in_a_corner, NULL), "both",
          "values and a function");
  all_fail(starsolve_problem_set_source(p, NULL, (double[]){0, rank ? 0 : INFINITY}, NULL, NULL),
           STARSOLVE_ERROR_NOT_FINITE, "source is inf", "an infinite source on one rank");
  MUST(starsolve_problem_set_dirichlet(p, "x0", 0, NULL, NULL, NULL));
  MUST(starsolve_problem_set_source(p, NULL, NULL, bad_in_a_corner, NULL));
  all_fail(starsolve_problem_solve(p, NULL, &u), STARSOLVE_ERROR_NOT_FINITE, "nan at (0.",
           "a source that is NaN somewhere");
  MUST(starsolve_problem_set_source(p, NULL, ones, NULL, NULL));
  all_fail(starsolve_problem_solve(p, "rtoll=1", &u), STARSOLVE_ERROR_OPTION, "rtol",
           "a bad option");
  all_ok(starsolve_problem_solve(p, "precond=jacobi max_iterations=2", &u) ==
                 STARSOLVE_ERROR_TOLERANCE &&
             !u,
         "too few iterations give no solution");
  all_ok(!starsolve_problem_solve(p, "max_iterations=999", &u), "the problem is still usable");
  MUST(starsolve_space_create(mesh, 1, 1, &space));
  REFUSED(starsolve_space_norm(space, u, NULL, NULL, NULL, NULL), "of this space",
          "another space's u");
  starsolve_vector_destroy(u);
  starsolve_space_destroy(space);
  starsolve_problem_destroy(p);
  starsolve_mesh_destroy(mesh);
}

static inline void fix(starsolve_problem *problem, const char *group, uint32_t components) {
  MUST(starsolve_problem_set_dirichlet(problem, group, components, NULL, NULL, NULL));
}

static inline void test_uncovered_cells(starsolve_context *context) {
  starsolve_mesh *mesh = grid_create(context, MIXED, 4, 0);
  starsolve_problem *p = NULL;
  MUST(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 1, &p));
  fix(p, "x0", 0);
  all_ok(!try_system(p), "a problem without materials has the unit one");
  MUST(starsolve_problem_set_material(p, "left half", (double[]){2, 0}));
  REFUSED(try_system(p), "in no group", "a material for half of the cells");
  MUST(starsolve_problem_set_material(p, NULL, (double[]){3, 0}));
  MUST(starsolve_problem_set_material(p, "left half", (double[]){2, 0}));
  all_ok(!try_system(p), "which one for all cells completes");
  starsolve_problem_destroy(p);
  starsolve_mesh_destroy(mesh);
}

static inline void test_loose_body(starsolve_context *context) {
  starsolve_mesh *mesh = grid_create(context, TETRAHEDRA, 2, 0.1);
  starsolve_problem *p = NULL;
  MUST(starsolve_problem_create(mesh, STARSOLVE_POISSON, 2, &p));
  REFUSED(try_system(p), "no Dirichlet condition", "fluxes alone");
  fix(p, "far", 0);
  all_ok(!try_system(p), "one point holds a conductor");
  starsolve_problem_destroy(p);
  MUST(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 1, &p));
  fix(p, "x0", STARSOLVE_COMPONENT_X);
  REFUSED(try_system(p), "along y", "a body that slides");
  fix(p, "origin", 0);
  fix(p, "far", 0);
  REFUSED(try_system(p), "rotation", "a body that turns about an axis");
  fix(p, "z0", STARSOLVE_COMPONENT_Z);
  all_ok(!try_system(p), "and that is held at last");
  starsolve_problem_destroy(p);
  starsolve_mesh_destroy(mesh);
}

/* Two squares that touch in a corner, and a third that is apart. */
static inline void test_loose_parts(starsolve_context *context) {
  const double x[] = {0, 0, 1, 0, 1, 1, 0, 1, 2, 1, 2, 2, 1, 2, 5, 0, 6, 0, 6, 1, 5, 1};
  const int32_t start[] = {0, 4, 8, 12}, cells[] = {0, 1, 2, 3, 2, 4, 5, 6, 7, 8, 9, 10};
  starsolve_mesh *coarse = NULL, *mesh = NULL;
  starsolve_problem *p = NULL;
  MUST(starsolve_mesh_create(context, 2, rank ? 0 : 11, x, rank ? 0 : 3, start, cells, 0, &coarse));
  MUST(starsolve_mesh_add_group(coarse, "first", 1, !rank, (int32_t[]){0, 2}, cells, 0));
  MUST(starsolve_mesh_add_group(coarse, "third", 1, !rank, (int32_t[]){0, 2}, cells + 8, 0));
  MUST(starsolve_mesh_add_group(coarse, "tip", 0, !rank, (int32_t[]){0, 1}, cells + 6, 0));
  MUST(starsolve_mesh_create_refined(coarse, 2, &mesh));
  for (int fine = 0; fine < 2; fine++) {
    MUST(starsolve_problem_create(fine ? mesh : coarse, STARSOLVE_POISSON, 2, &p));
    fix(p, "first", 0);
    REFUSED(try_system(p), "2 parts, and the one with cell 2 ", "a conductor that is apart");
    fix(p, "third", 0);
    all_ok(!try_system(p), "a corner conducts");
    starsolve_problem_destroy(p);
    MUST(starsolve_problem_create(fine ? mesh : coarse, STARSOLVE_ELASTICITY, 2, &p));
    fix(p, "first", 0);
    fix(p, "third", 0);
    REFUSED(try_system(p), "cell 1 is not held against rotation", "a corner is a hinge");
    fix(p, "tip", STARSOLVE_COMPONENT_Y);
    all_ok(!try_system(p), "which one more support holds");
    starsolve_problem_destroy(p);
  }
  starsolve_mesh_destroy(coarse);
  starsolve_mesh_destroy(mesh);
}

static inline starsolve_status use_once(const starsolve_mesh *mesh) {
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_problem *p = NULL;
  starsolve_space *space = NULL;
  starsolve_vector *b = NULL, *g = NULL;
  SS_TRY(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, 2, &p));
  SS_TRY(starsolve_problem_set_material(p, NULL, (double[]){1, 0.3}));
  SS_TRY(starsolve_problem_set_material(p, "left half", (double[]){2, 0.1}));
  SS_TRY(starsolve_problem_set_dirichlet(p, "x0", 0, (double[]){1, 2}, NULL, NULL));
  SS_TRY(starsolve_problem_set_pressure(p, "y1", 1));
  SS_TRY(starsolve_problem_get_system(p, NULL, &b, &g));
  SS_TRY(starsolve_problem_get_space(p, &space));
  SS_TRY(starsolve_space_norm(space, g, NULL, NULL, NULL, NULL));
done:
  starsolve_vector_destroy(b);
  starsolve_vector_destroy(g);
  starsolve_space_destroy(space);
  starsolve_problem_destroy(p);
  return status;
}

/* On the last rank, one after another. */
static inline void test_allocations(starsolve_context *context) {
  starsolve_mesh *mesh = grid_create(context, MIXED, 2, 0);
  MUST(use_once(mesh));
  const int64_t live = ss_memory_live_count();
  int64_t failures = 0;
  bool clean = true;
  for (double finished = 0; finished == 0; failures++) {
    ss_memory_fail_after(rank == ranks - 1 ? 1 + failures * (ranks > 1 ? 23 : 1) : 0);
    const starsolve_status status = use_once(mesh);
    finished = ss_memory_fail_after(0) > 0;
    clean &= (!status || status == STARSOLVE_ERROR_MEMORY) && ss_memory_live_count() == live;
    ranks_sum(&finished, 1);
  }
  all_ok(clean && failures > 20, "each of %d failed allocations gives a status and leaks nothing",
         (int)failures - 1);
  starsolve_mesh_destroy(mesh);
}

#endif
