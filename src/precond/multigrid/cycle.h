/* A multigrid hierarchy, as the map that applies one V-cycle. The cycle is symmetric, so conjugate
 * gradients take it. What returns a status here is collective. */
#ifndef SS_PRECOND_MULTIGRID_CYCLE_H
#define SS_PRECOND_MULTIGRID_CYCLE_H

#include "src/precond/chebyshev.h"

enum { SS_MOST_LEVELS = 24 };

/* A level's A, the prolongation P from the next level, and its adjoint R. */
enum { SS_LEVEL_A, SS_LEVEL_P, SS_LEVEL_R, SS_LEVEL_PARTS };

/* It owns all that it has. Its builder sets the matrices, and leaves A NULL if that is borrowed. */
typedef struct ss_level {
  starsolve_matrix *matrices[SS_LEVEL_PARTS];
  ss_map *maps[SS_LEVEL_PARTS];
  ss_chebyshev smoother;
  ss_column scale; /* the smoother's inverse diagonal */
  ss_column coarse_b, coarse_x;
  ss_pool *pool; /* of its columns; borrowed */
} ss_level;

/* The first `count` levels, perhaps none, are smoothed. `coarsest` solves below the last of them;
 * if it is NULL, that one need not be joined. */
typedef struct ss_hierarchy {
  ss_map map;
  int32_t count;
  ss_level levels[SS_MOST_LEVELS];
  ss_map *coarsest;
} ss_hierarchy;

/* Makes the map of an empty hierarchy. */
starsolve_status ss_hierarchy_create(const starsolve_context *context, const ss_cut *cut,
                                     ss_map **map);

/* Opens the request's matrix as the level's A, in so many blocks, and gives it a smoother of that
 * degree. That damps the eigenvalues of D^-1 A from `fraction` of the largest up to the largest. */
starsolve_status ss_level_smooth(ss_precond_request request, int32_t blocks, int32_t degree,
                                 double fraction, ss_level *level);

/* After that: opens P and R, which join it to the next level. */
starsolve_status ss_level_join(ss_place place, int32_t blocks, ss_level *level);

/* Submits y = a x + b y, on this rank. */
starsolve_status ss_level_axpby(ss_queue queue, double a, const ss_column *x, double b,
                                const ss_column *y);

#endif
