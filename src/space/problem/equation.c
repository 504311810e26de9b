/* The table of equations. */
#include "src/space/problem/equation.h"

#include "src/base/memory.h"

extern const ss_equation ss_poisson, ss_elasticity;

static const ss_equation *const equations[] = {
    [STARSOLVE_POISSON] = &ss_poisson,
    [STARSOLVE_ELASTICITY] = &ss_elasticity,
};

starsolve_status ss_equation_find(starsolve_equation name, const ss_equation **equation) {
  if ((int)name < 1 || (int)name >= SS_LENGTH(equations))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%d is not a starsolve_equation", (int)name);
  *equation = equations[name];
  return STARSOLVE_SUCCESS;
}
