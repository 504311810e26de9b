/* Template: the parts of a residual's kernel that sparse and dense matrices share. */

static inline double Typed(modulus)(WIDE value) {
  return IS_COMPLEX ? ss_modulus(value) : ABS(value);
}

/* Clears the norms, and finds that of x. */
static void Typed(begin_norms)(int32_t n, int64_t vectors, const T *x, ss_residual_norms *norms) {
  for (int64_t v = 0; v < vectors; v++) {
    double largest = 0;
    for (int64_t i = v * n; i < (v + 1) * n; i++)
      if (__builtin_expect(!(Typed(modulus)(x[i]) <= largest), 0))
        largest = ss_larger_size(largest, Typed(modulus)(x[i]));
    norms[v] = (ss_residual_norms){.solution = largest};
  }
}

/* A number of this size with the sign of b. */
static inline T Typed(with_sign_of)(T b, double size) {
  return (T)(b == 0 ? size : b * (size / ABS(b)));
}
