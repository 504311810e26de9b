/* The product y = A x, A^T x or A^H x of a dense matrix, as a map of one block. */
#include "src/base/memory.h"
#include "src/matrix/dense/dense.h"

typedef struct {
  ss_map map;
  ss_dense dense;
  ss_tile_form form;
} product;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const product *self = (const product *)map;
  (void)dots;
  return ss_dense_product_submit(ss_queue_for(queue, 0), self->dense, self->form, x->spans[0],
                                 y->spans[0]);
}

starsolve_status ss_dense_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map) {
  const ss_cut rows = ss_cut_evenly(matrix->rows.own, 1);
  const ss_cut columns = ss_cut_evenly(matrix->columns.own, 1);
  const bool plain = use.transposition == SS_PLAIN;
  product *made = NULL;
  SS_CHECK(ss_dense_check_fits(matrix, use.place, 0));
  SS_CHECK(SS_NEW(made, 1));
  *made =
      (product){{.apply = apply, .rows = plain ? rows : columns, .columns = plain ? columns : rows},
                ss_dense_of(matrix),
                ss_dense_form(use.transposition)};
  *map = &made->map;
  return STARSOLVE_SUCCESS;
}
