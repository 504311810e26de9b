/* Template: the CPU kernel of multiply, product, interior and boundary. */
#include "codelets/sparse/row_sum_cpu.h"

static inline __attribute__((always_inline)) WIDE
Typed(multiply_rows)(const ss_csr_multiply_buffers *on, ss_range range, bool adds, bool dots) {
  const uintptr_t ahead = 256; /* entries */
  const int32_t *start = on->start, *index = on->index, *rows = on->rows;
  const T *values = on->values, *x = on->x, *own_x = on->own_x;
  T *y = on->y;
  WIDE dot = 0;
  int64_t begin = start[range.begin];
  for (int64_t i = range.begin; i < range.end; i++) {
    const int64_t end = start[i + 1], row = adds ? rows[i] : i;
    __builtin_prefetch((const char *)(values + begin) + ahead * sizeof *values);
    __builtin_prefetch((const char *)(index + begin) + ahead * sizeof *index);
    const WIDE sum = Typed(sum_row)(begin, end, index, values, x).sum;
    y[row] = (T)(adds ? y[row] + sum : sum);
    if (dots) /* conj(x) . y */
      dot += (WIDE)CONJ(own_x[row]) * sum;
    begin = end;
  }
  return dot;
}

static ss_number Typed(multiply)(const ss_csr_multiply_buffers *on, ss_range range) {
  const WIDE dot = on->rows  ? Typed(multiply_rows)(on, range, true, on->dot != NULL)
                   : on->dot ? Typed(multiply_rows)(on, range, false, true)
                             : Typed(multiply_rows)(on, range, false, false);
  return (ss_number){creal(dot), cimag(dot)};
}
