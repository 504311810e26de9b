/* Coarse-grid agglomeration: a small level is gathered on the first rank, which solves it alone. */
#ifndef SS_PRECOND_MULTIGRID_COARSE_H
#define SS_PRECOND_MULTIGRID_COARSE_H

#include "src/precond/precond.h"

/* On the first rank `whole` is a copy of a sparse matrix and its modes, on the context's
 * `self`; on the others it is NULL. Unless it `is_general`, the matrix is Hermitian. Collective,
 * and agreed. */
starsolve_status ss_gather_matrix(const starsolve_matrix *matrix, bool is_general,
                                  starsolve_matrix **whole);

/* Makes `inner`, a map of one block that the first rank alone has, into one for columns that are
 * distributed like the matrix's and have that `cut`. It takes `inner` over, after a failure too.
 * Collective; it agrees on `status` first. */
starsolve_status ss_gather_map(const starsolve_matrix *matrix, starsolve_status status,
                               ss_place place, const ss_cut *cut, ss_map *inner, ss_map **map);

/* The exact inverse of the request's sparse matrix, cut like its map, or in one block if that is
 * NULL. On several ranks the first one gathers the matrix and each right-hand side. Collective, and
 * agreed. */
starsolve_status ss_coarsest_open(const ss_precond_request *request, ss_map **map);

#endif
