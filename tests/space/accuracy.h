/* Spaces hold the polynomials of their degree, and errors fall at the right order. */
#ifndef TESTS_SPACE_ACCURACY_H
#define TESTS_SPACE_ACCURACY_H

#include "tests/space/grid.h"

typedef struct {
  int degree, components;
} power;

/* Component c is (c + 1) times a power of a linear function. */
static inline void power_at(const double *x, double *u, void *user) {
  const power *p = user;
  const double base = 0.2 + 0.5 * x[0] - 0.3 * x[1] + 0.4 * x[2];
  for (int c = 0; c < p->components; c++)
    u[c] = (c + 1) * pow(base, p->degree);
}

/* A node that two cells numbered differently would have the wrong value in one of them. */
static inline void test_spaces(starsolve_context *context, grid_kind kind) {
  const int d = grid_dimension(kind), k = 3;
  const int most = kind == QUADRILATERALS ? 15 : kind == HEXAHEDRA ? 6 : 4;
  starsolve_mesh *mesh = grid_create(context, kind, k, 0.1);
  double worst = 0;
  bool counted = true, placed = true;
  for (power p = {1, 2}; p.degree <= most; p.degree++) {
    starsolve_space *space = NULL;
    starsolve_vector *u = NULL;
    int64_t nodes = 0, total = 0;
    double error = NAN, expected[2] = {0, 0};
    MUST(starsolve_space_create(mesh, p.degree, p.components, &space));
    MUST(starsolve_space_get_shape(space, NULL, NULL, &nodes, &total));
    MUST(starsolve_space_interpolate(space, power_at, &p, &u));
    MUST(starsolve_space_norm(space, u, power_at, &p, &error, NULL));
    double *x = calloc(5 * (size_t)nodes + 1, sizeof *x), *values = x + 3 * nodes;
    MUST(starsolve_space_get_coordinates(space, x));
    MUST(starsolve_vector_get_values(u, 0, values));
    for (int64_t n = 0; n < nodes; n++) {
      power_at(x + 3 * n, expected, &p);
      placed &= values[2 * n] == expected[0] && values[2 * n + 1] == expected[1];
    }
    counted &= (double)total == pow(k * p.degree + 1, d);
    worst = error <= worst ? worst : error;
    free(x);
    starsolve_vector_destroy(u);
    starsolve_space_destroy(space);
  }
  all_ok(counted && placed && worst < 1e-13,
         "%s: the spaces of degree 1 to %d count their nodes once and hold polynomials (%.1e)",
         grid_names[kind], most, worst);
  starsolve_mesh_destroy(mesh);
}

/* With a = phase + waves . x, component c is (c + 1) sin a. */
typedef struct {
  int components;
  double waves[3], phase;
} wave;

static inline double wave_angle(const wave *w, const double *x) {
  return w->phase + w->waves[0] * x[0] + w->waves[1] * x[1] + w->waves[2] * x[2];
}

static inline void wave_values(const double *x, double *u, void *user) {
  const wave *w = user;
  for (int c = 0; c < w->components; c++)
    u[c] = (c + 1) * sin(wave_angle(w, x));
}

static inline void wave_with_slopes(const double *x, double *u, void *user) {
  const wave *w = user;
  const double slope = cos(wave_angle(w, x));
  wave_values(x, u, user);
  for (int k = 0; k < 3 * w->components; k++)
    u[w->components + k] = (int)(k / 3 + 1) * w->waves[k % 3] * slope;
}

/* For the materials that a problem starts with. */
static inline void wave_source(const double *x, double *f, void *user) {
  const wave *w = user;
  const double mu = w->components == 1 ? 1 : 1 / 2.6, more = w->components == 1 ? 0 : mu / 0.4;
  double square = 0, along = 0;
  for (int i = 0; i < 3; i++) {
    square += w->waves[i] * w->waves[i];
    along += (i + 1) * w->waves[i];
  }
  for (int c = 0; c < w->components; c++)
    f[c] = (mu * square * (c + 1) + more * along * w->waves[c]) * sin(wave_angle(w, x));
}

static inline void wave_flux_at_x1(const double *x, double *flux, void *user) {
  const wave *w = user;
  flux[0] = w->waves[0] * cos(wave_angle(w, x));
}

static inline starsolve_problem *wave_problem(const starsolve_mesh *mesh, wave *w, int degree) {
  starsolve_problem *problem = NULL;
  MUST(starsolve_problem_create(mesh, w->components == 1 ? STARSOLVE_POISSON : STARSOLVE_ELASTICITY,
                                degree, &problem));
  MUST(starsolve_problem_set_source(problem, NULL, NULL, wave_source, w));
  return problem;
}

/* Poisson's problem has a flux on one side. */
static inline errors grid_error(const starsolve_mesh *mesh, int d, bool elastic, int degree) {
  static const char *const others[] = {"x0", "y0", "y1", "z0", "z1"};
  wave w = {elastic ? d : 1, {1.9, -1.3, d == 3 ? 1.6 : 0}, 0.4};
  starsolve_problem *problem = wave_problem(mesh, &w, degree);
  for (int k = 0; k < (elastic ? 1 : 2 * d - 1); k++)
    MUST(starsolve_problem_set_dirichlet(problem, elastic ? NULL : others[k], 0, NULL, wave_values,
                                         &w));
  if (!elastic)
    MUST(starsolve_problem_set_flux(problem, "x1", NULL, wave_flux_at_x1, &w));
  return solve_and_compare(problem, wave_with_slopes, &w);
}

static inline void test_order(starsolve_context *context, grid_kind kind, bool elastic,
                              int degree) {
  const int d = grid_dimension(kind);
  starsolve_mesh *coarse = grid_create(context, kind, d == 2 || degree == 1 ? 4 : 2, 0.08);
  starsolve_mesh *fine = NULL;
  MUST(starsolve_mesh_create_refined(coarse, 1, &fine));
  const errors a = grid_error(coarse, d, elastic, degree), b = grid_error(fine, d, elastic, degree);
  const double l2 = log2(a.l2 / b.l2), h1 = log2(a.h1 / b.h1);
  all_ok(fabs(l2 - degree - 1) < 0.3 && fabs(h1 - degree) < 0.3,
         "%s, %s of degree %d: the errors fall at the orders %.2f and %.2f", grid_names[kind],
         elastic ? "elasticity" : "Poisson", degree, l2, h1);
  starsolve_mesh_destroy(coarse);
  starsolve_mesh_destroy(fine);
}

#endif
