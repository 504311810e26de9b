/* The scalar recurrences of GMRES (src/krylov/gmres.c): the Hessenberg matrix H, its QR
 * factorization by Givens rotations, and the solution of min |beta e1 - H y|. */
#ifndef SS_CODELETS_KRYLOV_GMRES_SCALARS_H
#define SS_CODELETS_KRYLOV_GMRES_SCALARS_H

#include "codelets/krylov/recurrence.h"

enum { SS_GMRES_START, SS_GMRES_PROJECT, SS_GMRES_ROTATE, SS_GMRES_SOLVE };

/* The coefficient of the correction in x. */
enum { SS_GMRES_X_Z = 1 };

typedef struct ss_gmres_scalars {
  int32_t columns; /* of the basis, with the one that is being made */
  int32_t again;   /* the present column needs a second pass of Gram-Schmidt */
  int32_t solved;  /* columns of the least-squares problem */
  double scale;    /* normalises the present column */
} ss_gmres_scalars;

SS_SHARED ss_gmres_scalars *ss_gmres_of(const ss_krylov_state *state) {
  return (ss_gmres_scalars *)ss_krylov_own(state);
}

/* How many sums a projection takes, or how many columns another operation adds up. */
SS_SHARED int32_t ss_basis_terms(ss_basis_operation operation, const ss_krylov_state *state) {
  const ss_gmres_scalars *gmres = ss_gmres_of(state);
  const int32_t columns = gmres->columns;
  switch (operation) {
  case SS_BASIS_PROJECT:
    return columns + 1;
  case SS_BASIS_PROJECT_AGAIN:
    return gmres->again ? columns : 0;
  case SS_BASIS_SUBTRACT:
    return columns;
  case SS_BASIS_EXTEND:
    return gmres->again ? columns - 1 : 0;
  case SS_BASIS_EXPAND:
    return gmres->solved;
  default:
    return 0;
  }
}

/* The table has rows of restart + 1 numbers: these, and then each column of H, which the rotations
 * make triangular. The weights are the coefficients of the next combination of the basis. */
enum { SS_GMRES_WEIGHTS, SS_GMRES_COSINES, SS_GMRES_SINES, SS_GMRES_RIGHT_SIDE, SS_GMRES_COLUMNS };

/* Returns their squared norm. */
SS_SHARED double ss_gmres_keep_weights(const ss_number *sums, int32_t count, ss_number *weights) {
  double squares = 0;
  for (int32_t k = 0; k < count; k++) {
    weights[k] = sums[k];
    squares += sums[k].real * sums[k].real + sums[k].imaginary * sums[k].imaginary;
  }
  return squares;
}

/* pair = [conj(cosine), sine; -sine, cosine] pair. */
SS_SHARED void ss_gmres_rotate(ss_number cosine, double sine, ss_number *pair) {
  const ss_number upper = pair[0];
  pair[0] = ss_plus(ss_times(ss_conjugate(cosine), upper), ss_scaled(pair[1], sine));
  pair[1] = ss_plus(ss_times(cosine, pair[1]), ss_scaled(upper, -sine));
}

SS_SHARED void ss_gmres_recur(ss_recur_arguments task, ss_krylov_state *state,
                              const ss_number *sums, ss_number *table) {
  ss_gmres_scalars *gmres = ss_gmres_of(state);
  const int64_t row = task.restart + 1;
  const int32_t count = gmres->columns;
  ss_number *weights = table + SS_GMRES_WEIGHTS * row, *cosines = table + SS_GMRES_COSINES * row;
  ss_number *sines = table + SS_GMRES_SINES * row, *right_side = table + SS_GMRES_RIGHT_SIDE * row;
  ss_number *columns = table + SS_GMRES_COLUMNS * row, *column = columns + (count - 1) * row;
  if (task.step == SS_GMRES_START) {
    right_side[0] = ss_real(state->residual);
    gmres->scale = 1 / state->residual;
    gmres->columns = 1;
  } else if (task.step == SS_GMRES_PROJECT) { /* sums: h = V^H w, and (w, w) */
    /* Where the projection cancels nine tenths of w, rounding has spoilt what is left. */
    gmres->again = ss_gmres_keep_weights(sums, count, weights) > 0.99 * sums[count].real;
    for (int32_t k = 0; k < count; k++)
      column[k] = weights[k];
  } else if (task.step == SS_GMRES_ROTATE) { /* sums: the same, after w -= V h */
    /* |w - V V^H w|^2 = |w|^2 - |V^H w|^2, so the second pass needs no further reduction. */
    const double left =
        sums[count].real - (gmres->again ? ss_gmres_keep_weights(sums, count, weights) : 0);
    const double norm = left < 0 ? 0 : sqrt(left);
    for (int32_t k = 0; k < count && gmres->again; k++)
      column[k] = ss_plus(column[k], weights[k]);
    /* The earlier rotations, and a new one that annihilates the subdiagonal entry, `norm`. */
    for (int32_t k = 0; k + 1 < count; k++)
      ss_gmres_rotate(cosines[k], sines[k].real, column + k);
    const double pivot = hypot(ss_magnitude(column[count - 1]), norm);
    if (!ss_krylov_require(state, pivot, SS_REASON_BREAKDOWN))
      return;
    cosines[count - 1] = ss_number_divide(column[count - 1], ss_real(pivot));
    sines[count - 1] = ss_real(norm / pivot);
    column[count - 1] = ss_real(pivot);
    right_side[count] = ss_real(0);
    ss_gmres_rotate(cosines[count - 1], norm / pivot, right_side + count - 1);
    gmres->solved = count;
    /* The last entry of the rotated right side is the norm of the residual. */
    if (ss_krylov_count(state, ss_magnitude(right_side[count])) && count == task.restart)
      state->reason = SS_REASON_RESTART;
    state->running = state->reason == SS_REASON_NONE;
    gmres->scale = state->running ? 1 / norm : 0;
    gmres->columns += state->running;
  } else { /* back substitution for y */
    for (int32_t k = gmres->solved - 1; k >= 0; k--) {
      weights[k] = ss_number_divide(right_side[k], columns[k * row + k]);
      for (int32_t i = 0; i < k; i++)
        right_side[i] =
            ss_plus(right_side[i], ss_scaled(ss_times(columns[k * row + i], weights[k]), -1));
    }
    state->coefficients[SS_GMRES_X_Z] = ss_real(state->unscale);
    state->running = 1;
  }
}

SS_CUDA_IMPLEMENTATION(ss_gmres_recur_cuda);

#endif
