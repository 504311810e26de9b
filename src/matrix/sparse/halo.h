/* The halo exchange of a sparse product. It brings each row block the entries of x that its
 * outer entries multiply. */
#ifndef SS_MATRIX_SPARSE_HALO_H
#define SS_MATRIX_SPARSE_HALO_H

#include "src/comm/forest/scatter.h"
#include "src/matrix/sparse/row_block.h"

typedef struct ss_halo {
  ss_scatter *scatter; /* NULL for one block on one rank */
  ss_column ghosts;    /* a span for each row block */
} ss_halo;

/* There is a row block for each block of `columns`, the cut of the matrix's own. Collective; it
 * agrees on `status` first. `halo` starts zeroed, and is to be closed after a failure too. */
starsolve_status ss_halo_open(const starsolve_matrix *matrix, starsolve_status status,
                              const ss_row_block *blocks, const ss_cut *columns, ss_place place,
                              ss_halo *halo);
void ss_halo_close(ss_halo *halo);

static inline starsolve_status ss_halo_begin(const ss_halo *halo, ss_queue queue,
                                             const ss_column *x) {
  return halo->scatter ? ss_scatter_begin(halo->scatter, queue, SS_TO_LEAVES, STARSOLVE_OP_REPLACE,
                                          x, &halo->ghosts)
                       : STARSOLVE_SUCCESS;
}

static inline starsolve_status ss_halo_end(const ss_halo *halo, ss_queue queue) {
  return halo->scatter ? ss_scatter_end(halo->scatter, queue) : STARSOLVE_SUCCESS;
}

#endif
