/* A linear system's matrix, as problems.py writes it, and the errors of a solution. */
#ifndef SS_BENCH_SYSTEM_H
#define SS_BENCH_SYSTEM_H

#include "bench/harness/harness.h"

typedef enum matrix_kind { DEFINITE, SYMMETRIC, GENERAL } matrix_kind;
/* Sorted compressed rows of the upper triangle or of the whole, or else an n x n array by columns.
 * problem_by_columns() makes the fourth. */
typedef enum matrix_storage { UPPER, WHOLE, DENSE, COLUMNS } matrix_storage;

typedef struct problem {
  matrix_kind kind;
  matrix_storage storage;
  int32_t n, entries;
  int32_t blocks; /* along the diagonal, with one pattern: the size of a batch, or else 1 */
  int32_t sets;   /* of values, one after another */
  int32_t *start, *index;
  double *values;
  /* This rank's even share of the points' rows, and their starts counted from its first entry. */
  int32_t first_row, rows, first_entry, *own_start;
} problem;

/* The option `precond` marks an iterative method. */
bool iterates(void);

problem problem_read(const char *path);
/* The whole of a sparse matrix as sorted compressed columns, with the same sets of values. It has
 * no share of the rows. */
problem problem_by_columns(const problem *matrix);
void problem_free(problem *matrix);

/* A copy with 64 bits. */
int64_t *widen(const int32_t *indices, int64_t count);

/* y = A x, or with `magnitudes` y = |A| |x|. */
void problem_multiply(const problem *matrix, int32_t set, bool magnitudes, const double *x,
                      long double *y);

/* Each is infinite if x has a NaN. */
typedef struct errors {
  double backward; /* Oettli and Prager's: the largest |b - A x|_i / (|A| |x| + |b|)_i */
  double residual; /* |b - A x| / |b| in the 2-norm */
} errors;

errors problem_errors(const problem *matrix, int32_t set, const double *b, const double *x);

#endif
