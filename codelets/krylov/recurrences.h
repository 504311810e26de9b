/* The scalar steps of the Krylov methods, for a core and for one GPU thread. Each reads the sums
 * that the vector steps before it left, and sets the coefficients of those after it. */
#ifndef SS_CODELETS_KRYLOV_RECURRENCES_H
#define SS_CODELETS_KRYLOV_RECURRENCES_H

#include "codelets/krylov/arguments.h"

#include <math.h>

SS_SHARED ss_number ss_number_of(double real, double imaginary) {
  const ss_number number = {real, imaginary};
  return number;
}

SS_SHARED ss_number ss_real(double real) {
  return ss_number_of(real, 0);
}

SS_SHARED ss_number ss_conjugate(ss_number a) {
  return ss_number_of(a.real, -a.imaginary);
}

SS_SHARED ss_number ss_plus(ss_number a, ss_number b) {
  return ss_number_of(a.real + b.real, a.imaginary + b.imaginary);
}

SS_SHARED ss_number ss_scaled(ss_number a, double factor) {
  return ss_number_of(a.real * factor, a.imaginary * factor);
}

SS_SHARED ss_number ss_times(ss_number a, ss_number b) {
  return ss_number_of(a.real * b.real - a.imaginary * b.imaginary,
                      a.real * b.imaginary + a.imaginary * b.real);
}

SS_SHARED double ss_magnitude(ss_number a) {
  return a.imaginary == 0 ? fabs(a.real) : hypot(a.real, a.imaginary);
}

SS_SHARED ss_number ss_over(ss_number a, ss_number b) {
  const double size = ss_magnitude(b);
  const ss_number turned = ss_times(a, ss_number_of(b.real / size, -b.imaginary / size));
  return ss_number_of(turned.real / size, turned.imaginary / size);
}

/* Ends the iteration with `reason` unless `value`, which is about to divide, is positive. */
SS_SHARED bool ss_krylov_require(ss_krylov_state *state, double value, ss_reason reason) {
  if (value > 0 && isfinite(value))
    return true;
  state->reason = isfinite(value) ? reason : SS_REASON_NOT_FINITE;
  state->running = 0;
  return false;
}

/* Counts an iteration, and tells whether another is wanted. */
SS_SHARED bool ss_krylov_count(ss_krylov_state *state, double residual) {
  state->iterations++;
  state->residual = residual;
  if (!isfinite(residual))
    state->reason = SS_REASON_NOT_FINITE;
  else if (residual <= state->target)
    state->reason = SS_REASON_CONVERGED;
  else if (state->iterations >= state->limit)
    state->reason = SS_REASON_LIMIT;
  return state->reason == SS_REASON_NONE;
}

/* Sums: p A p, then r r, r z and q z. */
SS_SHARED void ss_cg_recur(ss_recurrence step, ss_krylov_state *state, const ss_number *sums) {
  ss_number *coefficients = state->coefficients;
  if (step == SS_CG_LENGTH) {
    if (!ss_krylov_require(state, sums[0].real, SS_REASON_INDEFINITE_MATRIX))
      return;
    state->cg.alpha = state->cg.rho / sums[0].real;
    coefficients[SS_CG_STEP] = ss_real(state->cg.alpha);
    coefficients[SS_CG_ADVANCE] = ss_real(state->cg.alpha * state->unscale);
    return;
  }
  const double rho = sums[1].real;
  coefficients[SS_CG_BETA] = ss_real(0);
  if (step != SS_CG_START && !ss_krylov_count(state, sqrt(sums[0].real)))
    return;
  if (!ss_krylov_require(state, rho, SS_REASON_INDEFINITE_PRECONDITIONER))
    return;
  if (step != SS_CG_START)
    coefficients[SS_CG_BETA] =
        ss_real((step == SS_CG_TURN ? rho : -state->cg.alpha * sums[2].real) / state->cg.rho);
  state->cg.rho = rho;
}

/* The first of each run of MINRES's coefficients. */
enum { SS_MINRES_NEXT = 1, SS_MINRES_SEARCH = 4, SS_MINRES_ADVANCE = 7, SS_MINRES_RESIDUAL = 8 };

/* The Lanczos vectors u and z = M u are beta times their normalised selves. A reflection takes each
 * new column of the tridiagonal matrix to (epsilon, delta, gamma). */
SS_SHARED void ss_minres_recur(ss_recurrence step, ss_krylov_state *state, const ss_number *sums) {
  ss_number *coefficients = state->coefficients;
  const double sum = sums[0].real, beta = state->minres.beta;
  if (step == SS_MINRES_START) {
    if (!ss_krylov_require(state, sum, SS_REASON_INDEFINITE_PRECONDITIONER))
      return;
    state->minres.beta = state->minres.old_beta = state->minres.phi_bar = sqrt(sum);
    state->minres.cosine = -1;
  } else if (step == SS_MINRES_LANCZOS) {
    state->minres.alpha = sum / beta / beta;
    coefficients[SS_MINRES_NEXT] = ss_real(1 / beta);
    coefficients[SS_MINRES_NEXT + 1] = ss_real(-state->minres.alpha / beta);
    coefficients[SS_MINRES_NEXT + 2] = ss_real(-beta / state->minres.old_beta);
  } else if (step == SS_MINRES_ROTATE) {
    if (sum != 0 && !ss_krylov_require(state, sum, SS_REASON_INDEFINITE_PRECONDITIONER))
      return;
    const double next = sqrt(sum), alpha = state->minres.alpha;
    const double cosine = state->minres.cosine, sine = state->minres.sine;
    const double delta = cosine * state->minres.delta_bar + sine * alpha;
    const double gamma_bar = sine * state->minres.delta_bar - cosine * alpha;
    const double gamma = hypot(gamma_bar, next);
    if (!ss_krylov_require(state, gamma, SS_REASON_BREAKDOWN))
      return;
    const double phi = gamma_bar / gamma * state->minres.phi_bar;
    coefficients[SS_MINRES_SEARCH] = ss_real(1 / beta / gamma);
    coefficients[SS_MINRES_SEARCH + 1] = ss_real(-delta / gamma);
    coefficients[SS_MINRES_SEARCH + 2] = ss_real(-state->minres.epsilon / gamma);
    coefficients[SS_MINRES_ADVANCE] = ss_real(phi * state->unscale);
    coefficients[SS_MINRES_RESIDUAL] = ss_real(next / gamma * (next / gamma));
    coefficients[SS_MINRES_RESIDUAL + 1] = ss_real(-phi / gamma);
    state->minres.epsilon = sine * next;
    state->minres.delta_bar = -cosine * next;
    state->minres.cosine = gamma_bar / gamma;
    state->minres.sine = next / gamma;
    state->minres.phi_bar *= next / gamma;
    state->minres.old_beta = beta;
    state->minres.beta = next;
  } else if (ss_krylov_count(state, sqrt(sum))) {
    ss_krylov_require(state, beta, SS_REASON_BREAKDOWN);
  }
}

enum {
  SS_BICGSTAB_BETA = 1, /* and -beta omega */
  SS_BICGSTAB_STEP = 3,
  SS_BICGSTAB_ADVANCE = 4, /* along the direction, and along the smoothing step */
  SS_BICGSTAB_OMEGA = 6
};

/* Sums, with h the shadow residual: h v; s t and t t; h r and r r. */
SS_SHARED void ss_bicgstab_recur(ss_recurrence step, ss_krylov_state *state,
                                 const ss_number *sums) {
  ss_number *coefficients = state->coefficients;
  if (step == SS_BICGSTAB_START) {
    state->bicgstab.rho = ss_real(state->residual * state->residual);
  } else if (step == SS_BICGSTAB_LENGTH) {
    if (!ss_krylov_require(state, ss_magnitude(sums[0]), SS_REASON_BREAKDOWN))
      return;
    state->bicgstab.alpha = ss_over(state->bicgstab.rho, sums[0]);
    coefficients[SS_BICGSTAB_STEP] = ss_scaled(state->bicgstab.alpha, -1);
    coefficients[SS_BICGSTAB_ADVANCE] = ss_scaled(state->bicgstab.alpha, state->unscale);
  } else if (step == SS_BICGSTAB_SMOOTH) {
    state->bicgstab.omega =
        sums[1].real == 0 ? ss_real(0) : ss_over(ss_conjugate(sums[0]), sums[1]);
    coefficients[SS_BICGSTAB_ADVANCE + 1] = ss_scaled(state->bicgstab.omega, state->unscale);
    coefficients[SS_BICGSTAB_OMEGA] = ss_scaled(state->bicgstab.omega, -1);
  } else if (ss_krylov_count(state, sqrt(sums[1].real)) &&
             ss_krylov_require(state, ss_magnitude(sums[0]), SS_REASON_BREAKDOWN) &&
             ss_krylov_require(state, ss_magnitude(state->bicgstab.omega), SS_REASON_BREAKDOWN)) {
    const ss_number ratio = ss_times(ss_over(sums[0], state->bicgstab.rho), state->bicgstab.alpha);
    coefficients[SS_BICGSTAB_BETA] = ss_over(ratio, state->bicgstab.omega);
    coefficients[SS_BICGSTAB_BETA + 1] = ss_scaled(ratio, -1);
    state->bicgstab.rho = sums[0];
  }
}

/* GMRES's table has rows of restart + 1 numbers: these, and then each column of the Hessenberg
 * matrix, which the rotations make triangular. */
enum { SS_GMRES_WEIGHTS, SS_GMRES_COSINES, SS_GMRES_SINES, SS_GMRES_RIGHT_SIDE, SS_GMRES_COLUMNS };

SS_SHARED double ss_gmres_keep_weights(const ss_number *sums, int32_t count, ss_number *weights) {
  double squares = 0;
  for (int32_t k = 0; k < count; k++) {
    weights[k] = sums[k];
    squares += sums[k].real * sums[k].real + sums[k].imaginary * sums[k].imaginary;
  }
  return squares;
}

SS_SHARED void ss_gmres_rotate(ss_number cosine, double sine, ss_number *pair) {
  const ss_number upper = pair[0];
  pair[0] = ss_plus(ss_times(ss_conjugate(cosine), upper), ss_scaled(pair[1], sine));
  pair[1] = ss_plus(ss_times(cosine, pair[1]), ss_scaled(upper, -sine));
}

SS_SHARED void ss_gmres_recur(ss_recurrence step, ss_krylov_state *state, const ss_number *sums,
                              ss_number *table, int32_t restart) {
  const int64_t row = restart + 1;
  const int32_t count = state->gmres.columns;
  ss_number *weights = table + SS_GMRES_WEIGHTS * row, *cosines = table + SS_GMRES_COSINES * row;
  ss_number *sines = table + SS_GMRES_SINES * row, *right_side = table + SS_GMRES_RIGHT_SIDE * row;
  ss_number *columns = table + SS_GMRES_COLUMNS * row, *column = columns + (count - 1) * row;
  if (step == SS_GMRES_START) {
    right_side[0] = ss_real(state->residual);
    state->gmres.scale = 1 / state->residual;
    state->gmres.columns = 1;
  } else if (step == SS_GMRES_PROJECTED) {
    /* Where the projection cancels nine tenths of w, rounding has spoilt what is left. */
    state->gmres.again = ss_gmres_keep_weights(sums, count, weights) > 0.99 * sums[count].real;
    for (int32_t k = 0; k < count; k++)
      column[k] = weights[k];
  } else if (step == SS_GMRES_ROTATE) {
    const double left =
        sums[count].real - (state->gmres.again ? ss_gmres_keep_weights(sums, count, weights) : 0);
    const double norm = left < 0 ? 0 : sqrt(left);
    for (int32_t k = 0; k < count && state->gmres.again; k++)
      column[k] = ss_plus(column[k], weights[k]);
    for (int32_t k = 0; k + 1 < count; k++)
      ss_gmres_rotate(cosines[k], sines[k].real, column + k);
    const double pivot = hypot(ss_magnitude(column[count - 1]), norm);
    if (!ss_krylov_require(state, pivot, SS_REASON_BREAKDOWN))
      return;
    cosines[count - 1] = ss_over(column[count - 1], ss_real(pivot));
    sines[count - 1] = ss_real(norm / pivot);
    column[count - 1] = ss_real(pivot);
    right_side[count] = ss_real(0);
    ss_gmres_rotate(cosines[count - 1], norm / pivot, right_side + count - 1);
    state->gmres.solved = count;
    if (ss_krylov_count(state, ss_magnitude(right_side[count])) && count == restart)
      state->reason = SS_REASON_RESTART;
    state->running = state->reason == SS_REASON_NONE;
    state->gmres.scale = state->running ? 1 / norm : 0;
    state->gmres.columns += state->running;
  } else {
    for (int32_t k = state->gmres.solved - 1; k >= 0; k--) {
      weights[k] = ss_over(right_side[k], columns[k * row + k]);
      for (int32_t i = 0; i < k; i++)
        right_side[i] =
            ss_plus(right_side[i], ss_scaled(ss_times(columns[k * row + i], weights[k]), -1));
    }
    state->coefficients[SS_ONE + 1] = ss_real(state->unscale);
    state->running = 1;
  }
}

SS_SHARED void ss_krylov_recur(ss_recur_arguments task, ss_krylov_state *state,
                               const ss_number *sums, ss_number *table) {
  if (state->reason != SS_REASON_NONE && task.recurrence != SS_GMRES_SOLVE)
    state->running = 0;
  else if (task.recurrence < SS_MINRES_START)
    ss_cg_recur(task.recurrence, state, sums);
  else if (task.recurrence < SS_BICGSTAB_START)
    ss_minres_recur(task.recurrence, state, sums);
  else if (task.recurrence < SS_GMRES_START)
    ss_bicgstab_recur(task.recurrence, state, sums);
  else if (table)
    ss_gmres_recur(task.recurrence, state, sums, table, task.restart);
}

#endif
