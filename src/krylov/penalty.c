/* The residual measured against the load on the ordinary rows. A penalty row is one that is far
 * larger than the lower quartile. Its entry of b is no measure of the forces in the system, so row
 * i has the tolerance
 *
 *     t(i) = max(rtol |load|, 4 epsilon sqrt(m) (|A| |x| + |b|)(i)).
 *
 * The load is the right-hand side that the ordinary rows have once the penalty rows' unknowns are
 * eliminated. The second term is the row's rounding error, as in Oettli and Prager's backward
 * error, and m counts the rows of its kind, whose errors add up in a 2-norm. Nothing more can be
 * excused: in a penalty that ties two unknowns, their own equation is only in the last digits. */
#include "src/krylov/penalty.h"

#include "codelets/amg/amg.h"
#include "codelets/precond/precond.h"
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/krylov/method.h"

#include <float.h>
#include <math.h>

enum { LEAST_RATIO = 64, EXPONENTS = DBL_MAX_EXP - DBL_MIN_EXP + 1 };

/* Rounded down to a power of two. Rows with no size do not count. */
static double lower_quartile(const starsolve_context *context, int64_t rows, const double *sizes) {
  int64_t counts[EXPONENTS] = {0}, total = 0;
  for (int64_t i = 0; i < rows; i++)
    if (isnormal(sizes[i]))
      counts[ilogb(sizes[i]) + 1 - DBL_MIN_EXP]++;
  ss_ranks_all_reduce_integers(context, SS_REDUCE_SUM, counts, EXPONENTS);
  for (int32_t k = 0; k < EXPONENTS; k++)
    total += counts[k];
  int32_t k = 0;
  for (int64_t below = counts[0]; 4 * below < total; below += counts[k])
    k++;
  return ldexp(DBL_MIN, k);
}

/* The sizes come to the host only if they are far apart. */
starsolve_status ss_size_range_find(const ss_precond_request *request, ss_slab sizes,
                                    ss_size_range *range) {
  const starsolve_context *context = request->matrix->context;
  const ss_layout rows = request->matrix->rows;
  uint64_t bits[2] = {0, 0};
  double ends[2];
  ss_slab found = ss_slab_create(ss_precond_pool(request, false), sizeof bits, bits);
  const starsolve_status status =
      ss_precond_wait(request, ss_extremes_submit(request->queue, (int32_t)rows.own, sizes, found));
  ss_slab_acquire(found, STARPU_R);
  memcpy(ends, (const uint64_t[]){bits[0], ~bits[1]}, sizeof ends);
  ss_slab_release(found);
  ss_slab_destroy(found);
  SS_CHECK(status);
  ends[1] = rows.own > 0 ? -ends[1] : -INFINITY;
  ss_ranks_all_reduce(context, SS_REDUCE_MAX, ends, SS_LENGTH(ends));
  *range = (ss_size_range){.rows = rows};
  if (!(ends[0] > LEAST_RATIO * -ends[1]))
    return STARSOLVE_SUCCESS;
  const double quartile = lower_quartile(context, rows.own, ss_slab_acquire(sizes, STARPU_R));
  ss_slab_release(sizes);
  *range = (ss_size_range){quartile, ends[0], rows};
  return STARSOLVE_SUCCESS;
}

/* A row above this size can cost the others half of rtol's digits. */
static double threshold_of(ss_size_range range, double rtol) {
  return range.quartile * fmax(LEAST_RATIO, 1 / sqrt(rtol));
}

bool ss_has_penalty_rows(ss_size_range range, double rtol) {
  return rtol > 0 && range.largest > threshold_of(range, rtol);
}

/* sums += |y|. */
static void add_magnitudes(ss_krylov *krylov, const ss_column *y, ss_slab sums) {
  for (int32_t b = 0; b < krylov->cut.blocks; b++) {
    const ss_krylov_block block = ss_step_block(krylov, b);
    ss_step_note(krylov,
                 ss_add_sizes_submit(&block, y->spans[b], ss_sizes_of(sums, &krylov->cut, b)));
  }
}

/* sums += |A (x .* weights)|, or |A (x ./ weights)|. A rank that has failed would send no messages,
 * so the ranks agree before the product. */
static starsolve_status add_product(ss_krylov *krylov, bool divides, ss_slab sums) {
  ss_step_apply_weights(krylov, divides, &krylov->x, &krylov->scratch);
  SS_CHECK(ss_krylov_wait(krylov));
  ss_step_multiply(krylov, &krylov->scratch, &krylov->weights, false);
  add_magnitudes(krylov, &krylov->weights, sums);
  return ss_krylov_wait(krylov);
}

/* loads += |b| + |A y|, where y = x ./ hypot(1, threshold / sizes) keeps the penalty rows' unknowns
 * and all but drops the others. */
static starsolve_status find_loads(ss_krylov *krylov, ss_penalty_test test, ss_slab loads) {
  add_magnitudes(krylov, test.b, loads);
  ss_step_set_weights(krylov, threshold_of(krylov->setup.size_range, test.rtol),
                      krylov->setup.row_sizes);
  return add_product(krylov, true, loads);
}

/* terms += about |A| |x| + |b|, from three products A (x .* z) with random z, as for the sizes. */
static starsolve_status find_terms(ss_krylov *krylov, const ss_column *right_side, ss_slab terms) {
  const ss_layout rows = krylov->setup.size_range.rows;
  add_magnitudes(krylov, right_side, terms);
  for (int32_t draw = 0; draw < 3; draw++) {
    ss_step_note(krylov, ss_seed_submit(krylov->setup.queue, draw * rows.total + rows.first, NULL,
                                        &krylov->weights));
    SS_CHECK(add_product(krylov, false, terms));
  }
  return STARSOLVE_SUCCESS;
}

typedef struct {
  double rows, load;
} ordinary_part;

/* The number of ordinary rows, and the 2-norm of their loads. `unit` keeps the squares in range. */
static ordinary_part sum_ordinary(const ss_krylov_setup *setup, const double *size,
                                  double threshold, ss_slab loads, double unit) {
  const double *load = ss_slab_acquire(loads, STARPU_R);
  double sums[] = {0, 0};
  for (int64_t i = 0; i < setup->size_range.rows.own; i++)
    if (size[i] <= threshold) {
      sums[0]++;
      sums[1] += load[i] / unit * (load[i] / unit);
    }
  ss_slab_release(loads);
  ss_ranks_all_reduce(setup->context, SS_REDUCE_SUM, sums, SS_LENGTH(sums));
  return (ordinary_part){sums[0], unit * sqrt(sums[1])};
}

/* Returns |r ./ t|, and replaces the terms by the sizes for the next cycle. No tolerance is below
 * DBL_EPSILON of the equilibrated test's, which bounds the weights. Ordinary rows with no load have
 * nothing that could be hidden. */
static double compare(const ss_krylov_setup *setup, ss_penalty_test test, ss_slab loads,
                      ss_slab residuals, ss_slab terms) {
  const ss_layout rows = setup->size_range.rows;
  const double epsilon = ss_scalar_is_single(setup->scalar) ? FLT_EPSILON : DBL_EPSILON;
  const double threshold = threshold_of(setup->size_range, test.rtol);
  const double *size = ss_slab_acquire(setup->row_sizes, STARPU_R);
  const ordinary_part ordinary =
      sum_ordinary(setup, size, threshold, loads, threshold * test.equilibrated);
  const double allowed = ordinary.load > 0 ? test.rtol * ordinary.load : INFINITY;
  const double rounding[] = {4 * epsilon * sqrt(ordinary.rows),
                             4 * epsilon * sqrt((double)rows.total - ordinary.rows)};
  const double *residual = ss_slab_acquire(residuals, STARPU_R);
  double *term = ss_slab_acquire(terms, STARPU_RW), squares = 0;
  for (int64_t i = 0; i < rows.own; i++) {
    const double tolerance = fmax(fmax(allowed, rounding[size[i] > threshold] * term[i]),
                                  DBL_EPSILON * test.equilibrated * size[i]);
    const double ratio = residual[i] / test.scale / tolerance;
    squares += ratio * ratio;
    term[i] = 1 / hypot(ss_row_weight(size[i]), test.equilibrated / tolerance);
  }
  ss_slab_release(terms);
  ss_slab_release(residuals);
  ss_slab_release(setup->row_sizes);
  ss_ranks_all_reduce(setup->context, SS_REDUCE_SUM, &squares, 1);
  return sqrt(squares);
}

starsolve_status ss_penalty_measure(ss_krylov *krylov, ss_penalty_test test, ss_slab sizes,
                                    double *excess) {
  const ss_krylov_setup *setup = &krylov->setup;
  const int64_t bytes = setup->size_range.rows.own * (int64_t)sizeof(double);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_slab loads = ss_slab_create(setup->context->pool, bytes, NULL);
  ss_slab residuals = ss_slab_create(setup->context->pool, bytes, NULL);
  const ss_slab sums[] = {loads, residuals, sizes};
  SS_TRY(ss_krylov_prepare_weighted(krylov));
  for (int32_t k = 0; k < SS_LENGTH(sums); k++)
    ss_step_note(krylov, ss_fill_submit(setup->queue, STARSOLVE_F64, setup->size_range.rows.own,
                                        (ss_number){0, 0}, sums[k]));
  SS_TRY(ss_krylov_wait(krylov));
  add_magnitudes(krylov, &krylov->r, residuals);
  SS_TRY(find_loads(krylov, test, loads));
  SS_TRY(find_terms(krylov, test.b, sizes));
  *excess = compare(setup, test, loads, residuals, sizes);
done:
  ss_slab_destroy(loads);
  ss_slab_destroy(residuals);
  return status;
}
