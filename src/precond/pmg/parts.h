/* The parts of precond=pmg. The first calls are collective, and agreed. */
#ifndef SS_PRECOND_PMG_PARTS_H
#define SS_PRECOND_PMG_PARTS_H

#include "src/precond/multigrid/cycle.h"
#include "src/precond/pmg/problem.h"

extern const ss_option ss_pmg_smoothing_option, ss_pmg_coarse_option;

/* Replaces a square map M, which works in `scalar`, by one for real columns of any precision that
 * have this `cut`. It applies M to `scale` times x, and divides the result by it. After a failure
 * the map is as it was. */
starsolve_status ss_map_adapt(starsolve_context *context, starsolve_scalar scalar, double scale,
                              const ss_cut *cut, ss_map **map);

/* The same in double precision on both sides. It leaves alone a map that has the cut already. */
starsolve_status ss_map_recut(starsolve_context *context, const ss_cut *cut, ss_map **map);

/* An inverse, exact or nearly, of the degree-1 `matrix` of the request's problem. It works in
 * double precision, in blocks of its own choice. The stats are of that matrix and what lies below
 * it. The caller closes the map after a failure too. */
starsolve_status ss_pmg_open_linear(const ss_precond_request *request,
                                    const ss_discretization *discretization,
                                    starsolve_matrix *matrix, ss_precond_stats *stats,
                                    ss_map **map);

/* Wraps a cycle in exact solves on the discretization's subdomain, if it has one. The caller closes
 * the map after a failure too. */
starsolve_status ss_pmg_add_subdomain(const ss_precond_request *request,
                                      ss_discretization *discretization, ss_map **map);

/* Gives a zeroed level of that degree its first smoother, as ss_level_smooth() does. */
starsolve_status ss_pmg_smooth(const ss_precond_request *request, int32_t degree, ss_level *level);

/* Estimates the cycle's convergence factor, on a random error whose easiest part is gone. */
starsolve_status ss_pmg_try_cycle(const ss_precond_request *request, ss_map *cycle,
                                  const ss_level *finest, double *factor);

/* Adapts the first smoothers to that factor. Not collective. */
void ss_pmg_retune(const ss_options *options, double factor, ss_level *levels, int32_t count);

#endif
