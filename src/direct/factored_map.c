/* A Cholesky factorization as a map that owns its solver: multigrid's coarsest level. */
#include "src/base/memory.h"
#include "src/krylov/iterative.h"

typedef struct {
  ss_map map;
  starsolve_solver *solver;
  ss_map *inverse;
} factored;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  ss_map *inverse = ((factored *)map)->inverse;
  return inverse->apply(inverse, queue, x, y, dots);
}

static void close_factored(ss_map *map) {
  factored *self = (factored *)map;
  ss_map_close(self->inverse);
  starsolve_solver_destroy(self->solver);
  ss_free(self);
}

starsolve_status ss_factored_map_open(starsolve_matrix *matrix, const ss_options *options,
                                      ss_place place, ss_map **map) {
  ss_options direct = *options;
  direct.method = SS_METHOD_CHOLESKY;
  direct.precision = SS_PRECISION_FULL;
  direct.blocks = SS_AUTO;
  if (place != SS_ON_ANY)
    direct.device = place == SS_ON_CUDA ? SS_DEVICE_CUDA : SS_DEVICE_CPU;
  starsolve_status status = STARSOLVE_SUCCESS;
  factored *self = NULL;
  *map = NULL;
  SS_CHECK(SS_NEW_ZEROED(self, 1));
  SS_TRY(ss_solver_create(matrix, &direct, &self->solver));
  SS_TRY(ss_sparse_engine.factor(self->solver));
  SS_TRY(ss_sparse_engine.open_inverse(self->solver, &self->inverse));
  self->map = (ss_map){.apply = apply,
                       .close = close_factored,
                       .rows = self->inverse->rows,
                       .columns = self->inverse->columns};
  *map = &self->map;
done:
  if (status)
    close_factored(&self->map);
  return status;
}
