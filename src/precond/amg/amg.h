/* Algebraic multigrid by smoothed aggregation. */
#ifndef SS_PRECOND_AMG_AMG_H
#define SS_PRECOND_AMG_AMG_H

#include "src/precond/precond.h"

/* One cycle for the request's matrix, which is sparse, of any scalar type, and outlives it. The
 * near-null space is the matrix's. The request's map gives only the number of blocks, and may be
 * NULL for one. Collective, and agreed. It is the `open` of precond=amg, so its map is to be closed
 * after a failure too. */
starsolve_status ss_amg_open(const ss_precond_request *request, ss_precond_stats *stats,
                             ss_map **map);

#endif
