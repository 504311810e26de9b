/* The scalar recurrences of conjugate gradients (src/krylov/cg.c). */
#ifndef SS_CODELETS_KRYLOV_CG_SCALARS_H
#define SS_CODELETS_KRYLOV_CG_SCALARS_H

#include "codelets/krylov/recurrence.h"

enum { SS_CG_START, SS_CG_ALPHA, SS_CG_BETA, SS_CG_FLEXIBLE_BETA };

/* The coefficients: of q in r, of p in x, and of p in the next p. */
enum { SS_CG_R_Q = 1, SS_CG_X_P, SS_CG_P_P };

typedef struct ss_cg_scalars {
  double rho, alpha;
} ss_cg_scalars;

SS_SHARED void ss_cg_recur(ss_recur_arguments task, ss_krylov_state *state, const ss_number *sums,
                           ss_number *table) {
  ss_cg_scalars *cg = (ss_cg_scalars *)ss_krylov_own(state);
  ss_number *coefficients = state->coefficients;
  (void)table;
  if (task.step == SS_CG_ALPHA) { /* sums: (p, q) */
    if (!ss_krylov_require(state, sums[0].real, SS_REASON_INDEFINITE_MATRIX))
      return;
    cg->alpha = cg->rho / sums[0].real;
    coefficients[SS_CG_R_Q] = ss_real(cg->alpha);
    coefficients[SS_CG_X_P] = ss_real(cg->alpha * state->unscale);
    return;
  }
  const double rho = sums[1].real; /* sums: (r, r), (r, z), and for the flexible form (q, z) */
  coefficients[SS_CG_P_P] = ss_real(0);
  if (task.step != SS_CG_START && !ss_krylov_count(state, sqrt(sums[0].real)))
    return;
  if (!ss_krylov_require(state, rho, SS_REASON_INDEFINITE_PRECONDITIONER))
    return;
  /* beta = rho / old rho. Polak and Ribiere have (r - old r, z) = -alpha (q, z) for rho. */
  if (task.step != SS_CG_START)
    coefficients[SS_CG_P_P] =
        ss_real((task.step == SS_CG_BETA ? rho : -cg->alpha * sums[2].real) / cg->rho);
  cg->rho = rho;
}

SS_CUDA_IMPLEMENTATION(ss_cg_recur_cuda);

#endif
