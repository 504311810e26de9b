/* Compressed rows on the host that are distributed over the ranks: what a product or a transpose
 * exchanges with the owners of its ghost columns. All here is collective and agreed, and agrees
 * first on the `status` that it is given. What it makes is to be freed after a failure too. */
#ifndef SS_MATRIX_SPARSE_EXCHANGE_H
#define SS_MATRIX_SPARSE_EXCHANGE_H

#include "src/matrix/sparse/row_block.h"

/* Finds who has the ghost columns of a matrix, and who has this rank's columns as ghosts. */
starsolve_status ss_exchange_create(starsolve_context *context, starsolve_status status,
                                    const ss_host_csr *matrix, ss_ghosts *exchange);

/* `matrix` has a row for each of the own columns. Appends those of the ghosts, sorted. */
starsolve_status ss_exchange_fetch_rows(const ss_ghosts *exchange, starsolve_status status,
                                        ss_host_csr *matrix);

/* `matrix` has a sorted row for each column. Adds those of the ghosts to their owners', and drops
 * them. */
starsolve_status ss_exchange_return_rows(const ss_ghosts *exchange, starsolve_status status,
                                         ss_host_csr *matrix);

/* A sparse matrix of these sorted rows of single entries, whose arrays it takes on one rank. */
starsolve_status ss_sparse_adopt(starsolve_context *context, starsolve_status status,
                                 bool hermitian, ss_host_csr *rows, starsolve_matrix **matrix);

#endif
