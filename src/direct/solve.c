/* The task graph of a solve: up the tree of pieces, down again, and back into the user's order. */
#include "src/direct/room.h"
#include "src/runtime/memory.h"

static int64_t work_bytes(const ss_plan *plan, const ss_sweep *sweep, int32_t columns) {
  const int64_t copies = ss_plan_has_levels(plan) ? 2 : 1;
  return (copies * ss_range_size(sweep->pivots) + sweep->vector_rows) * columns *
         ss_scalar_size(plan->scalar);
}

static int64_t output_bytes(const ss_plan *plan, const ss_sweep *sweep, int32_t columns) {
  return sweep->output_rows * columns * ss_scalar_size(plan->scalar);
}

static int64_t workspace_bytes(const ss_plan *plan, int32_t columns) {
  int64_t bytes = 0;
  for (const ss_sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->sweep_count; sweep++)
    bytes += ss_pool_rounded(work_bytes(plan, sweep, columns)) +
             ss_pool_rounded(output_bytes(plan, sweep, columns));
  return bytes;
}

/* Takes fewer columns at a time if the workspace would outgrow the factor, or the memory. */
static starsolve_status make_room(ss_factor *factor, int64_t wanted) {
  const int64_t always_fine = 1 << 28;
  const ss_plan *plan = factor->plan;
  int32_t columns = (int32_t)SS_MIN(wanted, SS_MOST_SWEPT);
  while (columns > 2 * SS_SWEEP_GROUP &&
         workspace_bytes(plan, columns) > SS_MAX(plan->factor_bytes, always_fine))
    columns = ss_tiles(columns / 2, SS_SWEEP_GROUP) * SS_SWEEP_GROUP;
  if (columns <= factor->columns)
    return STARSOLVE_SUCCESS;
  factor->columns = 0;
  for (int32_t p = 0; p < plan->sweep_count; p++) {
    ss_slab_destroy(factor->work[p]);
    ss_slab_destroy(factor->outputs[p]);
    factor->work[p] = factor->outputs[p] = NULL;
  }
  starsolve_status status = STARSOLVE_SUCCESS;
  while (
      (status = ss_room_reserve_workspace(factor, workspace_bytes(plan, columns), columns > 1)) &&
      columns > 1)
    columns /= 2;
  SS_CHECK(status);
  for (int32_t p = 0; p < plan->sweep_count; p++) {
    const ss_sweep *sweep = &plan->sweeps[p];
    factor->work[p] = ss_slab_create(factor->passing, work_bytes(plan, sweep, columns), NULL);
    factor->outputs[p] = ss_slab_create(factor->passing, output_bytes(plan, sweep, columns), NULL);
  }
  factor->columns = columns;
  return STARSOLVE_SUCCESS;
}

/* How a request uses the factor. An adjoint solve exchanges the sides of LU, and whatever else
 * differs from A is its conjugate. */
typedef struct {
  ss_solve_kind kind;
  bool exchanged, conjugated;
} route;

static route route_of(const ss_plan *plan, ss_solve_kind kind) {
  const ss_transposition conjugating = plan->form == SS_LDLT ? SS_ADJOINT : SS_TRANSPOSED;
  return (route){kind, plan->form == SS_LU && kind.transposition != SS_PLAIN,
                 kind.transposition == conjugating};
}

static int32_t side_of(const ss_plan *plan, route way, bool backward) {
  return plan->form == SS_LU && backward != way.exchanged;
}

static ss_slab order_of(const ss_factor *factor, int32_t side) {
  return factor
      ->tables[factor->plan->form == SS_LU && side == 0 ? SS_TABLE_ROW_ORDER : SS_TABLE_ORDER];
}

static ss_slab scales_of(const ss_factor *factor, int32_t side) {
  return factor->tables[factor->plan->form == SS_CHOLESKY ? SS_TABLE_FIRST_PIVOTS
                                                          : SS_TABLE_ROW_SCALES + side];
}

static starsolve_status submit_sweep(ss_factor *factor, ss_sequence *sequence, int32_t s, route way,
                                     bool backward, ss_columns columns, ss_slab b) {
  const ss_plan *plan = factor->plan;
  const ss_sweep *sweep = &plan->sweeps[s];
  const int32_t side = side_of(plan, way, backward);
  const ss_slab *tables = factor->tables;
  const ss_slab slabs[SS_SWEEP_FACTOR] = {tables[SS_TABLE_FRONTS],
                                          tables[SS_TABLE_LINKS],
                                          tables[SS_TABLE_MAPS],
                                          tables[SS_TABLE_ITEMS],
                                          order_of(factor, side),
                                          scales_of(factor, side),
                                          b,
                                          factor->work[s],
                                          factor->outputs[s]};
  const ss_sweep_arguments arguments = {.scalar = plan->scalar,
                                        .form = plan->form,
                                        .backward = backward,
                                        .conjugates = way.conjugated,
                                        .is_root = plan->pieces[sweep->pieces.end - 1].parent < 0,
                                        .starts = way.kind.sweeps == SS_BACKWARD_SWEEP,
                                        .columns = columns,
                                        .front_begin = sweep->fronts.begin,
                                        .front_end = sweep->fronts.end,
                                        .first_pivot = sweep->pivots.begin,
                                        .pivots = ss_range_size(sweep->pivots),
                                        .panels = sweep->panels,
                                        .inputs = ss_range_size(sweep->children),
                                        .vector_rows = sweep->vector_rows,
                                        .launches =
                                            plan->launches + sweep->launches[backward].begin,
                                        .launch_count = ss_range_size(sweep->launches[backward])};
  ss_slab *next = factor->gathered;
  for (int32_t p = sweep->pieces.begin; p < sweep->pieces.end; p++)
    for (int32_t part = plan->pieces[p].factor.begin; part < plan->pieces[p].factor.end; part++)
      *next++ = factor->parts[side][part];
  for (int32_t c = sweep->children.begin; c < sweep->children.end; c++)
    *next++ = factor->outputs[plan->children[c]];
  /* Up the tree the deep pieces go first; down it, those that unlock others. */
  const double remaining = plan->pieces[sweep->pieces.begin].remaining;
  const int32_t priority = backward ? arguments.inputs : (int32_t)SS_MIN(1e6 * remaining, 2e9);
  const int32_t block = plan->parts[plan->pieces[sweep->pieces.begin].factor.begin].block;
  return ss_sweep_submit((ss_queue){sequence, plan->place, priority, block}, &arguments,
                         sweep->factor_size, slabs, factor->gathered,
                         factor->gathered + sweep->panels);
}

static starsolve_status submit_batch(ss_factor *factor, ss_sequence *sequence, route way,
                                     ss_columns batch, bool whole, ss_slab b, ss_slab x) {
  const ss_plan *plan = factor->plan;
  const bool ends = way.kind.sweeps != SS_FORWARD_SWEEP;
  const int32_t side = side_of(plan, way, true);
  const ss_slab slabs[SS_COLLECT_WORK] = {order_of(factor, side), scales_of(factor, side),
                                          factor->tables[SS_TABLE_FIRST_PIVOTS], x};
  const ss_collect_arguments collect = {.scalar = plan->scalar,
                                        .columns = batch,
                                        .sweeps = plan->sweep_count,
                                        .add = way.kind.add,
                                        .conjugates =
                                            ends && (plan->form != SS_LDLT) != way.conjugated,
                                        .reorders = ends,
                                        .scales = ends && plan->form != SS_CHOLESKY};
  for (int32_t p = 0; p < plan->sweep_count && way.kind.sweeps != SS_BACKWARD_SWEEP; p++)
    SS_CHECK(submit_sweep(factor, sequence, p, way, false, batch, b));
  for (int32_t p = plan->sweep_count - 1; p >= 0 && ends; p--)
    SS_CHECK(submit_sweep(factor, sequence, p, way, true, batch, b));
  return ss_collect_submit((ss_queue){sequence, plan->place, 0, 0}, &collect, whole, slabs,
                           factor->work);
}

starsolve_status ss_factor_submit_solve(ss_factor *factor, ss_sequence *sequence, int64_t columns,
                                        ss_slab b, ss_slab x, ss_solve_kind kind) {
  const ss_plan *plan = factor->plan;
  SS_CHECK(make_room(factor, columns));
  for (int64_t first = 0; first < columns; first += factor->columns) {
    const ss_columns batch = {plan->n, first, (int32_t)SS_MIN(factor->columns, columns - first)};
    SS_CHECK(
        submit_batch(factor, sequence, route_of(plan, kind), batch, batch.count == columns, b, x));
  }
  return STARSOLVE_SUCCESS;
}
