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

static inline dense modes_of(const starsolve_matrix *matrix, int64_t count, const void *values) {
  const dense whole = zeros(matrix->rows.total, count);
  for (int64_t k = 0; k < matrix->rows.own * whole.columns; k++)
    AT(whole, matrix->rows.first + k % matrix->rows.own, k / matrix->rows.own) =
        load(matrix->scalar, values, k);
  return summed(whole);
}

/* Returns whether the step was made anew. */
static inline bool coarsen_on(ss_place place, starsolve_matrix *matrix, ss_coarsening *step) {
  const ss_modes modes = matrix->modes;
  const int64_t bytes = modes.count * matrix->rows.own * ss_scalar_size(matrix->scalar);
  const ss_fine_level fine = {
      matrix,
      {{&matrix->context->sequence, place, 0, 0},
       matrix->context->pool,
       matrix->context->pool,
       NULL},
      SS_AMG_POSITIVE,
      SS_MAX(modes.point_size, 1),
      SS_MAX(modes.count, 1),
      modes.values ? ss_slab_create(matrix->context->pool, bytes, modes.values) : NULL,
      0.26,
      2,
      INT32_MAX};
  bool is_new = false;
  MUST(ss_amg_coarsen(&fine, step, &is_new));
  ss_slab_destroy(fine.modes);
  return is_new;
}

static inline dense times(dense a, dense b) {
  const dense product = zeros(a.rows, b.columns);
  for (int64_t i = 0; i < a.rows; i++)
    for (int64_t k = 0; k < a.columns; k++)
      for (int64_t j = 0; AT(a, i, k) != 0 && j < b.columns; j++)
        AT(product, i, j) += AT(a, i, k) * AT(b, k, j);
  return product;
}

static inline void test_identities(starsolve_context *context, ss_place place, box shape,
                                   const char *name) {
  const double tolerance = is_single(shape.scalar) ? 2e-4 : 1e-11;
  starsolve_matrix *matrix = box_matrix(context, &shape);
  ss_coarsening step = {0};
  box_give_modes(context, &shape, matrix);
  coarsen_on(place, matrix, &step);
  const dense a = dense_of(matrix), p = dense_of(step.matrices[SS_STEP_P]),
              r = dense_of(step.matrices[SS_STEP_R]);
  const dense coarse = dense_of(step.matrices[SS_STEP_COARSE]),
              modes = modes_of(matrix, matrix->modes.count, matrix->modes.values),
              coarse_modes = modes_of(step.matrices[SS_STEP_COARSE], modes.columns,
                                      ss_slab_acquire(step.coarse_modes.slab, STARPU_R));
  ss_slab_release(step.coarse_modes.slab);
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
  ss_coarsening_free(&step);
  starsolve_matrix_destroy(matrix);
}

#endif
