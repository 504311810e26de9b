/* Jacobi and point-block Jacobi. */
#ifndef TESTS_PRECOND_DIAGONAL_H
#define TESTS_PRECOND_DIAGONAL_H

#include "tests/precond/rig.h"

static inline void check_jacobi(starsolve_context *context, starsolve_scalar scalar,
                                const char *options) {
  enum { N = 41, STORED_ZERO = 5, NOT_STORED = 38 };
  test_system a = empty_system(scalar, N, 2 * N), m = empty_system(scalar, N, N);
  for (int i = 0; i < N; i++) {
    const number entry =
        i == STORED_ZERO || i == NOT_STORED ? 0 : random_value(scalar) + (i % 2 ? 2 : -2);
    add_entry(&a, i, (i + 7) % N, random_value(scalar));
    add_entry(&m, i, i, entry == 0 ? 1 : entry);
    if (i != NOT_STORED)
      add_entry(&a, i, i, entry);
  }
  rig r;
  rig_open(&r, context, &a, options);
  MUST(rig_set_up(&r, JACOBI, false));
  bool good = rig_inverts(&r, &m, NULL, 8) && r.inverse->diagonal && isnan(r.stats.shift);
  for (int i = 0; i < N; i++)
    m.value[i] = cabs(m.value[i]);
  MUST(rig_set_up(&r, JACOBI, true));
  good &= rig_inverts(&r, &m, NULL, 8);
  all_ok(good, "%s %s: Jacobi divides by the diagonal or its magnitude, and by 1 for 0",
         scalar_names[scalar], options);
  rig_close(&r);
  free_system(&a), free_system(&m);
}

/* Appends H diag(values) H at row `first`, where the reflection H is I - 2 v v^H / v^H v. */
static inline void add_reflected(test_system *a, int first, int size, const number *v,
                                 const double *values) {
  double square = 0;
  for (int k = 0; k < size; k++)
    square += creal(v[k] * conj(v[k]));
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) {
      number sum = 0;
      for (int k = 0; k < size; k++)
        sum += ((i == k) - 2 * v[i] * conj(v[k]) / square) * values[k] *
               ((k == j) - 2 * v[k] * conj(v[j]) / square);
      add_entry(a, first + i, first + j, sum);
    }
}

/* Blocks with zeros on their diagonals, which need exchanges; or Hermitian ones, of which every
 * other is indefinite. m gets them, or their magnitudes. */
static inline void add_point(test_system *a, test_system *m, int first, int size, bool definite) {
  number v[32];
  double values[32], magnitudes[32];
  for (int i = 0; i < size; i++) {
    v[i] = random_value(a->scalar) + (i == 0 ? 2 : 0);
    magnitudes[i] = 1 + random_below(4);
    values[i] = first / size % 2 && i % 2 == 0 ? -magnitudes[i] : magnitudes[i];
    for (int j = 0; j < size && !definite; j++) {
      const number entry = j == (i + 1) % size ? size + 1 : i == j ? 0 : random_value(a->scalar);
      add_entry(a, first + i, first + j, entry);
      add_entry(m, first + i, first + j, entry);
    }
  }
  if (definite) {
    add_reflected(a, first, size, v, values);
    add_reflected(m, first, size, v, magnitudes);
  }
}

static inline void check_point_block(starsolve_context *context, starsolve_scalar scalar,
                                     const char *options) {
  static const struct {
    int size, points;
    bool definite;
  } cases[] = {{1, 7, true}, {2, 150, false}, {3, 20, true}, {5, 9, false}, {32, 2, true}};
  bool good = true;
  for (int c = 0; c < COUNT(cases); c++) {
    const int size = cases[c].size, n = size * cases[c].points;
    test_system a = empty_system(scalar, n, n * (size + 1)), m = empty_system(scalar, n, n * size);
    for (int first = 0; first < n; first += size) {
      add_point(&a, &m, first, size, cases[c].definite);
      add_entry(&a, first, (first + size) % n, 1);
    }
    char text[80];
    snprintf(text, sizeof text, "%s point_size=%d", options, size);
    rig r;
    rig_open(&r, context, &a, text);
    MUST(rig_set_up(&r, POINT_BLOCK, cases[c].definite));
    good &= rig_inverts(&r, &m, NULL, 100);
    rig_close(&r);
    free_system(&a), free_system(&m);
  }
  all_ok(good, "%s %s: point blocks of 1 to 32 rows, or their magnitudes, are inverted",
         scalar_names[scalar], options);
}

#endif
