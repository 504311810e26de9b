/* Linear isotropic elasticity, with plane strain in 2D:
 *   -div(lambda (div u) I + mu (grad u + grad u')) = f.
 * Its null space is the rigid-body modes. */
#include "src/space/problem/equation.h"

#include <float.h>
#include <math.h>

/* From Young's modulus E and Poisson's ratio nu to the Lame parameters:
 *   lambda = E nu / ((1 + nu) (1 - 2 nu)),  mu = E / (2 (1 + nu)). */
static starsolve_status convert_material(double values[SS_MOST_FACTORS]) {
  const double modulus = values[0], ratio = values[1];
  if (!(modulus >= DBL_MIN))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "Young's modulus must be positive, not %g", modulus);
  if (!(ratio > -1 && ratio < 0.5))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "Poisson's ratio must be above -1 and below 0.5, not %g", ratio);
  values[0] = modulus * ratio / ((1 + ratio) * (1 - 2 * ratio));
  values[1] = modulus / (2 * (1 + ratio));
  return STARSOLVE_SUCCESS;
}

/* A wall of thin cells locks in bending at degree 1, and a stiff volume locks like it. */
static double iterations(double aspect, const double *factors) {
  return fmax(3, 0.6 * aspect * aspect) * sqrt(2 + factors[0] / factors[1]);
}

/* The translations along each axis, and then the rotations about z, x and y. */
static void rigid_body_modes_at(int32_t dimension, const double x[3], int32_t component,
                                double values[SS_MOST_NULL_MODES]) {
  for (int32_t k = 0; k < dimension; k++)
    values[k] = k == component;
  for (int32_t k = 0; k < dimension * (dimension - 1) / 2; k++)
    values[dimension + k] = component == k ? -x[(k + 1) % 3] : component == (k + 1) % 3 ? x[k] : 0;
}

static starsolve_status refuse_mode(int32_t dimension, int32_t mode) {
  if (mode < dimension)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "has no Dirichlet condition along %c, so the problem is singular: it may "
                    "shift as a rigid body. Fix that component on a group of it",
                    "xyz"[mode]);
  return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                  "is not held against rotation, so the problem is singular: it may turn as "
                  "a rigid body. Give it Dirichlet conditions on more points or components");
}

const ss_equation ss_elasticity = {.function = "elasticity",
                                   .default_material = {1, 0.3},
                                   .convert_material = convert_material,
                                   .iterations = iterations,
                                   .takes_pressure = true,
                                   .mode_count = {[2] = 3, [3] = 6},
                                   .modes_at = rigid_body_modes_at,
                                   .has_hinges = true,
                                   .refuse_mode = refuse_mode};
