/* Template: the CPU kernel of gather. */

static inline T Typed(fetch)(const ss_gather_arguments *task, const T *given, const T *received,
                             uint32_t source) {
  const ss_mirror mirror = task->mirror;
  const int64_t at = source / 2;
  const T value = at < task->given ? given[at] : received[at - task->given];
  if (source % 2 == 0 || mirror == SS_MIRROR_SAME)
    return value;
  return mirror == SS_MIRROR_NEGATE ? -value : CONJ(value);
}

static void Typed(gather)(const ss_gather_arguments *task, void *const *buffers, ss_range range) {
  const T *given = buffers[0], *received = buffers[1];
  T *values = buffers[2];
  const uint32_t *source = buffers[3];
  const int32_t *start = task->duplicates ? buffers[4] : NULL;
  for (int32_t p = range.begin; p < range.end; p++) {
    const int32_t begin = start ? start[p] : p, end = start ? start[p + 1] : p + 1;
    T sum = Typed(fetch)(task, given, received, source[begin]);
    for (int32_t q = begin + 1; q < end; q++)
      sum += Typed(fetch)(task, given, received, source[q]);
    values[p] = sum;
  }
}
