/* Template: the CPU kernel of residual. */
#include "codelets/common/residual_cpu.h"

#define RUN (IS_SINGLE ? 64 : SS_LONG_ROW)
#define WIDE_SCALAR (IS_COMPLEX ? STARSOLVE_C64 : STARSOLVE_F64)

/* The tile in double precision: itself, or its `copy`. */
static ss_tile Typed(widened)(ss_tile tile, WIDE *copy) {
  if (!IS_SINGLE)
    return tile;
  for (int64_t j = 0; j < tile.columns; j++)
    for (int64_t i = 0; i < tile.rows; i++)
      copy[i + j * tile.rows] = ((const T *)tile.values)[i + j * tile.stride];
  return ss_tile_packed(WIDE_SCALAR, tile.rows, tile.columns, copy);
}

/* sums = A x, packed, with A in the given form. */
static void Typed(sum_runs)(ss_tile_form form, ss_tile a, ss_tile x, WIDE *sums) {
  const int32_t rows = form ? a.columns : a.rows;
  WIDE a_copy[IS_SINGLE ? PART_ROWS * RUN : 1], x_copy[IS_SINGLE ? RUN * PART_VECTORS : 1];
  WIDE run[PART_ROWS * PART_VECTORS];
  memset(sums, 0, sizeof *sums * (size_t)(rows * x.columns));
  for (int32_t first = 0; first < x.rows; first += RUN) {
    const ss_tile part = (form ? ss_tile_rows : ss_tile_columns)(a, first, RUN);
    const ss_tile_product product = {.a_form = form,
                                     .alpha = 1,
                                     .a = Typed(widened)(part, a_copy),
                                     .b = Typed(widened)(ss_tile_rows(x, first, RUN), x_copy),
                                     .c = ss_tile_packed(WIDE_SCALAR, rows, x.columns, run)};
    ss_tile_kernels_for(NULL, WIDE_SCALAR)->multiply(NULL, product);
    for (int32_t k = 0; k < rows * x.columns; k++)
      sums[k] += run[k];
  }
}

static ss_tile Typed(magnitudes)(ss_tile tile, double *copy) {
  for (int64_t j = 0; j < tile.columns; j++)
    for (int64_t i = 0; i < tile.rows; i++)
      copy[i + j * tile.rows] = Typed(modulus)(((const T *)tile.values)[i + j * tile.stride]);
  return ss_tile_packed(STARSOLVE_F64, tile.rows, tile.columns, copy);
}

/* Adds to `products` the terms of |A| |x| in the columns from `first` on, TERMS_AT_ONCE of them. */
static void Typed(add_terms)(ss_tile_form form, ss_tile a, ss_tile x, int32_t first,
                             ss_tile products) {
  double a_sizes[PART_ROWS * TERMS_AT_ONCE], x_sizes[TERMS_AT_ONCE * PART_VECTORS];
  const ss_tile part = (form ? ss_tile_rows : ss_tile_columns)(a, first, TERMS_AT_ONCE);
  const ss_tile_product product = {
      .a_form = form ? SS_AS_TRANSPOSE : SS_AS_IS,
      .alpha = 1,
      .beta = 1,
      .a = Typed(magnitudes)(part, a_sizes),
      .b = Typed(magnitudes)(ss_tile_rows(x, first, TERMS_AT_ONCE), x_sizes),
      .c = products};
  ss_tile_kernels_for(NULL, STARSOLVE_F64)->multiply(NULL, product);
}

static void Typed(residual_part)(void *argument, int32_t part) {
  const residual_call *call = argument;
  const starsolve_scalar scalar = call->task.shape.scalar;
  const ss_residual_job job = call->task.job;
  const int32_t n = call->task.shape.rows, top = part % call->parts_down * PART_ROWS;
  const int32_t first = part / call->parts_down * PART_VECTORS;
  const int32_t rows = SS_MIN(PART_ROWS, n - top), runs = (n - 1) / TERMS_AT_ONCE + 1;
  const ss_tile_form form = call->task.form;
  const ss_tile a = (form ? ss_tile_columns : ss_tile_rows)(
      ss_tile_packed(scalar, n, n, call->buffers[0]), top, rows);
  const ss_tile x = ss_tile_columns(
      ss_tile_packed(scalar, n, (int32_t)job.vectors, call->buffers[1]), first, PART_VECTORS);
  const T *b = (const T *)call->buffers[2] + top + (int64_t)first * n;
  T *r = (T *)call->buffers[3] + top + (int64_t)first * n;
  const int32_t count = rows * x.columns;
  WIDE sums[PART_ROWS * PART_VECTORS];
  double products[PART_ROWS * PART_VECTORS], needed[PART_ROWS * PART_VECTORS];
  Typed(sum_runs)(form, a, x, sums);
  for (int64_t c = 0, k = 0; c < x.columns; c++)
    for (int32_t i = 0; i < rows; i++, k++) {
      sums[k] = b[i + c * n] - sums[k];
      needed[k] = job.perturbs
                      ? INFINITY
                      : Typed(modulus)(sums[k]) / job.enough - Typed(modulus)(b[i + c * n]);
      products[k] = 0;
    }
  /* From the diagonal on, where the large terms tend to be. Entries before `settled` have enough.
   */
  for (int32_t run = 0, settled = 0; run < runs && settled < count; run++) {
    Typed(add_terms)(form, a, x, (top / TERMS_AT_ONCE + run) % runs * TERMS_AT_ONCE,
                     ss_tile_packed(STARSOLVE_F64, rows, x.columns, products));
    while (settled < count && products[settled] >= needed[settled])
      settled++;
  }
  for (int64_t c = 0, k = 0; c < x.columns; c++) {
    ss_residual_norms *norms = (ss_residual_norms *)call->buffers[4] + first + c, found = {0};
    const ss_residual_limits limits = ss_residual_limits_of(IS_SINGLE, n, norms->solution);
    for (int32_t i = 0; i < rows; i++, k++) {
      const ss_residual_row row = {Typed(modulus)(sums[k]), Typed(modulus)(b[i + c * n]),
                                   products[k], ((const double *)call->buffers[5])[top + i]};
      r[i + c * n] = job.perturbs ? Typed(with_sign_of)(b[i + c * n], limits.epsilon * row.products)
                                  : (T)sums[k];
      ss_residual_add_row(&found, row, limits);
    }
    ss_raise_norms(norms, found);
  }
}

static void Typed(residual)(residual_call *call) {
  const int32_t vectors = (int32_t)call->task.job.vectors;
  Typed(begin_norms)(call->task.shape.rows, vectors, call->buffers[1], call->buffers[4]);
  ss_parallel_for(call->parts_down * ((vectors - 1) / PART_VECTORS + 1), Typed(residual_part),
                  call);
}

#undef RUN
#undef WIDE_SCALAR
