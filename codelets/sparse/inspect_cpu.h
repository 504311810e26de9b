/* Template: the CPU kernel of inspect. */

static inline T TYPED(entry)(void *const *buffers, int32_t row, int32_t column) {
  const int32_t p = ss_csr_find(buffers[0], buffers[1], row, column);
  return p < 0 ? 0 : ((const T *)buffers[2])[p];
}

static inline bool TYPED(is_hermitian_at)(const ss_inspect_arguments *task, void *const *buffers,
                                          int32_t i, int32_t j, T value) {
  const T mirror = CONJ(TYPED(entry)(buffers, j, i));
  if (value == mirror)
    return true;
  const double diagonal =
      sqrt(ABS(TYPED(entry)(buffers, i, i))) * sqrt(ABS(TYPED(entry)(buffers, j, j)));
  return ABS(value - mirror) <= task->tolerance * fmax(diagonal, fmax(ABS(value), ABS(mirror)));
}

static void TYPED(inspect)(const ss_inspect_arguments *task, void *const *buffers) {
  const int32_t *start = buffers[0], *index = buffers[1], nnz = task->shape.nnz;
  const T *values = buffers[2];
  ss_inspection found = {0, 0, 0};
  for (int32_t i = 0; i < task->shape.rows; i++) {
    double sum = 0;
    for (int32_t p = start[i]; p < start[i + 1]; p++)
      sum += ABS(values[p]);
    found.norm = sum > found.norm ? sum : found.norm;
    for (int32_t p = start[i]; p < start[i + 1] && !isfinite(sum) && !found.not_finite; p++)
      if (!isfinite(ABS(values[p])))
        found.not_finite = (uint32_t)(nnz - p);
    if (task->mirrored && !IS_COMPLEX)
      continue;
    for (int32_t p = start[i]; p < start[i + 1] && !found.not_hermitian; p++)
      if ((!task->mirrored || index[p] == i) &&
          !TYPED(is_hermitian_at)(task, buffers, i, index[p], values[p]))
        found.not_hermitian = (uint32_t)(nnz - p);
  }
  *(ss_inspection *)buffers[3] = found;
}
