/* Template: the CPU kernels of product and residual. */
#include "codelets/common/residual_cpu.h"

/* Within a factor of sqrt(2) of the modulus, as in LAPACK's backward errors. */
static inline double Typed(size_of)(WIDE value) {
  return IS_COMPLEX ? fabs(RE(value)) + fabs(IM(value)) : ABS(value);
}

/* Of a row: the sums of A(i,j) x(j), of the sizes of those terms, and of the sizes of the A(i,j).
 */
typedef struct {
  WIDE sum;
  double products, size;
} Typed(row_sums);

static inline Typed(row_sums) Typed(add_term)(Typed(row_sums) row, T entry, WIDE term) {
  return (Typed(row_sums)){row.sum + term, row.products + Typed(size_of)(term),
                           row.size + Typed(size_of)(entry)};
}

/* With Kahan's compensation. */
static Typed(row_sums) Typed(sum_long_row)(int64_t begin, int64_t end, const int32_t *index,
                                           const T *values, const T *x) {
  Typed(row_sums) row = {0, 0, 0};
  WIDE lost = 0;
  for (int64_t p = begin; p < end; p++) {
    const WIDE term = (WIDE)values[p] * (WIDE)x[index[p]] - lost, before = row.sum;
    row = Typed(add_term)(row, values[p], term);
    lost = (row.sum - before) - term;
  }
  return row;
}

__attribute__((always_inline)) static inline Typed(row_sums)
    Typed(sum_row)(int64_t p, int64_t end, const int32_t *index, const T *values, const T *x) {
  Typed(row_sums) row = {0, 0, 0};
  if (end - p > SS_LONG_ROW)
    return Typed(sum_long_row)(p, end, index, values, x);
#if !IS_COMPLEX
  /* Two entries at a time, which pays for the magnitudes. */
  typedef double pair __attribute__((vector_size(16)));
  typedef int64_t pair_bits __attribute__((vector_size(16)));
  pair sums = {0, 0}, products = {0, 0}, sizes = {0, 0};
  for (; p + 1 < end; p += 2) {
    const pair entries = {values[p], values[p + 1]};
    const pair terms = entries * (pair){x[index[p]], x[index[p + 1]]};
    sums += terms;
    products += (pair)((pair_bits)terms & INT64_MAX);
    sizes += (pair)((pair_bits)entries & INT64_MAX);
  }
  row = (Typed(row_sums)){sums[0] + sums[1], products[0] + products[1], sizes[0] + sizes[1]};
#endif
  for (; p < end; p++)
    row = Typed(add_term)(row, values[p], (WIDE)values[p] * (WIDE)x[index[p]]);
  return row;
}

static void Typed(product)(const ss_product_arguments *task, void *const *buffers) {
  const int32_t *start = buffers[0], *index = buffers[1], rows = task->shape.rows;
  for (int64_t vector = 0; vector < task->job.vectors; vector++) {
    const T *x = (const T *)buffers[3] + vector * task->shape.columns;
    T *y = (T *)buffers[4] + vector * rows;
    for (int32_t i = 0; i < rows; i++)
      y[i] = (T)Typed(sum_row)(start[i], start[i + 1], index, buffers[2], x).sum;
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
                     call->buffers[5], call->buffers[6]);
  ss_parallel_for(call->parts, Typed(residual_part), call);
}
