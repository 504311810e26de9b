/* The elimination of a front on a grid. For each panel, one rank factors the corner and sends it
 * down its column of the grid; those ranks finish their slices, and send each to the ranks whose
 * updates read it. */
#include "src/base/memory.h"
#include "src/direct/numeric/portion.h"
#include "src/direct/numeric/site.h"

#include <string.h>

typedef struct {
  const ss_site *at;
  const ss_grid *grid;
  ss_portion *portion;
  const ss_slice *slices;
  int32_t rank, ranks, sides;
  int32_t panel; /* that is being eliminated */
} step;

static ss_queue queue_for(const step *work, int32_t panel) {
  return ss_site_queue(work->at, work->at->piece->factor.begin + panel);
}

static ss_factor_common common_of(const step *work) {
  return ss_site_common(work->at, ss_cycle_start(work->grid->cycle, work->panel),
                        work->at->piece->factor.begin + work->panel);
}

/* `needs` has a flag for each rank. */
static void send_slice(const step *work, int32_t s, const bool *needs) {
  const int32_t from = work->slices[s].rank;
  for (int32_t to = work->grid->ranks.begin; to < work->grid->ranks.end; to++)
    for (int32_t side = 0; side < work->sides && needs[to] && to != from; side++) {
      ss_slab slab = work->portion->slices[side][s];
      if (to == work->rank)
        ss_transit_admit(work->at->plan, &work->portion->incoming, slab);
      ss_portion_pass(work->at->factor, work->at->sequence, from, to, ss_span_of(slab),
                      ss_slab_bytes(slab));
    }
}

static void drop_copy(const step *work, int32_t s, const bool *needs) {
  for (int32_t side = 0; side < work->sides; side++)
    if (needs[work->rank] && work->slices[s].rank != work->rank)
      ss_transit_retire(&work->portion->incoming, work->portion->slices[side][s]);
}

static void factor_panel(const step *work) {
  const int32_t corner = ss_grid_slice(work->grid, work->panel, SS_CORNER), sides = work->sides;
  const int32_t end = ss_grid_slice(work->grid, work->panel + 1, SS_CORNER);
  const ss_window square = work->slices[corner].window;
  const ss_panel_arguments eliminate = {common_of(work),
                                        {square.origin, square.rows, square.columns}};
  ss_slab *const *all = work->portion->slices;
  ss_slab slabs[4] = {all[0][corner], all[sides - 1][corner]};
  bool *needs = work->portion->needs;
  if (work->slices[corner].rank == work->rank)
    SS_UNLESS_FAILED(work->at->sequence,
                     ss_panel_submit(queue_for(work, work->panel), &eliminate, slabs));
  memset(needs, 0, (size_t)work->ranks * sizeof *needs);
  for (int32_t s = corner + 1; s < end; s++)
    needs[work->slices[s].rank] |= work->slices[s].window.rows > 0;
  send_slice(work, corner, needs);
  for (int32_t s = corner + 1; s < end; s++) {
    const ss_below_arguments below = {eliminate.common, work->slices[s].window.rows,
                                      square.columns};
    for (int32_t side = 0; side < sides; side++)
      slabs[sides + side] = all[side][s];
    if (work->slices[s].rank == work->rank && below.rows > 0)
      SS_UNLESS_FAILED(work->at->sequence,
                       ss_below_submit(queue_for(work, work->panel), &below, slabs));
  }
  drop_copy(work, corner, needs);
}

/* A slice of a block that no child reaches starts from zero, once the first panel is there. */
static void clear(const step *work, int32_t later, ss_window window, ss_slab after, ss_slab slab) {
  const ss_slab slabs[] = {work->portion->parcels, work->portion->spots,
                           work->at->factor->tables[SS_TABLE_MAPS], after, slab};
  const ss_carry_arguments nothing = {work->at->plan->scalar, SS_CARRY_ACROSS, window, 0, 0, true};
  SS_UNLESS_FAILED(work->at->sequence, ss_carry_submit(queue_for(work, later), &nothing,
                                                       ss_window_size(window), slabs));
}

static void update_slice(const step *work, int32_t later, int32_t s) {
  const ss_grid *grid = work->grid;
  const ss_slice *target = &work->slices[s];
  const int32_t a = ss_grid_slice(grid, work->panel, target->suit);
  const int32_t b = ss_grid_slice(grid, work->panel, later % grid->cycle.suits);
  const int32_t corner = ss_grid_slice(grid, later, SS_CORNER);
  const ss_window left = work->slices[a].window, right = work->slices[b].window;
  const ss_update_arguments update = {
      .common = common_of(work),
      .rows = target->window.rows,
      .columns = target->window.columns,
      .depth = left.columns,
      .a = {target->window.first - left.first, left.rows},
      .b = {work->slices[corner].window.first - right.first, right.rows},
      .c = {0, target->window.rows},
      .notes = work->at->plan->form == SS_LDLH ? ss_notes_start(ss_window_size(right)) : 0,
      .lower = s == corner};
  ss_slab *const *slabs = work->portion->slices;
  for (int32_t side = 0; side < work->sides; side++) {
    if (work->panel == 0 && !target->is_fed && target->window.origin >= grid->cycle.pivots)
      clear(work, later, target->window, slabs[side][a], slabs[side][s]);
    SS_UNLESS_FAILED(work->at->sequence,
                     ss_update_submit(queue_for(work, later), update, slabs[side][a],
                                      slabs[work->sides - 1 - side][b], slabs[side][s]));
  }
}

static void update_later_panels(const step *work) {
  const ss_grid *grid = work->grid;
  const int32_t suits = grid->cycle.suits, blocks = ss_cycle_blocks(grid->cycle);
  const int32_t first = ss_grid_slice(grid, work->panel + 1, SS_CORNER);
  const int32_t end = ss_grid_slice(grid, blocks, SS_CORNER);
  const int64_t ranks = work->ranks;
  bool *needs = work->portion->needs;
  memset(needs, 0, (size_t)(suits * ranks) * sizeof *needs);
  for (int32_t s = first; s < end; s++) {
    const ss_slice *target = &work->slices[s];
    const int32_t later = (s - grid->first_slice) / (suits + 1);
    if (target->window.rows > 0)
      needs[target->suit * ranks + target->rank] = needs[later % suits * ranks + target->rank] =
          true;
  }
  for (int32_t turn = 1; turn <= suits; turn++) {
    const int32_t suit = (work->panel + turn) % suits;
    send_slice(work, ss_grid_slice(grid, work->panel, suit), needs + suit * ranks);
  }
  for (int32_t s = first; s < end; s++)
    if (work->slices[s].rank == work->rank && work->slices[s].window.rows > 0)
      update_slice(work, (s - grid->first_slice) / (suits + 1), s);
  for (int32_t suit = 0; suit < suits; suit++)
    drop_copy(work, ss_grid_slice(grid, work->panel, suit), needs + suit * ranks);
}

/* If the factor is paged, a finished panel is the first to go to the host. */
static void rest_panel(const step *work) {
  for (int32_t suit = SS_CORNER; suit < work->grid->cycle.suits; suit++) {
    const int32_t s = ss_grid_slice(work->grid, work->panel, suit);
    for (int32_t side = 0; side < work->sides; side++)
      if (work->slices[s].rank == work->rank && work->slices[s].window.rows > 0)
        ss_slab_rest(work->portion->slices[side][s]);
  }
}

void ss_site_eliminate(const ss_site *at) {
  const ss_plan *plan = at->plan;
  step work = {at,
               &plan->division->grids[at->piece - plan->pieces],
               at->factor->portion,
               plan->division->slices,
               plan->group->rank,
               plan->group->ranks,
               ss_form_sides(plan->form),
               0};
  for (; work.panel < ss_range_size(at->piece->factor); work.panel++) {
    factor_panel(&work);
    update_later_panels(&work);
    rest_panel(&work);
  }
}
