/* Template: the CPU kernels of norm: sum |x(i)|^2, sum |x(i)| and max |x(i)|. */

static inline double Typed(squares)(const REAL *x, int64_t reals, double scale) {
  enum { LANES = 8 };
  double lanes[LANES] = {0}, sum = 0;
  int64_t i = 0;
  for (; i + LANES <= reals; i += LANES) {
#pragma GCC unroll 8
    for (int32_t lane = 0; lane < LANES; lane++)
      lanes[lane] += (scale * x[i + lane]) * (scale * x[i + lane]);
  }
  for (; i < reals; i++)
    sum += (scale * x[i]) * (scale * x[i]);
  for (int32_t lane = 0; lane < LANES; lane++)
    sum += lanes[lane];
  return sum;
}

/* The run as a whole goes to one of the three parts. NaN goes to the middle one. */
static void Typed(add_squares)(const void *arguments, void *const *columns, int64_t first,
                               int32_t count, ss_number *sums) {
  const REAL *x = (const REAL *)((const T *)columns[0] + first);
  const int64_t reals = (int64_t)count * (1 + IS_COMPLEX);
  const double plain = Typed(squares)(x, reals, 1);
  (void)arguments;
  if (plain > SS_SQUARES_UPPER * SS_SQUARES_UPPER)
    sums[SS_SQUARES_LARGE].real += Typed(squares)(x, reals, 1 / SS_SQUARES_SCALE);
  else if (plain < SS_SQUARES_LOWER * SS_SQUARES_LOWER)
    sums[SS_SQUARES_SMALL].real += Typed(squares)(x, reals, SS_SQUARES_SCALE);
  else
    sums[SS_SQUARES_MIDDLE].real += plain;
}

/* NaN if either part is. */
static inline double Typed(magnitude)(T value) {
#if IS_COMPLEX
  const double square = creal(value) * creal(value) + cimag(value) * cimag(value);
  if (square > SS_SQUARES_UPPER || square < SS_SQUARES_LOWER)
    return ABS(value);
  return sqrt(square);
#else
  return ABS(value);
#endif
}

static void Typed(add_magnitudes)(const void *arguments, void *const *columns, int64_t first,
                                  int32_t count, ss_number *sums) {
  const T *x = (const T *)columns[0] + first;
  double sum = 0;
  (void)arguments;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < count; i++)
    sum += Typed(magnitude)(x[i]);
  sums[0].real += sum;
}

static void Typed(find_greatest)(const void *arguments, void *const *columns, int64_t first,
                                 int32_t count, ss_number *sums) {
  const T *x = (const T *)columns[0] + first;
  double greatest = 0, total = 0; /* NaN only if a value is */
  (void)arguments;
#pragma omp simd reduction(max : greatest) reduction(+ : total)
  for (int64_t i = 0; i < count; i++) {
    const double magnitude = Typed(magnitude)(x[i]);
    greatest = magnitude > greatest ? magnitude : greatest;
    total += magnitude;
  }
  sums[0].imaginary = ss_larger(sums[0].imaginary, isnan(total) ? total : greatest);
}
