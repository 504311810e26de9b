/* What pde knows of each equation: its name, its material, and its symbol, from which the source of
 * the manufactured solution follows. */
#include "src/cli/cli.h"

#include <string.h>

static double square(const double w[3]) {
  return w[0] * w[0] + w[1] * w[1] + w[2] * w[2];
}

/* k |w|^2 */
static double poisson_symbol(const double *material, const double w[3], int32_t row,
                             int32_t column) {
  (void)row, (void)column;
  return material[0] * square(w);
}

/* (lambda + mu) w w' + mu |w|^2 I */
static double elasticity_symbol(const double *material, const double w[3], int32_t row,
                                int32_t column) {
  const double mu = material[0] / (2 * (1 + material[1]));
  return mu / (1 - 2 * material[1]) * w[column] * w[row] + (row == column ? mu * square(w) : 0);
}

static const equation_entry equations[] = {
    [STARSOLVE_POISSON] = {"poisson", 1, {1}, poisson_symbol},
    [STARSOLVE_ELASTICITY] = {"elasticity", 2, {1, 0.3}, elasticity_symbol},
};

const equation_entry *equation_of(starsolve_equation equation) {
  return &equations[equation];
}

bool find_equation(const char *name, starsolve_equation *equation) {
  for (size_t k = 1; k < LENGTH(equations); k++)
    if (strcmp(name, equations[k].name) == 0) {
      *equation = (starsolve_equation)k;
      return true;
    }
  return false;
}
