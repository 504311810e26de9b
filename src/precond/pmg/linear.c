/* The assembled level of degree 1: Cholesky while that is cheap beside the finest level, and
 * otherwise a few cycles of algebraic multigrid. */

#include "src/base/memory.h"
#include "src/precond/amg/amg.h"
#include "src/precond/multigrid/coarse.h"
#include "src/precond/pmg/parts.h"

#include <math.h>

const ss_option ss_pmg_coarse_option = {"pmg_coarse", "auto|cholesky|amg", "auto",
                                        "how precond=pmg solves on the level of degree 1",
                                        .before = NULL};
enum { COARSE_AUTO, COARSE_CHOLESKY };

/* Below other levels, one cycle would be the weakest part of theirs. */
enum { AMG_STEPS = 3 };

typedef struct {
  ss_map map;
  starsolve_matrix *matrix;
  ss_map *product, *inverse;
  int32_t steps;
  ss_column residual, correction; /* for more than one step */
} linear;

/* Step k adds M (b - A x) over the k-th root of Chebyshev's polynomial for [lower, 1], where most
 * eigenvalues of M A lie, and none above. So the steps are one positive definite map. */
static double weight_of(int32_t step, int32_t steps) {
  const double lower = 0.3, angle = acos(-1) * (step + 0.5) / steps;
  return 2 / (1 + lower + (1 - lower) * cos(angle));
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *b, const ss_column *x,
                              const ss_span *dots) {
  const linear *self = (const linear *)map;
  (void)dots;
  SS_CHECK(self->inverse->apply(self->inverse, queue, b, x, NULL));
  for (int32_t k = 1; k < self->steps; k++) {
    const double pending = k == 1 ? weight_of(0, self->steps) : 1; /* a factor of x */
    SS_CHECK(self->product->apply(self->product, queue, x, &self->residual, NULL));
    SS_CHECK(ss_level_axpby(queue, 1, b, -pending, &self->residual));
    SS_CHECK(self->inverse->apply(self->inverse, queue, &self->residual, &self->correction, NULL));
    SS_CHECK(ss_level_axpby(queue, weight_of(k, self->steps), &self->correction, pending, x));
  }
  return STARSOLVE_SUCCESS;
}

static void close_linear(ss_map *map) {
  linear *self = (linear *)map;
  ss_column_destroy(&self->residual);
  ss_column_destroy(&self->correction);
  ss_map_close(self->inverse);
  ss_map_close(self->product);
  starsolve_matrix_destroy(self->matrix);
  ss_free(self);
}

/* The entries of the factor, as nested dissection leaves them on a square or a cube. */
static double factor_entries(const ss_discretization *discretization, int64_t rows) {
  const double nodes = (double)rows / discretization->components;
  return discretization->components * (double)rows *
         (discretization->dimension == 3 ? 9 * cbrt(nodes) : 3.5 * log2(nodes + 1));
}

/* One rank solves with the factor while the others wait. So it should be no more than that rank's
 * part of the finest level, or small in any case. */
static bool prefers_cholesky(const ss_precond_request *request,
                             const ss_discretization *discretization, int64_t rows) {
  const starsolve_matrix *fine = request->matrix;
  const double small = 2e6, share = (double)fine->rows.total / fine->context->ranks;
  const double coarse = ss_option_value(request->options, &ss_pmg_coarse_option);
  if (coarse != COARSE_AUTO)
    return coarse == COARSE_CHOLESKY;
  return factor_entries(discretization, rows) <= fmax(small, share);
}

static starsolve_status open_parts(const ss_precond_request *request,
                                   const ss_discretization *discretization, ss_precond_stats *stats,
                                   linear *self) {
  starsolve_context *context = request->matrix->context;
  ss_precond_request own = {self->matrix, NULL, request->options, request->queue, .definite = true};
  if (prefers_cholesky(request, discretization, self->matrix->rows.total)) {
    self->steps = 1;
    stats->levels = stats->grid_complexity = 1;
    stats->coarsest_rows = (double)self->matrix->rows.total;
    return ss_coarsest_open(&own, &self->inverse);
  }
  const ss_map_use use = {SS_PLAIN, request->queue.place, request->map->rows.blocks, 1};
  SS_CHECK(self->matrix->kind->open(self->matrix, use, &self->product));
  own.map = self->product;
  SS_CHECK(ss_amg_open(&own, stats, &self->inverse));
  self->steps = stats->levels > 1 && discretization->degree > 1 ? AMG_STEPS : 1;
  if (self->steps == 1)
    return STARSOLVE_SUCCESS;
  self->residual = ss_column_create(context->pool, STARSOLVE_F64, &self->product->rows);
  self->correction = ss_column_create(context->pool, STARSOLVE_F64, &self->product->rows);
  return ss_map_recut(context, &self->product->rows, &self->inverse);
}

starsolve_status ss_pmg_open_linear(const ss_precond_request *request,
                                    const ss_discretization *discretization,
                                    starsolve_matrix *matrix, ss_precond_stats *stats,
                                    ss_map **map) {
  const ss_map start = {.apply = apply, .close = close_linear};
  SS_CHECK(ss_precond_create_map(request->matrix->context, &request->map->rows, sizeof(linear),
                                 start, map));
  linear *self = (linear *)*map;
  self->matrix = ss_matrix_retain(matrix);
  SS_CHECK(open_parts(request, discretization, stats, self));
  self->map.rows = self->map.columns = self->inverse->rows;
  return STARSOLVE_SUCCESS;
}
