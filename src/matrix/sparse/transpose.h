#ifndef SS_MATRIX_SPARSE_TRANSPOSE_H
#define SS_MATRIX_SPARSE_TRANSPOSE_H

#include "src/matrix/sparse/sparse.h"

/* A new sparse matrix, spread like the columns of this one. Collective. */
starsolve_status ss_sparse_transpose(const starsolve_matrix *matrix, bool conjugates,
                                     starsolve_matrix **transposed);

#endif
