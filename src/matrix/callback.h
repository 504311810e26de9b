/* What a solver must know of a matrix whose product is the caller's callback or codelet. */
#ifndef SS_MATRIX_CALLBACK_H
#define SS_MATRIX_CALLBACK_H

#include "src/matrix/matrix.h"

/* Whether its product runs on the calling thread. `matrix` may be NULL. */
bool ss_matrix_calls_back(const starsolve_matrix *matrix);

/* The workers that can apply it. */
ss_place ss_matrix_workers(const starsolve_matrix *matrix);

#endif
