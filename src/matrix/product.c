/* A sparse matrix as a map. */
#include "src/matrix/piece.h"
#include "src/runtime/memory.h"

typedef struct {
  ss_map map;
  const starsolve_matrix *matrix;
  starsolve_matrix *transposed;
} product;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y, const ss_span *dots) {
  return ss_csr_multiply_submit(ss_queue_for(queue, 0), &((product *)map)->matrix->csr, false, x->spans[0], y->spans[0], dots);
}

static void close_product(ss_map *map) {
  starsolve_matrix_destroy(((product *)map)->transposed);
  ss_free(map);
}

starsolve_status ss_sparse_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map) {
  product *made = NULL;
  starsolve_matrix *transposed = NULL;
  *map = NULL;
  if (use.transposition != SS_PLAIN) {
    SS_CHECK(ss_sparse_transpose(matrix, use.transposition == SS_ADJOINT, &transposed));
    matrix = transposed;
  }
  if (SS_NEW(made, 1)) {
    starsolve_matrix_destroy(transposed);
    return STARSOLVE_ERROR_MEMORY;
  }
  *made = (product){{apply, close_product, ss_cut_evenly(matrix->rows.own, 1), ss_cut_evenly(matrix->columns.own, 1), .gives_dots = matrix->rows.own == matrix->columns.own}, matrix, transposed};
  *map = &made->map;
  return STARSOLVE_SUCCESS;
}
