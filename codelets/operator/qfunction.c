/* Applies a QFunction at one point, for the interpreter: forms the geometric inputs, calls the
 * point function, and returns the point's term of x . A x. */
#include "codelets/operator/qfunction.h"

#include <string.h>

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
    for (int32_t k = 0; input->origin == SS_ARGUMENT_WEIGHTED && k < input->size; k++)
      prepared[i][k] = weight * in[input->at + k];
    if (input->origin == SS_ARGUMENT_FROM_JACOBIAN)
      ss_geometric_factor(input->evaluation, qfunction->dimension, qfunction->space, in + input->at,
                          weight, prepared[i]);
  }
  for (int32_t o = 0; o < qfunction->output_count; o++)
    outputs[o] = out + qfunction->outputs[o].at;
  if (qfunction->builtin) {
    qfunction->builtin->function(qfunction->dimension, qfunction->components, qfunction->factors,
                                 parameters, inputs, outputs);
  } else {
    memset(out, 0, sizeof *out * qfunction->out_size);
    qfunction->callback(parameters, inputs, outputs);
  }
  for (int32_t o = 0; o < qfunction->output_count; o++)
    for (int32_t k = 0; qfunction->paired_at[o] >= 0 && k < qfunction->outputs[o].size; k++)
      dot += in[qfunction->paired_at[o] + k] * outputs[o][k];
  return dot;
}

void ss_qfunction_columns(const ss_qfunction *qfunction, const double *parameters, int32_t count,
                          const int32_t *places, double *in, double *out) {
  const double *inputs[SS_MOST_ARGUMENTS];
  double *outputs[SS_MOST_ARGUMENTS];
  bool is_direct = qfunction->builtin; /* the function then needs nothing but pointers */
  inputs[0] = inputs[1] = inputs[2] = inputs[3] = inputs[4] = in;
  for (int32_t i = 0; i < qfunction->input_count; i++) {
    is_direct &= qfunction->inputs[i].origin == SS_ARGUMENT_DIRECT;
    inputs[i] = in + qfunction->inputs[i].at;
  }
  for (const int32_t *place = places; place < places + count; place++) {
    double *column = outputs[0] = outputs[1] = out + (int64_t)*place * qfunction->out_size;
    for (int32_t o = 0; o < qfunction->output_count; o++)
      outputs[o] = column + qfunction->outputs[o].at;
    in[*place] = 1;
    if (is_direct)
      qfunction->builtin->function(qfunction->dimension, qfunction->components, qfunction->factors,
                                   parameters, inputs, outputs);
    else
      ss_qfunction_apply(qfunction, parameters, in, column);
    in[*place] = 0;
  }
}
