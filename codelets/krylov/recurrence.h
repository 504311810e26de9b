/* What the scalar recurrences of the Krylov methods are written with. A method keeps its own in one
 * header, NAME_scalars.h, which is compiled for a core and, by recur_kernel.cu, for one GPU thread.
 * Each step reads the dot products that the vector steps before it left, and sets the coefficients
 * of those after it. */
#ifndef SS_CODELETS_KRYLOV_RECURRENCE_H
#define SS_CODELETS_KRYLOV_RECURRENCE_H

#include "codelets/krylov/arguments.h"
#include "codelets/vector/arguments.h"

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

/* Once there is a reason to stop, only the steps that finish the cycle are taken. The first other
 * one turns the vector steps off. */
SS_SHARED bool ss_recurrence_is_due(ss_recur_arguments task, ss_krylov_state *state) {
  if (state->reason == SS_REASON_NONE || task.finishes)
    return true;
  state->running = 0;
  return false;
}

#endif
