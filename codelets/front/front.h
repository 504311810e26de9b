/* The codelets of the multifrontal factorization: Cholesky, LDLt and LU.
 *
 * A `token` bounds how many contribution blocks are alive: a task that factors subtrees waits
 * for the tasks that held its token before. */
#ifndef SS_CODELETS_FRONT_FRONT_H
#define SS_CODELETS_FRONT_FRONT_H

#include "codelets/front/arguments.h"
#include "codelets/sparse/sparse.h"

/* The operations of a real elimination of `pivots` columns of a front of `rows` rows. */
static inline double ss_front_flops(double pivots, double rows) {
  const double rest = rows - pivots;
  return (rows * (rows + 1) * (2 * rows + 1) - rest * (rest + 1) * (2 * rest + 1)) / 6;
}

/* `slabs` holds the buffers from SS_PREPARE_GIVEN on. */
starsolve_status ss_prepare_submit(ss_queue queue, const ss_prepare_arguments *arguments,
                                   const ss_csr *matrix, const ss_slab *slabs);

/* `slabs` holds all of the task's buffers. */
starsolve_status ss_subtrees_submit(ss_queue queue, const ss_subtrees_arguments *arguments,
                                    ss_cost cost, const ss_slab *slabs, ss_slab token);
/* `slabs` holds those before SS_EXTEND_INPUTS. */
starsolve_status ss_extend_submit(ss_queue queue, const ss_extend_arguments *arguments,
                                  const ss_slab *slabs, const ss_slab *inputs, ss_slab token);

starsolve_status ss_assemble_submit(ss_queue queue, const ss_assemble_arguments *arguments,
                                    ss_slab entries, ss_slab values, ss_slab panel);
/* There is a slab for each side. */
starsolve_status ss_panel_submit(ss_queue queue, const ss_panel_arguments *arguments,
                                 const ss_slab *panels);
/* Sets the arguments' `b_buffer`. */
starsolve_status ss_update_submit(ss_queue queue, ss_update_arguments arguments, ss_slab a,
                                  ss_slab b, ss_slab c);

#endif
