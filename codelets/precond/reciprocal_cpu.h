/* Template: the CPU kernel of reciprocal. */

static void Typed(reciprocal)(const void *arguments, void *const *buffers, int64_t first,
                              int32_t count, ss_number *sums) {
  const ss_reciprocal_arguments *task = arguments;
  (void)sums;
  const T *diagonal = buffers[0];
  T *scale = buffers[1];
  for (int64_t i = first; i < first + count; i++) {
    const double size = ABS(diagonal[i]);
    const WIDE phase = task->of_magnitudes ? 1 : (WIDE)CONJ(diagonal[i]) / size;
    scale[i] = isinf((REAL)(1 / size)) ? 1 : (T)(phase / size);
  }
}
