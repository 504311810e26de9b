/* Submits the tasks that factor one cluster on one rank. Subtrees are one task. A large front
 * takes the right-looking blocked algorithm:
 *
 *   for each panel j:   F(:, j) = A's entries + the children's contribution blocks;
 *   for each panel k of L:   factor F(:, k);   F(:, j) -= L(:, k) S R(j, k)^H  for each j > k. */
#include "src/base/memory.h"
#include "src/direct/numeric/gpu_memory.h"
#include "src/direct/numeric/submission.h"

static ss_slab token_for(const ss_submission *at, int32_t part) {
  return at->factor->tokens[ss_plan_window_slot(at->plan, at->own_index, part)];
}

/* A task's priority is the time that must pass after it starts: its cluster's ancestors', and the
 * `share` of its own cluster that is still ahead. It runs with the `part` that it writes. */
static ss_queue queue_at(const ss_submission *at, double share, int32_t part) {
  const double own = ss_cost_seconds(at->cluster->cost, ss_plan_has_levels(at->plan));
  const double microseconds = 1e6 * (at->cluster->remaining + share * own);
  return (ss_queue){at->sequence, at->plan->place, (int32_t)SS_MIN(microseconds, 2e9),
                    at->plan->parts[part].block};
}

ss_factor_common ss_submission_common(const ss_submission *at, int32_t origin, int32_t part) {
  const int32_t *first = at->factor->first_report;
  return (ss_factor_common){at->plan->scalar,
                            at->plan->form,
                            at->cluster->pivots.begin + origin,
                            &at->factor->failed_column,
                            at->factor->reports + first[part],
                            first[part + 1] - first[part],
                            at->factor->limit};
}

static int32_t sides_of(const ss_submission *at) {
  return ss_form_sides(at->plan->form);
}

/* Lists a part's inputs on one side from `next`, and returns the end. */
static ss_slab *gather_inputs(const ss_submission *at, const ss_part *part, int32_t side,
                              ss_slab *next) {
  for (int32_t i = part->inputs.begin; i < part->inputs.end; i++)
    *next++ = at->factor->parts[side][at->plan->inputs[i]];
  return next;
}

static void discard_children(const ss_submission *at) {
  for (int32_t c = at->cluster->children.begin; c < at->cluster->children.end; c++) {
    const ss_range blocks = at->plan->clusters[at->plan->children[c]].blocks;
    for (int32_t side = 0; side < sides_of(at); side++)
      for (int32_t part = blocks.begin; part < blocks.end; part++)
        ss_slab_discard(at->factor->parts[side][part]);
  }
}

static starsolve_status submit_subtrees(const ss_submission *at) {
  const ss_front_cluster *cluster = at->cluster;
  const ss_part *part = &at->plan->parts[cluster->factor.begin];
  const ss_range launches = cluster->launches;
  const int64_t p = cluster - at->plan->clusters;
  const ss_slab *tables = at->factor->tables;
  ss_slab *next = at->factor->buffers;
  *next++ = tables[SS_TABLE_FRONTS];
  *next++ = tables[SS_TABLE_CONTRIBUTIONS];
  *next++ = tables[SS_TABLE_MAPS];
  *next++ = tables[SS_TABLE_ITEMS];
  *next++ = at->values;
  for (int32_t side = 0; side < sides_of(at); side++) {
    *next++ = tables[SS_TABLE_ENTRIES + side];
    *next++ = at->factor->parts[side][cluster->factor.begin];
    *next++ = at->factor->scratch[side][p];
    *next++ = at->factor->parts[side][cluster->blocks.begin];
    next = gather_inputs(at, part, side, next);
  }
  const ss_subtrees_arguments arguments = {
      .common = ss_submission_common(at, 0, cluster->factor.begin),
      .front_begin = cluster->fronts.begin,
      .front_end = cluster->fronts.end,
      .entry_begin = part->entries.begin,
      .entry_end = part->entries.end,
      .pivots = ss_range_size(cluster->pivots),
      .block_width = at->plan->block_width,
      .inputs = ss_range_size(part->inputs),
      .factor_size = part->size,
      .records = at->plan->fronts[cluster->fronts.begin].records,
      .diagonal = cluster->scratch_size - ss_range_size(cluster->pivots),
      .launches = at->plan->launches + launches.begin,
      .launch_count = ss_range_size(launches)};
  SS_CHECK(ss_subtrees_submit(queue_at(at, 1, cluster->factor.begin), &arguments, cluster->cost,
                              at->factor->buffers, token_for(at, cluster->factor.begin)));
  ss_factor_page_out(at->factor, cluster->factor.begin);
  for (int32_t side = 0; side < sides_of(at) && !at->sequence->recording; side++)
    ss_slab_discard(at->factor->scratch[side][p]);
  discard_children(at);
  return STARSOLVE_SUCCESS;
}

/* What is ahead of panel `part` on the critical path of its front, as a share of the front's
 * work. It falls from panel to panel, which gives the next pivots their look-ahead. */
ss_queue ss_submission_queue(const ss_submission *at, int32_t part) {
  const double panels = at->cluster->blocks.end - at->cluster->factor.begin;
  const double ahead = (at->cluster->blocks.end - part) / panels;
  return queue_at(at, ahead * SS_MIN(1, 4 / panels), part);
}

static starsolve_status submit_assembly(const ss_submission *at, int32_t side, int32_t index) {
  const ss_part *part = &at->plan->parts[index];
  const ss_slab *tables = at->factor->tables;
  const ss_slab slabs[SS_EXTEND_INPUTS] = {tables[SS_TABLE_CONTRIBUTIONS], tables[SS_TABLE_MAPS],
                                           at->factor->parts[side][index]};
  const bool is_factor = index < at->cluster->factor.end;
  const ss_assemble_arguments assemble = {ss_submission_common(at, 0, index), part->size,
                                          part->entries.begin, part->entries.end};
  const ss_extend_arguments extend = {assemble.common,
                                      part->shape,
                                      part->contributions.begin,
                                      part->small_end,
                                      part->contributions.end,
                                      ss_range_size(part->inputs),
                                      !is_factor};
  if (is_factor)
    SS_CHECK(ss_assemble_submit(ss_submission_queue(at, index), &assemble,
                                tables[SS_TABLE_ENTRIES + side], at->values,
                                slabs[SS_EXTEND_TARGET]));
  if (is_factor && ss_range_size(part->contributions) == 0)
    return STARSOLVE_SUCCESS;
  gather_inputs(at, part, side, at->factor->buffers);
  return ss_extend_submit(ss_submission_queue(at, index), &extend, slabs, at->factor->buffers,
                          token_for(at, index));
}

static starsolve_status submit_update(const ss_submission *at, int32_t side, int32_t panel,
                                      int32_t later) {
  const ss_front_panel source = at->plan->parts[panel].shape, target = at->plan->parts[later].shape;
  const ss_update_operand rows = {target.origin - source.origin, source.rows};
  const int64_t values = (int64_t)source.rows * source.columns;
  const ss_update_arguments update = {.common = ss_submission_common(at, source.origin, panel),
                                      .rows = target.rows,
                                      .columns = target.columns,
                                      .depth = source.columns,
                                      .a = rows,
                                      .b = rows,
                                      .c = {0, target.rows},
                                      .records =
                                          at->plan->form == SS_LDLH ? ss_records_start(values) : 0,
                                      .lower = true};
  ss_slab *const *parts = at->factor->parts;
  return ss_update_submit(ss_submission_queue(at, later), update, parts[side][panel],
                          parts[sides_of(at) - 1 - side][panel], parts[side][later]);
}

static starsolve_status submit_large_front(const ss_submission *at) {
  const ss_front *front = &at->plan->fronts[at->cluster->fronts.begin];
  const ss_range factor = at->cluster->factor;
  const int32_t end = at->cluster->blocks.end;
  ss_slab *const *parts = at->factor->parts;
  for (int32_t panel = factor.begin; panel < end; panel++)
    for (int32_t side = 0; side < sides_of(at); side++)
      SS_CHECK(submit_assembly(at, side, panel));
  discard_children(at);
  if (ss_cluster_is_schur(at->plan, at->cluster))
    return STARSOLVE_SUCCESS;
  for (int32_t panel = factor.begin; panel < factor.end; panel++) {
    const ss_front_panel shape = at->plan->parts[panel].shape;
    const ss_panel_arguments eliminate = {ss_submission_common(at, shape.origin, panel),
                                          shape,
                                          {front->first_spare - shape.origin, front->spare, false},
                                          panel - factor.begin};
    const ss_slab slabs[2] = {parts[0][panel], parts[sides_of(at) - 1][panel]};
    SS_CHECK(ss_panel_submit(ss_submission_queue(at, panel), &eliminate, slabs));
    for (int32_t later = panel + 1; later < end; later++)
      for (int32_t side = 0; side < sides_of(at); side++)
        SS_CHECK(submit_update(at, side, panel, later));
    ss_factor_page_out(at->factor, panel);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_cluster_submit(const ss_submission *at) {
  return ss_cluster_is_subtrees(at->cluster) ? submit_subtrees(at) : submit_large_front(at);
}
