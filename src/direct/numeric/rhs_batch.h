/* A batch of right-hand sides, which one pass over the factor solves for. */
#ifndef SS_DIRECT_NUMERIC_RHS_BATCH_H
#define SS_DIRECT_NUMERIC_RHS_BATCH_H

#include "src/direct/numeric/factor.h"

typedef struct ss_rhs_batch {
  ss_factor *factor;
  ss_sequence *sequence;
  ss_solve_kind kind;
  /* A solve with A^T or A^H exchanges the sides of LU. Whatever difference from the factor is
   * then left is a conjugation. */
  bool exchanged, conjugated;
  ss_columns columns;
  bool whole; /* x has no others */
  ss_slab b, x;
} ss_rhs_batch;

static inline int32_t ss_rhs_side(const ss_rhs_batch *batch, bool backward) {
  return batch->factor->plan->form == SS_LU && backward != batch->exchanged;
}

/* solve_cluster.c */

ss_slab ss_factor_order(const ss_factor *factor, int32_t side);
ss_slab ss_factor_scales(const ss_factor *factor, int32_t side);
/* A sweep whose parts and children's outputs are here. */
starsolve_status ss_rhs_submit_sweep(const ss_rhs_batch *batch, int32_t sweep, bool backward);
/* Writes x from `count` slabs of work, whose first pivots are in `starts`. */
starsolve_status ss_rhs_submit_collect(const ss_rhs_batch *batch, ss_slab starts, int32_t count,
                                       const ss_slab *work);

/* solve_blocks.c: takes in the results of the sweeps `before`, solves with the small blocks that
 * follow stage `phase`, and makes the right-hand side of the sweeps `after`. */
starsolve_status ss_rhs_submit_substitution(const ss_rhs_batch *batch, int32_t phase,
                                            ss_range before, ss_range after);

/* solve_grid.c: the sweep through a distributed front whose process grid has this rank. */
void ss_rhs_submit_grid_sweep(const ss_rhs_batch *batch, int32_t cluster, bool backward);

#endif
