/* Template: the CPU kernel of measure. The sums have squares in their real parts, and the largest
 * magnitudes in their imaginary parts: of r, of b and of x. */

static SS_ALWAYS_INLINE void Typed(note)(int32_t count, const T *values, double scale,
                                         ss_number *sum) {
  double squares = 0, largest = 0;
#pragma omp simd reduction(+ : squares) reduction(max : largest)
  for (int32_t i = 0; i < count; i++) {
    const double size = ABS(values[i]);
    squares += size * scale * (size * scale);
    largest = size > largest ? size : largest;
  }
  sum->real += squares;
  sum->imaginary = ss_larger(sum->imaginary, squares != squares ? squares : largest);
}

SS_VECTORIZED static void Typed(measure)(const void *arguments, void *const *buffers, int64_t first,
                                         int32_t count, ss_number *sums) {
  const ss_measure_arguments *task = arguments;
  const T *b = (const T *)buffers[1] + first;
  T *r = (T *)buffers[2] + first;
  if (task->has_solution) {
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
      r[i] = (T)(((WIDE)b[i] - r[i]) * task->scale);
    Typed(note)(count, (const T *)buffers[3] + first, 1, &sums[2]);
  } else {
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
      r[i] = (T)(b[i] * task->scale);
  }
  Typed(note)(count, r, 1, &sums[0]);
  Typed(note)(count, b, task->scale, &sums[1]);
}
