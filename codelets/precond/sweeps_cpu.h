/* Template: the CPU kernel of sweeps. */

/* Makes the steps begin to end - 1, in order. */
SS_VECTORIZED static void Typed(steps)(const ss_sweeps_shape *shape, void *const *buffers,
                                       int32_t begin, int32_t end) {
  const int32_t *start = buffers[SS_SWEEP_START], *index = buffers[SS_SWEEP_INDEX];
  const int32_t *row = buffers[SS_SWEEP_ROW], rows = shape->rows;
  const T *value = buffers[SS_SWEEP_VALUE], *b = buffers[SS_SWEEP_B];
  T *x = buffers[SS_SWEEP_X], *work = shape->for_gpu ? buffers[SS_SWEEP_WORK] : NULL;
  const T *known = work ? work : x;
  for (int32_t s = begin; s < end; s++) {
    T sum = s < rows ? b[row[s]] : 0;
    for (int32_t p = start[s]; p < start[s + 1]; p++)
      sum -= value[p] * known[index[p]];
    x[row[s]] = sum;
    if (work)
      work[s] = sum;
  }
}
