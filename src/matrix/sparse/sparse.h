/* The two kinds of sparse matrix, and the steps that build one on a single rank: begin it, fill in
 * its compressed rows, and finish it. */
#ifndef SS_MATRIX_SPARSE_SPARSE_H
#define SS_MATRIX_SPARSE_SPARSE_H

#include "src/matrix/matrix.h"

extern const ss_matrix_kind ss_sparse_kind;      /* on one rank */
extern const ss_matrix_kind ss_distributed_kind; /* on several */

/* The members that their descriptors have in common. */
#define SS_SPARSE_KIND_MEMBERS                                                                     \
  .is_sparse = true, .open = ss_sparse_open, .diagonal = ss_sparse_diagonal,                       \
  .local = ss_sparse_local, .norm = ss_sparse_row_norm, .row_sums = ss_sparse_row_sums,            \
  .column_norm = ss_sparse_column_norm, .frobenius_norm = ss_sparse_frobenius_norm,                \
  .scale = ss_sparse_scale

/* A matrix with its sizes but no arrays. */
starsolve_status ss_matrix_begin(starsolve_context *context, starsolve_scalar scalar, int64_t rows,
                                 int64_t columns, int64_t entries, starsolve_matrix **matrix);

/* Allocates the column indices and the values of csr.shape.nnz entries. */
starsolve_status ss_matrix_allocate_entries(starsolve_matrix *matrix);

/* Both of these, for a matrix that stores all its `entries`. The starts of its rows are zero. */
starsolve_status ss_matrix_begin_rows(starsolve_context *context, starsolve_scalar scalar,
                                      int64_t rows, int64_t columns, int64_t entries,
                                      starsolve_matrix **matrix);

/* Registers the arrays with StarPU, once the pattern, the values and the flags are set. */
starsolve_status ss_matrix_finish(starsolve_matrix *matrix);

/* Makes `host` have the pattern of a matrix that was made on a GPU. */
void ss_matrix_fetch_pattern(const starsolve_matrix *matrix);

/* Registers a value map that was made after that. */
void ss_matrix_register_value_map(starsolve_matrix *matrix);

/* Makes starsolve_matrix_set_values() take the stored order, for a matrix whose arrays the
 * caller never saw. It keeps the symmetry only until then. */
void ss_matrix_drop_value_map(starsolve_matrix *matrix);

#endif
