/* A sweep through a front on a grid. Each rank sums its slices' products in a vector of its own.
 * When a panel's turn comes, the rank with its corner gathers the sums for those rows, solves, and
 * sends the result to the slices that multiply it, and to the leader. The factor stays in place. */
#include "codelets/vector/vector.h"
#include "src/direct/numeric/batch.h"
#include "src/direct/numeric/portion.h"

typedef struct {
  const ss_batch *batch;
  const ss_factor *factor;
  const ss_piece *piece;
  const ss_grid *grid;
  const ss_slice *slices;
  int32_t rank, leader, side;
  int64_t row_bytes;
  ss_queue queue;
  ss_slab vector, inbox, output;
  ss_leg_arguments shared; /* what all legs have in common */
} sweep;

static ss_span rows_from(const sweep *work, int32_t row) {
  return ss_span_within(ss_span_of(work->vector), row * work->row_bytes);
}

static void pass(const sweep *work, int32_t from, int32_t to, ss_span span, int32_t rows) {
  ss_portion_pass(work->factor, work->queue.sequence, from, to, span, rows * work->row_bytes);
}

static void submit(const sweep *work, const ss_leg_arguments *leg, const ss_slab *slabs) {
  SS_UNLESS_FAILED(work->queue.sequence, ss_leg_submit(work->queue, leg, slabs));
}

static void add_rows(const sweep *work, int32_t from, int32_t to, ss_range rows, bool fresh) {
  ss_leg_arguments leg = work->shared;
  leg.leg = SS_LEG_ADD;
  leg.row = rows.begin;
  leg.count = ss_range_size(rows);
  leg.fresh = fresh;
  pass(work, from, to, work->rank == to ? ss_span_of(work->inbox) : rows_from(work, leg.row),
       leg.count);
  if (work->rank == to && from != to && leg.count > 0)
    submit(work, &leg, (const ss_slab[]){work->vector, work->inbox});
}

static void use_slice(const sweep *work, ss_leg kind, int32_t s, bool fresh) {
  ss_leg_arguments leg = work->shared;
  leg.leg = kind;
  leg.window = work->slices[s].window;
  leg.first_block = work->slices[s].blocks.begin;
  leg.fresh = fresh;
  submit(work, &leg, (const ss_slab[]){work->vector, work->factor->portion->slices[work->side][s]});
}

/* Whether a rank has rows of the panel under its corner. */
static bool is_below(const sweep *work, int32_t panel, int32_t rank) {
  for (int32_t suit = 0; suit < work->grid->cycle.suits; suit++) {
    const ss_slice *slice = &work->slices[ss_grid_slice(work->grid, panel, suit)];
    if (slice->rank == rank && slice->window.rows > 0)
      return true;
  }
  return false;
}

/* Whether it has the corner's rows in an earlier panel, or is the leader. */
static bool is_beside(const sweep *work, int32_t panel, int32_t rank) {
  const ss_grid *grid = work->grid;
  for (int32_t earlier = 0; earlier < panel && earlier < ss_range_size(grid->ranks); earlier++)
    if (ss_grid_rank(grid, panel % grid->cycle.suits, earlier) == rank)
      return true;
  return rank == work->leader;
}

/* Returns whether it had none. */
static bool use_own_slices(const sweep *work, int32_t panel) {
  bool fresh = true;
  for (int32_t suit = 0; suit < work->grid->cycle.suits; suit++) {
    const int32_t s = ss_grid_slice(work->grid, panel, suit);
    if (work->slices[s].rank == work->rank && work->slices[s].window.rows > 0) {
      use_slice(work, SS_LEG_SLICE, s, fresh);
      fresh = false;
    }
  }
  return fresh;
}

static void sweep_panel(const sweep *work, int32_t panel) {
  const ss_range ranks = work->grid->ranks;
  const int32_t corner = ss_grid_slice(work->grid, panel, SS_CORNER);
  const int32_t owner = work->slices[corner].rank;
  const ss_window square = work->slices[corner].window;
  const bool backward = work->shared.backward;
  const int32_t sums = backward ? work->grid->cycle.rows : square.origin;
  bool fresh = backward && use_own_slices(work, panel);
  for (int32_t from = ranks.begin; from < ranks.end; from++)
    if (from != owner && (backward ? is_below : is_beside)(work, panel, from)) {
      add_rows(work, from, owner, (ss_range){sums, sums + square.rows}, fresh);
      fresh = false;
    }
  if (work->rank == owner)
    use_slice(work, SS_LEG_CORNER, corner, fresh);
  for (int32_t to = ranks.begin; to < ranks.end; to++)
    if (to == work->leader || (backward ? is_beside : is_below)(work, panel, to))
      pass(work, owner, to, rows_from(work, square.origin), square.rows);
  if (!backward)
    use_own_slices(work, panel);
}

static void submit_start(const sweep *work) {
  ss_leg_arguments leg = work->shared;
  leg.leg = SS_LEG_START;
  submit(work, &leg,
         (const ss_slab[]){work->vector, ss_factor_order(work->factor, work->side),
                           ss_factor_scales(work->factor, work->side), work->batch->b});
}

static void submit_links(const sweep *work) {
  const ss_factor *factor = work->factor;
  const ss_front *front = &factor->plan->fronts[work->piece->fronts.begin];
  ss_leg_arguments leg = work->shared;
  leg.leg = SS_LEG_LINKS;
  leg.link_begin = front->link_begin;
  leg.link_end = front->link_end;
  leg.first_child = SS_SWEEP_FACTOR + ss_range_size(work->piece->factor);
  leg.children = ss_range_size(work->piece->children);
  ss_slab *slabs = factor->gathered;
  slabs[SS_LEG_VECTOR] = work->vector;
  slabs[SS_LEG_LINK_TABLE] = factor->tables[SS_TABLE_LINKS];
  slabs[SS_LEG_MAPS] = factor->tables[SS_TABLE_MAPS];
  for (int32_t c = 0; c < leg.children; c++)
    slabs[SS_LEG_CHILDREN + c] =
        factor->outputs[factor->plan->children[work->piece->children.begin + c]];
  if (leg.children > 0)
    submit(work, &leg, slabs);
}

/* Between the leader's rows below the pivots and the piece's output. */
static void copy_rest(const sweep *work) {
  const ss_cycle cycle = work->grid->cycle;
  const int64_t bytes = (cycle.rows - cycle.pivots) * work->row_bytes;
  const ss_span rest = rows_from(work, cycle.pivots), output = ss_span_of(work->output);
  const bool backward = work->shared.backward;
  if (work->rank == work->leader && bytes > 0)
    SS_UNLESS_FAILED(work->queue.sequence,
                     ss_span_copy_submit(work->queue, STARSOLVE_BYTE, bytes,
                                         backward ? output : rest, backward ? rest : output));
}

static void go_forward(const sweep *work) {
  const ss_grid *grid = work->grid;
  const int64_t values = (int64_t)grid->cycle.rows * work->shared.columns.count;
  if (work->rank == work->leader) {
    submit_start(work);
    submit_links(work);
  } else {
    SS_UNLESS_FAILED(work->queue.sequence, ss_fill_submit(work->queue, work->shared.scalar, values,
                                                          (ss_number){0, 0}, work->vector));
  }
  for (int32_t panel = 0; panel < ss_range_size(work->piece->factor); panel++)
    sweep_panel(work, panel);
  for (int32_t from = grid->ranks.begin; from < grid->ranks.end; from++)
    add_rows(work, from, work->leader, (ss_range){grid->cycle.pivots, grid->cycle.rows}, false);
  copy_rest(work);
}

static void go_backward(const sweep *work) {
  const ss_grid *grid = work->grid;
  if (work->rank == work->leader)
    submit_start(work);
  copy_rest(work);
  for (int32_t to = grid->ranks.begin; to < grid->ranks.end; to++)
    pass(work, work->leader, to, ss_span_of(work->vector), grid->cycle.rows);
  for (int32_t panel = ss_range_size(work->piece->factor) - 1; panel >= 0; panel--)
    sweep_panel(work, panel);
  if (work->rank == work->leader)
    submit_links(work);
}

void ss_batch_submit_legs(const ss_batch *batch, int32_t piece, bool backward) {
  const ss_factor *factor = batch->factor;
  const ss_plan *plan = factor->plan;
  const ss_grid *grid = &plan->division->grids[piece];
  const sweep work = {.batch = batch,
                      .factor = factor,
                      .piece = &plan->pieces[piece],
                      .grid = grid,
                      .slices = plan->division->slices,
                      .rank = plan->group->rank,
                      .leader = ss_grid_leader(grid),
                      .side = ss_batch_side(batch, backward),
                      .row_bytes = batch->columns.count * ss_scalar_size(plan->scalar),
                      .queue = {batch->sequence, plan->place, INT32_MAX, 0},
                      .vector = factor->work[piece],
                      .inbox = factor->inboxes[piece],
                      .output = factor->outputs[piece],
                      .shared = {.scalar = plan->scalar,
                                 .form = plan->form,
                                 .backward = backward,
                                 .conjugates = batch->conjugated,
                                 .starts = batch->kind.sweeps == SS_BACKWARD_SWEEP,
                                 .columns = batch->columns,
                                 .cycle = grid->cycle,
                                 .first_pivot = plan->pieces[piece].pivots.begin}};
  (backward ? go_backward : go_forward)(&work);
}
