/* Template: the CPU kernels of pointwise: x(i) y(i), x(i) / y(i) and 1 / conj(x(i)). */

static void Typed(multiply)(const void *arguments, int64_t count, void *const *at) {
  const T *x = at[1], *y = at[2];
  T *w = at[0];
  (void)arguments;
#pragma omp simd
  for (int64_t i = 0; i < count; i++)
    w[i] = x[i] * y[i];
}

static void Typed(divide)(const void *arguments, int64_t count, void *const *at) {
  const T *x = at[1], *y = at[2];
  T *w = at[0];
  (void)arguments;
#if IS_COMPLEX
  for (int64_t i = 0; i < count; i++) {
    const ss_number quotient = ss_number_divide((ss_number){creal(x[i]), cimag(x[i])},
                                                (ss_number){creal(y[i]), cimag(y[i])});
    w[i] = (T)__builtin_complex(quotient.real, quotient.imaginary);
  }
#else
#pragma omp simd
  for (int64_t i = 0; i < count; i++)
    w[i] = x[i] / y[i];
#endif
}

static void Typed(invert_conjugate)(const void *arguments, int64_t count, void *const *at) {
  const T *x = at[1];
  T *w = at[0];
  (void)arguments;
  for (int64_t i = 0; i < count; i++) {
    const double size = ABS(x[i]);
    w[i] = size < (IS_SINGLE ? FLT_MIN : DBL_MIN) ? 0 : (T)(x[i] / size / size);
  }
}
