/* Seeded singular matrices of the kinds that users mean, and LAPACK's view of them. */
#ifndef TESTS_DIRECT_SINGULAR_H
#define TESTS_DIRECT_SINGULAR_H

#include "tests/direct/trial.h"

typedef enum { HERMITIAN, UNSYMMETRIC, COMPLEX_SYMMETRIC } symmetry;

/* Dense, by columns. */
typedef struct {
  starsolve_scalar scalar;
  symmetry kind;
  int n;
  double complex *value;
} square;

static inline double complex *at(const square *a, int i, int j) {
  return &a->value[i + (size_t)j * (size_t)a->n];
}

static inline square make_square(starsolve_scalar scalar, symmetry kind, int n) {
  return (square){scalar, kind, n, zeros((size_t)n * ((size_t)n + 1), sizeof(double complex))};
}

static inline double complex mirrored(const square *a, double complex value) {
  return a->kind == HERMITIAN ? conj(value) : value;
}

static inline double complex nonzero(starsolve_scalar scalar) {
  return (random_below(2) ? 1 : -1) * (1.5 + random_value(scalar) / 2);
}

/* An edge of a graph Laplacian. Its unknowns have phases if the type is complex. */
static inline void join(const square *a, int i, int j, double weight) {
  const double back = a->kind == UNSYMMETRIC ? weight * (0.9 + random_below(21) / 100.0) : weight;
  const double complex from = is_complex(a->scalar) ? cexp(I * i) : 1;
  const double complex to = is_complex(a->scalar) ? cexp(I * j) : 1;
  *at(a, i, i) += weight * mirrored(a, from) * from;
  *at(a, i, j) -= weight * mirrored(a, from) * to;
  *at(a, j, j) += back * mirrored(a, to) * to;
  *at(a, j, i) -= back * mirrored(a, to) * from;
}

/* Grids that float, of either sign if the matrix is `indefinite`, and one that is held. */
static inline square make_parts(starsolve_scalar scalar, symmetry kind, int parts, int k, int l,
                                bool indefinite) {
  const square a = make_square(scalar, kind, (parts + 1) * k * l);
  for (int first = 0; first < a.n; first += k * l) {
    const double weight = (indefinite && random_below(2) ? -0.1 : 0.1) * (1 + random_below(30));
    for (int v = 0; v < k * l; v++) {
      if ((v + 1) % k > 0)
        join(&a, first + v, first + v + 1, weight * (1 + random_below(100) / 77.0));
      if (v + k < k * l)
        join(&a, first + v, first + v + k, weight * (1 + random_below(100) / 77.0));
    }
  }
  *at(&a, 0, 0) *= 2;
  return a;
}

static inline square make_floating(starsolve_scalar scalar, symmetry kind) {
  const int parts = random_below(2) ? 1 : 2 + (int)random_below(12), side = parts == 1 ? 7 : 3;
  return make_parts(scalar, kind, parts, 2 + (int)random_below((uint32_t)side),
                    1 + (int)random_below((uint32_t)side), random_below(2));
}

/* Pin-jointed bodies in space. Each has six rigid-body modes. */
static inline square make_trusses(starsolve_scalar scalar, symmetry kind) {
  enum { JOINTS = 12 };
  const int bodies = 1 + (int)random_below(3);
  const square a = make_square(scalar, kind, 3 * JOINTS * bodies);
  for (int first = 0; first < a.n; first += 3 * JOINTS) {
    double place[JOINTS][3];
    for (int v = 0; v < JOINTS; v++) {
      const int corner[3] = {v % 2, v / 2 % 2, v / 4};
      for (int d = 0; d < 3; d++)
        place[v][d] = corner[d] + random_below(100) / 400.0;
      for (int w = v / 4 > 0 ? v / 4 * 4 - 4 : 0; w < v; w++)
        for (int e = 0; e < 9; e++) {
          const int c = e / 3, d = e % 3, i = first + 3 * v, j = first + 3 * w;
          const double bar = (place[v][c] - place[w][c]) * (place[v][d] - place[w][d]);
          *at(&a, i + c, i + d) += bar, *at(&a, j + c, j + d) += bar;
          *at(&a, i + c, j + d) -= bar, *at(&a, j + c, i + d) -= bar;
        }
    }
  }
  return a;
}

static inline void put_pair(const square *a, int i, int j, double complex value) {
  *at(a, i, j) = value;
  *at(a, j, i) = (a->kind == UNSYMMETRIC ? 2 : 1) * mirrored(a, value);
}

/* [H J^H; J 0], where some constraints are combinations of others. Several may fix one unknown,
 * which makes the matrix structurally singular. */
static inline square make_redundant(starsolve_scalar scalar, symmetry kind) {
  const int m = 8 + (int)random_below(20), n = 2 * m, extra = 1 + (int)random_below(6);
  const square a = make_square(scalar, kind, n + m + extra);
  for (int j = 0; j < n; j++) {
    *at(&a, j, j) = 4 + random_below(4);
    if (j > 0)
      put_pair(&a, j, j - 1, random_value(scalar));
  }
  for (int i = 0; i < m; i++) {
    put_pair(&a, n + i, 2 * i, 2 * nonzero(scalar));
    for (int k = 0; k < 2 && i % 4 > 0; k++)
      put_pair(&a, n + i, 2 * (int)random_below((uint32_t)m) + 1, random_value(scalar));
  }
  for (int i = n + m; i < a.n; i++) {
    const int first = n + (int)random_below((uint32_t)m),
              second = n + (int)random_below((uint32_t)m);
    const double share = random_below(2) ? 0 : 0.3;
    for (int j = 0; j < n; j++)
      put_pair(&a, i, j, 1.1 * *at(&a, first, j) + share * *at(&a, second, j));
  }
  return a;
}

/* Some rows and columns are empty; in an unsymmetric matrix, not the same ones. */
static inline square make_gapped(starsolve_scalar scalar, symmetry kind) {
  const square a = make_square(scalar, kind, 20 + (int)random_below(60));
  const uint32_t n = (uint32_t)a.n;
  for (int i = 0; i < a.n; i++) {
    put_pair(&a, i, (i + 1) % a.n, nonzero(scalar));
    put_pair(&a, i, (int)random_below(n), random_value(scalar));
  }
  for (int i = 0; i < a.n; i++)
    *at(&a, i, i) = 6 * creal(nonzero(scalar));
  for (uint32_t gaps = 1 + random_below(5); gaps > 0; gaps--) {
    const int row = (int)random_below(n), column = kind == UNSYMMETRIC ? (int)random_below(n) : row;
    for (int k = 0; k < a.n; k++)
      *at(&a, row, k) = *at(&a, k, column) = 0;
  }
  return a;
}

/* A full matrix that is a sum of too few outer products. */
static inline square make_low_rank(starsolve_scalar scalar, symmetry kind) {
  const square a = make_square(scalar, kind, 10 + (int)random_below(70));
  double complex *u = zeros(2 * (size_t)a.n, sizeof *u), *v = u + a.n;
  for (int terms = a.n - 1 - (int)random_below((uint32_t)a.n / 2); terms > 0; terms--) {
    const double sign = random_below(2) ? 1 : -1;
    for (int i = 0; i < a.n; i++) {
      u[i] = random_value(scalar) / sqrt(a.n) + 2 * (i == terms);
      v[i] = kind == UNSYMMETRIC ? u[i] + random_value(scalar) / sqrt(a.n) : mirrored(&a, u[i]);
    }
    for (int e = 0; e < a.n * a.n; e++)
      a.value[e] += sign * u[e % a.n] * v[e / a.n];
  }
  free(u);
  return a;
}

/* A grid's adjacency matrix has no diagonal, and a zero eigenvalue for each row of the grid. */
static inline square make_hopping(starsolve_scalar scalar, symmetry kind) {
  const int side = 2 + (int)random_below(8);
  const square a = make_square(scalar, kind, side * side);
  for (int v = 0; v < a.n; v++) {
    if ((v + 1) % side > 0)
      *at(&a, v, v + 1) = *at(&a, v + 1, v) = 0.7;
    if (v + side < a.n)
      *at(&a, v, v + side) = *at(&a, v + side, v) = 0.7;
  }
  return a;
}

/* Floating parts on the diagonal, and couplings from each to the one before. Unless those are
 * mirrored, null vectors of the blocks need not be the matrix's. */
static inline square make_coupled(starsolve_scalar scalar, symmetry kind) {
  const int parts = 2 + (int)random_below(2), size = 1 + (int)random_below(4);
  const square a = make_parts(scalar, kind, parts, size, 2, true);
  for (int first = 2 * size; first < a.n; first += 2 * size)
    if (kind == UNSYMMETRIC)
      *at(&a, first, first - 1) = nonzero(scalar);
    else if (first > 2 * size)
      join(&a, first, first - 1, 1);
  return a;
}

/* Lower triangular, with some zeros on the diagonal. Unless the
 * matrix is unsymmetric, that is one of two blocks off the diagonal. */
static inline square make_triangular(starsolve_scalar scalar, symmetry kind) {
  const int n = 20 + (int)random_below(30), shift = kind == UNSYMMETRIC ? 0 : n;
  const square a = make_square(scalar, kind, n + shift);
  for (int i = 0; i < n; i++) {
    *at(&a, shift + i, i) = i % 7 == 0 ? 0 : 2 * nonzero(scalar);
    for (int k = 0; k < 2 && i > 0; k++)
      *at(&a, shift + i, (int)random_below((uint32_t)i)) = nonzero(scalar) / 2;
  }
  return a;
}

static inline trial trial_of(const square *a) {
  trial t = make_trial(a->scalar, a->n, a->n * a->n);
  for (int j = 0; j < a->n; j++)
    for (int i = 0; i < a->n; i++) {
      if (a->kind != UNSYMMETRIC && i <= j)
        *at(a, i, j) = (*at(a, j, i) + mirrored(a, *at(a, j, i)) * (i == j)) / (1 + (i == j));
      if (a->kind != UNSYMMETRIC && i < j)
        *at(a, i, j) = mirrored(a, *at(a, i, j));
      *at(a, i, j) = rounded(a->scalar, *at(a, i, j));
      if (*at(a, i, j) != 0)
        put(&t, i, j, *at(a, i, j));
    }
  return t;
}

/* A = U diag(values) V^H. */
typedef struct {
  int rank, negative;
  double condition; /* of the part that is not null */
  double *values;
  square u, v_adjoint;
} reference;

static inline reference analyse_densely(const square *a) {
  const int n = a->n;
  const size_t bytes = (size_t)n * (size_t)n * sizeof *a->value;
  square copy = make_square(a->scalar, a->kind, n);
  reference found = {.values = zeros(2 * (size_t)n, sizeof(double)),
                     .u = make_square(a->scalar, a->kind, n),
                     .v_adjoint = make_square(a->scalar, a->kind, n)};
  double *eigenvalues = found.values + n;
  /* OpenBLAS reads past the end of a workspace that is not padded. */
  const int size = n * n + 200 * n;
  double complex *work = zeros((size_t)size + (size_t)n, sizeof *work);
  double *reals = zeros(5 * (size_t)n * (size_t)n + 7 * (size_t)n, sizeof *reals);
  int *integers = zeros(8 * (size_t)n, sizeof *integers);
  memcpy(copy.value, a->value, bytes);
  if (LAPACKE_zgesdd_work(LAPACK_COL_MAJOR, 'A', n, n, copy.value, n, found.values, found.u.value,
                          n, found.v_adjoint.value, n, work, size, reals, integers))
    abort();
  const double zero = 20 * epsilon_of(a->scalar) * found.values[0];
  while (found.rank < n && found.values[found.rank] > zero)
    found.rank++;
  found.condition = found.values[0] / found.values[found.rank - 1];
  memcpy(copy.value, a->value, bytes);
  if (a->kind == HERMITIAN && LAPACKE_zheev_work(LAPACK_COL_MAJOR, 'N', 'L', n, copy.value, n,
                                                 eigenvalues, work, size, reals))
    abort();
  while (found.negative < n && eigenvalues[found.negative] < -zero)
    found.negative++;
  free(copy.value), free(work), free(reals), free(integers);
  return found;
}

static inline void free_reference(reference *found) {
  free(found->values), free(found->u.value), free(found->v_adjoint.value);
}

#endif
