/* Template: the CPU kernel of dots, conj(x) . y = sum (xr yr + xi yi) + i sum (xr yi - xi yr).
 * It keeps eight partial sums, whose order no compiler may change. */

static void Typed(dots)(const void *arguments, int64_t count, void *const *at, double *sums) {
  enum { LANES = 8 };
  const int64_t reals = count * (1 + IS_COMPLEX), whole = reals / LANES * LANES;
  const REAL *y = at[0];
  for (int64_t k = 0; k + 1 < ((const ss_panel_shape *)arguments)->count; k++) {
    const REAL *x = at[k + 1];
    double straight[LANES] = {0}, crossed[LANES] = {0};
    for (int64_t i = 0; i < whole; i += LANES) {
#pragma GCC unroll 8
      for (int32_t lane = 0; lane < LANES; lane++) {
        straight[lane] += (double)x[i + lane] * y[i + lane];
        if (IS_COMPLEX)
          crossed[lane] += (double)x[i + lane] * y[i + (lane ^ 1)];
      }
    }
    double real = 0, imaginary = 0;
    for (int32_t lane = 0; lane < LANES; lane += 2) {
      real += straight[lane] + straight[lane + 1];
      imaginary += crossed[lane] - crossed[lane + 1];
    }
    for (int64_t i = whole; i < reals; i += 1 + IS_COMPLEX) {
      real += (double)x[i] * y[i];
      if (IS_COMPLEX) {
        real += (double)x[i + 1] * y[i + 1];
        imaginary += (double)x[i] * y[i + 1] - (double)x[i + 1] * y[i];
      }
    }
    sums[2 * k] += real;
    sums[2 * k + 1] += imaginary;
  }
}
