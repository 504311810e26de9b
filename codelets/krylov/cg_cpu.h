/* Template: the CPU kernels of cg_residual (r -= alpha q) and cg_direction (x += alpha p, and
 * p = D z + beta p). */

SS_VECTORIZED static void Typed(residual)(const void *arguments, void *const *buffers,
                                          int64_t first, int32_t count, ss_number *sums) {
  const ss_krylov_state *state = buffers[0];
  const REAL alpha = (REAL)state->coefficients[SS_CG_R_Q].real;
  T *r = (T *)buffers[2] + first;
  const T *q = (const T *)buffers[3] + first;
  double squares = 0, weighted = 0;
  if (((const ss_cg_arguments *)arguments)->weighted) {
    const T *weights = (const T *)buffers[4] + first;
#pragma omp simd reduction(+ : squares, weighted)
    for (int32_t i = 0; i < count; i++) {
      const WIDE value = r[i] = r[i] - alpha * q[i];
      const double square = RE(CONJ(value) * value);
      squares += square;
      weighted += RE(weights[i]) * square;
    }
  } else {
#pragma omp simd reduction(+ : squares)
    for (int32_t i = 0; i < count; i++) {
      const WIDE value = r[i] = r[i] - alpha * q[i];
      squares += RE(CONJ(value) * value);
    }
    weighted = squares;
  }
  sums[0].real += squares;
  sums[1].real += weighted;
}

SS_VECTORIZED static void Typed(direction)(const void *arguments, void *const *buffers,
                                           int64_t first, int32_t count, ss_number *sums) {
  const ss_krylov_state *state = buffers[0];
  const REAL alpha = (REAL)state->coefficients[SS_CG_X_P].real;
  const REAL beta = (REAL)state->coefficients[SS_CG_P_P].real;
  T *x = (T *)buffers[2] + first, *p = (T *)buffers[3] + first;
  const T *z = (const T *)buffers[4] + first;
  (void)sums;
  if (((const ss_cg_arguments *)arguments)->weighted) {
    const T *weights = (const T *)buffers[5] + first;
#pragma omp simd
    for (int32_t i = 0; i < count; i++) {
      x[i] += alpha * p[i];
      p[i] = RE(weights[i]) * z[i] + beta * p[i];
    }
  } else {
#pragma omp simd
    for (int32_t i = 0; i < count; i++) {
      x[i] += alpha * p[i];
      p[i] = z[i] + beta * p[i];
    }
  }
}
