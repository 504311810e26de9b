/* What every direct method does with its factor: solve, refine, and judge the answer. */
#ifndef SS_DIRECT_COMMON_REFINE_H
#define SS_DIRECT_COMMON_REFINE_H

#include "codelets/common/residual.h"
#include "src/direct/common/state.h"

typedef struct ss_refinement {
  ss_place place;
  double norm;    /* of A */
  bool is_stable; /* in any units: the factor is Cholesky's, in full precision */
  bool is_lu;
  bool is_one_sweep; /* the whole solve is on one GPU, in a workspace that is already there */
  bool is_paged;     /* the factor is read from the host in each solve */
  ss_residual_norms *copies; /* NULL, or room for a job's `copy`: for a solve, then for the probe */

  /* x = A^-1 b; or x += A^-1 b, where b is the engine's residual and may be destroyed. */
  starsolve_status (*submit_solve)(starsolve_solver *solver, const struct ss_refinement *method,
                                   int64_t columns, ss_slab b, ss_slab x, bool add);
  /* r = b - A x, with an ss_residual_norms for each column. */
  starsolve_status (*submit_residual)(starsolve_solver *solver, const struct ss_refinement *method,
                                      ss_residual_job job, ss_slab b, ss_slab x, ss_slab r,
                                      ss_slab norms);
  /* NULL, unless the factor is in mixed precision. Replaces it, and this, by a full one. */
  starsolve_status (*fall_back)(starsolve_solver *solver, struct ss_refinement *method);
  ss_transposition transposition; /* "A" above is the matrix transposed like this */
} ss_refinement;

/* refine.c. The solver is factored. b and x are as for an engine's solve. */
starsolve_status ss_refined_solve(starsolve_solver *solver, ss_refinement method,
                                  const starsolve_vector *b, starsolve_vector *x);

/* The rest are collective over the solver's group. */

/* probe.c: finds `probe.steps`, unless that is known: the steps in which refinement removes the
 * residual of a random right-hand side, or 0 if it does not. If it does, then A has the inertia and
 * the determinant's sign of the factor. */
starsolve_status ss_probe(starsolve_solver *solver, const ss_refinement *method);
/* If the factorization just submitted is likely to be probed, the first step may follow it
 * at once. The step that followed the last one must have ended. */
starsolve_status ss_probe_begin(starsolve_solver *solver, const ss_refinement *method);
/* The next of a fixed sequence of numbers between -1 and 1. */
double ss_probe_draw(uint64_t *state);

/* forward_error.c: of the worst column. The engine's residual is that of x. */
starsolve_status ss_forward_error_estimate(starsolve_solver *solver, const ss_refinement *method,
                                           const starsolve_vector *x, double *error);

/* singular.c: settles the solver's `singularity`, unless that is known, and deflates a sparse
 * matrix that fails the test. The factor is in full precision, and the state has the counts of its
 * pivots. */
starsolve_status ss_singularity_test(starsolve_solver *solver, const ss_refinement *method);
/* For a sparse factor that has null pivots, or has failed the probe or the test: deflates it,
 * unless that is done. Success means that solves can use it, since A is nonsingular after all, or
 * the option singular allows it. */
starsolve_status ss_singularity_settle(starsolve_solver *solver, const ss_refinement *method);
/* The error for a matrix that has been found singular. Not collective. */
starsolve_status ss_singularity_refuse(starsolve_solver *solver);
/* Before a factorization: refuses a matrix whose largest matching, of `rank` entries, leaves out
 * too many columns for a deflation, such as `column`. */
starsolve_status ss_singularity_check_structure(starsolve_solver *solver, int32_t rank,
                                                int32_t column);

/* Whether the matrix has been found singular, and solves with it are to be refused. */
static inline bool ss_singularity_bars_solves(const starsolve_solver *solver) {
  const ss_direct *direct = solver->state;
  return direct->singularity == SS_SINGULAR &&
         !(direct->deflation && solver->options.singular == SS_SINGULAR_SOLVE);
}

#endif
