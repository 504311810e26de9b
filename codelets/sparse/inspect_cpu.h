/* Template: the CPU kernel of inspect. */

static inline T Typed(entry)(void *const *buffers, int32_t row, int32_t column) {
  const int32_t p = ss_csr_find(buffers[0], buffers[1], row, column);
  return p < 0 ? 0 : ((const T *)buffers[2])[p];
}

static inline bool Typed(is_mirrored_at)(const ss_inspect_arguments *task, void *const *buffers,
                                         bool conjugates, int32_t i, int32_t j, T value) {
  const T image = Typed(entry)(buffers, j, i), mirror = conjugates ? CONJ(image) : image;
  if (value == mirror)
    return true;
  const double diagonal = fmin(ABS(Typed(entry)(buffers, i, i)), ABS(Typed(entry)(buffers, j, j)));
  return ABS(value - mirror) <= task->tolerance * fmax(diagonal, fmax(ABS(value), ABS(mirror)));
}

/* The usual case, at half the searches: every entry above the diagonal is the exact image of one
 * below it. */
static bool Typed(is_exactly_hermitian)(const ss_inspect_arguments *task, void *const *buffers) {
  const int32_t *start = buffers[0], *index = buffers[1];
  const T *values = buffers[2];
  int32_t unmatched = task->shape.nnz;
  for (int32_t i = 0; i < task->shape.rows; i++)
    for (int32_t p = start[i]; p < start[i + 1] && index[p] <= i; p++) {
      const int32_t mirror = index[p] == i ? p : ss_csr_find(start, index, index[p], i);
      if (mirror < 0 || values[p] != CONJ(values[mirror]))
        return false;
      unmatched -= mirror == p ? 1 : 2;
    }
  return unmatched == 0;
}

static void Typed(inspect)(const ss_inspect_arguments *task, void *const *buffers) {
  const int32_t *start = buffers[0], *index = buffers[1], nnz = task->shape.nnz;
  const T *values = buffers[2];
  const bool hermitian = task->mirrored ? !IS_COMPLEX : Typed(is_exactly_hermitian)(task, buffers);
  ss_inspection found = {0, 0, 0, 0, 0};
  for (int32_t i = 0; i < task->shape.rows; i++) {
    double sum = 0;
    for (int32_t p = start[i]; p < start[i + 1]; p++)
      sum += ABS(values[p]);
    found.norm = sum > found.norm ? sum : found.norm;
    for (int32_t p = start[i]; !isfinite(sum) && p < start[i + 1] && !found.not_finite; p++)
      if (!isfinite(ABS(values[p])))
        found.not_finite = (uint32_t)(nnz - p);
    for (int32_t p = start[i]; !hermitian && p < start[i + 1] && !found.not_hermitian; p++)
      if ((!task->mirrored || index[p] == i) &&
          !Typed(is_mirrored_at)(task, buffers, true, i, index[p], values[p]))
        found.not_hermitian = (uint32_t)(nnz - p);
    for (int32_t p = start[i]; p < start[i + 1] && IS_COMPLEX && !found.not_symmetric; p++)
      if (!Typed(is_mirrored_at)(task, buffers, false, i, index[p], values[p]))
        found.not_symmetric = (uint32_t)(nnz - p);
    found.not_positive |= RE(Typed(entry)(buffers, i, i)) <= 0;
  }
  if (!IS_COMPLEX)
    found.not_symmetric = found.not_hermitian;
  *(ss_inspection *)buffers[3] = found;
}
