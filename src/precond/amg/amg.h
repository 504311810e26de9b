/* Algebraic multigrid by smoothed aggregation. */
#ifndef SS_PRECOND_AMG_AMG_H
#define SS_PRECOND_AMG_AMG_H

#include "src/precond/multigrid/cycle.h"

/* One cycle for the request's matrix, which is sparse, Hermitian and positive definite, of any
 * scalar type, and outlives it. The near-null space is the matrix's. The request's map gives only
 * the number of blocks, and may be NULL for one. Collective, and agreed. */
starsolve_status ss_amg_open(const ss_precond_request *request, ss_inverse_opener open_inverse,
                             ss_multigrid_facts *facts, ss_map **map);

/* An estimate of what that keeps on this rank. */
double ss_amg_bytes(const starsolve_matrix *matrix);

#endif
