/* What distinguishes one equation from another. Each has a file that defines its descriptor, and a
 * line in the table of equation.c. Its bilinear form is symmetric and positive semidefinite. */
#ifndef SS_SPACE_PROBLEM_EQUATION_H
#define SS_SPACE_PROBLEM_EQUATION_H

#include "src/base/error.h"

#include <starsolve/problem.h>
#include <stdbool.h>

enum { SS_MOST_FACTORS = 3, SS_MOST_NULL_MODES = 6 };

typedef struct ss_equation {
  /* The built-in point function of the bilinear form. It also says whether u is a scalar or a
   * vector, and how many factors there are: a material has as many numbers. */
  const char *function;
  double default_material[SS_MOST_FACTORS];
  /* Checks a material's numbers, and replaces them by the point function's factors. */
  starsolve_status (*convert_material)(double values[SS_MOST_FACTORS]);
  bool takes_pressure;
  /* About how many iterations p-multigrid takes on cells of this aspect ratio and these factors. */
  double (*iterations)(double aspect, const double *factors);

  /* The null space of the operator without Dirichlet conditions, on a connected mesh: its
   * dimension, by the dimension of the mesh. The rest is unused where that is 0. */
  int32_t mode_count[4];
  /* One component of each of its modes, at x. */
  void (*modes_at)(int32_t dimension, const double x[3], int32_t component,
                   double values[SS_MOST_NULL_MODES]);
  /* Cells that share less than a side do not share their modes, as at a hinge. */
  bool has_hinges;
  /* The error for a mode that no condition fixes, as a sentence without its subject. */
  starsolve_status (*refuse_mode)(int32_t dimension, int32_t mode);
} ss_equation;

starsolve_status ss_equation_find(starsolve_equation name, const ss_equation **equation);

#endif
