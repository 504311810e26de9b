/* The multigrid V-cycle, with Chebyshev smoothing. On each level, from x = 0:
 *   smooth A x = b;  coarse b = R (b - A x);  solve the next level for coarse x;
 *   x = x + P coarse x;  smooth A x = b again. */
#include "src/precond/multigrid/cycle.h"

#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/precond/spectrum.h"

#include <math.h>

static starsolve_status open_map(const starsolve_matrix *matrix, ss_place place, int32_t blocks,
                                 ss_map **map) {
  return matrix->kind->open(matrix, (ss_map_use){SS_PLAIN, place, blocks, 1}, map);
}

starsolve_status ss_level_smooth(ss_precond_request request, int32_t blocks, int32_t degree,
                                 double fraction, ss_level *level) {
  double largest = 0;
  SS_CHECK(open_map(request.matrix, request.queue.place, blocks, &level->maps[SS_LEVEL_A]));
  level->pool = ss_precond_pool(&request, true);
  request.map = level->maps[SS_LEVEL_A];
  request.definite = !request.is_general;
  SS_CHECK(ss_precond_inverse_diagonal(&request, &level->scale));
  SS_CHECK(ss_spectrum_estimate(&request, &level->scale, &largest));
  largest = largest == 0 ? 1 : SS_SPECTRUM_MARGIN * fabs(largest);
  level->smoother =
      ss_chebyshev_create(&request, &level->scale, fraction * largest, largest, degree);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_level_join(ss_place place, int32_t blocks, ss_level *level) {
  ss_pool *pool = level->pool;
  for (int32_t part = SS_LEVEL_P; part <= SS_LEVEL_R; part++)
    SS_CHECK(open_map(level->matrices[part], place, blocks, &level->maps[part]));
  level->coarse_b = ss_column_create(pool, level->scale.scalar, &level->maps[SS_LEVEL_R]->rows);
  level->coarse_x = ss_column_create(pool, level->scale.scalar, &level->maps[SS_LEVEL_R]->rows);
  return STARSOLVE_SUCCESS;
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
  ss_map *matrix = level->maps[SS_LEVEL_A], *restriction = level->maps[SS_LEVEL_R];
  SS_CHECK(matrix->apply(matrix, queue, x, residual, NULL));
  SS_CHECK(ss_level_axpby(queue, 1, b, -1, residual));
  return restriction->apply(restriction, queue, residual, &level->coarse_b, NULL);
}

/* x = x + P coarse x. */
static starsolve_status correct(const ss_level *level, ss_queue queue, const ss_column *x) {
  const ss_column *correction = &level->smoother.product;
  ss_map *prolongation = level->maps[SS_LEVEL_P];
  SS_CHECK(prolongation->apply(prolongation, queue, &level->coarse_x, correction, NULL));
  return ss_level_axpby(queue, 1, correction, 1, x);
}

typedef struct {
  const ss_column *b, *x;
} system_of;

/* Level l works on the columns of the one above it. */
static system_of system_at(const ss_level *levels, int32_t l, system_of finest) {
  return l == 0 ? finest : (system_of){&levels[l - 1].coarse_b, &levels[l - 1].coarse_x};
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *b, const ss_column *x,
                              const ss_span *dots) {
  const ss_hierarchy *self = (const ss_hierarchy *)map;
  const ss_level *levels = self->levels;
  ss_map *coarsest = self->coarsest;
  const int32_t count = self->count, joined = coarsest ? count : count - 1;
  const system_of finest = {b, x}, last = system_at(levels, count, finest);
  (void)dots;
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

static void close_hierarchy(ss_map *map) {
  ss_hierarchy *self = (ss_hierarchy *)map;
  ss_map_close(self->coarsest);
  for (ss_level *level = self->levels; level < self->levels + SS_MOST_LEVELS; level++) {
    ss_column *columns[] = {&level->smoother.product, &level->smoother.other, &level->scale,
                            &level->coarse_b, &level->coarse_x};
    for (int32_t k = 0; k < SS_LENGTH(columns); k++)
      ss_column_destroy(columns[k]);
    for (int32_t part = 0; part < SS_LEVEL_PARTS; part++) {
      ss_map_close(level->maps[part]);
      starsolve_matrix_destroy(level->matrices[part]);
    }
  }
  ss_free(self);
}

starsolve_status ss_hierarchy_create(const starsolve_context *context, const ss_cut *cut,
                                     ss_map **map) {
  const ss_map start = {.apply = apply, .close = close_hierarchy};
  return ss_precond_create_map(context, cut, sizeof(ss_hierarchy), start, map);
}
