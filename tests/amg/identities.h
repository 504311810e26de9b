/* One step of coarsening, against dense arithmetic. */
#ifndef TESTS_AMG_IDENTITIES_H
#define TESTS_AMG_IDENTITIES_H

#include "src/precond/amg/coarsen.h"
#include "tests/amg/box.h"

/* By rows, and the same on every rank. */
typedef struct {
  int64_t rows, columns;
  double complex *values;
} dense;

#define AT(matrix, i, j) (matrix).values[(i) * (matrix).columns + (j)]

static inline dense zeros(int64_t rows, int64_t columns) {
  return (dense){rows, columns, calloc((size_t)(rows * columns + 1), sizeof(double complex))};
}

static inline dense summed(dense own) {
  ranks_sum((double *)own.values, (int)(2 * own.rows * own.columns));
  return own;
}

/* This rank's rows of a sparse matrix. */
typedef struct {
  int32_t *start, *index;
  void *values;
} own_rows;

static inline own_rows own_rows_of(const starsolve_matrix *matrix) {
  const size_t most = (size_t)matrix->nnz + 1;
  const own_rows own = {calloc((size_t)matrix->rows.own + 1, 4), calloc(most, 4), calloc(most, 16)};
  MUST(starsolve_matrix_get_csr(matrix, 0, own.start, own.index, own.values));
  return own;
}

static inline void own_rows_free(own_rows own) {
  free(own.start), free(own.index), free(own.values);
}

static inline dense dense_of(const starsolve_matrix *matrix) {
  const dense whole = zeros(matrix->rows.total, matrix->columns.total);
  const own_rows own = own_rows_of(matrix);
  for (int64_t i = 0; i < matrix->rows.own; i++)
    for (int32_t p = own.start[i]; p < own.start[i + 1]; p++)
      AT(whole, matrix->rows.first + i, own.index[p]) = load(matrix->scalar, own.values, p);
  own_rows_free(own);
  return summed(whole);
}

static inline dense modes_of(const starsolve_matrix *matrix) {
  const dense whole = zeros(matrix->rows.total, matrix->modes.count);
  for (int64_t k = 0; k < matrix->rows.own * whole.columns; k++)
    AT(whole, matrix->rows.first + k % matrix->rows.own, k / matrix->rows.own) =
        load(matrix->scalar, matrix->modes.values, k);
  return summed(whole);
}

static inline dense times(dense a, dense b) {
  const dense product = zeros(a.rows, b.columns);
  for (int64_t i = 0; i < a.rows; i++)
    for (int64_t k = 0; k < a.columns; k++)
      for (int64_t j = 0; AT(a, i, k) != 0 && j < b.columns; j++)
        AT(product, i, j) += AT(a, i, k) * AT(b, k, j);
  return product;
}

static inline void test_identities(starsolve_context *context, box shape, const char *name) {
  const double tolerance = is_single(shape.scalar) ? 2e-4 : 1e-11;
  starsolve_matrix *matrix = box_matrix(context, &shape);
  ss_coarsening step;
  box_give_modes(context, &shape, matrix);
  MUST(ss_amg_coarsen(matrix, matrix->modes, 0.26, 2, &step));
  const dense a = dense_of(matrix), p = dense_of(step.prolongation), r = dense_of(step.restriction);
  const dense coarse = dense_of(step.coarse), modes = modes_of(matrix),
              coarse_modes = modes_of(step.coarse);
  const dense ap = times(a, p), rap = times(r, ap), images = times(a, modes),
              fitted = times(p, coarse_modes);
  bool adjoint = true, galerkin = coarse.rows < a.rows / 2, reproduces = true, spares_fixed = true;
  int64_t annihilated = 0;
  for (int64_t j = 0; j < coarse.rows; j++) {
    bool unused = true;
    for (int64_t i = 0; i < a.rows; i++) {
      adjoint &= AT(r, j, i) == conj(AT(p, i, j));
      unused &= AT(p, i, j) == 0;
    }
    for (int64_t i = 0; i < coarse.rows; i++)
      galerkin &= cabs(AT(coarse, i, j) - AT(rap, i, j) - (unused && i == j)) <= tolerance;
  }
  for (int64_t i = 0; i < a.rows; i++) {
    int at[3];
    box_place(&shape, (int)i / shape.components, at);
    const bool fixed = box_is_fixed(&shape, at, (int)i % shape.components);
    for (int64_t j = 0; fixed && j < p.columns; j++)
      spares_fixed &= AT(p, i, j) == 0;
    for (int64_t c = 0; !fixed && c < modes.columns; c++) {
      const bool vanishes = cabs(AT(images, i, c)) <= tolerance / 4;
      annihilated += vanishes;
      reproduces &= !vanishes || cabs(AT(fitted, i, c) - AT(modes, i, c)) <= tolerance;
    }
  }
  const int64_t expected = a.rows * modes.columns / (shape.floats ? 1 : 3);
  all_ok(adjoint && galerkin, "%s, %s: R is P^H, and the next level is R A P", name,
         ss_scalar_name(shape.scalar));
  all_ok(reproduces && spares_fixed && annihilated >= expected,
         "%s, %s: P reproduces the modes where A annihilates them, and is zero in fixed rows", name,
         ss_scalar_name(shape.scalar));
  const dense all[] = {a, p, r, coarse, modes, coarse_modes, ap, rap, images, fitted};
  for (size_t k = 0; k < sizeof all / sizeof all[0]; k++)
    free(all[k].values);
  starsolve_matrix_destroy(step.prolongation);
  starsolve_matrix_destroy(step.restriction);
  starsolve_matrix_destroy(step.coarse);
  starsolve_matrix_destroy(matrix);
}

#endif
