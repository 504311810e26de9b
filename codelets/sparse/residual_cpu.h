/* Template: the CPU kernel of residual. */
#include "codelets/common/residual_cpu.h"
#include "codelets/sparse/row_sum_cpu.h"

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
    const ss_residual_limits limits = ss_residual_limits_of(IS_SINGLE, n, norms->solution);
    for (int32_t i = rows.begin; i < rows.end; i++) {
      const Typed(row_sums) sums = Typed(sum_row)(start[i], start[i + 1], index, values, x);
      const WIDE difference = b[i] - sums.sum;
      const ss_residual_row row = {Typed(modulus)(difference), Typed(modulus)(b[i]), sums.products,
                                   sums.size};
      r[i] =
          job.perturbs ? Typed(with_sign_of)(b[i], limits.epsilon * row.products) : (T)difference;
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
