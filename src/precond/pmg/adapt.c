/* Wraps a map so that it takes real columns of another precision, or in other blocks:
 * y = M (scale x) / scale. */
#include "codelets/vector/convert.h"
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/precond/pmg/parts.h"

#include <string.h>

typedef struct {
  ss_map map;
  ss_map *inner;
  double scale;
  ss_column x, y;
} adapted;

static ss_span part_of(const ss_column *column, int32_t block, int64_t first, int64_t rows) {
  if (rows == ss_cut_rows(&column->cut, block))
    return column->spans[block];
  return ss_span_within(column->spans[block],
                        (first - column->cut.start[block]) * ss_scalar_size(column->scalar));
}

/* A block of y that is written in pieces, or has no rows, is given a value first. */
static starsolve_status convert_block(ss_queue queue, double scale, const ss_column *x,
                                      const ss_column *y, int32_t to) {
  const int64_t wanted = ss_cut_rows(&y->cut, to);
  bool has_value = false;
  for (int32_t from = 0; from < x->cut.blocks; from++) {
    const int64_t first = SS_MAX(x->cut.start[from], y->cut.start[to]);
    const int64_t rows = SS_MIN(x->cut.start[from + 1], y->cut.start[to + 1]) - first;
    if (!has_value && (wanted == 0 || (rows > 0 && rows < wanted))) {
      SS_CHECK(ss_span_fill_submit(queue, y->scalar, wanted, (ss_number){0, 0}, y->spans[to]));
      has_value = true;
    }
    const ss_conversion conversion = {ss_scalar_is_single(x->scalar),
                                      ss_scalar_is_single(y->scalar), .reals = rows, .columns = 1,
                                      .scale = scale};
    if (rows > 0)
      SS_CHECK(ss_convert_submit(queue, conversion, part_of(x, from, first, rows),
                                 part_of(y, to, first, rows), NULL));
  }
  return STARSOLVE_SUCCESS;
}

/* y = scale x, for real columns that may differ in precision and in their blocks. */
static starsolve_status convert(ss_queue queue, double scale, const ss_column *x,
                                const ss_column *y) {
  for (int32_t b = 0; b < y->cut.blocks; b++)
    SS_CHECK(convert_block(ss_queue_for(queue, b), scale, x, y, b));
  return STARSOLVE_SUCCESS;
}

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const adapted *self = (const adapted *)map;
  (void)dots;
  SS_CHECK(convert(queue, self->scale, x, &self->x));
  SS_CHECK(self->inner->apply(self->inner, queue, &self->x, &self->y, NULL));
  return convert(queue, 1 / self->scale, &self->y, y);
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
