/* Multigrid over the degrees of a finite-element problem. */
#ifndef SS_PRECOND_PMG_PMG_H
#define SS_PRECOND_PMG_PMG_H

#include "src/precond/multigrid/cycle.h"

/* One cycle for the request's matrix, cut like its map. `mixed` asks for matrix-free levels in
 * single precision, and is cleared if they cannot be had. Collective, and agreed. */
starsolve_status ss_pmg_open(const ss_precond_request *request, ss_inverse_opener open_inverse,
                             bool *mixed, ss_multigrid_facts *facts, ss_map **map);

/* An estimate of what that keeps on this rank. */
double ss_pmg_bytes(const starsolve_matrix *matrix);

#endif
