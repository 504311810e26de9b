/* A map seen in another precision, or in other blocks. */
#include "codelets/multigrid/cast.h"
#include "src/base/memory.h"
#include "src/precond/pmg/parts.h"

#include <string.h>

typedef struct {
  ss_map map;
  ss_map *inner;
  double scale;
  ss_column x, y;
} adapted;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const adapted *self = (const adapted *)map;
  (void)dots;
  SS_CHECK(ss_cast_submit(queue, self->scale, x, &self->x));
  SS_CHECK(self->inner->apply(self->inner, queue, &self->x, &self->y, NULL));
  return ss_cast_submit(queue, 1 / self->scale, &self->y, y);
}

static void close_adapted(ss_map *map) {
  adapted *self = (adapted *)map;
  ss_column_destroy(&self->x);
  ss_column_destroy(&self->y);
  ss_map_close(self->inner);
  ss_free(self);
}

static starsolve_status wrap(starsolve_context *context, bool needed, starsolve_scalar scalar,
                             double scale, const ss_cut *cut, ss_map **map) {
  adapted *self = NULL;
  const starsolve_status status =
      ss_ranks_agree(context, needed ? SS_NEW(self, 1) : STARSOLVE_SUCCESS);
  if (status || !needed) {
    ss_free(self);
    return status;
  }
  ss_map *inner = *map;
  *self = (adapted){.map = {.apply = apply, .close = close_adapted, .rows = *cut, .columns = *cut},
                    .inner = inner,
                    .scale = scale,
                    .x = ss_column_create(context->pool, scalar, &inner->columns),
                    .y = ss_column_create(context->pool, scalar, &inner->rows)};
  *map = &self->map;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_map_adapt(starsolve_context *context, starsolve_scalar scalar, double scale,
                              const ss_cut *cut, ss_map **map) {
  return wrap(context, true, scalar, scale, cut, map);
}

starsolve_status ss_map_recut(starsolve_context *context, const ss_cut *cut, ss_map **map) {
  const ss_cut *own = &(*map)->rows;
  const bool same = own->blocks == cut->blocks &&
                    memcmp(own->start, cut->start, (cut->blocks + 1) * sizeof *cut->start) == 0;
  return wrap(context, !same, STARSOLVE_F64, 1, cut, map);
}
