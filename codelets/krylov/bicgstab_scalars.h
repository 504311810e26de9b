/* The scalar recurrences of BiCGStab (src/krylov/bicgstab.c). h is the shadow residual. */
#ifndef SS_CODELETS_KRYLOV_BICGSTAB_SCALARS_H
#define SS_CODELETS_KRYLOV_BICGSTAB_SCALARS_H

#include "codelets/krylov/recurrence.h"

enum { SS_BICGSTAB_START, SS_BICGSTAB_ALPHA, SS_BICGSTAB_OMEGA, SS_BICGSTAB_BETA };

/* The coefficients. SS_BICGSTAB_R_V is that of v in r, and so on. */
enum {
  SS_BICGSTAB_R_V = 1,
  SS_BICGSTAB_R_T,
  SS_BICGSTAB_X_Y,
  SS_BICGSTAB_X_Z,
  SS_BICGSTAB_P_P,
  SS_BICGSTAB_P_V
};

typedef struct ss_bicgstab_scalars {
  ss_number rho, alpha, omega;
} ss_bicgstab_scalars;

SS_SHARED void ss_bicgstab_recur(ss_recur_arguments task, ss_krylov_state *state,
                                 const ss_number *sums, ss_number *table) {
  ss_bicgstab_scalars *own = (ss_bicgstab_scalars *)ss_krylov_own(state);
  ss_number *coefficients = state->coefficients;
  (void)table;
  if (task.step == SS_BICGSTAB_START) {
    own->rho = ss_real(state->residual * state->residual);
  } else if (task.step == SS_BICGSTAB_ALPHA) { /* sums: (h, v) */
    if (!ss_krylov_require(state, ss_magnitude(sums[0]), SS_REASON_BREAKDOWN))
      return;
    own->alpha = ss_number_divide(own->rho, sums[0]);
    coefficients[SS_BICGSTAB_R_V] = ss_scaled(own->alpha, -1);
    coefficients[SS_BICGSTAB_X_Y] = ss_scaled(own->alpha, state->unscale);
  } else if (task.step == SS_BICGSTAB_OMEGA) { /* sums: (s, t), (t, t) */
    own->omega = sums[1].real == 0 ? ss_real(0) : ss_number_divide(ss_conjugate(sums[0]), sums[1]);
    coefficients[SS_BICGSTAB_X_Z] = ss_scaled(own->omega, state->unscale);
    coefficients[SS_BICGSTAB_R_T] = ss_scaled(own->omega, -1);
  } else if (ss_krylov_count(state, sqrt(sums[1].real)) && /* sums: (h, r), (r, r) */
             ss_krylov_require(state, ss_magnitude(sums[0]), SS_REASON_BREAKDOWN) &&
             ss_krylov_require(state, ss_magnitude(own->omega), SS_REASON_BREAKDOWN)) {
    const ss_number beta_omega = ss_times(ss_number_divide(sums[0], own->rho), own->alpha);
    coefficients[SS_BICGSTAB_P_P] = ss_number_divide(beta_omega, own->omega);
    coefficients[SS_BICGSTAB_P_V] = ss_scaled(beta_omega, -1);
    own->rho = sums[0];
  }
}

SS_CUDA_IMPLEMENTATION(ss_bicgstab_recur_cuda);

#endif
