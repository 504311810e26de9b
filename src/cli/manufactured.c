/* The method of manufactured solutions. Each component of the solution is a plane wave, about
 * half a period long across the mesh's bounding box in every direction, and the source is the
 * operator applied to it. */
#include "src/cli/cli.h"

#include <math.h>

/* The only conditions are materials for the whole mesh, of which the last holds. */
static void find_sources(const request *task, manufactured *problem) {
  const equation_entry *equation = equation_of(task->equation);
  const double *material = task->condition_count > 0
                               ? task->conditions[task->condition_count - 1].values
                               : equation->default_material;
  for (int32_t j = 0; j < problem->components; j++)
    for (int32_t c = 0; c < problem->components; c++)
      problem->sources[c][j] = equation->symbol(material, problem->waves[j], c, j);
}

manufactured manufacture(const request *task, const starsolve_mesh *mesh, int32_t components) {
  static const char *const lows[] = {"min.x", "min.y", "min.z"};
  static const char *const highs[] = {"max.x", "max.y", "max.z"};
  static const double waves[3][3] = {{3.1, 2.3, 2.7}, {-2.5, 2.9, 2.1}, {2.2, -2.6, 3.0}};
  const int32_t dimension = mesh_number(mesh, "dimension") == 2 ? 2 : 3;
  manufactured problem = {.components = components, .phases = {0.3, 0.7, 1.1}};
  for (int32_t i = 0; i < dimension; i++) {
    problem.low[i] = mesh_number(mesh, lows[i]);
    for (size_t c = 0; c < LENGTH(waves); c++)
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
