/* The transpose of a sparse matrix, on any number of ranks. */
#ifndef SS_MATRIX_SPARSE_TRANSPOSE_H
#define SS_MATRIX_SPARSE_TRANSPOSE_H

#include "src/matrix/sparse/sparse.h"

/* A new sparse matrix, whose rows are distributed like the columns of this one. Collective. */
starsolve_status ss_sparse_transpose(const starsolve_matrix *matrix, bool conjugates,
                                     starsolve_matrix **transposed);

#endif
