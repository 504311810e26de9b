/* Chebyshev's polynomial, and the estimate of the largest eigenvalue. */
#ifndef TESTS_PRECOND_POLYNOMIAL_H
#define TESTS_PRECOND_POLYNOMIAL_H

#include "src/precond/chebyshev.h"
#include "tests/precond/rig.h"

/* G T G, for T with `diagonal`, -below and -above on its three diagonals, and G with powers of two
 * up to 2^spread. Its first n entries are the diagonal. The eigenvalues of T / diagonal are
 * 1 + 2 sqrt(below above) cos(k pi / (n + 1)) / diagonal. */
static inline test_system chain(starsolve_scalar scalar, int n, double diagonal, double below,
                                double above, int spread) {
  const number phase = is_complex(scalar) ? I : 1;
  test_system a = empty_system(scalar, n, 3 * n);
  for (int i = 0; i < n; i++)
    add_entry(&a, i, i, ldexp(diagonal, 2 * (i * 7 % (spread + 1))));
  for (int i = 1; i < n; i++) {
    const double both = ldexp(1, i * 7 % (spread + 1) + (i - 1) * 7 % (spread + 1));
    add_entry(&a, i, i - 1, -below * both * phase);
    add_entry(&a, i - 1, i, -above * both * conj(phase));
  }
  return a;
}

/* Whether b - A x is T(Z) start / T(z), where Z is (upper + lower - 2 A S) / (upper - lower), z is
 * that at A = 0, and T comes from its definition T(k+1) = 2 Z T(k) - T(k-1). It frees x. */
static inline bool damps(const test_system *a, bool scaled, ss_chebyshev wanted, const number *b,
                         const number *start, number *x) {
  const int n = a->n;
  const double width = wanted.upper - wanted.lower, z = (wanted.upper + wanted.lower) / width;
  number *before = zeros(n, sizeof *x), *now = zeros(n, sizeof *x), *v = zeros(n, sizeof *x);
  memcpy(now, start, n * sizeof *x);
  for (int k = 0; k < wanted.degree; k++) {
    for (int i = 0; i < n; i++)
      v[i] = scaled ? now[i] / a->value[i] : now[i];
    number *product = times(a, NULL, v);
    for (int i = 0; i < n; i++) {
      const number next = (k ? 2 : 1) * (z * now[i] - 2 * product[i] / width) - before[i];
      before[i] = now[i];
      now[i] = next;
    }
    free(product);
  }
  for (int i = 0; i < n; i++)
    v[i] = b[i] - now[i] / cosh(wanted.degree * acosh(z));
  const bool good = agrees(a, times(a, NULL, x), v, 400);
  free(before), free(now), free(v), free(x);
  return good;
}

static inline bool has_polynomial(rig *r, bool scaled, double largest, double fraction) {
  const double estimate = r->stats.largest_eigenvalue, upper = 1.1 * estimate;
  const ss_chebyshev wanted = {
      .lower = fraction * upper,
      .upper = upper,
      .degree = (int32_t)ss_option_value(&r->options, &(ss_option){.key = "chebyshev_degree"})};
  const bool close = estimate / largest > 0.95 && estimate / largest < 1.02;
  if (!close)
    tap_note("estimated %g for %g", estimate, largest);
  number *b = random_vector(r->a);
  const bool good = damps(r->a, scaled, wanted, b, b, rig_apply(r, b));
  free(b);
  return good && close;
}

/* From a guess, over an interval of the caller's. */
static inline bool smooths(rig *r, int32_t degree) {
  const test_system *a = r->a;
  const ss_cut *cut = &r->request.map->rows;
  ss_chebyshev smoother = {r->request.map,
                           NULL,
                           1,
                           4.2,
                           degree,
                           ss_column_create(r->matrix->context->pool, a->scalar, cut),
                           ss_column_create(r->matrix->context->pool, a->scalar, cut),
                           false};
  number *b = random_vector(a), *guess = random_vector(a), *start = times(a, NULL, guess);
  for (int i = 0; i < a->n; i++)
    start[i] = b[i] - start[i];
  const ss_column right = rig_column(r, b), x = rig_column(r, guess);
  MUST(ss_chebyshev_submit(&smoother, r->request.queue, &right, &x, false));
  const bool good = damps(a, false, smoother, b, start, rig_gather(r, &x));
  ss_slab_destroy(right.spans[0].slab);
  ss_column_destroy(&smoother.product), ss_column_destroy(&smoother.other);
  free(b), free(guess), free(start);
  return good;
}

static inline void check_chebyshev(starsolve_context *context, starsolve_scalar scalar,
                                   const char *options) {
  enum { N = 300 };
  const char *name = scalar_names[scalar];
  const double top = cos(M_PI / (N + 1));
  test_system a = chain(scalar, N, 2, 1, 1, 1);
  rig r, alone;
  rig_open(&r, context, &a, options);
  MUST(rig_set_up(&r, CHEBYSHEV, true));
  all_ok(has_polynomial(&r, true, 1 + top, 1.0 / 16), "%s %s: Chebyshev of degree 4", name,
         options);
  test_system wild = chain(scalar, N, 2, 1, 1, 20);
  rig_open(&alone, context->self, &wild, "device=cpu blocks=1");
  MUST(rig_set_up(&alone, CHEBYSHEV, true));
  all_ok(fabs(alone.stats.largest_eigenvalue - r.stats.largest_eigenvalue) <
             100 * epsilon_of(scalar),
         "%s %s: the estimate is that of one block on one core, in other units", name, options);
  rig_close(&alone), rig_close(&r);
  free_system(&a), free_system(&wild);

  a = chain(scalar, N, -2, -1.125, -0.875, 0);
  rig_open(&r, context, &a, options);
  MUST(ss_options_parse(&r.options, "chebyshev_degree=5"));
  ss_matrix_kind without = *r.matrix->kind;
  without.diagonal = NULL;
  const starsolve_matrix bare = {
      .context = context, .kind = &without, .scalar = scalar, .rows = r.matrix->rows};
  r.request.matrix = &bare;
  MUST(rig_set_up(&r, CHEBYSHEV, false));
  all_ok(has_polynomial(&r, false, -2 - 2 * sqrt(1.125 * 0.875) * top, 0.1),
         "%s %s: degree 5, for a negative unsymmetric map with no diagonal", name, options);
  rig_close(&r);
  free_system(&a);

  a = chain(scalar, 2, 2, 1, 1, 0);
  rig_open(&r, context, &a, options);
  MUST(ss_options_parse(&r.options, "chebyshev_degree=1"));
  MUST(rig_set_up(&r, CHEBYSHEV, false));
  bool good = has_polynomial(&r, true, 1.5, 0.5);
  good &= fabs(r.stats.largest_eigenvalue - 1.5) < 100 * epsilon_of(scalar);
  for (int32_t degree = 1; degree <= 4; degree++)
    good &= smooths(&r, degree);
  all_ok(good, "%s %s: two rows have an exact estimate; degrees 1 to 4 smooth a guess", name,
         options);
  rig_close(&r);
  free_system(&a);
}

#endif
