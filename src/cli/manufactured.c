/* A problem whose solution is known: each component is an oblique wave, about half a period long
 * across the mesh's bounding box in every direction. */
#include "src/cli/cli.h"

#include <math.h>

/* -div of the flux of a wave w in component j is (mu |w|^2 e_j + (lambda + mu) w_j w) times it. */
static void find_sources(const request *task, manufactured *problem) {
  double modulus = 1, ratio = 0.3;
  for (size_t k = 0; k < task->condition_count; k++) {
    modulus = task->conditions[k].values[0];
    ratio = task->conditions[k].values[1];
  }
  const bool is_elastic = task->equation == STARSOLVE_ELASTICITY;
  const double mu = is_elastic ? modulus / (2 * (1 + ratio)) : modulus;
  const double lambda_and_mu = is_elastic ? mu / (1 - 2 * ratio) : 0;
  for (int32_t j = 0; j < problem->components; j++) {
    const double *w = problem->waves[j];
    for (int32_t c = 0; c < problem->components; c++)
      problem->sources[c][j] = lambda_and_mu * w[j] * w[c];
    problem->sources[j][j] += mu * (w[0] * w[0] + w[1] * w[1] + w[2] * w[2]);
  }
}

manufactured manufacture(const request *task, const starsolve_mesh *mesh) {
  static const char *const lows[] = {"min.x", "min.y", "min.z"};
  static const char *const highs[] = {"max.x", "max.y", "max.z"};
  static const double waves[3][3] = {{3.1, 2.3, 2.7}, {-2.5, 2.9, 2.1}, {2.2, -2.6, 3.0}};
  const int32_t dimension = mesh_number(mesh, "dimension") == 2 ? 2 : 3;
  manufactured problem = {.components = task->equation == STARSOLVE_POISSON ? 1 : dimension,
                          .phases = {0.3, 0.7, 1.1}};
  for (int32_t i = 0; i < dimension; i++) {
    problem.low[i] = mesh_number(mesh, lows[i]);
    for (int32_t c = 0; c < problem.components; c++)
      problem.waves[c][i] = waves[c][i] / (mesh_number(mesh, highs[i]) - problem.low[i]);
  }
  find_sources(task, &problem);
  return problem;
}

void manufactured_solution(const double *x, double *u, void *problem) {
  const manufactured *known = problem;
  for (int32_t c = 0; c < known->components; c++) {
    double angle = known->phases[c];
    for (int32_t i = 0; i < 3; i++)
      angle += known->waves[c][i] * (x[i] - known->low[i]);
    u[c] = sin(angle);
  }
}

void manufactured_source(const double *x, double *f, void *problem) {
  const manufactured *known = problem;
  double u[3] = {0, 0, 0};
  manufactured_solution(x, u, problem);
  for (int32_t c = 0; c < known->components; c++)
    f[c] = known->sources[c][0] * u[0] + known->sources[c][1] * u[1] + known->sources[c][2] * u[2];
}
