/* Template: the CPU kernel of gather. */

static inline T Typed(fetch)(const T *given, uint32_t source, ss_mirror mirror) {
  const T value = given[source / 2];
  if (source % 2 == 0 || mirror == SS_MIRROR_SAME)
    return value;
  return mirror == SS_MIRROR_NEGATE ? -value : CONJ(value);
}

static void Typed(gather)(const ss_gather_arguments *task, void *const *buffers, ss_range range) {
  const T *given = buffers[0];
  T *values = buffers[1];
  const uint32_t *source = buffers[2];
  const int32_t *start = task->duplicates ? buffers[3] : NULL;
  for (int32_t p = range.begin; p < range.end; p++) {
    const int32_t begin = start ? start[p] : p, end = start ? start[p + 1] : p + 1;
    T sum = Typed(fetch)(given, source[begin], task->mirror);
    for (int32_t q = begin + 1; q < end; q++)
      sum += Typed(fetch)(given, source[q], task->mirror);
    values[p] = sum;
  }
}
