/* The set-up's matrices across ranks. All here is collective and agreed, and agrees first on the
 * `status` that it is given. What it makes is to be freed after a failure too. */
#ifndef SS_PRECOND_AMG_EXCHANGE_H
#define SS_PRECOND_AMG_EXCHANGE_H

#include "src/matrix/sparse/row_block.h"
#include "src/precond/amg/rows.h"

/* Who has the ghost columns of a matrix, and who has this rank's columns as ghosts. */
typedef struct ss_border {
  starsolve_context *context;
  int32_t own;
  int64_t *ghost_start; /* rank r has the ghosts from ghost_start[r] on */
  ss_by_rank wanted;    /* by each rank: this rank's columns, as int32_t */
} ss_border;

starsolve_status ss_border_create(starsolve_context *context, starsolve_status status,
                                  const ss_block_rows *matrix, ss_border *border);
void ss_border_free(ss_border *border);

/* `values` has an item of `size` bytes for each column. Fills in those of the ghosts. */
starsolve_status ss_border_fetch_values(const ss_border *border, starsolve_status status,
                                        int64_t size, void *values);

/* `matrix` has a row for each of the own columns. Appends those of the ghosts, unsorted. */
starsolve_status ss_border_fetch_rows(const ss_border *border, starsolve_status status,
                                      ss_block_rows *matrix);

/* `matrix` has a sorted row for each column. Adds those of the ghosts to their owners', and drops
 * them. */
starsolve_status ss_border_return_rows(const ss_border *border, starsolve_status status,
                                       ss_block_rows *matrix);

/* A held matrix's rows, sorted. They may borrow its arrays. Not collective. */
starsolve_status ss_block_rows_of(const ss_held_rows *held, ss_block_rows *rows);

/* A sparse matrix of these sorted rows of single entries, whose arrays it may take. */
starsolve_status ss_block_rows_publish(starsolve_context *context, starsolve_status status,
                                       bool hermitian, ss_block_rows *rows,
                                       starsolve_matrix **matrix);

#endif
