/* The multigrid V-cycle, with Chebyshev smoothing. On each level, from x = 0:
 *   smooth A x = b;  coarse b = R (b - A x);  solve the next level for coarse x;
 *   x = x + P coarse x;  smooth A x = b again. */
#include "src/precond/multigrid/cycle.h"

#include "codelets/vector/vector.h"
#include "src/precond/spectrum.h"

#include <math.h>

starsolve_status ss_level_smooth(const ss_precond_request *request, int32_t degree, double fraction,
                                 double largest, ss_level *level) {

  ss_precond_request definite = *request;
  definite.definite = true;
  SS_CHECK(ss_precond_inverse_diagonal(&definite, &level->scale));
  if (!(largest > 0)) {
    SS_CHECK(ss_spectrum_estimate(&definite, &level->scale, &largest));
    largest = largest == 0 ? 1 : SS_SPECTRUM_MARGIN * fabs(largest);
  }
  level->smoother =
      ss_chebyshev_create(request, &level->scale, fraction * largest, largest, degree);
  return STARSOLVE_SUCCESS;
}

void ss_level_join(ss_level *level, ss_pool *pool, ss_map *prolongation, ss_map *restriction) {
  level->prolongation = prolongation;
  level->restriction = restriction;
  level->coarse_b = ss_column_create(pool, level->scale.scalar, &restriction->rows);
  level->coarse_x = ss_column_create(pool, level->scale.scalar, &restriction->rows);
}

void ss_level_free(ss_level *level) {
  ss_column *columns[] = {&level->smoother.product, &level->smoother.other, &level->scale,
                          &level->coarse_b, &level->coarse_x};
  for (size_t k = 0; k < sizeof columns / sizeof columns[0]; k++)
    ss_column_destroy(columns[k]);
}

starsolve_status ss_level_axpby(ss_queue queue, double a, const ss_column *x, double b,
                                const ss_column *y) {
  for (int32_t k = 0; k < y->cut.blocks; k++)
    SS_CHECK(ss_span_axpby_submit(ss_queue_for(queue, k), y->scalar, ss_cut_rows(&y->cut, k),
                                  (ss_number){a, 0}, x->spans[k], (ss_number){b, 0}, y->spans[k]));
  return STARSOLVE_SUCCESS;
}

/* coarse b = R (b - A x). */
static starsolve_status restrict_residual(const ss_level *level, ss_queue queue, const ss_column *b,
                                          const ss_column *x) {
  const ss_column *residual = &level->smoother.product;
  ss_map *matrix = level->smoother.matrix;
  SS_CHECK(matrix->apply(matrix, queue, x, residual, NULL));
  SS_CHECK(ss_level_axpby(queue, 1, b, -1, residual));
  return level->restriction->apply(level->restriction, queue, residual, &level->coarse_b, NULL);
}

/* x = x + P coarse x. */
static starsolve_status correct(const ss_level *level, ss_queue queue, const ss_column *x) {
  const ss_column *correction = &level->smoother.product;
  SS_CHECK(
      level->prolongation->apply(level->prolongation, queue, &level->coarse_x, correction, NULL));
  return ss_level_axpby(queue, 1, correction, 1, x);
}

typedef struct {
  const ss_column *b, *x;
} system_of;

/* Level l works on the columns of the one above it. */
static system_of system_at(const ss_level *levels, int32_t l, system_of finest) {
  return l == 0 ? finest : (system_of){&levels[l - 1].coarse_b, &levels[l - 1].coarse_x};
}

starsolve_status ss_cycle_submit(const ss_level *levels, int32_t count, ss_map *coarsest,
                                 ss_queue queue, const ss_column *b, const ss_column *x) {
  const int32_t joined = coarsest ? count : count - 1;
  const system_of finest = {b, x}, last = system_at(levels, count, finest);
  for (int32_t l = 0; l < count; l++) { /* pre-smoothing and restriction */
    const system_of on = system_at(levels, l, finest);
    SS_CHECK(ss_chebyshev_submit(&levels[l].smoother, queue, on.b, on.x, true));
    if (l < joined)
      SS_CHECK(restrict_residual(&levels[l], queue, on.b, on.x));
  }
  if (coarsest)
    SS_CHECK(coarsest->apply(coarsest, queue, last.b, last.x, NULL));
  for (int32_t l = count - 1; l >= 0; l--) { /* prolongation and post-smoothing */
    const system_of on = system_at(levels, l, finest);
    if (l < joined)
      SS_CHECK(correct(&levels[l], queue, on.x));
    SS_CHECK(ss_chebyshev_submit(&levels[l].smoother, queue, on.b, on.x, false));
  }
  return STARSOLVE_SUCCESS;
}
