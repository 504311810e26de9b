/* The scalar recurrences of MINRES (src/krylov/minres.c): the Lanczos coefficients, and the QR
 * factorization of their tridiagonal matrix by 2 x 2 reflections. */
#ifndef SS_CODELETS_KRYLOV_MINRES_SCALARS_H
#define SS_CODELETS_KRYLOV_MINRES_SCALARS_H

#include "codelets/krylov/recurrence.h"

enum { SS_MINRES_START, SS_MINRES_LANCZOS, SS_MINRES_REFLECT, SS_MINRES_TEST };

/* The coefficients. SS_MINRES_U_Q is that of q in the next u, and so on. */
enum {
  SS_MINRES_U_Q = 1,
  SS_MINRES_U_U,
  SS_MINRES_U_OLD,
  SS_MINRES_W_Z,
  SS_MINRES_W_W,
  SS_MINRES_W_OLD,
  SS_MINRES_X_W,
  SS_MINRES_R_R,
  SS_MINRES_R_U
};

typedef struct ss_minres_scalars {
  double alpha, beta, old_beta, cosine, sine, delta_bar, epsilon, phi_bar;
} ss_minres_scalars;

/* The earlier reflections take the new column (beta, alpha, next beta) of the tridiagonal matrix to
 * (epsilon, delta, gamma_bar, next beta), and a new one takes its last two entries to (gamma, 0).
 */
SS_SHARED void ss_minres_reflect(ss_krylov_state *state, double next_beta) {
  ss_minres_scalars *minres = (ss_minres_scalars *)ss_krylov_own(state);
  ss_number *coefficients = state->coefficients;
  const double cosine = minres->cosine, sine = minres->sine;
  const double delta = cosine * minres->delta_bar + sine * minres->alpha;
  const double gamma_bar = sine * minres->delta_bar - cosine * minres->alpha;
  const double gamma = hypot(gamma_bar, next_beta);
  if (!ss_krylov_require(state, gamma, SS_REASON_BREAKDOWN))
    return;
  const double phi = gamma_bar / gamma * minres->phi_bar;
  coefficients[SS_MINRES_W_Z] = ss_real(1 / minres->beta / gamma);
  coefficients[SS_MINRES_W_W] = ss_real(-delta / gamma);
  coefficients[SS_MINRES_W_OLD] = ss_real(-minres->epsilon / gamma);
  coefficients[SS_MINRES_X_W] = ss_real(phi * state->unscale);
  coefficients[SS_MINRES_R_R] = ss_real(next_beta / gamma * (next_beta / gamma));
  coefficients[SS_MINRES_R_U] = ss_real(-phi / gamma);
  minres->epsilon = sine * next_beta;
  minres->delta_bar = -cosine * next_beta;
  minres->cosine = gamma_bar / gamma;
  minres->sine = next_beta / gamma;
  minres->phi_bar *= next_beta / gamma;
  minres->old_beta = minres->beta;
  minres->beta = next_beta;
}

SS_SHARED void ss_minres_recur(ss_recur_arguments task, ss_krylov_state *state,
                               const ss_number *sums, ss_number *table) {
  ss_minres_scalars *minres = (ss_minres_scalars *)ss_krylov_own(state);
  const double sum = sums[0].real, beta = minres->beta;
  (void)table;
  if (task.step == SS_MINRES_START) { /* sum: (u, z) */
    if (!ss_krylov_require(state, sum, SS_REASON_INDEFINITE_PRECONDITIONER))
      return;
    minres->beta = minres->old_beta = minres->phi_bar = sqrt(sum);
    minres->cosine = -1;
  } else if (task.step == SS_MINRES_LANCZOS) { /* sum: (z, q) */
    minres->alpha = sum / beta / beta;
    state->coefficients[SS_MINRES_U_Q] = ss_real(1 / beta);
    state->coefficients[SS_MINRES_U_U] = ss_real(-minres->alpha / beta);
    state->coefficients[SS_MINRES_U_OLD] = ss_real(-beta / minres->old_beta);
  } else if (task.step == SS_MINRES_REFLECT) { /* sum: (next u, next z) */
    if (sum == 0 || ss_krylov_require(state, sum, SS_REASON_INDEFINITE_PRECONDITIONER))
      ss_minres_reflect(state, sqrt(sum));
  } else if (ss_krylov_count(state, sqrt(sum))) { /* sum: (r, r) */
    ss_krylov_require(state, beta, SS_REASON_BREAKDOWN);
  }
}

SS_CUDA_IMPLEMENTATION(ss_minres_recur_cuda);

#endif
