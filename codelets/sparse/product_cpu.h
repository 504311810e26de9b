/* Template: the CPU kernel of product and residual. */

static inline WIDE Typed(row_sum)(int32_t begin, int32_t end, const int32_t *index, const T *values,
                                  const T *x) {
  WIDE sum = 0;
  if (end - begin <= SS_LONG_ROW) {
    for (int32_t p = begin; p < end; p++)
      sum += (WIDE)values[p] * (WIDE)x[index[p]];
    return sum;
  }
  WIDE lost = 0;
  for (int32_t p = begin; p < end; p++) {
    const WIDE term = (WIDE)values[p] * (WIDE)x[index[p]] - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}

/* Once NaN, always NaN. */
static inline double Typed(larger)(double norm, WIDE value) {
  const double size = ABS(value);
  return size > norm || size != size ? size : norm;
}

static void Typed(product)(const ss_product_arguments *task, void *const *buffers) {
  const int32_t *start = buffers[0], *index = buffers[1], rows = task->shape.rows;
  const T *values = buffers[2];
  for (int64_t vector = 0; vector < task->vectors; vector++) {
    const T *x = (const T *)buffers[3] + vector * task->shape.columns;
    T *y = (T *)buffers[4] + vector * rows;
    if (!task->residual) {
      for (int32_t i = 0; i < rows; i++)
        y[i] = (T)Typed(row_sum)(start[i], start[i + 1], index, values, x);
      continue;
    }
    const T *b = (const T *)buffers[5] + vector * rows;
    ss_residual_norms norms = {0, 0, 0, 0};
    for (int32_t i = 0; i < rows; i++) {
      const WIDE r = b[i] - Typed(row_sum)(start[i], start[i + 1], index, values, x);
      y[i] = (T)r;
      norms.residual = Typed(larger)(norms.residual, r);
      double size = 0;
      for (int32_t p = start[i]; task->scales_rows && p < start[i + 1]; p++)
        size += ABS(values[p]);
      if (task->scales_rows)
        norms.row_scaled = Typed(larger)(norms.row_scaled, r / size);
      norms.solution = Typed(larger)(norms.solution, x[i]);
      norms.right_side = Typed(larger)(norms.right_side, b[i]);
    }
    ((ss_residual_norms *)buffers[6])[vector] = norms;
  }
}
