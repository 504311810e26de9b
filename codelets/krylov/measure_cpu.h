/* Template: the CPU kernel of measure. The sums have squares in their real parts, and those of r, b
 * and x have the largest magnitudes in their imaginary parts. */

static SS_ALWAYS_INLINE void Typed(add_norms)(int32_t count, const T *values, double scale,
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
  static const T no_product[SS_PASS_RUN];
  const ss_measure_arguments task = *(const ss_measure_arguments *)arguments;
  const T *b = (const T *)buffers[1] + first;
  T *r = (T *)buffers[2] + first;
  const T *product = task.has_solution ? r : no_product;
  const double *sizes = (const double *)buffers[3] + first;
  double of_r = 0, of_b = 0;
#pragma omp simd reduction(+ : of_r, of_b)
  for (int32_t i = 0; i < count; i++) {
    const double weight = ss_row_weight(sizes[i]);
    const WIDE left = (WIDE)b[i] - product[i];
    const WIDE wr = left * weight * task.unit, wb = (WIDE)b[i] * weight * task.unit;
    r[i] = (T)(left * task.scale);
    of_r += RE(CONJ(wr) * wr);
    of_b += RE(CONJ(wb) * wb);
  }
  sums[SS_SQUARES_WR].real += of_r;
  sums[SS_SQUARES_WB].real += of_b;
  Typed(add_norms)(count, r, 1, &sums[SS_SQUARES_R]);
  Typed(add_norms)(count, b, task.scale, &sums[SS_SQUARES_B]);
  if (task.has_solution)
    Typed(add_norms)(count, (const T *)buffers[4] + first, task.unit, &sums[SS_SQUARES_X]);
}
