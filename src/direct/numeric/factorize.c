/* The task graph of the factorization: the sequential algorithm, submitted piece by piece. */
#include "src/base/memory.h"
#include "src/direct/numeric/portion.h"
#include "src/direct/numeric/site.h"
#include "src/direct/plan/budget.h"

static ss_slab ticket_for(const ss_site *at, int32_t part) {
  return at->factor->tickets[ss_plan_ticket(at->plan, at->turn, part)];
}

/* A task's priority is the time that must pass after it starts: its piece's ancestors', and the
 * `share` of its own piece that is still ahead. It runs with the `part` that it writes. */
static ss_queue queue_at(const ss_site *at, double share, int32_t part) {
  const double own = ss_cost_seconds(at->piece->cost, ss_plan_has_levels(at->plan));
  const double microseconds = 1e6 * (at->piece->remaining + share * own);
  return (ss_queue){at->sequence, at->plan->place, (int32_t)SS_MIN(microseconds, 2e9),
                    at->plan->parts[part].block};
}

ss_factor_common ss_site_common(const ss_site *at, int32_t origin, int32_t part) {
  const int32_t *first = at->factor->first_report;
  return (ss_factor_common){at->plan->scalar,
                            at->plan->form,
                            at->piece->pivots.begin + origin,
                            &at->factor->failed_column,
                            at->factor->reports + first[part],
                            first[part + 1] - first[part]};
}

static int32_t sides_of(const ss_site *at) {
  return ss_form_sides(at->plan->form);
}

/* Lists a part's inputs on one side from `next`, and returns the end. */
static ss_slab *gather_inputs(const ss_site *at, const ss_part *part, int32_t side, ss_slab *next) {
  for (int32_t i = part->inputs.begin; i < part->inputs.end; i++)
    *next++ = at->factor->parts[side][at->plan->inputs[i]];
  return next;
}

static void discard_children(const ss_site *at) {
  for (int32_t c = at->piece->children.begin; c < at->piece->children.end; c++) {
    const ss_range blocks = at->plan->pieces[at->plan->children[c]].blocks;
    for (int32_t side = 0; side < sides_of(at); side++)
      for (int32_t part = blocks.begin; part < blocks.end; part++)
        ss_slab_discard(at->factor->parts[side][part]);
  }
}

static starsolve_status submit_forest(const ss_site *at) {
  const ss_piece *piece = at->piece;
  const ss_part *part = &at->plan->parts[piece->factor.begin];
  const ss_range launches = piece->launches;
  const int64_t p = piece - at->plan->pieces;
  const ss_slab *tables = at->factor->tables;
  ss_slab *next = at->factor->gathered;
  *next++ = tables[SS_TABLE_FRONTS];
  *next++ = tables[SS_TABLE_SOURCES];
  *next++ = tables[SS_TABLE_MAPS];
  *next++ = tables[SS_TABLE_ITEMS];
  *next++ = at->values;
  for (int32_t side = 0; side < sides_of(at); side++) {
    *next++ = tables[SS_TABLE_ENTRIES + side];
    *next++ = at->factor->parts[side][piece->factor.begin];
    *next++ = at->factor->scratch[side][p];
    *next++ = at->factor->parts[side][piece->blocks.begin];
    next = gather_inputs(at, part, side, next);
  }
  const ss_forest_arguments arguments = {.common = ss_site_common(at, 0, piece->factor.begin),
                                         .front_begin = piece->fronts.begin,
                                         .front_end = piece->fronts.end,
                                         .entry_begin = part->entries.begin,
                                         .entry_end = part->entries.end,
                                         .pivots = ss_range_size(piece->pivots),
                                         .block_width = at->plan->block_width,
                                         .inputs = ss_range_size(part->inputs),
                                         .factor_size = part->size,
                                         .notes = at->plan->fronts[piece->fronts.begin].notes,
                                         .diagonal =
                                             piece->scratch_size - ss_range_size(piece->pivots),
                                         .launches = at->plan->launches + launches.begin,
                                         .launch_count = ss_range_size(launches)};
  SS_CHECK(ss_forest_submit(queue_at(at, 1, piece->factor.begin), &arguments, piece->cost,
                            at->factor->gathered, ticket_for(at, piece->factor.begin)));
  ss_room_finish(at->factor, piece->factor.begin);
  for (int32_t side = 0; side < sides_of(at); side++)
    ss_slab_discard(at->factor->scratch[side][p]);
  discard_children(at);
  return STARSOLVE_SUCCESS;
}

/* What is ahead of panel `part` on the critical path of its front, as a share of the front's
 * work. It falls from panel to panel, which gives the next pivots their look-ahead. */
ss_queue ss_site_queue(const ss_site *at, int32_t part) {
  const double panels = at->piece->blocks.end - at->piece->factor.begin;
  const double ahead = (at->piece->blocks.end - part) / panels;
  return queue_at(at, ahead * SS_MIN(1, 4 / panels), part);
}

static starsolve_status submit_assembly(const ss_site *at, int32_t side, int32_t index) {
  const ss_part *part = &at->plan->parts[index];
  const ss_slab *tables = at->factor->tables;
  const ss_slab slabs[SS_EXTEND_INPUTS] = {tables[SS_TABLE_SOURCES], tables[SS_TABLE_MAPS],
                                           at->factor->parts[side][index]};
  const bool is_factor = index < at->piece->factor.end;
  const ss_assemble_arguments assemble = {ss_site_common(at, 0, index), part->size,
                                          part->entries.begin, part->entries.end};
  const ss_extend_arguments extend = {assemble.common,
                                      part->shape,
                                      part->sources.begin,
                                      part->sources.end,
                                      ss_range_size(part->inputs),
                                      !is_factor};
  if (is_factor)
    SS_CHECK(ss_assemble_submit(ss_site_queue(at, index), &assemble,
                                tables[SS_TABLE_ENTRIES + side], at->values,
                                slabs[SS_EXTEND_TARGET]));
  if (is_factor && ss_range_size(part->sources) == 0)
    return STARSOLVE_SUCCESS;
  gather_inputs(at, part, side, at->factor->gathered);
  return ss_extend_submit(ss_site_queue(at, index), &extend, slabs, at->factor->gathered,
                          ticket_for(at, index));
}

static starsolve_status submit_update(const ss_site *at, int32_t side, int32_t panel,
                                      int32_t later) {
  const ss_panel_shape source = at->plan->parts[panel].shape, target = at->plan->parts[later].shape;
  const ss_operand rows = {target.origin - source.origin, source.rows};
  const int64_t values = (int64_t)source.rows * source.columns;
  const ss_update_arguments update = {.common = ss_site_common(at, source.origin, panel),
                                      .rows = target.rows,
                                      .columns = target.columns,
                                      .depth = source.columns,
                                      .a = rows,
                                      .b = rows,
                                      .c = {0, target.rows},
                                      .notes =
                                          at->plan->form == SS_LDLH ? ss_notes_start(values) : 0,
                                      .lower = true};
  ss_slab *const *parts = at->factor->parts;
  return ss_update_submit(ss_site_queue(at, later), update, parts[side][panel],
                          parts[sides_of(at) - 1 - side][panel], parts[side][later]);
}

static starsolve_status submit_large_front(const ss_site *at) {
  const ss_range factor = at->piece->factor;
  const int32_t end = at->piece->blocks.end;
  ss_slab *const *parts = at->factor->parts;
  for (int32_t panel = factor.begin; panel < end; panel++)
    for (int32_t side = 0; side < sides_of(at); side++)
      SS_CHECK(submit_assembly(at, side, panel));
  discard_children(at);
  if (ss_piece_is_border(at->plan, at->piece))
    return STARSOLVE_SUCCESS;
  for (int32_t panel = factor.begin; panel < factor.end; panel++) {
    const ss_panel_shape shape = at->plan->parts[panel].shape;
    const ss_panel_arguments eliminate = {ss_site_common(at, shape.origin, panel), shape};
    const ss_slab slabs[2] = {parts[0][panel], parts[sides_of(at) - 1][panel]};
    SS_CHECK(ss_panel_submit(ss_site_queue(at, panel), &eliminate, slabs));
    for (int32_t later = panel + 1; later < end; later++)
      for (int32_t side = 0; side < sides_of(at); side++)
        SS_CHECK(submit_update(at, side, panel, later));
    ss_room_finish(at->factor, panel);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_site_submit(const ss_site *at) {
  return ss_piece_is_forest(at->piece) ? submit_forest(at) : submit_large_front(at);
}

starsolve_status ss_factor_submit(ss_factor *factor, ss_sequence *sequence, ss_slab values) {
  const ss_plan *plan = factor->plan;
  factor->failed_column = SS_NO_FAILURE;
  ss_room_begin(factor);
  ss_workspace_discard(factor); /* it shares the blocks' memory */
  if (factor->portion)
    ss_portion_submit(factor, sequence, values);
  for (int32_t p = 0; p < plan->piece_count && !factor->portion; p++)
    SS_CHECK(ss_site_submit(&(ss_site){factor, plan, sequence, values, &plan->pieces[p], p}));
  return STARSOLVE_SUCCESS;
}

ss_report ss_factor_outcome(const ss_factor *factor) {
  ss_report outcome = ss_report_empty();
  outcome.failed_column = factor->failed_column;
  if (factor->portion)
    ss_portion_finish_reports(factor);
  const int32_t count = factor->first_report[factor->plan->part_count];
  for (int32_t i = 0; i < count && outcome.failed_column == SS_NO_FAILURE; i++)
    outcome = ss_report_merge(outcome, factor->reports[i]);
  return factor->portion ? ss_portion_merge(factor->plan, outcome) : outcome;
}
