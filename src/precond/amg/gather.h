/* A small level that the first rank takes over. */
#ifndef SS_PRECOND_AMG_GATHER_H
#define SS_PRECOND_AMG_GATHER_H

#include "src/precond/precond.h"

/* On the first rank `whole` is a copy of a Hermitian sparse matrix and its modes, on the context's
 * `self`; on the others it is NULL. Collective, and agreed. */
starsolve_status ss_gather_matrix(const starsolve_matrix *matrix, starsolve_matrix **whole);

/* Makes `inner`, a map of one block that the first rank alone has, into one for columns that are
 * spread like the matrix's and have that `cut`. It takes `inner` over, after a failure too.
 * Collective; it agrees on `status` first. */
starsolve_status ss_gather_map(const starsolve_matrix *matrix, starsolve_status status,
                               ss_place place, const ss_cut *cut, ss_map *inner, ss_map **map);

#endif
