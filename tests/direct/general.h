/* Seeded square matrices of every symmetry, kept densely, and what LAPACK says of them. */
#ifndef TESTS_DIRECT_GENERAL_H
#define TESTS_DIRECT_GENERAL_H

#include "tests/systems.h"

#include <lapacke.h>

typedef enum { HERMITIAN, SYMMETRIC, UNSYMMETRIC } symmetry;
static const char *const symmetry_names[] = {"Hermitian", "symmetric", "unsymmetric"};

typedef enum {
  SCATTERED, /* random values on a random pattern */
  HOLLOW,    /* the same without a diagonal */
  SADDLE,    /* [H B^H; B 0] */
  BIPARTITE, /* [0 B^H; B 0] */
  SIGNS,     /* entries of 1 and -1, so that pivots cancel exactly */
  LAYERS,    /* dense, with every leading block singular but the last */
  SHAPES
} shape;
static const char *const shape_names[] = {"scattered", "hollow", "saddle",
                                          "bipartite", "signs",  "layers"};

typedef struct {
  starsolve_scalar scalar;
  symmetry kind;
  int n;
  double complex *value; /* by columns */
} general;

static inline double complex *at(const general *a, int i, int j) {
  return &a->value[i + (size_t)j * (size_t)a->n];
}

static inline double complex draw(const general *a, shape form) {
  return form == SIGNS ? 2.0 * random_below(2) - 1 : random_value(a->scalar);
}

static inline void set_pair(const general *a, shape form, int i, int j) {
  const double complex value = draw(a, form);
  *at(a, i, j) = i == j && a->kind == HERMITIAN ? creal(value) : value;
  if (i != j)
    *at(a, j, i) = a->kind == HERMITIAN   ? conj(value)
                   : a->kind == SYMMETRIC ? value
                                          : draw(a, form);
}

/* Ones throughout, plus a random antidiagonal: no matching can see the cancellation. */
static inline void fill_layers(const general *a) {
  for (int i = 0; i < a->n / 2; i++)
    set_pair(a, SIGNS, i, a->n - 1 - i);
  for (size_t k = 0; k < (size_t)a->n * (size_t)a->n; k++)
    a->value[k] = 1 - cabs(a->value[k]) * (k % (size_t)(a->n + 1) ? 0.25 : 0);
}

/* n is even. */
static inline general make_general(shape form, symmetry kind, starsolve_scalar scalar, int n,
                                   int seed) {
  const general a = {scalar, kind, n, zeros((size_t)n * (size_t)n, sizeof(double complex))};
  const int split = form == BIPARTITE ? n / 2 : form == SADDLE ? n - n / 3 : n;
  random_state = (uint64_t)seed * 1000003 + (uint64_t)n;
  if (form == LAYERS) {
    fill_layers(&a);
    return a;
  }
  for (int i = 0; i < n; i++) {
    if (i < split && form != HOLLOW && form != BIPARTITE)
      set_pair(&a, form, i, i);
    if (i >= split || (form == HOLLOW && i % 2))
      set_pair(&a, form, i, form == HOLLOW ? i - 1 : i - split);
    for (int k = 0; k < 3 && (form != BIPARTITE || i >= split); k++) {
      const int near = (i % split + 1 + (int)random_below(k ? 12 : 70)) % split;
      if (near != i)
        set_pair(&a, form, i, near);
      if (near != i && kind == UNSYMMETRIC && k == 2 && near != i - split && near / 2 != i / 2)
        *at(&a, near, i) = 0;
    }
  }
  return a;
}

/* Lists the entries of `a` that `pattern` has, by columns, and gives their number. */
static inline int list_entries(const general *pattern, const general *a, int *rows, int *columns,
                               void **values) {
  const int n = a->n;
  int count = 0;
  double complex *listed = zeros((size_t)n * (size_t)n, sizeof *listed);
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (*at(pattern, i, j) != 0) {
        if (rows)
          rows[count] = i, columns[count] = j;
        listed[count++] = *at(a, i, j);
      }
  *values = narrow(a->scalar, listed, (size_t)count);
  free(listed);
  return count;
}

/* Both triangles are stored, and nothing is said of the symmetry. */
static inline starsolve_matrix *general_matrix(starsolve_context *context, const general *a) {
  const size_t most = (size_t)a->n * (size_t)a->n;
  int *rows = zeros(most, sizeof *rows), *columns = zeros(most, sizeof *columns);
  void *values = NULL;
  starsolve_matrix *matrix = NULL;
  const int count = list_entries(a, a, rows, columns, &values);
  MUST(starsolve_matrix_create_coo(context, a->scalar, a->n, a->n, count, rows, columns, values, 0,
                                   &matrix));
  free(rows);
  free(columns);
  free(values);
  return matrix;
}

static inline general copy_general(const general *a) {
  general copy = *a;
  copy.value = narrow(STARSOLVE_C64, a->value, (size_t)a->n * (size_t)a->n);
  return copy;
}

typedef struct {
  double log_abs_det, condition;
  double complex sign;
  int negative; /* eigenvalues of a Hermitian matrix */
} reference;

static inline reference reference_of(const general *a) {
  const int n = a->n;
  general work = copy_general(a);
  int *pivots = zeros((size_t)n, sizeof *pivots);
  double *eigenvalues = zeros((size_t)n, sizeof *eigenvalues), inverse = 0;
  reference found = {0, INFINITY, 1, 0};
  const double norm = LAPACKE_zlange(LAPACK_COL_MAJOR, '1', n, n, work.value, n);
  if (LAPACKE_zgetrf(LAPACK_COL_MAJOR, n, n, work.value, n, pivots) == 0)
    LAPACKE_zgecon(LAPACK_COL_MAJOR, '1', n, work.value, n, norm, &inverse);
  found.condition = 1 / inverse;
  for (int k = 0; k < n; k++) {
    found.log_abs_det += log(cabs(*at(&work, k, k)));
    found.sign *= *at(&work, k, k) / cabs(*at(&work, k, k)) * (pivots[k] == k + 1 ? 1 : -1);
  }
  memcpy(work.value, a->value, (size_t)n * (size_t)n * sizeof *a->value);
  if (a->kind == HERMITIAN)
    LAPACKE_zheev(LAPACK_COL_MAJOR, 'N', 'L', n, work.value, n, eigenvalues);
  for (int k = 0; k < n; k++)
    found.negative += eigenvalues[k] < 0;
  free(work.value);
  free(pivots);
  free(eigenvalues);
  return found;
}

/* The worst column's backward error. */
static inline double general_error(const general *a, starsolve_transposition how, int columns,
                                   const void *b, const void *x) {
  const size_t n = (size_t)a->n;
  double worst = 0;
  for (size_t first = 0; first < n * (size_t)columns; first += n) {
    double norm_a = 0, norm_r = 0, norm_x = 0, norm_b = 0;
    for (int i = 0; i < a->n; i++) {
      long double complex r = widen(a->scalar, b, first + (size_t)i);
      double sum = 0;
      for (int j = 0; j < a->n; j++) {
        const double complex value = how == STARSOLVE_PLAIN        ? *at(a, i, j)
                                     : how == STARSOLVE_TRANSPOSED ? *at(a, j, i)
                                                                   : conj(*at(a, j, i));
        if (value == 0)
          continue;
        r -= (long double complex)value * widen(a->scalar, x, first + (size_t)j);
        sum += cabs(value);
      }
      norm_a = worse(norm_a, sum);
      norm_r = worse(norm_r, (double)cabsl(r));
      norm_x = worse(norm_x, cabs(widen(a->scalar, x, first + (size_t)i)));
      norm_b = worse(norm_b, cabs(widen(a->scalar, b, first + (size_t)i)));
    }
    worst = worse(worst, norm_r / (norm_a * norm_x + norm_b));
  }
  return worst;
}

#endif
