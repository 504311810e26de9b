/* The direct methods for a sparse matrix over several ranks.
 *
 * Every rank keeps a replica of the matrix and an inner solver for it, whose `group` is the
 * matrix's context. The inner solvers take the same decisions and see whole vectors. The factor and
 * the work on it are what they divide. */
#ifndef SS_DIRECT_DISTRIBUTED_H
#define SS_DIRECT_DISTRIBUTED_H

#include "src/comm/channel.h"
#include "src/solver/solver.h"

extern const ss_engine ss_distributed_engine;

typedef struct ss_distributed_solver {
  starsolve_solver *inner;
  int64_t version; /* of the values in the replica */
  int64_t *starts; /* the first row of each rank */
  ss_channel *channel;
  starsolve_vector *b, *x; /* whole ones, kept between solves */
} ss_distributed_solver;

/* The solver that holds the factor: `solver` itself, unless it has this engine. Then it is NULL
 * before ss_distributed_prepare(). */
starsolve_solver *ss_solver_inner(const starsolve_solver *solver);

/* The rest are collective, and agreed. */

/* Makes the inner solver, or gives it the present values and options. With another engine it does
 * nothing. */
starsolve_status ss_distributed_prepare(starsolve_solver *solver);

/* Takes over the results of the inner solver's latest step, and passes its status on. */
starsolve_status ss_distributed_conclude(starsolve_solver *solver, starsolve_status status);

/* spread_vectors.c */

/* Makes `*whole` a copy of all ranks' rows of `own`. It reuses a vector of the right shape. */
starsolve_status ss_distributed_gather(starsolve_solver *solver, const starsolve_vector *own,
                                       starsolve_vector **whole);
/* Copies this rank's rows of `whole`. */
starsolve_status ss_distributed_keep_own(starsolve_solver *solver, const starsolve_vector *whole,
                                         starsolve_vector *own);

typedef starsolve_status (*ss_distributed_step)(starsolve_solver *inner, const starsolve_vector *b,
                                                starsolve_vector *x, void *argument);

/* Prepares, and runs `step` on whole vectors. With another engine it runs it on these. */
starsolve_status ss_distributed_run(starsolve_solver *solver, ss_distributed_step step,
                                    const starsolve_vector *b, starsolve_vector *x, void *argument);

starsolve_status ss_distributed_open_inverse(starsolve_solver *solver, ss_map **map);

#endif
