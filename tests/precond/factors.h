/* IC(k) and ILU(k). */
#ifndef TESTS_PRECOND_FACTORS_H
#define TESTS_PRECOND_FACTORS_H

#include "tests/precond/rig.h"

/* Whether each entry is kept. Its level is one less than the length of the shortest path between
 * its row and column through earlier unknowns (Hysom and Pothen), found here as by Floyd and
 * Warshall. */
static inline bool *reference_pattern(const number *given, int n, int level) {
  int *length = zeros(n * n, sizeof *length);
  bool *kept = zeros(n * n, sizeof *kept);
  for (int p = 0; p < n * n; p++)
    length[p] = given[p] != 0 || p / n == p % n ? 1 : 2 * n;
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        length[i * n + j] = SS_MIN(length[i * n + j], length[i * n + k] + length[k * n + j]);
  for (int p = 0; p < n * n; p++)
    kept[p] = length[p] - 1 <= level;
  free(length);
  return kept;
}

/* The product of the factors that dense elimination, column by column, leaves on the pattern of the
 * blocks. With `magnitudes`, the rows of U take the signs of their pivots. Empty unless the product
 * without them equals the shifted matrix on that pattern. */
static inline test_system reference_product(const rig *r, int level, double shift,
                                            bool magnitudes) {
  const test_system *a = r->a;
  const int n = a->n;
  number *given = zeros(n * n, sizeof *given), *lu = zeros(n * n, sizeof *lu);
  for (int p = 0; p < a->entries; p++) {
    const int i = a->row[p], j = a->column[p];
    if (r->block_of[i] == r->block_of[j])
      lu[i * n + j] = given[i * n + j] = a->value[p] * (i == j ? 1 + shift : 1);
  }
  bool *kept = reference_pattern(given, n, level);
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      lu[i * n + k] /= lu[k * n + k];
      for (int j = k + 1; j < n && kept[i * n + k]; j++)
        lu[i * n + j] -= kept[i * n + j] ? lu[i * n + k] * lu[k * n + j] : 0;
    }
  test_system m = empty_system(a->scalar, n, n * n);
  bool equal = true;
  for (int p = 0; p < n * n; p++) {
    number plain = 0, sum = 0;
    for (int i = p / n, j = p % n, k = 0; k <= i && k <= j; k++) {
      const number term = (k == i ? 1 : lu[i * n + k]) * lu[k * n + j];
      plain += term;
      sum += magnitudes && creal(lu[k * n + k]) < 0 ? -term : term;
    }
    equal &= !kept[p] || cabs(plain - given[p]) < 1e-11;
    add_entry(&m, p / n, p % n, sum);
  }
  m.entries = equal ? m.entries : 0;
  free(given), free(lu), free(kept);
  return m;
}

static inline bool has_factors(rig *r, int32_t kind, bool definite, double roundings) {
  MUST(rig_set_up(r, kind, definite));
  test_system m = reference_product(r, 0, kind == IC ? r->stats.shift : 0, definite);
  const bool good = rig_inverts(r, &m, NULL, roundings);
  free_system(&m);
  return good;
}

/* Diagonally dominant. Rows 1 and n - 2 are full, and so are those columns. */
static inline test_system random_pattern(starsolve_scalar scalar, int n, bool hermitian,
                                         bool indefinite) {
  number *dense = zeros(n * n, sizeof *dense);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < (hermitian ? i : n); j++)
      if (i == 1 || j == 1 || i == n - 2 || j == n - 2 || random_below(n) < 5) {
        dense[i * n + j] = random_value(scalar);
        dense[j * n + i] = hermitian ? conj(dense[i * n + j]) : dense[j * n + i];
      }
  for (int i = 0; i < n; i++) {
    double sum = 1;
    for (int j = 0; j < n; j++)
      sum += cabs(dense[i * n + j]);
    dense[i * n + i] = (indefinite && i % 3 == 0 ? -1 : 1) * ceil(sum) +
                       (hermitian ? 0 : random_value(scalar) / 2);
  }
  test_system a = sparse_of(scalar, n, dense);
  for (int j = 3; hermitian && j < n; j++) /* zeros that are stored in one triangle only */
    if (dense[j] == 0)
      add_entry(&a, j % 2 ? 0 : j, j % 2 ? j : 0, 0);
  free(dense);
  return a;
}

/* Each row is coupled to one later row, so nothing is dropped. Short chains hang on the next of a
 * few wide layers, and some on the last row. */
static inline test_system forest(starsolve_scalar scalar, int n, bool hermitian) {
  const int layer = n / 4;
  test_system a = empty_system(scalar, n, 3 * n);
  for (int i = 0; i < n; i++)
    add_entry(&a, i, i, 1);
  for (int i = 0; i < n - 1; i++) {
    const int upper = i % 50 == 0 ? n - 1 : (i / layer + 1) * layer + (int)random_below(layer);
    const int parent = random_below(4) ? i + 1 : upper;
    if (parent >= n)
      continue;
    const number value = random_value(scalar);
    add_entry(&a, i, parent, value);
    add_entry(&a, parent, i, hermitian ? conj(value) : random_value(scalar));
    a.value[i] += 2;
    a.value[parent] += 2;
  }
  return a;
}

static inline void check_factors(starsolve_context *context, starsolve_scalar scalar,
                                 const char *options) {
  static const struct {
    const char *what;
    int32_t kind, n;
    bool hermitian, indefinite;
  } cases[] = {{"ILU(0) of an unsymmetric pattern", ILU, 140, false, true},
               {"IC(0)", IC, 90, true, false},
               {"ILU(0) made definite", ILU, 40, true, true},
               {"IC(0) of two rows", IC, 2, true, false}};
  for (int c = 0; c < COUNT(cases); c++) {
    test_system a = random_pattern(scalar, cases[c].n, cases[c].hermitian, cases[c].indefinite);
    rig r;
    rig_open(&r, context, &a, options);
    const bool good = has_factors(&r, cases[c].kind, cases[c].hermitian, 100);
    all_ok(good && (cases[c].kind == IC ? r.stats.shift == 0 : isnan(r.stats.shift)), "%s %s: %s",
           scalar_names[scalar], options, cases[c].what);
    rig_close(&r);
    free_system(&a);
  }
  const bool hermitian = is_single(scalar) != is_complex(scalar);
  test_system a = forest(scalar, 60000, hermitian);
  rig r;
  rig_open(&r, context, &a, options);
  MUST(rig_set_up(&r, hermitian ? IC : ILU, false));
  all_ok(rig_inverts(&r, &a, r.block_of, 200), "%s %s: wide levels without fill are solved exactly",
         scalar_names[scalar], options);
  rig_close(&r);
  free_system(&a);
}

/* A grid with some entries left out. Every fifth row has no diagonal entry, unless it is definite.
 */
static inline void check_fill(starsolve_context *context, starsolve_scalar scalar,
                              const char *options) {
  enum { N = 60, SIDE = 7 };
  static const int levels[] = {0, 1, 2, 4, N};
  bool good = true;
  for (int c = 0; c < 2 * COUNT(levels); c++) {
    const bool hermitian = c % 2;
    test_system a = empty_system(scalar, N, 5 * N);
    for (int i = 0; i < N; i++) {
      const bool is_tie = !hermitian && i % 5 == 3;
      if (!is_tie)
        add_entry(&a, i, i, 8);
      for (int step = 1; step <= SIDE && step <= i; step *= SIDE) {
        const number value = is_tie && step == 1 ? 8 : random_value(scalar) / 2 + 1;
        add_entry(&a, i, i - step, value);
        if (hermitian || step == 1 || random_below(3))
          add_entry(&a, i - step, i, hermitian ? conj(value) : value + 0.25);
      }
    }
    char all[100];
    snprintf(all, sizeof all, "%s fill_level=%d%s", options, levels[c / 2],
             hermitian ? "" : " blocks=1");
    rig r;
    rig_open(&r, context, &a, all);
    MUST(rig_set_up(&r, hermitian ? IC : ILU, hermitian));
    test_system m = reference_product(&r, levels[c / 2], 0, hermitian);
    good &= rig_inverts(&r, &m, NULL, 400);
    rig_close(&r);
    free_system(&m), free_system(&a);
  }
  all_ok(good, "%s %s: levels of fill, and diagonals that are not stored", scalar_names[scalar],
         options);
}

/* A GPU marks results that are still to come with a NaN of all ones. A chain has the most levels.
 * Factors laid out for a GPU also serve on a core. */
static inline void check_chain(starsolve_context *context, const char *options) {
  enum { N = 500 };
  test_system a = empty_system(STARSOLVE_F64, N, 3 * N);
  for (int i = 0; i < N; i++)
    for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < N; j++)
      add_entry(&a, i, j, i == j ? 3 : random_value(a.scalar));
  rig r;
  rig_open(&r, context, &a, options);
  MUST(rig_set_up(&r, ILU, false));
  number *b = random_vector(&a);
  memset(b, 0xff, sizeof *b);
  number *y = rig_apply(&r, b);
  bool good = rig_inverts(&r, &a, r.block_of, 20) && isnan(creal(y[0]));
  r.request.queue.place = SS_ON_CPU;
  good &= rig_inverts(&r, &a, r.block_of, 20);
  all_ok(good, "%s: a chain is solved, also after a NaN and on a core", options);
  rig_close(&r);
  free(b), free(y);
  free_system(&a);
}

/* A cycle of four that is positive definite, and whose last incomplete pivot is negative. It comes
 * ten times over. */
static inline void check_shift(starsolve_context *context, const char *options) {
  enum { N = 40 };
  test_system a = empty_system(STARSOLVE_F64, N, 3 * N);
  for (int i = 0; i < N; i++) {
    const int next = i % 4 == 3 ? i - 3 : i + 1;
    add_entry(&a, i, i, 3);
    add_entry(&a, i, next, i % 4 == 3 ? 2 : -2);
    add_entry(&a, next, i, i % 4 == 3 ? 2 : -2);
  }
  rig r;
  rig_open(&r, context, &a, options);
  const bool good = has_factors(&r, IC, true, 1000);
  /* The pivots are positive once (3 + 3 shift)^2 > 12. */
  all_ok(good && r.stats.shift > 2 / sqrt(3) - 1 && r.stats.shift < 0.7,
         "%s: IC(0) shifts the diagonal by %g", options, r.stats.shift);
  rig_close(&r);
  free_system(&a);
}

#endif
