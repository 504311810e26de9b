/* The task graph of the factorization: the sequential algorithm, submitted piece by piece. */
#include "src/direct/factor.h"
#include "src/runtime/memory.h"

typedef struct {
  ss_factor *factor;
  const ss_plan *plan;
  ss_sequence *sequence;
  ss_slab values;
  const ss_piece *piece;
  ss_slab ticket;
} graph;

/* A task's priority is the time that must pass after it starts: its piece's ancestors', and the
 * `share` of its own piece that is still ahead. */
static ss_queue queue_at(const graph *at, double share) {
  const double own = ss_cost_seconds(at->piece->cost, ss_plan_has_levels(at->plan));
  const double microseconds = 1e6 * (at->piece->remaining + share * own);
  return (ss_queue){at->sequence, at->plan->place, (int32_t)SS_MIN(microseconds, 2e9), 0};
}

/* For the task that works on columns from `origin` of the piece, and reports for `part`. */
static ss_factor_common common(const graph *at, int32_t origin, int32_t part) {
  const int32_t *first = at->factor->first_report;
  return (ss_factor_common){at->plan->scalar, at->piece->pivots.begin + origin,
                            &at->factor->failed_column, at->factor->reports + first[part],
                            first[part + 1] - first[part]};
}

static const ss_slab *gather_inputs(const graph *at, const ss_part *part) {
  for (int32_t i = part->inputs.begin; i < part->inputs.end; i++)
    at->factor->gathered[i - part->inputs.begin] = at->factor->parts[at->plan->inputs[i]];
  return at->factor->gathered;
}

static void discard_children(const graph *at) {
  for (int32_t c = at->piece->children.begin; c < at->piece->children.end; c++) {
    const ss_range blocks = at->plan->pieces[at->plan->children[c]].blocks;
    for (int32_t part = blocks.begin; part < blocks.end; part++)
      ss_slab_discard(at->factor->parts[part]);
  }
}

static starsolve_status submit_forest(const graph *at) {
  const ss_piece *piece = at->piece;
  const ss_part *part = &at->plan->parts[piece->factor.begin];
  const ss_range launches = piece->launches;
  const ss_slab *tables = at->factor->tables, *parts = at->factor->parts;
  const ss_slab slabs[SS_FOREST_INPUTS] = {
      tables[SS_TABLE_FRONTS],    tables[SS_TABLE_SOURCES],
      tables[SS_TABLE_MAPS],      tables[SS_TABLE_ENTRIES],
      tables[SS_TABLE_ITEMS],     at->values,
      parts[piece->factor.begin], at->factor->scratch[piece - at->plan->pieces],
      parts[piece->blocks.begin]};
  const ss_forest_arguments arguments = {.common = common(at, 0, piece->factor.begin),
                                         .front_begin = piece->fronts.begin,
                                         .front_end = piece->fronts.end,
                                         .entry_begin = part->entries.begin,
                                         .entry_end = part->entries.end,
                                         .pivots = ss_range_size(piece->pivots),
                                         .block_width = at->plan->block_width,
                                         .inputs = ss_range_size(part->inputs),
                                         .factor_size = part->size,
                                         .diagonal =
                                             piece->scratch_size - ss_range_size(piece->pivots),
                                         .launches = at->plan->launches + launches.begin,
                                         .launch_count = ss_range_size(launches)};
  SS_CHECK(ss_forest_submit(queue_at(at, 1), &arguments, piece->cost, slabs,
                            gather_inputs(at, part), at->ticket));
  ss_slab_discard(slabs[SS_FOREST_SCRATCH]);
  discard_children(at);
  return STARSOLVE_SUCCESS;
}

/* What is ahead of panel `part` on the critical path of its front, as a share of the front's
 * work. It falls from panel to panel, which gives the next pivots their look-ahead. */
static ss_queue panel_queue(const graph *at, int32_t part) {
  const double panels = at->piece->blocks.end - at->piece->factor.begin;
  const double ahead = (at->piece->blocks.end - part) / panels;
  return queue_at(at, ahead * SS_MIN(1, 4 / panels));
}

static starsolve_status submit_assembly(const graph *at, int32_t index) {
  const ss_part *part = &at->plan->parts[index];
  const ss_slab *tables = at->factor->tables;
  const ss_slab slabs[SS_EXTEND_INPUTS] = {tables[SS_TABLE_SOURCES], tables[SS_TABLE_MAPS],
                                           at->factor->parts[index]};
  const bool is_factor = index < at->piece->factor.end;
  const ss_assemble_arguments assemble = {common(at, 0, index), part->size, part->entries.begin,
                                          part->entries.end};
  const ss_extend_arguments extend = {assemble.common,
                                      part->shape,
                                      part->sources.begin,
                                      part->sources.end,
                                      ss_range_size(part->inputs),
                                      !is_factor};
  if (is_factor)
    SS_CHECK(ss_assemble_submit(panel_queue(at, index), &assemble, tables[SS_TABLE_ENTRIES],
                                at->values, slabs[SS_EXTEND_TARGET]));
  if (is_factor && ss_range_size(part->sources) == 0)
    return STARSOLVE_SUCCESS;
  return ss_extend_submit(panel_queue(at, index), &extend, slabs, gather_inputs(at, part),
                          at->ticket);
}

static starsolve_status submit_large_front(const graph *at) {
  const ss_range factor = at->piece->factor;
  const int32_t end = at->piece->blocks.end;
  const ss_part *parts = at->plan->parts;
  const ss_slab *slabs = at->factor->parts;
  for (int32_t panel = factor.begin; panel < end; panel++)
    SS_CHECK(submit_assembly(at, panel));
  discard_children(at);
  for (int32_t panel = factor.begin; panel < factor.end; panel++) {
    const ss_panel_arguments eliminate = {common(at, parts[panel].shape.origin, panel),
                                          parts[panel].shape};
    SS_CHECK(ss_panel_submit(panel_queue(at, panel), &eliminate, slabs[panel]));
    for (int32_t later = panel + 1; later < end; later++) {
      const ss_update_arguments update = {eliminate.common, eliminate.panel, parts[later].shape};
      SS_CHECK(ss_update_submit(panel_queue(at, later), &update, slabs[panel], slabs[later]));
    }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_factor_submit(ss_factor *factor, ss_sequence *sequence, ss_slab values) {
  const ss_plan *plan = factor->plan;
  factor->failed_column = SS_NO_FAILURE;
  /* The solves' workspace shares the blocks' memory. */
  for (int32_t s = 0; s < plan->sweep_count && factor->columns > 0; s++) {
    ss_slab_discard(factor->work[s]);
    ss_slab_discard(factor->outputs[s]);
  }
  for (int32_t p = 0; p < plan->piece_count; p++) {
    const graph at = {
        factor, plan, sequence, values, &plan->pieces[p], factor->tickets[p % plan->window]};
    SS_CHECK(ss_piece_is_forest(at.piece) ? submit_forest(&at) : submit_large_front(&at));
  }
  return STARSOLVE_SUCCESS;
}

ss_report ss_factor_outcome(const ss_factor *factor) {
  ss_report outcome = {0, factor->failed_column};
  const int32_t count = factor->first_report[factor->plan->part_count];
  for (int32_t i = 0; i < count && outcome.failed_column == SS_NO_FAILURE; i++)
    outcome.log_sum += factor->reports[i].log_sum;
  return outcome;
}
