/* Problems whose solutions are in the space, on warped grids. */
#ifndef TESTS_SPACE_PATCHES_H
#define TESTS_SPACE_PATCHES_H

#include "tests/space/grid.h"

/* u_c = slopes[c] x_c, but that past x = 1/2 the first has the slope `later`. */
typedef struct {
  int components;
  double start, slopes[3], later;
} stretch;

static inline void stretch_at(const double *x, double *u, void *user) {
  const stretch *s = user;
  for (int c = 0; c < s->components; c++) {
    u[c] = s->slopes[c] * x[c];
    u[s->components + 4 * c] = s->slopes[c];
  }
  u[0] += s->start + (s->later - s->slopes[0]) * fmax(x[0] - 0.5, 0);
  u[s->components] = x[0] > 0.5 ? s->later : s->slopes[0];
}

static inline bool is_exact(errors found, double scale) {
  const bool exact = found.l2 < 1e-9 * scale && found.h1 < 1e-9 * scale;
  if (!exact && rank == 0)
    tap_note("the errors are %g and %g", found.l2, found.h1);
  return exact;
}

/* Tiny conductivities, so that a residual which mixed them with u's values would mislead. */
static inline bool conducts_in_layers(const starsolve_mesh *mesh, int degree) {
  const double unit = 1e-14;
  starsolve_problem *problem = NULL;
  MUST(starsolve_problem_create(mesh, STARSOLVE_POISSON, degree, &problem));
  MUST(starsolve_problem_set_material(problem, NULL, (double[]){4 * unit}));
  MUST(starsolve_problem_set_material(problem, "left half", (double[]){0.5 * unit}));
  MUST(starsolve_problem_set_dirichlet(problem, "x0", 0, (double[]){-9}, NULL, NULL));
  MUST(starsolve_problem_set_dirichlet(problem, "1", 0, (double[]){3}, NULL, NULL));
  MUST(starsolve_problem_set_flux(problem, NULL, (double[]){7}, NULL, NULL));
  MUST(starsolve_problem_set_flux(problem, "x1", (double[]){2 * unit}, NULL, NULL));
  for (int side = 2; side < 6; side++) /* a plane grid refuses the last two */
    starsolve_problem_set_flux(problem, (char[]){"xyz"[side / 2], "01"[side % 2], 0}, NULL, NULL,
                               NULL);
  MUST(starsolve_problem_set_flux(problem, "middle", (double[]){unit}, NULL, NULL));
  return is_exact(solve_and_compare(problem, stretch_at, &(stretch){1, 3, {6}, 0.5}), 1);
}

/* A source of 2 in the left half, with u = 0 at x = 0 and no flux elsewhere. */
static inline void heated_half(const double *x, double *u, void *unused) {
  const double t = fmin(x[0], 0.5);
  (void)unused;
  u[0] = t - t * t;
  u[1] = 1 - 2 * t;
}

static inline bool heats_a_half(const starsolve_mesh *mesh, int degree) {
  starsolve_problem *problem = NULL;
  MUST(starsolve_problem_create(mesh, STARSOLVE_POISSON, degree, &problem));
  MUST(starsolve_problem_set_source(problem, "left half", (double[]){2}, NULL, NULL));
  MUST(starsolve_problem_set_dirichlet(problem, "x0", 0, NULL, NULL, NULL));
  return is_exact(solve_and_compare(problem, heated_half, NULL), 1);
}

static inline starsolve_problem *on_rollers(const starsolve_mesh *mesh, int d, int degree,
                                            double start) {
  starsolve_problem *problem = NULL;
  MUST(starsolve_problem_create(mesh, STARSOLVE_ELASTICITY, degree, &problem));
  for (int c = 0; c < d; c++)
    MUST(starsolve_problem_set_dirichlet(problem, (char[]){"xyz"[c], '0', 0}, 1U << c,
                                         (double[]){start, 0, 0}, NULL, NULL));
  return problem;
}

static inline bool stretches_steel(const starsolve_mesh *mesh, int d, int degree) {
  const double modulus = 2e11, ratio = 0.25, stress = 1e8, strain = stress / modulus;
  const double along = d == 3 ? strain : (1 - ratio * ratio) * strain;
  const double across = -ratio * (d == 3 ? strain : (1 + ratio) * strain);
  starsolve_problem *problem = on_rollers(mesh, d, degree, 1e-3);
  MUST(starsolve_problem_set_material(problem, NULL, (double[]){modulus, ratio}));
  MUST(starsolve_problem_set_flux(problem, "x1", (double[]){stress, 0, 0}, NULL, NULL));
  return is_exact(
      solve_and_compare(problem, stretch_at, &(stretch){d, 1e-3, {along, across, across}, along}),
      1e-3);
}

static inline bool presses_layers(const starsolve_mesh *mesh, int d, int degree) {
  starsolve_problem *problem = on_rollers(mesh, d, degree, 0);
  MUST(starsolve_problem_set_material(problem, NULL, (double[]){8, 0}));
  MUST(starsolve_problem_set_material(problem, "left half", (double[]){2, 0}));
  MUST(starsolve_problem_set_pressure(problem, "x1", 1));
  return is_exact(solve_and_compare(problem, stretch_at, &(stretch){d, 0, {-0.5}, -0.125}), 1);
}

static inline bool shrinks_evenly(const starsolve_mesh *mesh, int d, int degree) {
  const double strain = -0.4 * (d == 3 ? 1 : 1.3);
  starsolve_problem *problem = on_rollers(mesh, d, degree, 0);
  MUST(starsolve_problem_set_pressure(problem, NULL, 1));
  return is_exact(
      solve_and_compare(problem, stretch_at, &(stretch){d, 0, {strain, strain, strain}, strain}),
      1);
}

static inline void test_patches(starsolve_context *context, grid_kind kind, int degree) {
  const int d = grid_dimension(kind);
  const char *name = grid_names[kind];
  starsolve_mesh *mesh = grid_create(context, kind, d == 2 ? 4 : 2, 0.12);
  all_ok(conducts_in_layers(mesh, degree), "%s of degree %d: fluxes through two conductors", name,
         degree);
  if (degree > 1)
    all_ok(heats_a_half(mesh, degree), "%s of degree %d: a source in a group", name, degree);
  all_ok(stretches_steel(mesh, d, degree), "%s of degree %d: a traction", name, degree);
  all_ok(presses_layers(mesh, d, degree), "%s of degree %d: two elastic materials", name, degree);
  all_ok(shrinks_evenly(mesh, d, degree), "%s of degree %d: a pressure all round", name, degree);
  starsolve_mesh_destroy(mesh);
}

#endif
