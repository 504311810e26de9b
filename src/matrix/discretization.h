/* The finite-element discretization behind an operator, which p-multigrid asks for the same
 * operator at lower degrees. */
#ifndef SS_MATRIX_DISCRETIZATION_H
#define SS_MATRIX_DISCRETIZATION_H

#include <starsolve/core.h>

typedef struct ss_discretization ss_discretization;

/* An implementation puts this first in a structure of its own. The calls are collective, agree on
 * their status, and give the caller new references. Degrees are from 1 to `degree`, and `options`
 * are as for starsolve_operator_create(). Every level is positive definite, has a node's components
 * in adjacent rows, and has rows of the identity where it is constrained. */
struct ss_discretization {
  /* The matrix-free operator of a degree, f32 or f64. */
  starsolve_status (*level)(ss_discretization *discretization, int32_t degree,
                            starsolve_scalar scalar, const char *options, starsolve_matrix **op);
  /* The interpolation from `coarse` to `fine`, and its transpose. Constrained rows count as zero
   * and are set to zero. */
  starsolve_status (*transfer)(ss_discretization *discretization, int32_t coarse, int32_t fine,
                               starsolve_scalar scalar, const char *options,
                               starsolve_matrix **interpolation, starsolve_matrix **transpose);
  /* The sparse f64 matrix of degree 1, with its near-null space set. */
  starsolve_status (*assemble)(ss_discretization *discretization, starsolve_matrix **matrix);
  /* Not collective. */
  void (*destroy)(ss_discretization *discretization);
  int32_t degree, components, dimension;
};

#endif
