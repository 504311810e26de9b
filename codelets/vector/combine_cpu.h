/* Template: the CPU kernel of combine, w = a(0) x(0) + a(1) x(1) + ... */

static T Typed(coefficient)(ss_number a) {
#if IS_COMPLEX
  return (T)__builtin_complex(a.real, a.imaginary);
#else
  return (T)a.real;
#endif
}

/* Sums go through a buffer, since w may be any of the terms. */
static void Typed(combine_many)(const ss_combine_arguments *task, int64_t count, void *const *at) {
  enum { CHUNK = 256 };
  for (int64_t first = 0; first < count; first += CHUNK) {
    const int64_t length = SS_MIN(CHUNK, count - first);
    T sum[CHUNK] = {0};
    for (int32_t k = 1; k < task->shape.count; k++) {
      const T a = Typed(coefficient)(task->a[k - 1]), *x = (const T *)at[k] + first;
#pragma omp simd
      for (int64_t i = 0; i < length; i++)
        sum[i] += a * x[i];
    }
    for (int64_t i = 0; i < length; i++)
      ((T *)at[0])[first + i] = sum[i];
  }
}

static void Typed(combine)(const void *arguments, int64_t count, void *const *at) {
  const ss_combine_arguments *task = arguments;
  const T a = Typed(coefficient)(task->a[0]), b = Typed(coefficient)(task->a[1]), *x = at[1];
  T *w = at[0];
  if (task->shape.count == 2) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
      w[i] = a * x[i];
  } else if (task->shape.count == 3) {
    const T *y = at[2];
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
      w[i] = a * x[i] + b * y[i];
  } else {
    Typed(combine_many)(task, count, at);
  }
}
