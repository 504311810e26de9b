/* The codelets of the multifrontal Cholesky factorization.
 *
 * A `ticket` is a token: a forest waits for the tasks that held its ticket
 * before, which bounds how many contribution blocks are alive. */
#ifndef SS_CODELETS_CHOLESKY_H
#define SS_CODELETS_CHOLESKY_H

#include "codelets/cholesky/arguments.h"
#include "src/runtime/task.h"

/* The operations of a real elimination of `pivots` columns of a front of `rows` rows. */
static inline double ss_front_flops(double pivots, double rows) {
  const double rest = rows - pivots;
  return (rows * (rows + 1) * (2 * rows + 1) - rest * (rest + 1) * (2 * rest + 1)) / 6;
}

/* `slabs` holds those before SS_FOREST_INPUTS, or before SS_EXTEND_INPUTS. */
starsolve_status ss_forest_submit(ss_queue queue, const ss_forest_arguments *arguments,
                                  ss_cost cost, const ss_slab *slabs, const ss_slab *inputs,
                                  ss_slab ticket);
starsolve_status ss_extend_submit(ss_queue queue, const ss_extend_arguments *arguments,
                                  const ss_slab *slabs, const ss_slab *inputs, ss_slab ticket);

starsolve_status ss_assemble_submit(ss_queue queue, const ss_assemble_arguments *arguments,
                                    ss_slab entries, ss_slab values, ss_slab panel);
starsolve_status ss_panel_submit(ss_queue queue, const ss_panel_arguments *arguments,
                                 ss_slab panel);
starsolve_status ss_update_submit(ss_queue queue, const ss_update_arguments *arguments,
                                  ss_slab source, ss_slab target);

/* Needs a GPU. `panels` says that large fronts are likely. */
starsolve_status ss_warm_up_submit(ss_sequence *sequence, starsolve_scalar scalar, bool panels);

#endif
