/* Template: the CPU kernels of product and residual. */
#include "codelets/common/residual_cpu.h"

/* Within a factor of sqrt(2) of the modulus, as in LAPACK's backward errors. */
static inline double Typed(size_of)(WIDE value) {
  return IS_COMPLEX ? fabs(RE(value)) + fabs(IM(value)) : ABS(value);
}

/* Gives the row's sum, and adds its magnitudes to `row`. */
static inline WIDE Typed(row_sum)(int32_t begin, int32_t end, const int32_t *index, const T *values,
                                  const T *x, ss_residual_row *row) {
  const bool is_long = end - begin > SS_LONG_ROW;
  WIDE sum = 0, lost = 0;
  for (int32_t p = begin; p < end && !is_long; p++) {
    const WIDE term = (WIDE)values[p] * (WIDE)x[index[p]];
    sum += term;
    row->products += Typed(size_of)(term);
    row->size += Typed(size_of)(values[p]);
  }
  for (int32_t p = begin; p < end && is_long; p++) {
    const WIDE term = (WIDE)values[p] * (WIDE)x[index[p]] - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
    row->products += Typed(size_of)(term);
    row->size += Typed(size_of)(values[p]);
  }
  return sum;
}

static void Typed(product)(const ss_product_arguments *task, void *const *buffers) {
  const int32_t *start = buffers[0], *index = buffers[1], rows = task->shape.rows;
  for (int64_t vector = 0; vector < task->job.vectors; vector++) {
    const T *x = (const T *)buffers[3] + vector * task->shape.columns;
    T *y = (T *)buffers[4] + vector * rows;
    for (int32_t i = 0; i < rows; i++)
      y[i] = (T)Typed(row_sum)(start[i], start[i + 1], index, buffers[2], x, &(ss_residual_row){0});
  }
}

static void Typed(residual_part)(void *argument, int32_t part) {
  const residual_call *call = argument;
  const int32_t *start = call->buffers[0], *index = call->buffers[1], n = call->task->shape.rows;
  const ss_range rows = ss_csr_part(n, start, call->parts, part);
  const ss_residual_job job = call->task->job;
  const T *values = call->buffers[2];
  for (int64_t vector = 0; vector < job.vectors; vector++) {
    const T *x = (const T *)call->buffers[3] + vector * n;
    const T *b = (const T *)call->buffers[5] + vector * n;
    T *r = (T *)call->buffers[4] + vector * n;
    ss_residual_norms *norms = (ss_residual_norms *)call->buffers[6] + vector, found = {0};
    const ss_residual_limits limits = ss_residual_limits_of(job, IS_SINGLE, n, norms->solution);
    for (int32_t i = rows.begin; i < rows.end; i++) {
      ss_residual_row row = {.right_side = Typed(modulus)(b[i])};
      const WIDE difference = b[i] - Typed(row_sum)(start[i], start[i + 1], index, values, x, &row);
      r[i] =
          job.perturbs ? Typed(with_sign_of)(b[i], limits.epsilon * row.products) : (T)difference;
      row.residual = Typed(modulus)(difference);
      ss_residual_add_row(&found, row, limits);
    }
    ss_raise_norms(norms, found);
  }
}

static void Typed(residual)(residual_call *call) {
  Typed(begin_norms)(call->task->shape.rows, call->task->job.vectors, call->buffers[3],
                     call->buffers[6]);
  ss_parallel_for(call->parts, Typed(residual_part), call);
}
