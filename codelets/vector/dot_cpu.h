/* Template: the dot product of a run of rows, summed in double precision. */

static SS_ALWAYS_INLINE T Typed(value_of)(ss_number number) {
#if IS_COMPLEX
  return (T)(number.real + number.imaginary * I);
#else
  return (T)number.real;
#endif
}

/* sum += conj(u) y. Eight lanes of sums hide the latency of an addition. */
static SS_ALWAYS_INLINE void Typed(add_dot)(int32_t count, const T *u, const T *y, ss_number *sum) {
  enum { LANES = 8 };
  const REAL *a = (const REAL *)u, *b = (const REAL *)y;
  const int32_t reals = count * (1 + IS_COMPLEX), whole = reals / LANES * LANES;
  double straight[LANES] = {0}, crossed[LANES] = {0};
  for (int32_t i = 0; i < whole; i += LANES)
#pragma GCC unroll 8
    for (int32_t lane = 0; lane < LANES; lane++) {
      straight[lane] += (double)a[i + lane] * b[i + lane];
      if (IS_COMPLEX)
        crossed[lane] += (double)a[i + lane] * b[i + (lane ^ 1)];
    }
  for (int32_t i = whole; i < reals; i++) {
    sum->real += (double)a[i] * b[i];
    if (IS_COMPLEX)
      sum->imaginary += (i % 2 ? -1.0 : 1.0) * a[i] * b[i ^ 1];
  }
#pragma GCC unroll 8
  for (int32_t lane = 0; lane < LANES; lane++) {
    sum->real += straight[lane];
    sum->imaginary += lane % 2 ? -crossed[lane] : crossed[lane];
  }
}
