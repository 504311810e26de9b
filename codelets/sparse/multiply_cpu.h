/* Template: the CPU kernel of multiply, interior and boundary. */

/* Two sums, so that an addition need not wait for the one before. */
static inline WIDE Typed(run_sum)(int64_t begin, int64_t end, const int32_t *index, const T *values,
                                  const T *x) {
  WIDE even = 0, odd = 0;
  int64_t p = begin;
  for (; p + 1 < end; p += 2) {
    even += (WIDE)values[p] * (WIDE)x[index[p]];
    odd += (WIDE)values[p + 1] * (WIDE)x[index[p + 1]];
  }
  if (p < end)
    even += (WIDE)values[p] * (WIDE)x[index[p]];
  return even + odd;
}

/* Short runs, added up with compensation. */
static WIDE Typed(long_sum)(int64_t begin, int64_t end, const int32_t *index, const T *values,
                            const T *x) {
  const int64_t run = 32;
  WIDE sum = 0, lost = 0;
  for (int64_t p = begin; p < end; p += run) {
    const WIDE term = Typed(run_sum)(p, SS_MIN(p + run, end), index, values, x) - lost;
    const WIDE next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}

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
    const WIDE sum = end - begin <= SS_LONG_ROW ? Typed(run_sum)(begin, end, index, values, x)
                                                : Typed(long_sum)(begin, end, index, values, x);
    y[row] = (T)(adds ? y[row] + sum : sum);
    if (dots)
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
