/* Poisson's equation, -div(k grad u) = f. Its null space is the constants. */
#include "src/space/problem/equation.h"

#include <float.h>
#include <math.h>

static starsolve_status convert_material(double values[SS_MOST_FACTORS]) {
  if (!(values[0] >= DBL_MIN))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the conductivity must be positive, not %g",
                    values[0]);
  return STARSOLVE_SUCCESS;
}

static double iterations(double aspect, const double *factors) {
  (void)factors;
  return 5 * sqrt(aspect);
}

static void constant_at(int32_t dimension, const double x[3], int32_t component,
                        double values[SS_MOST_NULL_MODES]) {
  (void)dimension, (void)x, (void)component;
  values[0] = 1;
}

static starsolve_status refuse_mode(int32_t dimension, int32_t mode) {
  (void)dimension, (void)mode;
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "has no Dirichlet condition, so the problem is singular: any constant may "
                  "be added to u. Fix u on a group of it; a point will do");
}

const ss_equation ss_poisson = {.function = "diffusion",
                                .default_material = {1},
                                .convert_material = convert_material,
                                .iterations = iterations,
                                .mode_count = {[2] = 1, [3] = 1},
                                .modes_at = constant_at,
                                .refuse_mode = refuse_mode};
