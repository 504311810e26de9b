/* Template: the CPU kernel of relax. */

/* Its callers give constant flags, so that each has a loop without branches. */
static SS_ALWAYS_INLINE void Typed(relax_rows)(const ss_relax_arguments *task, void *const *buffers,
                                               int64_t first, int32_t count, bool scaled,
                                               bool has_current, bool has_previous) {
  const T *b = buffers[0], *scale = scaled ? buffers[2] : NULL;
  const T *current = has_current ? buffers[2 + scaled] : NULL;
  const T *product = has_current ? buffers[3 + scaled] : NULL;
  const T *previous = has_previous ? buffers[4 + scaled] : NULL;
  T *next = buffers[1];
  const REAL momentum = (REAL)task->momentum, weight = (REAL)task->weight;
#pragma omp simd
  for (int64_t i = first; i < first + count; i++) {
    const T residual = has_current ? b[i] - product[i] : b[i];
    T value = weight * (scaled ? scale[i] * residual : residual);
    if (has_current)
      value += current[i] + momentum * (has_previous ? current[i] - previous[i] : current[i]);
    next[i] = value;
  }
}

static SS_ALWAYS_INLINE void Typed(relax_terms)(const ss_relax_arguments *task,
                                                void *const *buffers, int64_t first, int32_t count,
                                                bool scaled) {
  if (task->has_previous)
    Typed(relax_rows)(task, buffers, first, count, scaled, true, true);
  else if (task->has_current)
    Typed(relax_rows)(task, buffers, first, count, scaled, true, false);
  else
    Typed(relax_rows)(task, buffers, first, count, scaled, false, false);
}

SS_VECTORIZED static void Typed(relax)(const void *arguments, void *const *buffers, int64_t first,
                                       int32_t count, ss_number *sums) {
  const ss_relax_arguments *task = arguments;
  (void)sums;
  if (task->scaled)
    Typed(relax_terms)(task, buffers, first, count, true);
  else
    Typed(relax_terms)(task, buffers, first, count, false);
}
