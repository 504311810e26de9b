/* The product y = A x of a sparse matrix, as a map. Each row block computes y = A_inner x while
 * the halo exchange runs, and then y += A_outer ghosts. A^T and A^H multiply by a transposed
 * copy. */
#include "src/base/memory.h"
#include "src/matrix/sparse/halo.h"
#include "src/matrix/sparse/transpose.h"

typedef struct {
  ss_map map;
  starsolve_matrix *transposed;        /* NULL, or the copy that multiplies in its place */
  ss_row_block blocks[SS_MOST_BLOCKS]; /* a single one is the matrix's; several are copies */
  ss_halo halo;
} product;

static starsolve_status apply(ss_map *map, ss_queue queue, const ss_column *x, const ss_column *y,
                              const ss_span *dots) {
  const product *self = (const product *)map;
  SS_CHECK(ss_halo_begin(&self->halo, queue, x));
  starsolve_status status = STARSOLVE_SUCCESS;
  for (int32_t b = 0; b < map->rows.blocks && !status; b++)
    status = ss_csr_multiply_submit(ss_queue_for(queue, b), &self->blocks[b].inner->csr,
                                    self->halo.scatter, x->spans[b], y->spans[b],
                                    dots ? &dots[b] : NULL);
  SS_CHECK(ss_halo_end(&self->halo, queue));
  for (int32_t b = 0; b < map->rows.blocks && !status; b++) {
    const ss_row_block *block = &self->blocks[b];
    if (block->outer)
      status = ss_csr_boundary_submit(ss_queue_for(queue, b), &block->outer->csr, block->rows_slab,
                                      self->halo.ghosts.spans[b], x->spans[b], y->spans[b],
                                      dots ? &dots[b] : NULL);
  }
  return status;
}

static void close_product(ss_map *map) {
  product *self = (product *)map;
  ss_halo_close(&self->halo);
  for (int32_t b = 0; map->rows.blocks > 1 && b < map->rows.blocks; b++)
    ss_row_block_free(&self->blocks[b]);
  starsolve_matrix_destroy(self->transposed);
  ss_free(self);
}

static starsolve_status find_blocks(const starsolve_matrix *matrix, product *self) {
  const ss_cut *rows = &self->map.rows, *columns = &self->map.columns;
  if (rows->blocks == 1) {
    self->blocks[0] = ss_matrix_row_block(matrix);
    return STARSOLVE_SUCCESS;
  }
  ss_held_rows held;
  ss_rows_hold(matrix, true, &held);
  starsolve_status status = ss_sequence_peek(&matrix->context->sequence);
  for (int32_t b = 0; b < rows->blocks && !status; b++)
    status = ss_row_block_build(matrix->context, matrix->scalar, 0, held.rows,
                                (ss_range){(int32_t)rows->start[b], (int32_t)rows->start[b + 1]},
                                matrix->columns.first + columns->start[b], ss_cut_rows(columns, b),
                                &self->blocks[b]);
  ss_rows_release(&held);
  return status;
}

static bool is_unchanged_by(const starsolve_matrix *matrix, ss_transposition how) {
  if (how == SS_PLAIN)
    return true;
  if (how == SS_ADJOINT || !ss_scalar_is_complex(matrix->scalar))
    return matrix->hermitian;
  return matrix->flags & STARSOLVE_SYMMETRIC;
}

starsolve_status ss_sparse_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map) {
  product *self = NULL;
  *map = NULL;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_ranks_agree(matrix->context, SS_NEW_ZEROED(self, 1)));
  if (!is_unchanged_by(matrix, use.transposition)) {
    SS_TRY(ss_sparse_transpose(matrix, use.transposition == SS_ADJOINT, &self->transposed));
    matrix = self->transposed;
  }
  self->map = (ss_map){.apply = apply,
                       .close = close_product,
                       .rows = ss_map_cut(matrix->rows.own, use),
                       .columns = ss_map_cut(matrix->columns.own, use),
                       .gives_dots = matrix->rows.signature == matrix->columns.signature};
  SS_TRY(ss_halo_open(matrix, find_blocks(matrix, self), self->blocks, &self->map.columns,
                      use.place, &self->halo));
  *map = &self->map;
done:
  if (status && self)
    close_product(&self->map);
  return status;
}
