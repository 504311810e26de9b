/* Submits single tasks of a solve: the forward or backward substitution through clusters on this
 * rank, and the permutation of the result into x. */
#include "src/base/memory.h"
#include "src/direct/numeric/rhs_batch.h"

ss_slab ss_factor_order(const ss_factor *factor, int32_t side) {
  return factor
      ->tables[factor->plan->form == SS_LU && side == 0 ? SS_TABLE_ROW_ORDER : SS_TABLE_ORDER];
}

ss_slab ss_factor_scales(const ss_factor *factor, int32_t side) {
  return factor->tables[factor->plan->form == SS_CHOLESKY ? SS_TABLE_FIRST_PIVOTS
                                                          : SS_TABLE_ROW_SCALES + side];
}

starsolve_status ss_rhs_submit_sweep(const ss_rhs_batch *batch, int32_t s, bool backward) {
  const ss_factor *factor = batch->factor;
  const ss_factor_plan *plan = factor->plan;
  const ss_sweep *sweep = &plan->sweeps[s];
  const int32_t side = ss_rhs_side(batch, backward);
  const ss_slab *tables = factor->tables;
  const ss_slab slabs[SS_SWEEP_FACTOR] = {tables[SS_TABLE_FRONTS],
                                          tables[SS_TABLE_CHILD_VECTORS],
                                          tables[SS_TABLE_MAPS],
                                          tables[SS_TABLE_ITEMS],
                                          ss_factor_order(factor, side),
                                          ss_factor_scales(factor, side),
                                          batch->b,
                                          factor->work[s],
                                          factor->outputs[s]};
  const ss_sweep_arguments arguments = {
      .scalar = plan->scalar,
      .form = plan->form,
      .backward = backward,
      .conjugates = batch->conjugated,
      .is_root = plan->clusters[sweep->clusters.end - 1].parent < 0,
      .starts = batch->kind.sweeps == SS_BACKWARD_SWEEP,
      .columns = batch->columns,
      .front_begin = sweep->fronts.begin,
      .front_end = sweep->fronts.end,
      .first_pivot = sweep->pivots.begin,
      .pivots = ss_range_size(sweep->pivots),
      .panels = sweep->panels,
      .inputs = ss_range_size(sweep->children),
      .vector_rows = sweep->vector_rows,
      .launches = plan->launches + sweep->launches[backward].begin,
      .launch_count = ss_range_size(sweep->launches[backward])};
  ss_slab *next = factor->buffers;
  for (int32_t p = sweep->clusters.begin; p < sweep->clusters.end; p++)
    for (int32_t part = plan->clusters[p].factor.begin; part < plan->clusters[p].factor.end; part++)
      *next++ = factor->parts[side][part];
  for (int32_t c = sweep->children.begin; c < sweep->children.end; c++)
    *next++ = factor->outputs[plan->children[c]];
  /* Up the tree the deep clusters go first; down it, those that unlock others. */
  const double remaining = plan->clusters[sweep->clusters.begin].remaining;
  const int32_t priority = backward ? arguments.inputs : (int32_t)SS_MIN(1e6 * remaining, 2e9);
  const int32_t block = plan->parts[plan->clusters[sweep->clusters.begin].factor.begin].block;
  return ss_sweep_submit((ss_queue){batch->sequence, plan->place, priority, block}, &arguments,
                         sweep->factor_size, slabs, factor->buffers,
                         factor->buffers + sweep->panels);
}

starsolve_status ss_rhs_submit_collect(const ss_rhs_batch *batch, ss_slab starts, int32_t count,
                                       const ss_slab *work) {
  const ss_factor_plan *plan = batch->factor->plan;
  const bool ends = batch->kind.sweeps != SS_FORWARD_SWEEP;
  const int32_t side = ss_rhs_side(batch, true);
  ss_slab order = plan->substitution ? batch->factor->tables[SS_TABLE_BLOCK_ORDERS + side]
                                     : ss_factor_order(batch->factor, side);
  const ss_slab slabs[SS_COLLECT_WORK] = {order, ss_factor_scales(batch->factor, side), starts,
                                          batch->x};
  const ss_collect_arguments collect = {.scalar = plan->scalar,
                                        .columns = batch->columns,
                                        .sweeps = count,
                                        .pivots = plan->pivots,
                                        .add = batch->kind.add,
                                        .conjugates =
                                            ends && (plan->form != SS_LDLT) != batch->conjugated,
                                        .reorders = ends,
                                        .scales = ends && plan->form != SS_CHOLESKY};
  return ss_collect_submit((ss_queue){batch->sequence, plan->place, 0, 0}, &collect, batch->whole,
                           slabs, work);
}
