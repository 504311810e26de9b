/* Seeded matrices of every symmetry for test_queries.c, as tables that all ranks hold whole. */
#ifndef TESTS_DIRECT_QUERIES_H
#define TESTS_DIRECT_QUERIES_H

#include "src/base/memory.h"
#include "src/task/runtime/activity.h"
#include "tests/dense/reference.h"
#include "tests/ranks.h"

#include <cblas.h>
#include <lapacke.h>

typedef enum { DEFINITE, INDEFINITE, SYMMETRIC, GENERAL, HOLLOW, KINDS } kind;
static const char *const kind_names[] = {"definite", "indefinite", "complex symmetric", "general",
                                         "general, without a diagonal"};
static const char *const kind_methods[] = {"method=cholesky", "method=ldlt", "method=ldlt",
                                           "method=lu", "method=lu"};

/* `a` is a well-scaled matrix with its rows and columns multiplied by `scales`. */
typedef struct {
  kind kind;
  table a;
  double *scales[2];
} problem;

/* A dense hub, and a sparse rest that hangs on it. A strong entry in each row, off the diagonal
 * unless the matrix is definite, keeps the condition small and forces pivoting. */
static inline problem make_problem(kind of, starsolve_scalar scalar, int n, int hub) {
  problem made = {of, {scalar, n, n, zeros((size_t)n * (size_t)n, sizeof(double complex))}, {0}};
  const table a = made.a;
  random_state = 64 * (uint64_t)n + 8 * (uint64_t)of + scalar;
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < hub && j < hub; i++)
      AT(a, i, j) = random_value(scalar) / (hub > 500 ? 32 : 8);
    for (int k = 0; k < 2 && j >= hub && j > 0; k++) {
      const int i = k ? j - 1 - (int)random_below(6) : (int)random_below((uint32_t)j);
      if (i >= 0 && (k || j % 4 == 0))
        AT(a, j, i) = random_value(scalar) / 2;
    }
    AT(a, j, j) = of == DEFINITE ? 6 : of == HOLLOW || j % 3 ? 0 : creal(random_value(scalar));
  }
  for (int j = 0; j < n && of != DEFINITE; j++)
    AT(a, of >= GENERAL ? (j + 1) % n : SS_MIN(j | 1, n - 1), of >= GENERAL ? j : j & ~1) =
        4 + random_value(is_complex(scalar) && n % 2 ? STARSOLVE_F64 : scalar);
  for (int side = 0; side < 2; side++) {
    made.scales[side] = zeros((size_t)n, sizeof(double));
    for (int i = 0; i < n; i++)
      made.scales[side][i] =
          side && of < GENERAL ? made.scales[0][i] : ldexp(1, (int)random_below(5) - 2);
  }
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      AT(a, i, j) = of >= GENERAL || i >= j ? AT(a, i, j) * made.scales[0][i] * made.scales[1][j]
                    : of == SYMMETRIC       ? AT(a, j, i)
                                            : conj(AT(a, j, i));
  return made;
}

static inline void free_problem(problem made) {
  free(made.a.at);
  free(made.scales[0]);
  free(made.scales[1]);
}

/* The shares are uneven, and the first of three ranks or more has none. */
static inline int first_row(int n, int of_rank) {
  const int idle = ranks > 2, busy = ranks - idle, before = of_rank > idle ? of_rank - idle : 0;
  return n * before * before / (busy * busy);
}

static inline int own_rows(int n) {
  return first_row(n, rank + 1) - first_row(n, rank);
}

/* Stores no zero, unless the kind is GENERAL: that has its whole diagonal. */
static inline starsolve_matrix *sparse_of(starsolve_context *context, problem given) {
  const table a = given.a;
  const int first = first_row(a.rows, rank), own = own_rows(a.rows);
  int *starts = zeros((size_t)own + 1, sizeof *starts),
      *columns = zeros(count_of(a), sizeof *columns);
  double complex *wide = zeros(count_of(a), sizeof *wide);
  int count = 0;
  for (int i = first; i < first + own; i++) {
    for (int j = 0; j < a.rows; j++)
      if (AT(a, i, j) != 0 || (i == j && given.kind == GENERAL)) {
        columns[count] = j;
        wide[count++] = AT(a, i, j);
      }
    starts[i - first + 1] = count;
  }
  void *values = narrow(a.scalar, wide, (size_t)count);
  starsolve_matrix *matrix = NULL;
  MUST(starsolve_matrix_create_csr(context, a.scalar, own, a.rows, starts, columns, values, 0,
                                   &matrix));
  free(starts), free(columns), free(wide), free(values);
  return matrix;
}

static inline table zero_table(starsolve_scalar scalar, int rows, int columns) {
  return (table){scalar, rows, columns,
                 zeros((size_t)rows * (size_t)columns, sizeof(double complex))};
}

static inline table table_of_matrix(const starsolve_matrix *matrix, starsolve_scalar scalar,
                                    int n) {
  const table a = zero_table(scalar, n, n);
  int *starts = zeros((size_t)n + 1, sizeof *starts),
      *columns = zeros(count_of(a), sizeof *columns);
  void *values = zeros(count_of(a), size_of(scalar));
  MUST(starsolve_matrix_get_csr(matrix, 0, starts, columns, values));
  for (int i = 0; i < own_rows(n); i++)
    for (int p = starts[i]; p < starts[i + 1]; p++)
      AT(a, first_row(n, rank) + i, columns[p]) = widen(scalar, values, (size_t)p);
  ranks_sum((double *)a.at, 2 * n * n);
  free(starts), free(columns), free(values);
  return a;
}

static inline starsolve_vector *vector_of(starsolve_context *context, table b) {
  char *values = narrow(b.scalar, b.at, count_of(b));
  starsolve_vector *vector = NULL;
  MUST(starsolve_vector_create_from(context, b.scalar, own_rows(b.rows), b.columns, b.rows,
                                    values + (size_t)first_row(b.rows, rank) * size_of(b.scalar),
                                    &vector));
  free(values);
  return vector;
}

static inline table table_of_vector(const starsolve_vector *vector, table like) {
  const table x = zero_table(like.scalar, like.rows, like.columns);
  char *values = zeros(count_of(x), size_of(x.scalar));
  MUST(starsolve_vector_get_values(vector, x.rows,
                                   values + (size_t)first_row(x.rows, rank) * size_of(x.scalar)));
  for (size_t k = 0; k < count_of(x); k++)
    x.at[k] = widen(x.scalar, values, k);
  ranks_sum((double *)x.at, 2 * x.rows * x.columns);
  free(values);
  return x;
}

/* Frees `left`. Holding the runtime keeps BLAS to one thread, as other tests may be running. */
static inline table times(table left, table right) {
  const int n = left.rows, stride = SS_MAX(n, 1);
  const table product = zero_table(left.scalar, n, n);
  ss_activity_hold();
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, &(double complex){1}, left.at,
              stride, right.at, stride, &(double complex){0}, product.at, stride);
  ss_activity_release();
  free(left.at);
  return product;
}

static inline table copy_of(table a) {
  return (table){a.scalar, a.rows, a.columns, narrow(STARSOLVE_C64, a.at, count_of(a))};
}

/* `sign` is the determinant's. */
static inline table lapack_inverse(table a, double complex *sign) {
  const table inverse = copy_of(a);
  lapack_int *pivots = zeros((size_t)a.rows, sizeof *pivots);
  ss_activity_hold();
  if (a.rows > 0 && LAPACKE_zgetrf(LAPACK_COL_MAJOR, a.rows, a.rows, inverse.at, a.rows, pivots))
    abort();
  *sign = 1;
  for (int k = 0; k < a.rows; k++)
    *sign *= AT(inverse, k, k) / cabs(AT(inverse, k, k)) * (pivots[k] == k + 1 ? 1 : -1);
  if (a.rows > 0 && LAPACKE_zgetri(LAPACK_COL_MAJOR, a.rows, inverse.at, a.rows, pivots))
    abort();
  ss_activity_release();
  free(pivots);
  return inverse;
}

static inline double complex entry_as(table a, starsolve_transposition how, int i, int j) {
  return how == STARSOLVE_PLAIN        ? AT(a, i, j)
         : how == STARSOLVE_TRANSPOSED ? AT(a, j, i)
                                       : conj(AT(a, j, i));
}

/* The largest |b - op(A) x| / (|op(A)| |x| + |b|) in the infinity norm, in roundings. */
static inline double residual_error(table a, starsolve_transposition how, table b, table x) {
  double error = 0;
  for (int c = 0; c < b.columns; c++) {
    double largest = 0, bound = DBL_MIN;
    for (int i = 0; i < a.rows; i++) {
      double complex residual = AT(b, i, c);
      double sum = cabs(residual);
      for (int j = 0; j < a.rows; j++) {
        const double complex term = entry_as(a, how, i, j) * AT(x, j, c);
        residual -= term;
        sum += fabs(creal(term)) + fabs(cimag(term));
      }
      largest = worse(largest, cabs(residual));
      bound = worse(bound, sum);
    }
    error = worse(error, largest / bound);
  }
  return error / epsilon_of(a.scalar);
}

#endif
