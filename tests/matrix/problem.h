/* Random matrices that every rank knows whole. Their values are small whole numbers, so each result
 * is exact in every type and any order. */
#ifndef TESTS_MATRIX_PROBLEM_H
#define TESTS_MATRIX_PROBLEM_H

#include "src/base/memory.h"
#include "src/matrix/matrix.h"
#include "tests/ranks.h"

#include <complex.h>
#include <math.h>

typedef double complex number;
typedef enum { CSR, CSC, COO, SORTED_CSR, FORMS } form;

typedef struct {
  int64_t row, column;
  number value;
} triple;

typedef struct {
  starsolve_scalar scalar;
  form form;
  uint32_t layout;
  int64_t rows, columns, count;
  triple *given; /* by all ranks: in a compressed form, line after line */
  /* This rank's shares of the sizes, and its run of the triples. */
  int64_t first_row, own_rows, first_column, own_columns, first, entries;
} problem;

static uint64_t random_state = 1;

static inline int64_t draw(int64_t count) {
  random_state = random_state * UINT64_C(6364136223846793005) + 1442695040888963407;
  return (int64_t)(random_state >> 33) % count;
}

static inline number draw_value(starsolve_scalar scalar) {
  const double real = (double)draw(7) - 3;
  return __builtin_complex(real, ss_scalar_is_complex(scalar) ? (double)draw(5) - 2 : 0);
}

static inline void *zeroed(int64_t count, size_t size) {
  void *array = calloc((size_t)count + 1, size);
  if (!array)
    abort();
  return array;
}

static inline number *draw_values(starsolve_scalar scalar, int64_t count) {
  number *values = zeroed(count, sizeof *values);
  for (int64_t i = 0; i < count; i++)
    values[i] = draw_value(scalar);
  return values;
}

static inline number load(starsolve_scalar scalar, const void *array, int64_t at) {
  const ss_number value = ss_scalar_load(scalar, array, at);
  return __builtin_complex(value.real, value.imaginary);
}

static inline void store(starsolve_scalar scalar, void *array, int64_t at, number value) {
  ss_scalar_store(scalar, array, at, (ss_number){creal(value), cimag(value)});
}

static inline void share_evenly(int64_t total, int64_t *first, int64_t *own) {
  *first = total / ranks * rank + SS_MIN(rank, total % ranks);
  *own = total / ranks + (rank < total % ranks);
}

/* Now and then a rank gets nothing. */
static inline void share_unevenly(int64_t total, int64_t *first, int64_t *own) {
  for (int64_t r = 0, start = 0; r < ranks; r++) {
    const int64_t left = total - start;
    const int64_t share = r == ranks - 1 ? left : draw(4) == 0 ? 0 : draw(left * 2 / 3 + 1);
    if (r == rank)
      *first = start, *own = share;
    start += share;
  }
}

static inline bool is_triangle(const problem *a) {
  return a->layout & (STARSOLVE_LOWER | STARSOLVE_UPPER);
}

static inline int64_t line_of(const problem *a, int64_t k) {
  return a->form == CSC ? a->given[k].column : a->given[k].row;
}

/* Chooses the shares as the library will, wherever it has the choice. */
static inline void share_problem(problem *a) {
  const bool own = a->layout & STARSOLVE_OWN_SIZES,
             by_rows = a->form == CSR || a->form == SORTED_CSR;
  (own || by_rows ? share_unevenly : share_evenly)(a->rows, &a->first_row, &a->own_rows);
  (own || a->form == CSC ? share_unevenly : share_evenly)(a->columns, &a->first_column,
                                                          &a->own_columns);
  if (a->rows == a->columns && by_rows)
    a->first_column = a->first_row, a->own_columns = a->own_rows;
  else if (a->rows == a->columns)
    a->first_row = a->first_column, a->own_rows = a->own_columns;
  share_unevenly(a->count, &a->first, &a->entries);
  if (a->form == COO)
    return;
  const int64_t first = by_rows ? a->first_row : a->first_column;
  a->first = a->entries = 0;
  for (int64_t k = 0; k < a->count; k++) {
    a->first += line_of(a, k) < first;
    a->entries +=
        line_of(a, k) >= first && line_of(a, k) < first + (by_rows ? a->own_rows : a->own_columns);
  }
}

static inline void draw_new_values(problem *a) {
  const bool hermitian = is_triangle(a) && !(a->layout & STARSOLVE_SYMMETRIC);
  for (triple *t = a->given; t < a->given + a->count; t++) {
    t->value = draw_value(a->scalar);
    t->value = hermitian && t->row == t->column ? creal(t->value) : t->value;
  }
}

static inline problem make_problem(starsolve_scalar scalar, form kind, uint32_t layout,
                                   int64_t rows, int64_t columns) {
  const int64_t most = 9, lines = kind == CSC ? columns : rows, length = rows + columns - lines;
  problem a = {scalar, kind, layout, rows, columns, .given = zeroed(most * lines, sizeof(triple))};
  for (int64_t i = 0; i < lines && length > 0; i++)
    for (int64_t k = draw(most), j = -1; k > 0; k--) {
      const int64_t line = kind == COO ? draw(lines) : i;
      j = kind == SORTED_CSR ? j + 1 + draw(length / 4 + 1)
          : draw(4) == 0     ? line % length
                             : draw(length);
      const triple t = {kind == CSC ? j : line, kind == CSC ? line : j, 0};
      if (j < length && !((layout & STARSOLVE_LOWER) && t.row < t.column) &&
          !((layout & STARSOLVE_UPPER) && t.row > t.column) &&
          !((layout & STARSOLVE_SKEW) && t.row == t.column))
        a.given[a.count++] = t;
    }
  draw_new_values(&a);
  share_problem(&a);
  return a;
}

static inline void *own_values(const problem *a) {
  void *values = zeroed(a->entries, sizeof(number));
  for (int64_t k = 0; k < a->entries; k++)
    store(a->scalar, values, k, a->given[a->first + k].value);
  return values;
}

static inline starsolve_status create(starsolve_context *context, const problem *a,
                                      starsolve_matrix **matrix) {
  const bool own = a->layout & STARSOLVE_OWN_SIZES, by_columns = a->form == CSC;
  const int64_t lines = by_columns ? a->own_columns : a->own_rows;
  const int64_t first = by_columns ? a->first_column : a->first_row;
  void *major = zeroed(lines + a->entries, 8), *minor = zeroed(a->entries, 8),
       *values = own_values(a);
  for (int64_t k = 0; k < a->entries; k++) {
    const triple t = a->given[a->first + k];
    ss_index_store(minor, a->layout, k, by_columns ? t.row : t.column);
    ss_index_store(major, a->layout, k, t.row);
  }
  for (int64_t i = 0, k = 0; a->form != COO && i <= lines; i++) {
    while (k < a->entries && line_of(a, a->first + k) < first + i)
      k++;
    ss_index_store(major, a->layout, i, k);
  }
  const int64_t rows = own ? a->own_rows : a->rows, columns = own ? a->own_columns : a->columns;
  const starsolve_status status =
      a->form == COO ? starsolve_matrix_create_coo(context, a->scalar, rows, columns, a->entries,
                                                   major, minor, values, a->layout, matrix)
      : by_columns   ? starsolve_matrix_create_csc(context, a->scalar, rows, lines, major, minor,
                                                   values, a->layout, matrix)
                     : starsolve_matrix_create_csr(context, a->scalar, lines, columns, major, minor,
                                                   values, a->layout, matrix);
  free(major), free(minor), free(values);
  return status;
}

/* The same matrix with its mirror images written out, to compute with. */
static inline problem expand(const problem *a) {
  problem whole = *a;
  whole.given = zeroed(2 * a->count, sizeof(triple));
  memcpy(whole.given, a->given, (size_t)a->count * sizeof(triple));
  for (const triple *t = a->given; is_triangle(a) && t < a->given + a->count; t++)
    if (t->row != t->column)
      whole.given[whole.count++] = (triple){t->column, t->row,
                                            a->layout & STARSOLVE_SKEW        ? -t->value
                                            : a->layout & STARSOLVE_SYMMETRIC ? t->value
                                                                              : conj(t->value)};
  return whole;
}

/* A vector with this rank's rows of `columns` columns of `total` values each; or with zeros. */
static inline starsolve_vector *vector_of(starsolve_context *context, starsolve_scalar scalar,
                                          const number *whole, int64_t total, int64_t first,
                                          int64_t own, int64_t columns) {
  starsolve_vector *vector = NULL;
  void *values = zeroed(own * columns, sizeof(number));
  for (int64_t k = 0; whole && k < own * columns; k++)
    store(scalar, values, k, whole[k / own * total + first + k % own]);
  MUST(starsolve_vector_create(context, scalar, own, columns, &vector));
  MUST(starsolve_vector_set_values(vector, 0, values));
  free(values);
  return vector;
}

static inline bool vector_is(const starsolve_vector *vector, const number *whole, int64_t total,
                             int64_t first) {
  starsolve_scalar scalar = STARSOLVE_F64;
  int64_t own = 0, columns = 0;
  MUST(starsolve_vector_get_shape(vector, &scalar, &own, &columns));
  void *values = zeroed(own * columns, sizeof(number));
  MUST(starsolve_vector_get_values(vector, 0, values));
  bool same = true;
  for (int64_t k = 0; k < own * columns; k++)
    same &= load(scalar, values, k) == whole[k / own * total + first + k % own];
  free(values);
  return same;
}

static inline double stat_of(const starsolve_matrix *matrix, const char *name) {
  double value = NAN;
  MUST(starsolve_matrix_get_stat(matrix, name, &value));
  return value;
}

/* Calls `test` with a context for each device that there is. */
static inline void on_each_device(void (*test)(starsolve_context *context, const char *device)) {
  starsolve_context *any = ranks_context(NULL);
  double gpus = 0;
  MUST(starsolve_context_get_stat(any, "workers.cuda", &gpus));
  double without = gpus == 0;
  ranks_sum(&without, 1);
  for (int gpu = 0; gpu <= (without == 0); gpu++) {
    starsolve_context *context = ranks_context(gpu ? "device=cuda" : "device=cpu");
    test(context, gpu ? "cuda" : "cpu");
    starsolve_context_destroy(context);
  }
  if (without > 0 && rank == 0)
    tap_skip("the same on a GPU", "no GPU");
  starsolve_context_destroy(any);
}

#endif
