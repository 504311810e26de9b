/* A copy of a whole distributed matrix, on every rank's `self`. These calls are collective, and
 * agreed. */
#ifndef SS_MATRIX_SPARSE_REPLICA_H
#define SS_MATRIX_SPARSE_REPLICA_H

#include "src/matrix/matrix.h"

/* The replica has the matrix's version. */
starsolve_status ss_replica_create(const starsolve_matrix *matrix, starsolve_matrix **replica);

/* Gives it the matrix's present values. */
starsolve_status ss_replica_update(const starsolve_matrix *matrix, starsolve_matrix *replica);

#endif
