/* A sparse matrix whose rows are distributed over the ranks. As in PETSc's MPIAIJ, each rank
 * splits its rows into the entries in its own columns and the others. */
#ifndef SS_MATRIX_SPARSE_DISTRIBUTED_H
#define SS_MATRIX_SPARSE_DISTRIBUTED_H

#include "src/comm/forest/scatter.h"
#include "src/matrix/sparse/compress.h"
#include "src/matrix/sparse/row_block.h"

/* The value maps of both parts of the block index the values that the rank gives, followed by
 * those that it receives. */
typedef struct ss_distributed_matrix {
  ss_row_block block;
  bool has_value_map;
  bool exchanges;   /* some rank gives values for another's rows */
  int64_t received; /* how many values this rank receives */
  int64_t *wanted;  /* where each is among the values of all ranks, until there is a scatter */
  ss_scatter *scatter;
} ss_distributed_matrix;

/* These are collective, and after a failure the caller destroys the matrix. */

/* A matrix with this rank's shares of the sizes, and no entries yet. */
starsolve_status ss_distributed_begin(starsolve_context *context, starsolve_scalar scalar,
                                      uint32_t flags, int64_t rows, int64_t columns,
                                      starsolve_matrix **matrix);

/* Gives it this rank's rows, with both triangles. New values will come in the same order. */
starsolve_status ss_distributed_fill(starsolve_matrix *matrix, starsolve_status status,
                                     ss_row_reader rows);

/* A matrix from a caller's arrays, whose own checks have passed on every rank. */
starsolve_status ss_distributed_assemble(starsolve_context *context, const ss_matrix_request *asked,
                                         const ss_entries *in, int64_t entries,
                                         starsolve_matrix **matrix);

#endif
