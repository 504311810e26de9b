/* The task graph of a solve: forward substitution up the tree of clusters, backward substitution
 * down it, and the permutation back into the user's order.
 *
 * On several ranks each sweep runs where its cluster is, a child's vector goes between the two
 * clusters' masters, and at the end every rank gets all of x. */
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/direct/numeric/local_factor.h"
#include "src/direct/numeric/rhs_batch.h"
#include "src/task/program.h"

static int64_t row_bytes(const ss_rhs_batch *batch) {
  return batch->columns.count * ss_scalar_size(batch->factor->plan->scalar);
}

static int32_t master_of(const ss_rhs_batch *batch, int32_t p) {
  return ss_process_grid_master(&batch->factor->plan->distribution->grids[p]);
}

static void pass_outputs(const ss_rhs_batch *batch, int32_t p, bool backward) {
  const ss_factor_plan *plan = batch->factor->plan;
  for (int32_t c = plan->clusters[p].children.begin; c < plan->clusters[p].children.end; c++) {
    const int32_t child = plan->children[c];
    ss_local_post(batch->factor, batch->sequence, master_of(batch, backward ? p : child),
                  master_of(batch, backward ? child : p), ss_span_of(batch->factor->outputs[child]),
                  plan->sweeps[child].output_rows * row_bytes(batch));
  }
}

static void submit_cluster(const ss_rhs_batch *batch, int32_t p, bool backward) {
  const ss_factor_plan *plan = batch->factor->plan;
  if (!backward)
    pass_outputs(batch, p, false);
  if (ss_plan_owns(plan, p))
    SS_UNLESS_FAILED(batch->sequence, ss_rhs_submit_sweep(batch, p, backward));
  else if (ss_process_grid_has(&plan->distribution->grids[p], plan->group->rank))
    ss_rhs_submit_grid_sweep(batch, p, backward);
  if (backward)
    pass_outputs(batch, p, true);
}

/* An all-gather. Neighbouring clusters mostly have the same master, and their rows go as one
 * message. */
static void share_solution(const ss_rhs_batch *batch) {
  const ss_factor *factor = batch->factor;
  const ss_factor_plan *plan = factor->plan;
  const ss_queue queue = {batch->sequence, plan->place, 0, 0};
  const int64_t bytes = row_bytes(batch);
  ss_span all = ss_span_of(*factor->solution);
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    const ss_range pivots = plan->clusters[p].pivots;
    if (master_of(batch, p) != plan->group->rank)
      continue;
    all.offset = pivots.begin * bytes;
    SS_UNLESS_FAILED(batch->sequence,
                     ss_span_copy_submit(queue, STARSOLVE_BYTE, ss_range_size(pivots) * bytes,
                                         ss_span_of(factor->work[p]), all));
    all.partial = true;
  }
  for (ss_range run = {0, 0}; run.end < plan->cluster_count; run.begin = run.end) {
    const int32_t from = master_of(batch, run.begin);
    while (run.end < plan->cluster_count && master_of(batch, run.end) == from)
      run.end++;
    all.offset = plan->first_pivot[run.begin] * bytes;
    for (int32_t to = 0; to < plan->group->ranks; to++)
      ss_local_post(factor, batch->sequence, from, to, all,
                    plan->first_pivot[run.end] * bytes - all.offset);
    all.partial = true;
  }
}

static starsolve_status submit_on_ranks(const void *argument, ss_sequence *sequence) {
  const ss_rhs_batch *batch = argument;
  (void)sequence;
  const ss_factor *factor = batch->factor;
  const int32_t clusters = factor->plan->cluster_count;
  for (int32_t p = 0; p < clusters && batch->kind.sweeps != SS_BACKWARD_SWEEP; p++)
    submit_cluster(batch, p, false);
  for (int32_t p = clusters - 1; p >= 0 && batch->kind.sweeps != SS_FORWARD_SWEEP; p--)
    submit_cluster(batch, p, true);
  share_solution(batch);
  SS_UNLESS_FAILED(batch->sequence, ss_rhs_submit_collect(batch, factor->local->all_pivots,
                                                          clusters > 0, factor->solution));
  return STARSOLVE_SUCCESS;
}

static starsolve_status submit_batch(const ss_rhs_batch *batch) {
  const ss_factor *factor = batch->factor;
  const int32_t count = factor->plan->sweep_count;
  if (factor->local)
    return ss_program_call(batch->sequence, submit_on_ranks, batch, sizeof *batch, NULL, 0);
  for (int32_t s = 0; s < count && batch->kind.sweeps != SS_BACKWARD_SWEEP; s++)
    SS_CHECK(ss_rhs_submit_sweep(batch, s, false));
  for (int32_t s = count - 1; s >= 0 && batch->kind.sweeps != SS_FORWARD_SWEEP; s--)
    SS_CHECK(ss_rhs_submit_sweep(batch, s, true));
  return ss_rhs_submit_collect(batch, factor->tables[SS_TABLE_FIRST_PIVOTS], count, factor->work);
}

starsolve_status ss_factor_submit_solve(ss_factor *factor, ss_sequence *sequence, int64_t columns,
                                        ss_slab b, ss_slab x, ss_solve_kind kind) {
  const ss_factor_plan *plan = factor->plan;
  const ss_transposition conjugating = plan->form == SS_LDLT ? SS_ADJOINT : SS_TRANSPOSED;
  SS_CHECK(ss_workspace_reserve(factor, columns));
  for (int64_t first = 0; first < columns; first += factor->columns) {
    const int32_t count = (int32_t)SS_MIN(factor->columns, columns - first);
    SS_CHECK(submit_batch(
        &(ss_rhs_batch){.factor = factor,
                        .sequence = sequence,
                        .kind = kind,
                        .exchanged = plan->form == SS_LU && kind.transposition != SS_PLAIN,
                        .conjugated = kind.transposition == conjugating,
                        .columns = {plan->n, first, count},
                        .whole = count == columns,
                        .b = b,
                        .x = x}));
  }
  return STARSOLVE_SUCCESS;
}
