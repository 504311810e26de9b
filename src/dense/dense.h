/* A dense matrix on one rank. */
#ifndef SS_DENSE_DENSE_H
#define SS_DENSE_DENSE_H

#include "src/matrix/matrix.h"

extern const ss_matrix_kind ss_dense_kind;

#endif
