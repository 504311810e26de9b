/* Multiplicative Schwarz with one subdomain, which is solved exactly before and after a cycle M of
 * the whole domain, as in Chen and Wells's multigrid for regions of poor cells. With
 * B = R' inverse(R A R') R, the error is multiplied by (I - B A) (I - M A) (I - B A), which keeps
 * the map symmetric and positive definite. */
#include "src/base/memory.h"
#include "src/precond/multigrid/coarse.h"
#include "src/precond/pmg/parts.h"

typedef struct {
  ss_map map;
  ss_map *matrix; /* borrowed */
  ss_map *cycle, *restriction, *inverse, *extension;
  ss_subdomain subdomain;
  ss_column residual, correction, inner_b, inner_x;
} schwarz;

/* x = B b. */
static starsolve_status solve_inside(const schwarz *self, ss_queue queue, const ss_column *b,
                                     const ss_column *x) {
  SS_CHECK(self->restriction->apply(self->restriction, queue, b, &self->inner_b, NULL));
  SS_CHECK(self->inverse->apply(self->inverse, queue, &self->inner_b, &self->inner_x, NULL));
  return self->extension->apply(self->extension, queue, &self->inner_x, x, NULL);
}

static starsolve_status find_residual(const schwarz *self, ss_queue queue, const ss_column *b,
                                      const ss_column *x) {
  SS_CHECK(self->matrix->apply(self->matrix, queue, x, &self->residual, NULL));
  return ss_level_axpby(queue, 1, b, -1, &self->residual);
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *b, const ss_column *x,
                              const ss_span *dots) {
  const schwarz *self = (const schwarz *)map;
  (void)dots;
  SS_CHECK(solve_inside(self, queue, b, x));
  SS_CHECK(find_residual(self, queue, b, x));
  SS_CHECK(self->cycle->apply(self->cycle, queue, &self->residual, &self->correction, NULL));
  SS_CHECK(ss_level_axpby(queue, 1, &self->correction, 1, x));
  SS_CHECK(find_residual(self, queue, b, x));
  SS_CHECK(solve_inside(self, queue, &self->residual, &self->correction));
  return ss_level_axpby(queue, 1, &self->correction, 1, x);
}

static void destroy_matrices(const ss_subdomain *subdomain) {
  starsolve_matrix_destroy(subdomain->matrix);
  starsolve_matrix_destroy(subdomain->restriction);
  starsolve_matrix_destroy(subdomain->extension);
}

static void close_schwarz(ss_map *map) {
  schwarz *self = (schwarz *)map;
  ss_column *columns[] = {&self->residual, &self->correction, &self->inner_b, &self->inner_x};
  ss_map *maps[] = {self->cycle, self->restriction, self->inverse, self->extension};
  for (int32_t k = 0; k < SS_LENGTH(columns); k++)
    ss_column_destroy(columns[k]);
  for (int32_t k = 0; k < SS_LENGTH(maps); k++)
    ss_map_close(maps[k]);
  destroy_matrices(&self->subdomain);
  ss_free(self);
}

static starsolve_status open_parts(const ss_precond_request *request, schwarz *self) {
  const ss_map_use use = {SS_PLAIN, request->queue.place, request->map->rows.blocks, 1};
  ss_subdomain *subdomain = &self->subdomain;
  ss_pool *pool = request->matrix->context->pool;
  SS_CHECK(subdomain->restriction->kind->open(subdomain->restriction, use, &self->restriction));
  SS_CHECK(subdomain->extension->kind->open(subdomain->extension, use, &self->extension));
  const ss_precond_request inner = {subdomain->matrix, self->restriction, request->options,
                                    request->queue, .definite = true};
  SS_CHECK(ss_coarsest_open(&inner, &self->inverse));
  starsolve_matrix_destroy(subdomain->matrix);
  subdomain->matrix = NULL;
  self->residual = ss_column_create(pool, STARSOLVE_F64, &self->map.rows);
  self->correction = ss_column_create(pool, STARSOLVE_F64, &self->map.rows);
  self->inner_b = ss_column_create(pool, STARSOLVE_F64, &self->restriction->rows);
  self->inner_x = ss_column_create(pool, STARSOLVE_F64, &self->restriction->rows);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_pmg_add_subdomain(const ss_precond_request *request,
                                      ss_discretization *discretization, ss_map **map) {
  const ss_map start = {.apply = apply, .close = close_schwarz};
  ss_subdomain subdomain = {0};
  ss_map *made = NULL;
  starsolve_status status =
      ss_discretization_subdomain(discretization, request->queue.place, &subdomain);
  if (!status && subdomain.matrix)
    status = ss_precond_create_map(request->matrix->context, &request->map->rows, sizeof(schwarz),
                                   start, &made);
  if (!made) {
    destroy_matrices(&subdomain);
    return status;
  }
  schwarz *self = (schwarz *)made;
  self->matrix = request->map;
  self->subdomain = subdomain;
  self->cycle = *map;
  *map = made;
  return open_parts(request, self);
}
