/* Deals a plan's pieces out to ranks, cuts the shared ones into slices, and adds up the memory. */
#include "src/direct/plan/division.h"

#include "src/base/memory.h"
#include "src/direct/plan/proportional_mapping.h"

int64_t ss_slice_size(const ss_plan *plan, const ss_grid *grid, const ss_slice *slice) {
  const int64_t values = ss_window_size(slice->window);
  if (plan->form == SS_CHOLESKY || slice->window.origin >= grid->cycle.pivots || values == 0)
    return values;
  return ss_notes_start(values) +
         slice->window.columns * (int64_t)sizeof(ss_note) / ss_scalar_size(plan->scalar);
}

/* As nearly square as the count allows. With a suit for each place in a row and a column of the
 * grid, a rank receives only rows that it needs; but each suit costs messages. */
static ss_grid shape_grid(const ss_plan *plan, int32_t p, ss_range ranks) {
  const int32_t count = ss_range_size(ranks), few_suits = 6;
  const ss_front *front = &plan->fronts[plan->pieces[p].fronts.begin];
  int32_t height = 1;
  for (int32_t tried = 2; tried * tried <= count; tried++)
    height = count % tried == 0 ? tried : height;
  int32_t suits = height;
  while (suits % (count / height) != 0)
    suits += height;
  return (ss_grid){.ranks = ranks,
                   .height = height,
                   .turn = p % count,
                   .cycle = {front->rows, front->pivots, plan->pieces[p].panel_width,
                             suits <= few_suits ? suits : height}};
}

static void cut_panel(const ss_grid *grid, int32_t panel, ss_slice *slices) {
  const ss_cycle cycle = grid->cycle;
  const int32_t suits = cycle.suits;
  for (int32_t kind = SS_CORNER; kind < suits; kind++) {
    const int32_t suit = kind == SS_CORNER ? panel % suits : kind;
    const ss_range blocks =
        kind == SS_CORNER ? (ss_range){panel, panel + 1}
                          : (ss_range){panel + 1 + (suit + suits - (panel + 1) % suits) % suits,
                                       ss_cycle_blocks(cycle)};
    const int32_t first = ss_cycle_before(cycle, suit, blocks.begin);
    slices[ss_grid_slice(grid, panel, kind)] =
        (ss_slice){.rank = ss_grid_rank(grid, suit, panel),
                   .suit = suit,
                   .blocks = blocks,
                   .window = {ss_cycle_start(cycle, panel), ss_cycle_height(cycle, panel), first,
                              ss_cycle_before(cycle, suit, blocks.end) - first}};
  }
}

static starsolve_status make_grids(ss_plan *plan, const ss_range *ranks) {
  ss_division *division = plan->division;
  SS_CHECK(SS_NEW(division->grids, plan->piece_count));
  for (int32_t p = 0; p < plan->piece_count; p++) {
    ss_grid *grid = &division->grids[p];
    *grid = shape_grid(plan, p, ranks[p]);
    grid->first_slice = division->slice_count;
    if (!ss_grid_is_shared(grid))
      continue;
    division->slice_count += ss_cycle_blocks(grid->cycle) * (grid->cycle.suits + 1);
    division->widest = SS_MAX(division->widest, ss_cycle_height(grid->cycle, 0));
    division->most_suits = SS_MAX(division->most_suits, grid->cycle.suits);
  }
  SS_CHECK(SS_NEW(division->slices, division->slice_count));
  for (const ss_grid *grid = division->grids; grid < division->grids + plan->piece_count; grid++)
    for (int32_t panel = 0; ss_grid_is_shared(grid) && panel < ss_cycle_blocks(grid->cycle);
         panel++)
      cut_panel(grid, panel, division->slices);
  return STARSOLVE_SUCCESS;
}

static int64_t bytes_of(const ss_plan *plan, int64_t values) {
  return ss_form_sides(plan->form) * ss_pool_rounded(values * ss_scalar_size(plan->scalar));
}

/* What `rank` has of some of piece p's parts. */
static int64_t held_bytes(const ss_plan *plan, int32_t p, ss_range parts, int32_t rank) {
  const ss_grid *grid = &plan->division->grids[p];
  int64_t bytes = 0;
  for (int32_t part = parts.begin; part < parts.end && ss_grid_has(grid, rank); part++) {
    if (!ss_grid_is_shared(grid))
      bytes += bytes_of(plan, plan->parts[part].size);
    for (int32_t suit = SS_CORNER; suit < grid->cycle.suits && ss_grid_is_shared(grid); suit++) {
      const ss_slice *slice =
          &plan->division->slices[ss_grid_slice(grid, part - plan->pieces[p].factor.begin, suit)];
      bytes += slice->rank == rank ? bytes_of(plan, ss_slice_size(plan, grid, slice)) : 0;
    }
  }
  return bytes;
}

/* What this rank needs of a piece only while the piece is under way. */
static int64_t passing_bytes(const ss_plan *plan, int32_t p) {
  const ss_piece *piece = &plan->pieces[p];
  int64_t bytes = ss_plan_owns(plan, p) ? bytes_of(plan, piece->scratch_size) : 0;
  for (int32_t c = piece->children.begin; c < piece->children.end; c++) {
    const ss_range blocks = plan->pieces[plan->children[c]].blocks;
    for (int32_t part = blocks.begin; part < blocks.end; part++)
      if (ss_plan_owns(plan, p) && !ss_plan_owns(plan, plan->children[c]))
        bytes += bytes_of(plan, plan->parts[part].size);
  }
  return bytes;
}

/* As on one rank, the peak if each piece frees its inputs `window` pieces late. */
static int64_t work_bytes(const ss_plan *plan, int32_t window) {
  const int32_t rank = plan->group->rank;
  int64_t alive = 0, peak = 0;
  for (int32_t p = 0; p < plan->piece_count; p++) {
    if (p >= window) {
      const ss_range children = plan->pieces[p - window].children;
      alive -= passing_bytes(plan, p - window);
      for (int32_t c = children.begin; c < children.end; c++)
        alive -= held_bytes(plan, plan->children[c], plan->pieces[plan->children[c]].blocks, rank);
    }
    alive += passing_bytes(plan, p) + held_bytes(plan, p, plan->pieces[p].blocks, rank);
    peak = SS_MAX(peak, alive);
  }
  return peak + 2 * plan->division->transit_bytes;
}

/* A rank receives about half of each panel, so this lets it work several panels ahead. */
static void add_up(ss_plan *plan) {
  const int32_t panels_in_transit = 2;
  ss_division *division = plan->division;
  for (int32_t p = 0; p < plan->piece_count; p++)
    if (ss_grid_is_shared(&division->grids[p]))
      division->transit_bytes = SS_MAX(
          division->transit_bytes,
          panels_in_transit * bytes_of(plan, plan->parts[plan->pieces[p].factor.begin].size));
  for (int32_t rank = 0; rank < plan->group->ranks; rank++) {
    int64_t bytes = 0;
    for (int32_t p = 0; p < plan->piece_count; p++)
      bytes += held_bytes(plan, p, plan->pieces[p].factor, rank);
    division->factor_bytes += bytes;
    division->most_factor_bytes = SS_MAX(division->most_factor_bytes, bytes);
    plan->factor_bytes = rank == plan->group->rank ? bytes : plan->factor_bytes;
  }
  plan->least_work_bytes = work_bytes(plan, 1);
  plan->most_work_bytes = work_bytes(plan, plan->window);
}

starsolve_status ss_plan_distribute(ss_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_range *ranks = NULL;
  if (plan->group->ranks == 1)
    return status;
  SS_TRY(SS_NEW_ZEROED(plan->division, 1));
  SS_TRY(SS_NEW(ranks, plan->piece_count));
  SS_TRY(ss_plan_share(plan, plan->group->ranks, ranks));
  SS_TRY(make_grids(plan, ranks));
  plan->division->all_pivots[1] = plan->n;
  add_up(plan);
done:
  ss_free(ranks);
  return status;
}

void ss_division_free(ss_division *division) {
  if (!division)
    return;
  void *const arrays[] = {division->grids,     division->slices, division->routes,
                          division->parcels,   division->spots,  division->entries[0],
                          division->entries[1]};
  for (int32_t i = 0; i < SS_LENGTH(arrays); i++)
    ss_free(arrays[i]);
  ss_free(division);
}
