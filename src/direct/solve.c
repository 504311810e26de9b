/* The task graph of a solve: up the tree of pieces, down again, and back into the user's order. */
#include "src/direct/factor.h"
#include "src/runtime/memory.h"

/* One pass over L serves at most this many right-hand sides. */
enum { MOST_COLUMNS = 64 };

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
  int32_t columns = (int32_t)SS_MIN(wanted, MOST_COLUMNS);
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
  while ((status = ss_pool_reserve(factor->passing, ss_factor_node(factor),
                                   workspace_bytes(plan, columns))) &&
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

static starsolve_status submit_sweep(ss_factor *factor, ss_sequence *sequence, int32_t s,
                                     bool backward, ss_columns columns, ss_slab b) {
  const ss_plan *plan = factor->plan;
  const ss_sweep *sweep = &plan->sweeps[s];
  const ss_slab *tables = factor->tables;
  const ss_slab slabs[SS_SWEEP_FACTOR] = {tables[SS_TABLE_FRONTS], tables[SS_TABLE_LINKS],
                                          tables[SS_TABLE_MAPS],   tables[SS_TABLE_ITEMS],
                                          tables[SS_TABLE_ORDER],  b,
                                          factor->work[s],         factor->outputs[s]};
  const ss_sweep_arguments arguments = {.scalar = plan->scalar,
                                        .backward = backward,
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
      *next++ = factor->parts[part];
  for (int32_t c = sweep->children.begin; c < sweep->children.end; c++)
    *next++ = factor->outputs[plan->children[c]];
  /* Up the tree the deep pieces go first; down it, those that unlock others. */
  const double remaining = plan->pieces[sweep->pieces.begin].remaining;
  const int32_t priority = backward ? arguments.inputs : (int32_t)SS_MIN(1e6 * remaining, 2e9);
  return ss_sweep_submit((ss_queue){sequence, plan->place, priority, 0}, &arguments,
                         sweep->factor_size, slabs, factor->gathered,
                         factor->gathered + sweep->panels);
}

starsolve_status ss_factor_submit_solve(ss_factor *factor, ss_sequence *sequence, int64_t columns,
                                        ss_slab b, ss_slab x, bool add) {
  const ss_plan *plan = factor->plan;
  const ss_slab slabs[SS_COLLECT_WORK] = {factor->tables[SS_TABLE_ORDER],
                                          factor->tables[SS_TABLE_FIRST_PIVOTS], x};
  SS_CHECK(make_room(factor, columns));
  for (int64_t first = 0; first < columns; first += factor->columns) {
    const ss_columns batch = {plan->n, first, (int32_t)SS_MIN(factor->columns, columns - first)};
    const ss_collect_arguments collect = {plan->scalar, batch, plan->sweep_count, add};
    for (int32_t p = 0; p < plan->sweep_count; p++)
      SS_CHECK(submit_sweep(factor, sequence, p, false, batch, b));
    for (int32_t p = plan->sweep_count - 1; p >= 0; p--)
      SS_CHECK(submit_sweep(factor, sequence, p, true, batch, b));
    SS_CHECK(ss_collect_submit((ss_queue){sequence, plan->place, 0, 0}, &collect,
                               batch.count == columns, slabs, factor->work));
  }
  return STARSOLVE_SUCCESS;
}
