/* Compressed rows that tasks make, on the cores or on a GPU: their products and transposes. The
 * host reads only their sizes. What a call makes is to be freed after a failure too, and no call
 * involves another rank. */
#ifndef SS_MATRIX_SPARSE_TASK_ROWS_H
#define SS_MATRIX_SPARSE_TASK_ROWS_H

#include "codelets/amg/amg.h"
#include "src/matrix/sparse/site.h"
#include "src/matrix/sparse/sparse.h"

/* `host` describes the columns, and has the homes of the slabs. If it is borrowed, so are they. */
typedef struct ss_task_rows {
  ss_block_rows slabs;
  ss_host_csr host;
} ss_task_rows;

void ss_task_rows_free(ss_task_rows *rows);
/* As ss_task_array_release(), for rows that borrow nothing. */
void ss_task_rows_release(ss_site site, ss_task_rows *rows);
void ss_task_rows_drop_values(ss_task_rows *rows);

/* Borrows the rows of a sparse matrix of one rank. */
ss_task_rows ss_task_rows_of(const starsolve_matrix *matrix);

/* Rows that have no ghost columns. */
static inline ss_task_rows ss_task_rows_borrow(const ss_task_rows *rows) {
  ss_task_rows view = *rows;
  view.host.ghosts = NULL;
  view.host.borrowed = true;
  return view;
}

/* Rows with the columns and the blocks of `like`, of which only the starts are allocated. */
starsolve_status ss_task_rows_begin(ss_site site, const ss_host_csr *like, int64_t rows,
                                    ss_task_rows *made);
starsolve_status ss_task_rows_add_index(ss_site site, int64_t nnz, ss_task_rows *rows);
/* Does nothing if they have values. */
starsolve_status ss_task_rows_add_values(ss_site site, ss_task_rows *rows);

/* Takes over the arrays of sorted rows on the host. */
void ss_task_rows_take(ss_site site, ss_host_csr *host, ss_task_rows *rows);
/* Copies them to the host. `values` is their slab. */
starsolve_status ss_task_rows_copy(ss_site site, const ss_task_rows *rows, ss_slab values,
                                   ss_host_csr *copy);

/* Finds the pattern of a product, whose columns are `right`'s. If it would have more than `most`
 * values, the result is left without indices. */
starsolve_status ss_task_rows_plan_product(ss_site site, const ss_sparse_product *product,
                                           const ss_task_rows *right, int64_t most,
                                           ss_task_rows *result);
/* Finds its values, any number of times. */
starsolve_status ss_task_rows_multiply(ss_site site, const ss_sparse_product *product,
                                       ss_task_rows *result);

/* The pattern of the transpose, by blocks, of rows that are the global ones from `first` on. */
starsolve_status ss_task_rows_transpose(ss_site site, const ss_block_rows *rows, int64_t first,
                                        ss_task_rows *result);

/* The pattern of single entries, if each of these is a block of height x width. */
starsolve_status ss_task_rows_expand(ss_site site, const ss_task_rows *rows, int32_t height,
                                     int32_t width, ss_task_rows *result);

/* A sparse matrix of one rank that borrows a pattern of single entries, and the values of `blocks`.
 * It has no tiles yet. The host reads it through ss_rows_hold() alone. */
starsolve_status ss_task_rows_lend(starsolve_context *context, const ss_task_rows *pattern,
                                   const ss_task_rows *blocks, starsolve_matrix **matrix);

/* Sets the tiles and the longest row of a few matrices whose other slabs are there. */
enum { SS_MOST_TILED = 3 };
starsolve_status ss_matrices_find_tiles(ss_site site, starsolve_matrix *const *matrices,
                                        int32_t count);

#endif
