/* Compressed rows on the host that are distributed over the ranks: what a product or a transpose
 * exchanges with the owners of its ghost columns. All here is collective and agreed, and agrees
 * first on the `status` that it is given. What it makes is to be freed after a failure too. */
#ifndef SS_MATRIX_SPARSE_EXCHANGE_H
#define SS_MATRIX_SPARSE_EXCHANGE_H

#include "src/matrix/sparse/row_block.h"

/* Who has the ghost columns of a matrix, and who has this rank's columns as ghosts. */
typedef struct ss_exchange {
  starsolve_context *context;
  int32_t own;
  int64_t *ghost_start; /* rank r has the ghosts from ghost_start[r] on */
  ss_by_rank wanted;    /* by each rank: this rank's columns, as int32_t */
} ss_exchange;

starsolve_status ss_exchange_create(starsolve_context *context, starsolve_status status,
                                    const ss_host_csr *matrix, ss_exchange *exchange);
void ss_exchange_free(ss_exchange *exchange);

/* `values` has an item of `size` bytes for each column. Fills in those of the ghosts. */
starsolve_status ss_exchange_fetch_values(const ss_exchange *exchange, starsolve_status status,
                                          int64_t size, void *values);

/* `matrix` has a row for each of the own columns. Appends those of the ghosts, unsorted. */
starsolve_status ss_exchange_fetch_rows(const ss_exchange *exchange, starsolve_status status,
                                        ss_host_csr *matrix);

/* `matrix` has a sorted row for each column. Adds those of the ghosts to their owners', and drops
 * them. */
starsolve_status ss_exchange_return_rows(const ss_exchange *exchange, starsolve_status status,
                                         ss_host_csr *matrix);

/* A sparse matrix of these sorted rows of single entries, whose arrays it takes on one rank. */
starsolve_status ss_sparse_adopt(starsolve_context *context, starsolve_status status,
                                 bool hermitian, ss_host_csr *rows, starsolve_matrix **matrix);

#endif
