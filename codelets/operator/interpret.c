/* A kernel run from its description, one cell at a time and in double precision: the reference for
 * the generated ones, and what runs where there is no compiler. */
#include "codelets/operator/operator.h"
#include "codelets/operator/tables.h"
#include "src/base/memory.h"

typedef struct {
  int64_t nodal, tables;
} needs;

static needs needs_of(const ss_kernel *kernel) {
  needs most = {0, 0};
  for (int32_t k = 0; k < kernel->input_count + kernel->output_count; k++) {
    const ss_kernel_operand *operand = ss_operand_at(kernel, k);
    most.nodal = SS_MAX(most.nodal, (int64_t)operand->nodes * operand->components);
    most.tables = SS_MAX(most.tables, ss_tables_scratch(operand->basis));
  }
  return most;
}

int64_t ss_interpret_scratch_bytes(const ss_kernel *kernel) {
  const needs most = needs_of(kernel);
  const int64_t numbers = kernel->in_size + kernel->out_size;
  return (SS_PARAMETERS + numbers * (kernel->points + 1) + most.nodal + most.tables) *
         (int64_t)sizeof(double);
}

/* Where a value is, and its sign, which is 0 if it is skipped. */
static int64_t locate(const ss_kernel_operand *operand, const ss_operand_data *data,
                      const ss_run *run, int64_t cell, int64_t c, int64_t n, int32_t *sign) {
  const int64_t each = (cell * operand->components + c) * operand->nodes + n;
  *sign = 1;
  if (operand->access == SS_PACKED)
    return each;
  if (operand->access == SS_STRIDED)
    return run->cells[cell] * data->cell_stride + n * data->node_stride +
           c * data->component_stride;
  const uint32_t index = data->indices[operand->index_each ? each : cell * operand->nodes + n];
  *sign = index & SS_INDEX_SKIP ? 0 : index & SS_INDEX_NEGATED ? -1 : 1;
  return (index & SS_INDEX_MASK) + c * data->component_stride;
}

static void gather(const ss_kernel *kernel, const ss_run *run, int32_t i, int32_t cell,
                   double *nodal) {
  const ss_kernel_operand *operand = &kernel->inputs[i];
  int32_t sign = 0;
  for (int32_t c = 0; c < operand->components; c++)
    for (int32_t n = 0; n < operand->nodes; n++) {
      const int64_t at = locate(operand, &run->inputs[i], run, cell, c, n, &sign);
      *nodal++ = sign ? sign * ss_scalar_load(kernel->scalar, run->inputs[i].values, at).real : 0;
    }
}

static void scatter(const ss_kernel *kernel, const ss_run *run, int32_t o, int32_t cell,
                    const double *nodal) {
  const ss_kernel_operand *operand = &kernel->outputs[o];
  int32_t sign = 0;
  for (int32_t c = 0; c < operand->components; c++)
    for (int32_t n = 0; n < operand->nodes; n++, nodal++) {
      const int64_t at = locate(operand, &run->outputs[o], run, cell, c, n, &sign);
      if (sign && kernel->scalar == STARSOLVE_F32)
        ((float *)run->outputs[o].values)[at] += (float)(sign * *nodal);
      else if (sign)
        ((double *)run->outputs[o].values)[at] += sign * *nodal;
    }
}

static double weight_at(const ss_kernel *kernel, int32_t q) {
  if (!kernel->points_1d)
    return kernel->weights[q];
  double weight = 1;
  for (int32_t axis = 0; axis < kernel->dimension; axis++, q /= kernel->points_1d)
    weight *= kernel->weights[q % kernel->points_1d];
  return weight;
}

double ss_interpret(const ss_kernel *kernel, const ss_qfunction *qfunction, const ss_run *run,
                    void *scratch) {
  const int64_t points = kernel->points;
  double *parameters = scratch, *in = parameters + SS_PARAMETERS;
  double *out = in + kernel->in_size * points, *point_in = out + kernel->out_size * points;
  double *point_out = point_in + kernel->in_size, *nodal = point_out + kernel->out_size;
  double *rest = nodal + needs_of(kernel).nodal, dot = 0;
  for (int32_t k = 0; k < SS_PARAMETERS; k++)
    parameters[k] = ss_scalar_load(kernel->scalar, run->parameters, k).real;
  for (int32_t q = 0; kernel->weight_at >= 0 && q < points; q++)
    in[kernel->weight_at * points + q] = weight_at(kernel, q);

  for (int32_t cell = run->first; cell < run->last; cell++) {
    for (int32_t i = 0; i < kernel->input_count; i++) {
      gather(kernel, run, i, cell, nodal);
      ss_operand_evaluate(&kernel->inputs[i], kernel->points, nodal, in, rest);
    }
    for (int64_t q = 0; q < points; q++) {
      for (int32_t k = 0; k < kernel->in_size; k++)
        point_in[k] = in[k * points + q];
      dot += ss_qfunction_apply(qfunction, parameters, point_in, point_out);
      for (int32_t k = 0; k < kernel->out_size; k++)
        out[k * points + q] = point_out[k];
    }
    for (int32_t o = 0; o < kernel->output_count; o++) {
      ss_operand_integrate(&kernel->outputs[o], kernel->points, out, nodal, rest);
      scatter(kernel, run, o, cell, nodal);
    }
  }
  return dot;
}
