/* The task graph of a solve: forward substitution up the tree of clusters, backward substitution
 * down it, and the permutation back into the user's order. In a block triangular form each stage
 * has such sweeps, and the block substitution comes between them.
 *
 * On several ranks each sweep runs where its cluster is, a child's vector goes between the two
 * clusters' masters, and at the end every rank gets all of x. */
#include "codelets/vector/vector.h"
#include "src/base/memory.h"
#include "src/direct/blocks/substitution.h"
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

/* It leaves any failure in the sequence. */
static starsolve_status submit_cluster(const ss_rhs_batch *batch, int32_t p, bool backward) {
  const ss_factor_plan *plan = batch->factor->plan;
  if (!backward)
    pass_outputs(batch, p, false);
  if (ss_plan_owns(plan, p))
    SS_UNLESS_FAILED(batch->sequence, ss_rhs_submit_sweep(batch, p, backward));
  else if (ss_process_grid_has(&plan->distribution->grids[p], plan->group->rank))
    ss_rhs_submit_grid_sweep(batch, p, backward);
  if (backward)
    pass_outputs(batch, p, true);
  return STARSOLVE_SUCCESS;
}

/* An all-gather. Neighbouring clusters mostly have the same master, and their rows go as one
 * message. */
static void share_solution(const ss_rhs_batch *batch, ss_range clusters) {
  const ss_factor *factor = batch->factor;
  const ss_factor_plan *plan = factor->plan;
  const ss_queue queue = {batch->sequence, plan->place, 0, 0};
  const int64_t bytes = row_bytes(batch);
  ss_span all = {*factor->solution, 0, plan->substitution != NULL};
  for (int32_t p = clusters.begin; p < clusters.end; p++) {
    const ss_range pivots = plan->clusters[p].pivots;
    if (master_of(batch, p) != plan->group->rank)
      continue;
    all.offset = pivots.begin * bytes;
    SS_UNLESS_FAILED(batch->sequence,
                     ss_span_copy_submit(queue, STARSOLVE_BYTE, ss_range_size(pivots) * bytes,
                                         ss_span_of(factor->work[p]), all));
    all.partial = true;
  }
  for (ss_range run = {clusters.begin, clusters.begin}; run.end < clusters.end;
       run.begin = run.end) {
    const int32_t from = master_of(batch, run.begin);
    while (run.end < clusters.end && master_of(batch, run.end) == from)
      run.end++;
    all.offset = plan->first_pivot[run.begin] * bytes;
    for (int32_t to = 0; to < plan->group->ranks; to++)
      ss_local_post(factor, batch->sequence, from, to, all,
                    plan->first_pivot[run.end] * bytes - all.offset);
    all.partial = true;
  }
}

static starsolve_status submit_sweeps(const ss_rhs_batch *batch, ss_range sweeps) {
  starsolve_status (*const submit)(const ss_rhs_batch *, int32_t, bool) =
      batch->factor->local ? submit_cluster : ss_rhs_submit_sweep;
  for (int32_t s = sweeps.begin; s < sweeps.end && batch->kind.sweeps != SS_BACKWARD_SWEEP; s++)
    SS_CHECK(submit(batch, s, false));
  for (int32_t s = sweeps.end - 1; s >= sweeps.begin && batch->kind.sweeps != SS_FORWARD_SWEEP; s--)
    SS_CHECK(submit(batch, s, true));
  if (batch->factor->local)
    share_solution(batch, sweeps);
  return STARSOLVE_SUCCESS;
}

/* Every rank makes the whole substitution, and the ranks share the stages' sweeps. */
static starsolve_status submit_phases(const ss_rhs_batch *batch) {
  const ss_factor *factor = batch->factor;
  const ss_substitution *blocks = factor->plan->substitution;
  const ss_range none = {0, 0};
  ss_rhs_batch staged = *batch;
  staged.b = *factor->stage_rhs;
  staged.columns.first = 0;
  staged.conjugated = false;
  ss_range before = none;
  for (int32_t turn = 0; turn <= blocks->stages; turn++) {
    const int32_t phase = batch->exchanged ? blocks->stages - turn : turn;
    const int32_t *stage = blocks->first_sweep + phase + !batch->exchanged;
    const ss_range after = turn < blocks->stages ? (ss_range){stage[0], stage[1]} : none;
    if (factor->local)
      SS_UNLESS_FAILED(batch->sequence, ss_rhs_submit_substitution(batch, phase, none, after));
    else
      SS_CHECK(ss_rhs_submit_substitution(batch, phase, before, after));
    SS_CHECK(submit_sweeps(&staged, after));
    before = after;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status submit_collect(const ss_rhs_batch *batch) {
  const ss_factor *factor = batch->factor;
  const int32_t count = factor->plan->sweep_count;
  if (factor->plan->substitution)
    return ss_rhs_submit_collect(batch, factor->tables[SS_TABLE_ALL_ROWS], 1, factor->solution);
  if (factor->local)
    return ss_rhs_submit_collect(batch, factor->local->all_pivots, count > 0, factor->solution);
  return ss_rhs_submit_collect(batch, factor->tables[SS_TABLE_FIRST_PIVOTS], count, factor->work);
}

static starsolve_status submit_tasks(const void *argument, ss_sequence *sequence) {
  const ss_rhs_batch *batch = argument;
  const ss_factor_plan *plan = batch->factor->plan;
  SS_CHECK(plan->substitution ? submit_phases(batch)
                              : submit_sweeps(batch, (ss_range){0, plan->sweep_count}));
  if (!batch->factor->local)
    return submit_collect(batch);
  SS_UNLESS_FAILED(sequence, submit_collect(batch));
  return STARSOLVE_SUCCESS;
}

static starsolve_status submit_batch(const ss_rhs_batch *batch) {
  return batch->factor->local
             ? ss_program_call(batch->sequence, submit_tasks, batch, sizeof *batch, NULL, 0)
             : submit_tasks(batch, batch->sequence);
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
