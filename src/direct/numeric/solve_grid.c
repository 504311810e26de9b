/* Forward or backward substitution through a distributed front, by fan-in. The factor stays in
 * place.
 *
 * Each rank sums its slices' products in a vector of its own. For each panel in turn, the owner
 * of the diagonal block gathers the partial sums for its rows, solves with it, and sends the
 * result to the ranks whose slices multiply it, and to the master. */
#include "codelets/vector/vector.h"
#include "src/direct/numeric/local_factor.h"
#include "src/direct/numeric/rhs_batch.h"

typedef struct {
  const ss_rhs_batch *batch;
  const ss_factor *factor;
  const ss_front_cluster *cluster;
  const ss_process_grid *grid;
  const ss_slice *slices;
  int32_t rank, master, side;
  int64_t row_bytes;
  ss_queue queue;
  ss_slab vector, inbox, output;
  ss_solve_step_arguments shared; /* what all steps have in common */
} sweep;

static ss_span rows_from(const sweep *work, int32_t row) {
  return ss_span_within(ss_span_of(work->vector), row * work->row_bytes);
}

static void pass(const sweep *work, int32_t from, int32_t to, ss_span span, int32_t rows) {
  ss_local_post(work->factor, work->queue.sequence, from, to, span, rows * work->row_bytes);
}

static void submit(const sweep *work, const ss_solve_step_arguments *step, const ss_slab *slabs) {
  SS_UNLESS_FAILED(work->queue.sequence, ss_solve_step_submit(work->queue, step, slabs));
}

static void add_rows(const sweep *work, int32_t from, int32_t to, ss_range rows, bool fresh) {
  ss_solve_step_arguments step = work->shared;
  step.kind = SS_SOLVE_ADD;
  step.row = rows.begin;
  step.count = ss_range_size(rows);
  step.fresh = fresh;
  pass(work, from, to, work->rank == to ? ss_span_of(work->inbox) : rows_from(work, step.row),
       step.count);
  if (work->rank == to && from != to && step.count > 0)
    submit(work, &step, (const ss_slab[]){work->vector, work->inbox});
}

static void use_slice(const sweep *work, ss_solve_step_kind kind, int32_t s, bool fresh) {
  ss_solve_step_arguments step = work->shared;
  step.kind = kind;
  step.extent = work->slices[s].extent;
  step.first_block = work->slices[s].blocks.begin;
  step.fresh = fresh;
  submit(work, &step, (const ss_slab[]){work->vector, work->factor->local->slices[work->side][s]});
}

/* Whether a rank has rows of the panel below its diagonal block. */
static bool is_in_column(const sweep *work, int32_t panel, int32_t rank) {
  for (int32_t row_class = 0; row_class < work->grid->layout.period; row_class++) {
    const ss_slice *slice = &work->slices[ss_slice_index(work->grid, panel, row_class)];
    if (slice->rank == rank && slice->extent.rows > 0)
      return true;
  }
  return false;
}

/* Whether it has the diagonal block's rows in an earlier panel, or is the master. */
static bool is_in_row(const sweep *work, int32_t panel, int32_t rank) {
  const ss_process_grid *grid = work->grid;
  for (int32_t earlier = 0; earlier < panel && earlier < ss_range_size(grid->ranks); earlier++)
    if (ss_process_grid_rank(grid, panel % grid->layout.period, earlier) == rank)
      return true;
  return rank == work->master;
}

/* Multiplies by this rank's slices of a panel. Returns whether it had none. */
static bool use_own_slices(const sweep *work, int32_t panel) {
  bool fresh = true;
  for (int32_t row_class = 0; row_class < work->grid->layout.period; row_class++) {
    const int32_t s = ss_slice_index(work->grid, panel, row_class);
    if (work->slices[s].rank == work->rank && work->slices[s].extent.rows > 0) {
      use_slice(work, SS_SOLVE_SLICE, s, fresh);
      fresh = false;
    }
  }
  return fresh;
}

static void sweep_panel(const sweep *work, int32_t panel) {
  const ss_range ranks = work->grid->ranks;
  const int32_t diagonal = ss_slice_index(work->grid, panel, SS_DIAGONAL_BLOCK);
  const int32_t owner = work->slices[diagonal].rank;
  const ss_local_extent square = work->slices[diagonal].extent;
  const bool backward = work->shared.backward;
  const int32_t sums = backward ? work->grid->layout.rows : square.origin;
  bool fresh = backward && use_own_slices(work, panel);
  for (int32_t from = ranks.begin; from < ranks.end; from++)
    if (from != owner && (backward ? is_in_column : is_in_row)(work, panel, from)) {
      add_rows(work, from, owner, (ss_range){sums, sums + square.rows}, fresh);
      fresh = false;
    }
  if (work->rank == owner)
    use_slice(work, SS_SOLVE_DIAGONAL, diagonal, fresh);
  for (int32_t to = ranks.begin; to < ranks.end; to++)
    if (to == work->master || (backward ? is_in_row : is_in_column)(work, panel, to))
      pass(work, owner, to, rows_from(work, square.origin), square.rows);
  if (!backward)
    use_own_slices(work, panel);
}

static void submit_start(const sweep *work) {
  ss_solve_step_arguments step = work->shared;
  step.kind = SS_SOLVE_START;
  submit(work, &step,
         (const ss_slab[]){work->vector, ss_factor_order(work->factor, work->side),
                           ss_factor_scales(work->factor, work->side), work->batch->b});
}

static void submit_children(const sweep *work) {
  const ss_factor *factor = work->factor;
  const ss_front *front = &factor->plan->fronts[work->cluster->fronts.begin];
  ss_solve_step_arguments step = work->shared;
  step.kind = SS_SOLVE_CHILDREN;
  step.child_begin = front->child_begin;
  step.child_end = front->child_end;
  step.first_child = SS_SWEEP_FACTOR + ss_range_size(work->cluster->factor);
  step.children = ss_range_size(work->cluster->children);
  ss_slab *slabs = factor->buffers;
  slabs[SS_SOLVE_VECTOR] = work->vector;
  slabs[SS_SOLVE_CHILD_TABLE] = factor->tables[SS_TABLE_CHILD_VECTORS];
  slabs[SS_SOLVE_MAPS] = factor->tables[SS_TABLE_MAPS];
  for (int32_t c = 0; c < step.children; c++)
    slabs[SS_SOLVE_OUTPUTS + c] =
        factor->outputs[factor->plan->children[work->cluster->children.begin + c]];
  if (step.children > 0)
    submit(work, &step, slabs);
}

/* Copies between the master's rows below the pivots and the cluster's output. */
static void copy_rest(const sweep *work) {
  const ss_block_cyclic layout = work->grid->layout;
  const int64_t bytes = (layout.rows - layout.pivots) * work->row_bytes;
  const ss_span rest = rows_from(work, layout.pivots), output = ss_span_of(work->output);
  const bool backward = work->shared.backward;
  if (work->rank == work->master && bytes > 0)
    SS_UNLESS_FAILED(work->queue.sequence,
                     ss_span_copy_submit(work->queue, STARSOLVE_BYTE, bytes,
                                         backward ? output : rest, backward ? rest : output));
}

static void go_forward(const sweep *work) {
  const ss_process_grid *grid = work->grid;
  const int64_t values = (int64_t)grid->layout.rows * work->shared.columns.count;
  if (work->rank == work->master) {
    submit_start(work);
    submit_children(work);
  } else {
    SS_UNLESS_FAILED(work->queue.sequence, ss_fill_submit(work->queue, work->shared.scalar, values,
                                                          (ss_number){0, 0}, work->vector));
  }
  for (int32_t panel = 0; panel < ss_range_size(work->cluster->factor); panel++)
    sweep_panel(work, panel);
  for (int32_t from = grid->ranks.begin; from < grid->ranks.end; from++)
    add_rows(work, from, work->master, (ss_range){grid->layout.pivots, grid->layout.rows}, false);
  copy_rest(work);
}

static void go_backward(const sweep *work) {
  const ss_process_grid *grid = work->grid;
  if (work->rank == work->master)
    submit_start(work);
  copy_rest(work);
  for (int32_t to = grid->ranks.begin; to < grid->ranks.end; to++)
    pass(work, work->master, to, ss_span_of(work->vector), grid->layout.rows);
  for (int32_t panel = ss_range_size(work->cluster->factor) - 1; panel >= 0; panel--)
    sweep_panel(work, panel);
  if (work->rank == work->master)
    submit_children(work);
}

void ss_rhs_submit_grid_sweep(const ss_rhs_batch *batch, int32_t cluster, bool backward) {
  const ss_factor *factor = batch->factor;
  const ss_factor_plan *plan = factor->plan;
  const ss_process_grid *grid = &plan->distribution->grids[cluster];
  const sweep work = {.batch = batch,
                      .factor = factor,
                      .cluster = &plan->clusters[cluster],
                      .grid = grid,
                      .slices = plan->distribution->slices,
                      .rank = plan->group->rank,
                      .master = ss_process_grid_master(grid),
                      .side = ss_rhs_side(batch, backward),
                      .row_bytes = batch->columns.count * ss_scalar_size(plan->scalar),
                      .queue = {batch->sequence, plan->place, INT32_MAX, 0},
                      .vector = factor->work[cluster],
                      .inbox = factor->inboxes[cluster],
                      .output = factor->outputs[cluster],
                      .shared = {.scalar = plan->scalar,
                                 .form = plan->form,
                                 .backward = backward,
                                 .conjugates = batch->conjugated,
                                 .starts = batch->kind.sweeps == SS_BACKWARD_SWEEP,
                                 .columns = batch->columns,
                                 .layout = grid->layout,
                                 .first_pivot = plan->clusters[cluster].pivots.begin}};
  (backward ? go_backward : go_forward)(&work);
}
