/* What every direct method does with its factor: solve, check, and refine. */
#ifndef SS_SOLVER_REFINE_H
#define SS_SOLVER_REFINE_H

#include "src/solver/solver.h"

typedef struct ss_refinement {
  ss_place place;
  double norm; /* of A */
  /* x = A^-1 b; or x += A^-1 b, which may destroy b. */
  starsolve_status (*submit_solve)(starsolve_solver *solver, const struct ss_refinement *method,
                                   int64_t columns, ss_slab b, ss_slab x, bool add);
  /* Fills the solver's residual and norms. */
  starsolve_status (*submit_residual)(starsolve_solver *solver, const struct ss_refinement *method,
                                      int64_t columns, ss_slab b, ss_slab x);
  /* NULL, unless the factor is in mixed precision. Replaces it, and this, by a full one. */
  starsolve_status (*fall_back)(starsolve_solver *solver, struct ss_refinement *method);
  ss_transposition transposition; /* "A" above is the matrix transposed like this */
} ss_refinement;

/* The solver is factored. b and x are as for an engine's solve. */
starsolve_status ss_refined_solve(starsolve_solver *solver, ss_refinement method,
                                  const starsolve_vector *b, starsolve_vector *x);

#endif
