#include "codelets/operator/qfunction.h"

#include <math.h>
#include <string.h>

typedef double starsolve_real;
#define SS_INLINE static inline __attribute__((always_inline))
#define SS_UNROLL _Pragma("GCC unroll 9")
#include "codelets/operator/point/geometry.h"

#include "codelets/operator/point/builtin.h"

SS_INLINE void derive(starsolve_evaluation evaluation, int d, int s, const double *jacobian,
                      double weight, double *out) {
  if (evaluation == STARSOLVE_MEASURE)
    ss_at_measure(d, s, jacobian, weight, out);
  else if (evaluation == STARSOLVE_INVERSE_JACOBIAN)
    ss_at_inverse(d, s, jacobian, weight, out);
  else if (evaluation == STARSOLVE_METRIC)
    ss_at_metric(d, s, jacobian, weight, out);
  else if (evaluation == STARSOLVE_JACOBIAN)
    memcpy(out, jacobian, sizeof *out * d * s);
  else if (s == d + 1)
    ss_at_normal(d, s, jacobian, weight, out);
}

/* Constant sizes spare the divisions in the loops' indices. */
void ss_geometric_factor(starsolve_evaluation evaluation, int32_t dimension, int32_t space,
                         const double *jacobian, double weight, double *out) {
  if (dimension == 3)
    derive(evaluation, 3, 3, jacobian, weight, out);
  else if (dimension == 2 && space == 3)
    derive(evaluation, 2, 3, jacobian, weight, out);
  else if (dimension == 2)
    derive(evaluation, 2, 2, jacobian, weight, out);
  else
    derive(evaluation, 1, space, jacobian, weight, out);
}

SS_INLINE void call_builtin(const ss_qfunction *qfunction, int d, const double *parameters,
                            const double *const *in, double *const *out) {
  const int components = qfunction->components, factors = qfunction->factors;
  if (qfunction->builtin == SS_BUILTIN_SCALE)
    ss_at_scale(d, components, factors, parameters, in, out);
  else if (qfunction->builtin == SS_BUILTIN_MASS)
    ss_at_mass(d, components, factors, parameters, in, out);
  else if (qfunction->builtin == SS_BUILTIN_DIFFUSION)
    ss_at_diffusion(d, components, factors, parameters, in, out);
  else if (qfunction->builtin == SS_BUILTIN_HELMHOLTZ)
    ss_at_helmholtz(d, components, factors, parameters, in, out);
  else if (qfunction->builtin == SS_BUILTIN_ELASTICITY)
    ss_at_elasticity(d, components, factors, parameters, in, out);
  else
    ss_at_load(d, components, factors, parameters, in, out);
}

static void call_function(const ss_qfunction *qfunction, const double *parameters,
                          const double *const *in, double *const *out) {
  if (!qfunction->builtin) {
    memset(out[0] - qfunction->outputs[0].at, 0, sizeof(double) * qfunction->out_size);
    qfunction->callback(parameters, in, out);
  } else if (qfunction->dimension == 3) {
    call_builtin(qfunction, 3, parameters, in, out);
  } else if (qfunction->dimension == 2) {
    call_builtin(qfunction, 2, parameters, in, out);
  } else {
    call_builtin(qfunction, 1, parameters, in, out);
  }
}

double ss_qfunction_apply(const ss_qfunction *qfunction, const double *parameters, const double *in,
                          double *out) {
  if (!qfunction->builtin && !qfunction->callback)
    return qfunction->compiled(parameters, in, out);
  double prepared[SS_MOST_ARGUMENTS][9], dot = 0;
  const double *inputs[SS_MOST_ARGUMENTS];
  double *outputs[SS_MOST_ARGUMENTS];
  /* Clearing both in full would take longer than a built-in function. */
  inputs[0] = inputs[1] = inputs[2] = inputs[3] = inputs[4] = in;
  outputs[0] = outputs[1] = out;
  const double weight = qfunction->weight_at < 0 ? 1 : in[qfunction->weight_at];
  for (int32_t i = 0; i < qfunction->input_count; i++) {
    const ss_qfunction_argument *input = &qfunction->inputs[i];
    inputs[i] = input->origin == SS_ARGUMENT_DIRECT ? in + input->at : prepared[i];
    if (input->origin != SS_ARGUMENT_DIRECT)
      memset(prepared[i], 0, sizeof prepared[i]);
    if (input->origin == SS_ARGUMENT_WEIGHTED)
      ss_at_times(input->size, weight, in + input->at, prepared[i]);
    else if (input->origin == SS_ARGUMENT_FROM_JACOBIAN)
      ss_geometric_factor(input->evaluation, qfunction->dimension, qfunction->space, in + input->at,
                          weight, prepared[i]);
  }
  for (int32_t o = 0; o < qfunction->output_count; o++)
    outputs[o] = out + qfunction->outputs[o].at;
  call_function(qfunction, parameters, inputs, outputs);
  for (int32_t o = 0; o < qfunction->output_count; o++)
    for (int32_t k = 0; qfunction->paired_at[o] >= 0 && k < qfunction->outputs[o].size; k++)
      dot += in[qfunction->paired_at[o] + k] * outputs[o][k];
  return dot;
}
