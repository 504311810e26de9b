/* Template: the CPU kernels of add_sizes and weigh_rows. */

SS_VECTORIZED static void Typed(add_sizes)(const void *arguments, void *const *buffers,
                                           int64_t first, int32_t count, ss_number *sums) {
  const T *y = (const T *)buffers[0] + first;
  double *sizes = (double *)buffers[1] + first;
  (void)arguments, (void)sums;
#pragma omp simd
  for (int32_t i = 0; i < count; i++)
    sizes[i] += ABS(y[i]);
}

static void Typed(weigh_rows)(const void *arguments, void *const *buffers, int64_t first,
                              int32_t count, ss_number *sums) {
  const double factor = ((const ss_rows_arguments *)arguments)->factor;
  T *weights = (T *)buffers[0] + first;
  const double *sizes = (const double *)buffers[1] + first;
  (void)sums;
  for (int32_t i = 0; i < count; i++)
    weights[i] = (REAL)hypot(1, factor * ss_row_weight(sizes[i]));
}
