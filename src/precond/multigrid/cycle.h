/* A V-cycle over levels that are given as maps. It is symmetric, so conjugate gradients take it. */
#ifndef SS_PRECOND_MULTIGRID_CYCLE_H
#define SS_PRECOND_MULTIGRID_CYCLE_H

#include "src/precond/chebyshev.h"

enum { SS_MOST_LEVELS = 24 };

/* A level above the coarsest. It owns its columns, and borrows its maps. */
typedef struct ss_level {
  ss_chebyshev smoother; /* whose `matrix` is the level's */
  ss_column scale;       /* the smoother's inverse diagonal */
  ss_map *prolongation;  /* from the next level */
  ss_map *restriction;   /* its adjoint */
  ss_column coarse_b, coarse_x;
} ss_level;

/* Gives a zeroed level a smoother of that degree, for the request's map and its matrix's diagonal.
 * It damps the eigenvalues of D^-1 A from `fraction` of the largest up to the largest, which is
 * estimated unless `largest` is positive. Collective, and agreed. The level must not move from now
 * on, and is to be freed after a failure too. */
starsolve_status ss_level_smooth(const ss_precond_request *request, int32_t degree, double fraction,
                                 double largest, ss_level *level);

/* After that: joins it to the next level. Not collective. */
void ss_level_join(ss_level *level, ss_pool *pool, ss_map *prolongation, ss_map *restriction);

/* Waits for the tasks that use its columns. A zeroed one is left alone. */
void ss_level_free(ss_level *level);

/* Submits y = a x + b y. */
starsolve_status ss_level_axpby(ss_queue queue, double a, const ss_column *x, double b,
                                const ss_column *y);

/* x = one cycle on b, from zero. `levels` has `count` of them, perhaps none, the finest first.
 * `coarsest` solves below the last; if it is NULL, that one is only smoothed and need not be
 * joined. Collective, and fit to be recorded. */
starsolve_status ss_cycle_submit(const ss_level *levels, int32_t count, ss_map *coarsest,
                                 ss_queue queue, const ss_column *b, const ss_column *x);

#endif
