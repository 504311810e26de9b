/* The right-looking factorization of a front that is distributed block-cyclically. For each
 * panel:
 *
 *   1. the owner of the diagonal block factors it, and sends it down its process column;
 *   2. those ranks solve  L21 = A21 R11^-H S  for their slices;
 *   3. each slice of L21 goes to the ranks whose updates read it;
 *   4. each rank updates its slices of the later panels,  C -= L21 S R21^H. */
#include "src/direct/numeric/local_factor.h"
#include "src/direct/numeric/submission.h"

#include <string.h>

typedef struct {
  const ss_submission *at;
  const ss_process_grid *grid;
  ss_local_factor *local;
  const ss_slice *slices;
  int32_t rank, ranks, sides;
  int32_t panel; /* that is being eliminated */
} step;

static int32_t panel_of(const step *work, const ss_slice *slice) {
  return slice->part - work->at->cluster->factor.begin;
}

static ss_queue queue_for(const step *work, int32_t panel) {
  return ss_submission_queue(work->at, work->at->cluster->factor.begin + panel);
}

static ss_factor_common common_of(const step *work) {
  return ss_submission_common(work->at, ss_cyclic_start(work->grid->layout, work->panel),
                              work->at->cluster->factor.begin + work->panel);
}

/* `needs` has a flag for each rank. */
static void send_slice(const step *work, int32_t s, const bool *needs) {
  const int32_t from = work->slices[s].rank;
  for (int32_t to = work->grid->ranks.begin; to < work->grid->ranks.end; to++)
    for (int32_t side = 0; side < work->sides && needs[to] && to != from; side++) {
      ss_slab slab = work->local->slices[side][s];
      if (to == work->rank)
        ss_throttle_admit(work->at->plan, &work->local->incoming, slab);
      ss_local_post(work->at->factor, work->at->sequence, from, to, ss_span_of(slab),
                    ss_slab_bytes(slab));
    }
}

static void drop_copy(const step *work, int32_t s, const bool *needs) {
  for (int32_t side = 0; side < work->sides; side++)
    if (needs[work->rank] && work->slices[s].rank != work->rank)
      ss_throttle_retire(&work->local->incoming, work->local->slices[side][s]);
}

/* A panel's even share of the front's spare rows. */
static ss_range spare_rows_of(const ss_submission *at, int32_t origin, int32_t columns) {
  const ss_front *front = &at->plan->fronts[at->cluster->fronts.begin];
  const int64_t spare = front->spare;
  return (ss_range){front->first_spare + (int32_t)(spare * origin / front->pivots),
                    front->first_spare + (int32_t)(spare * (origin + columns) / front->pivots)};
}

static void factor_panel(const step *work) {
  const int32_t diagonal = ss_slice_index(work->grid, work->panel, SS_DIAGONAL_BLOCK),
                sides = work->sides;
  const int32_t end = ss_slice_index(work->grid, work->panel + 1, SS_DIAGONAL_BLOCK);
  const ss_local_extent square = work->slices[diagonal].extent;
  const ss_range spare = spare_rows_of(work->at, square.origin, square.columns);
  const ss_panel_arguments eliminate = {common_of(work),
                                        {square.origin, square.rows, square.columns},
                                        {0, ss_range_size(spare), true},
                                        0};
  ss_slab *const *all = work->local->slices;
  ss_slab slabs[4] = {all[0][diagonal], all[sides - 1][diagonal]};
  bool *needs = work->local->needs;
  if (work->slices[diagonal].rank == work->rank)
    SS_UNLESS_FAILED(work->at->sequence,
                     ss_panel_submit(queue_for(work, work->panel), &eliminate, slabs));
  memset(needs, 0, (size_t)work->ranks * sizeof *needs);
  for (int32_t s = diagonal + 1; s < end; s++)
    needs[work->slices[s].rank] |= work->slices[s].extent.rows > 0;
  send_slice(work, diagonal, needs);
  for (int32_t s = diagonal + 1; s < end; s++) {
    const ss_trsm_arguments trsm = {eliminate.common,
                                    work->slices[s].extent.rows,
                                    square.columns,
                                    work->grid->layout,
                                    work->slices[s].row_class,
                                    work->slices[s].extent.first,
                                    ss_range_size(spare) > 0 ? spare.begin : 0};
    for (int32_t side = 0; side < sides; side++)
      slabs[sides + side] = all[side][s];
    if (work->slices[s].rank == work->rank && trsm.rows > 0)
      SS_UNLESS_FAILED(work->at->sequence,
                       ss_trsm_submit(queue_for(work, work->panel), &trsm, slabs));
  }
  drop_copy(work, diagonal, needs);
}

/* A slice of the contribution block that no child adds to is zeroed, once the first panel is
 * there. */
static void clear(const step *work, int32_t later, ss_local_extent extent, ss_slab after,
                  ss_slab slab) {
  const ss_slab slabs[] = {work->local->subblocks, work->local->row_maps,
                           work->at->factor->tables[SS_TABLE_MAPS], after, slab};
  const ss_add_block_arguments nothing = {
      work->at->plan->scalar, SS_ADD_BLOCK_LOCAL, extent, 0, 0, true};
  SS_UNLESS_FAILED(work->at->sequence, ss_add_block_submit(queue_for(work, later), &nothing,
                                                           ss_extent_size(extent), slabs));
}

static void update_slice(const step *work, int32_t later, int32_t s) {
  const ss_process_grid *grid = work->grid;
  const ss_slice *target = &work->slices[s];
  const int32_t a = ss_slice_index(grid, work->panel, target->row_class);
  const int32_t b = ss_slice_index(grid, work->panel, later % grid->layout.period);
  const int32_t diagonal = ss_slice_index(grid, later, SS_DIAGONAL_BLOCK);
  const ss_local_extent left = work->slices[a].extent, right = work->slices[b].extent;
  const ss_update_arguments update = {
      .common = common_of(work),
      .rows = target->extent.rows,
      .columns = target->extent.columns,
      .depth = left.columns,
      .a = {target->extent.first - left.first, left.rows},
      .b = {work->slices[diagonal].extent.first - right.first, right.rows},
      .c = {0, target->extent.rows},
      .records = work->at->plan->form == SS_LDLH ? ss_records_start(ss_extent_size(right)) : 0,
      .lower = s == diagonal};
  ss_slab *const *slabs = work->local->slices;
  for (int32_t side = 0; side < work->sides; side++) {
    if (work->panel == 0 && !target->has_contribution &&
        target->extent.origin >= grid->layout.pivots)
      clear(work, later, target->extent, slabs[side][a], slabs[side][s]);
    SS_UNLESS_FAILED(work->at->sequence,
                     ss_update_submit(queue_for(work, later), update, slabs[side][a],
                                      slabs[work->sides - 1 - side][b], slabs[side][s]));
  }
}

static void update_later_panels(const step *work) {
  const ss_process_grid *grid = work->grid;
  const int32_t period = grid->layout.period, blocks = ss_cyclic_blocks(grid->layout);
  const int32_t first = ss_slice_index(grid, work->panel + 1, SS_DIAGONAL_BLOCK);
  const int32_t end = ss_slice_index(grid, blocks, SS_DIAGONAL_BLOCK);
  const int64_t ranks = work->ranks;
  bool *needs = work->local->needs;
  memset(needs, 0, (size_t)(period * ranks) * sizeof *needs);
  for (int32_t s = first; s < end; s++) {
    const ss_slice *target = &work->slices[s];
    const int32_t later = panel_of(work, target);
    if (target->extent.rows > 0)
      needs[target->row_class * ranks + target->rank] =
          needs[later % period * ranks + target->rank] = true;
  }
  for (int32_t turn = 1; turn <= period; turn++) {
    const int32_t row_class = (work->panel + turn) % period;
    send_slice(work, ss_slice_index(grid, work->panel, row_class), needs + row_class * ranks);
  }
  for (int32_t s = first; s < end; s++)
    if (work->slices[s].rank == work->rank && work->slices[s].extent.rows > 0)
      update_slice(work, panel_of(work, &work->slices[s]), s);
  for (int32_t row_class = 0; row_class < period; row_class++)
    drop_copy(work, ss_slice_index(grid, work->panel, row_class), needs + row_class * ranks);
}

/* If the factor is paged, a finished panel is the first to go to the host. */
static void page_out_panel(const step *work) {
  for (int32_t row_class = SS_DIAGONAL_BLOCK; row_class < work->grid->layout.period; row_class++) {
    const int32_t s = ss_slice_index(work->grid, work->panel, row_class);
    for (int32_t side = 0; side < work->sides; side++)
      if (work->slices[s].rank == work->rank && work->slices[s].extent.rows > 0)
        ss_slab_wont_use(work->local->slices[side][s]);
  }
}

void ss_grid_front_submit(const ss_submission *at) {
  const ss_factor_plan *plan = at->plan;
  step work = {at,
               &plan->distribution->grids[at->cluster - plan->clusters],
               at->factor->local,
               plan->distribution->slices,
               plan->group->rank,
               plan->group->ranks,
               ss_form_sides(plan->form),
               0};
  for (; work.panel < ss_range_size(at->cluster->factor); work.panel++) {
    factor_panel(&work);
    update_later_panels(&work);
    page_out_panel(&work);
  }
}
