/* A block of rows, split into the entries in its own columns and the others, as PETSc's MPIAIJ is.
 * The sparse matrices of one rank and of several are both seen as such blocks. */
#ifndef SS_MATRIX_SPARSE_ROW_BLOCK_H
#define SS_MATRIX_SPARSE_ROW_BLOCK_H

#include "src/matrix/sparse/sparse.h"
#include "src/vector/ghosts.h"

/* A run of rows, such as a rank's or a block's, split at a run of columns. Both parts are sparse
 * matrices of one rank. */
typedef struct ss_row_block {
  starsolve_matrix *inner; /* the entries in those columns */
  starsolve_matrix *outer; /* the others, in just the rows and columns that have some; or NULL */
  int32_t *rows;           /* the block's row for each of outer's, increasing */
  ss_slab rows_slab;
  int64_t *ghosts; /* the global column for each of outer's, increasing */
  int64_t first_column;
} ss_row_block;

/* The rank's rows of a sparse matrix. It is borrowed. */
ss_row_block ss_matrix_row_block(const starsolve_matrix *matrix);

static inline int64_t ss_row_block_nnz(ss_row_block block) {
  return block.inner->nnz + (block.outer ? block.outer->nnz : 0);
}

static inline int64_t ss_row_block_ghosts(ss_row_block block) {
  return block.outer ? block.outer->columns.own : 0;
}

/* Rows that can be read any number of times. */
typedef struct ss_row_reader {
  /* Stores a row's global columns, increasing, and its values unless those are NULL. Returns how
   * many there are: at most `longest`. */
  int32_t (*read)(const void *source, int32_t row, int64_t *columns, void *values);
  const void *source;
  int64_t longest;
} ss_row_reader;

/* The block of `rows` in `range`, whose inner part has `columns` from `first_column` on and the
 * given layout. After a failure it is still to be freed. Not collective. */
starsolve_status ss_row_block_build(starsolve_context *context, starsolve_scalar scalar,
                                    uint32_t flags, ss_row_reader rows, ss_range range,
                                    int64_t first_column, int64_t columns, ss_row_block *block);
void ss_row_block_free(ss_row_block *block);

/* A sparse matrix's own rows, held on the host until the release. */
typedef struct ss_held_rows {
  ss_row_reader rows;
  ss_row_block block;
  const char *values[2]; /* inner, outer; NULL if they were not asked for */
} ss_held_rows;

void ss_rows_hold(const starsolve_matrix *matrix, bool with_values, ss_held_rows *held);
void ss_rows_release(ss_held_rows *held);

/* Both parts as one matrix, with the ghost columns last. Without an outer part it borrows the
 * arrays. It is to be freed after a failure too. */
starsolve_status ss_held_rows_join(const ss_held_rows *held, ss_host_csr *rows);

/* After a change of the values that ended with `status`: advances the version, and sets the layout
 * and whether the matrix is Hermitian. Collective. */
starsolve_status ss_sparse_note_change(starsolve_matrix *matrix, starsolve_status status,
                                       uint32_t flags);

/* The members of ss_matrix_kind that serve both. */
starsolve_status ss_sparse_open(const starsolve_matrix *matrix, ss_map_use use, ss_map **map);
starsolve_status ss_sparse_diagonal(const starsolve_matrix *matrix, ss_queue queue, int32_t size,
                                    ss_span target);
starsolve_status ss_sparse_local(const starsolve_matrix *matrix, starsolve_matrix **local);
starsolve_status ss_sparse_row_norm(const starsolve_matrix *matrix, double *norm);
starsolve_status ss_sparse_row_sums(const starsolve_matrix *matrix, ss_slab sums, double *norm);
starsolve_status ss_sparse_column_norm(const starsolve_matrix *matrix, double *norm);
starsolve_status ss_sparse_frobenius_norm(const starsolve_matrix *matrix, double *norm);
starsolve_status ss_sparse_scale(starsolve_matrix *matrix, ss_number factor,
                                 const starsolve_vector *left, const starsolve_vector *right);

#endif
