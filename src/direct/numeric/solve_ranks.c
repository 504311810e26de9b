/* A solve on several ranks. Each sweep runs where its piece lies, a child's vector goes between the
 * two pieces' leaders, and at the end all ranks get all of x. */
#include "codelets/vector/vector.h"
#include "src/direct/numeric/batch.h"
#include "src/direct/numeric/portion.h"

static int64_t row_bytes(const ss_batch *batch) {
  return batch->columns.count * ss_scalar_size(batch->factor->plan->scalar);
}

static int32_t leader_of(const ss_batch *batch, int32_t p) {
  return ss_grid_leader(&batch->factor->plan->division->grids[p]);
}

static void pass_outputs(const ss_batch *batch, int32_t p, bool backward) {
  const ss_plan *plan = batch->factor->plan;
  for (int32_t c = plan->pieces[p].children.begin; c < plan->pieces[p].children.end; c++) {
    const int32_t child = plan->children[c];
    ss_portion_pass(batch->factor, batch->sequence, leader_of(batch, backward ? p : child),
                    leader_of(batch, backward ? child : p),
                    ss_span_of(batch->factor->outputs[child]),
                    plan->sweeps[child].output_rows * row_bytes(batch));
  }
}

static void submit_piece(const ss_batch *batch, int32_t p, bool backward) {
  const ss_plan *plan = batch->factor->plan;
  if (!backward)
    pass_outputs(batch, p, false);
  if (ss_plan_owns(plan, p))
    SS_UNLESS_FAILED(batch->sequence, ss_batch_submit_sweep(batch, p, backward));
  else if (ss_grid_has(&plan->division->grids[p], plan->group->rank))
    ss_batch_submit_legs(batch, p, backward);
  if (backward)
    pass_outputs(batch, p, true);
}

/* Neighbouring pieces mostly have the same leader, and their rows go as one message. */
static void share_solution(const ss_batch *batch) {
  const ss_factor *factor = batch->factor;
  const ss_plan *plan = factor->plan;
  const ss_queue queue = {batch->sequence, plan->place, 0, 0};
  const int64_t bytes = row_bytes(batch);
  ss_span all = ss_span_of(*factor->solution);
  for (int32_t p = 0; p < plan->piece_count; p++) {
    const ss_range pivots = plan->pieces[p].pivots;
    if (leader_of(batch, p) != plan->group->rank)
      continue;
    all.offset = pivots.begin * bytes;
    SS_UNLESS_FAILED(batch->sequence,
                     ss_span_copy_submit(queue, STARSOLVE_BYTE, ss_range_size(pivots) * bytes,
                                         ss_span_of(factor->work[p]), all));
    all.partial = true;
  }
  for (ss_range run = {0, 0}; run.end < plan->piece_count; run.begin = run.end) {
    const int32_t from = leader_of(batch, run.begin);
    while (run.end < plan->piece_count && leader_of(batch, run.end) == from)
      run.end++;
    all.offset = plan->first_pivot[run.begin] * bytes;
    for (int32_t to = 0; to < plan->group->ranks; to++)
      ss_portion_pass(factor, batch->sequence, from, to, all,
                      plan->first_pivot[run.end] * bytes - all.offset);
    all.partial = true;
  }
}

void ss_batch_submit_across(const ss_batch *batch) {
  const ss_factor *factor = batch->factor;
  const int32_t pieces = factor->plan->piece_count;
  for (int32_t p = 0; p < pieces && batch->kind.sweeps != SS_BACKWARD_SWEEP; p++)
    submit_piece(batch, p, false);
  for (int32_t p = pieces - 1; p >= 0 && batch->kind.sweeps != SS_FORWARD_SWEEP; p--)
    submit_piece(batch, p, true);
  share_solution(batch);
  SS_UNLESS_FAILED(batch->sequence, ss_batch_submit_collect(batch, factor->portion->all_pivots,
                                                            pieces > 0, factor->solution));
}
