/* The ways of this rank's blocks to their parents, where the child or the parent is on a grid, and
 * the places of A's entries in its slices.
 *
 * A parent on a grid gets each entry straight from the rank that has it. A parent on one rank gets
 * the child's panels put together again, and goes on as if they were its own. */
#include "src/base/memory.h"
#include "src/direct/plan/division.h"

/* A front whose block leaves its piece. Its rows are sorted into lists of spots, by the suit that
 * they have in the source and then by the one in the target. */
typedef struct {
  int32_t front;
  ss_cycle cycle; /* its own */
  int64_t map;    /* -1 if the target is the same front */
  int64_t lists;  /* in `starts` */
} child;

/* One end of a route: the rows of one suit that lie from `begin` to before `end` in it. */
typedef struct {
  ss_holder holder;
  int32_t rank, suit;
  ss_window window;
} end;

typedef struct {
  ss_plan *plan;
  ss_division *division;
  ss_cycle target;
  child *children;
  int64_t *starts;
  int64_t child_count, start_count;
  int64_t child_capacity, start_capacity, spot_capacity, parcel_capacity, route_capacity;
} router;

static int32_t target_row(const router *work, const child *from, int32_t row) {
  return from->map < 0 ? from->cycle.pivots + row : work->plan->maps[from->map + row];
}

static int32_t list_of(const router *work, const child *from, int32_t row) {
  const int32_t own = ss_cycle_block_of(from->cycle, from->cycle.pivots + row) % from->cycle.suits;
  return own * work->target.suits +
         ss_cycle_block_of(work->target, target_row(work, from, row)) % work->target.suits;
}

static int32_t position_of(ss_cycle cycle, int32_t row) {
  return cycle.suits == 1 ? row : ss_cycle_position(cycle, row);
}

static starsolve_status add_child(router *work, int32_t front, ss_cycle cycle, int64_t map) {
  ss_division *division = work->division;
  const int32_t lists = cycle.suits * work->target.suits, order = cycle.rows - cycle.pivots;
  const child added = {front, cycle, map, work->start_count};
  SS_CHECK(SS_GROW(work->children, work->child_capacity, work->child_count + 1));
  SS_CHECK(SS_GROW(work->starts, work->start_capacity, work->start_count + lists + 2));
  SS_CHECK(SS_GROW(division->spots, work->spot_capacity, division->spot_count + order));
  work->children[work->child_count++] = added;
  int64_t *start = work->starts + added.lists;
  for (int32_t list = 0; list < lists + 2; list++)
    start[list] = list < 2 ? division->spot_count : 0;
  for (int32_t row = 0; row < order; row++)
    start[list_of(work, &added, row) + 2]++;
  for (int32_t list = 0; list < lists; list++)
    start[list + 2] += start[list + 1];
  for (int32_t row = 0; row < order; row++)
    division->spots[start[list_of(work, &added, row) + 1]++] =
        (ss_spot){row, position_of(cycle, cycle.pivots + row),
                  position_of(work->target, target_row(work, &added, row))};
  work->start_count += lists + 1;
  division->spot_count += order;
  return STARSOLVE_SUCCESS;
}

/* The first spot of a list that reaches `least` in all three of its numbers. */
static int64_t first_spot(const ss_spot *spots, int64_t low, int64_t high, ss_spot least) {
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    const ss_spot spot = spots[middle];
    if (spot.row < least.row || spot.from < least.from || spot.to < least.to)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int32_t first_column(const router *work, const child *from, int32_t target_column) {
  const int32_t pivots = from->cycle.pivots;
  return from->map < 0 ? target_column - pivots
                       : ss_map_lower_bound(work->plan->maps + from->map, from->cycle.rows - pivots,
                                            target_column);
}

/* `shape` has how the source is stored. */
static starsolve_status add_parcel(router *work, const child *from, end source, end target,
                                   ss_parcel shape, ss_route *route) {
  ss_division *division = work->division;
  const ss_window here = source.window, there = target.window;
  const int32_t origin = here.origin - from->cycle.pivots;
  const int32_t left = SS_MAX(origin, first_column(work, from, there.origin));
  const int32_t right =
      SS_MIN(origin + here.columns, first_column(work, from, there.origin + there.columns));
  if (left >= right)
    return STARSOLVE_SUCCESS;
  const int64_t *list = work->starts + from->lists + source.suit * work->target.suits + target.suit;
  const ss_spot *spots = division->spots;
  const int64_t top = first_spot(spots, list[0], list[1], (ss_spot){left, here.first, there.first});
  int64_t bottom = first_spot(spots, top, list[1], (ss_spot){0, here.first + here.rows, 0});
  bottom = first_spot(spots, top, bottom, (ss_spot){0, 0, there.first + there.rows});
  if (top == bottom)
    return STARSOLVE_SUCCESS;
  shape.offset -= here.first;
  shape.packed = route->size;
  shape.spots = top;
  shape.rows = (int32_t)(bottom - top);
  shape.first_column = left;
  shape.columns = SS_MIN(right, spots[bottom - 1].row + 1) - left;
  shape.source_column = left - origin;
  shape.map = from->map < 0 ? -1 : from->map + left;
  shape.target_column = from->cycle.pivots + left;
  SS_CHECK(SS_GROW(division->parcels, work->parcel_capacity, division->parcel_count + 1));
  division->parcels[division->parcel_count++] = shape;
  route->size += (int64_t)shape.rows * shape.columns;
  return STARSOLVE_SUCCESS;
}

/* `children` lie in the one holder `source`: a forest's roots, or else one front. */
static starsolve_status add_route(router *work, ss_range children, end source, end target,
                                  int32_t panel, bool *is_fed) {
  const ss_plan *plan = work->plan;
  ss_division *division = work->division;
  const int32_t rank = plan->group->rank;
  if ((source.rank != rank && target.rank != rank) || target.window.rows == 0)
    return STARSOLVE_SUCCESS;
  ss_route route = {source.holder,
                    target.holder,
                    source.rank,
                    target.rank,
                    panel,
                    target.window,
                    {division->parcel_count, 0},
                    0,
                    !*is_fed};
  for (const child *from = work->children + children.begin; from < work->children + children.end;
       from++) {
    const int32_t pivots = from->cycle.pivots, order = from->cycle.rows - pivots;
    ss_parcel shape = {.order = source.window.rows, .width = SS_ONE_STRIP};
    if (ss_piece_is_forest(&plan->pieces[plan->kin[from->front].piece])) {
      source.window = (ss_window){pivots, order, pivots, order};
      shape = (ss_parcel){
          .offset = plan->fronts[from->front].block, .order = order, .width = plan->block_width};
    }
    SS_CHECK(add_parcel(work, from, source, target, shape, &route));
  }
  route.parcels.end = division->parcel_count;
  if (route.size == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_GROW(division->routes, work->route_capacity, division->route_count + 1));
  division->routes[division->route_count++] = route;
  *is_fed = true;
  return STARSOLVE_SUCCESS;
}

static end end_of_part(const ss_plan *plan, int32_t part, int32_t rank) {
  const ss_panel_shape shape = plan->parts[part].shape;
  return (end){{false, part}, rank, 0, {shape.origin, shape.columns, shape.origin, shape.rows}};
}

static end end_of_slice(const ss_division *division, int32_t index) {
  const ss_slice *slice = &division->slices[index];
  return (end){{true, index}, slice->rank, slice->suit, slice->window};
}

/* From every holder of one part of piece p's blocks. */
static starsolve_status add_routes(router *work, ss_range children, int32_t p, int32_t part,
                                   end target, int32_t panel, bool *is_fed) {
  const ss_grid *grid = &work->division->grids[p];
  if (!ss_grid_is_shared(grid))
    return add_route(work, children, end_of_part(work->plan, part, grid->ranks.begin), target,
                     panel, is_fed);
  for (int32_t suit = SS_CORNER; suit < grid->cycle.suits; suit++) {
    const int32_t slice = ss_grid_slice(grid, part - work->plan->pieces[p].factor.begin, suit);
    SS_CHECK(add_route(work, children, end_of_slice(work->division, slice), target, panel, is_fed));
  }
  return STARSOLVE_SUCCESS;
}

static ss_cycle whole_cycle(const ss_front *front) {
  return (ss_cycle){front->rows, front->pivots, front->rows, 1};
}

static starsolve_status add_roots(router *work, int32_t p) {
  const ss_plan *plan = work->plan;
  const ss_grid *grid = &work->division->grids[p];
  for (int32_t f = plan->pieces[p].fronts.begin; f < plan->pieces[p].fronts.end; f++)
    if (plan->fronts[f].is_root)
      SS_CHECK(add_child(work, f,
                         ss_grid_is_shared(grid) ? grid->cycle : whole_cycle(&plan->fronts[f]),
                         plan->kin[f].map));
  return STARSOLVE_SUCCESS;
}

/* The children's roots are listed piece by piece. */
static starsolve_status feed_slice(router *work, int32_t slice, int32_t panel) {
  const ss_plan *plan = work->plan;
  for (ss_range roots = {0, 0}; roots.end < work->child_count; roots.begin = roots.end) {
    const int32_t p = plan->kin[work->children[roots.begin].front].piece;
    while (roots.end < work->child_count && plan->kin[work->children[roots.end].front].piece == p)
      roots.end++;
    for (int32_t part = plan->pieces[p].blocks.begin; part < plan->pieces[p].blocks.end; part++)
      SS_CHECK(add_routes(work, roots, p, part, end_of_slice(work->division, slice), panel,
                          &work->division->slices[slice].is_fed));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status route_to_grid(router *work, const ss_piece *piece, const ss_grid *grid) {
  const ss_plan *plan = work->plan;
  const int32_t rank = plan->group->rank;
  work->target = grid->cycle;
  work->child_count = work->start_count = 0;
  for (int32_t c = piece->children.begin; c < piece->children.end; c++)
    if (ss_grid_has(grid, rank) || ss_grid_has(&work->division->grids[plan->children[c]], rank))
      SS_CHECK(add_roots(work, plan->children[c]));
  for (int32_t part = piece->factor.begin; part < piece->blocks.end; part++)
    for (int32_t suit = SS_CORNER; suit < grid->cycle.suits; suit++)
      SS_CHECK(feed_slice(work, ss_grid_slice(grid, part - piece->factor.begin, suit), part));
  return STARSOLVE_SUCCESS;
}

static starsolve_status route_to_rank(router *work, const ss_piece *piece, int32_t rank) {
  const ss_plan *plan = work->plan;
  for (int32_t c = piece->children.begin; c < piece->children.end; c++) {
    const int32_t p = plan->children[c], front = plan->pieces[p].fronts.begin;
    const ss_grid *grid = &work->division->grids[p];
    if (!ss_grid_is_shared(grid))
      continue;
    work->target = whole_cycle(&plan->fronts[front]);
    work->child_count = work->start_count = 0;
    SS_CHECK(add_child(work, front, grid->cycle, -1));
    for (int32_t part = plan->pieces[p].blocks.begin; part < plan->pieces[p].blocks.end; part++)
      SS_CHECK(add_routes(work, (ss_range){0, 1}, p, part, end_of_part(plan, part, rank),
                          piece->factor.begin, &(bool){false}));
  }
  return STARSOLVE_SUCCESS;
}

static void deal_entries(const ss_plan *plan, const ss_part *panel, ss_cycle cycle,
                         ss_slice *slice) {
  ss_division *division = plan->division;
  const ss_panel_shape shape = panel->shape;
  const ss_window window = slice->window;
  slice->entries.begin = division->entry_count;
  for (int32_t e = panel->entries.begin; e < panel->entries.end; e++) {
    const ss_entry entry = plan->entries[e];
    const uint32_t column = entry.place / (uint32_t)shape.rows;
    const int32_t row = shape.origin + (int32_t)(entry.place % (uint32_t)shape.rows);
    const int32_t block = ss_cycle_block_of(cycle, row);
    if (block % cycle.suits != slice->suit || block < slice->blocks.begin ||
        block >= slice->blocks.end)
      continue;
    const uint32_t place =
        column * (uint32_t)window.rows + (uint32_t)(ss_cycle_position(cycle, row) - window.first);
    for (int64_t side = 0; side < ss_form_sides(plan->form); side++)
      division->entries[side][division->entry_count] =
          (ss_entry){plan->entries[side * plan->entry_count + e].value, place};
    division->entry_count++;
  }
  slice->entries.end = division->entry_count;
}

static starsolve_status place_entries(const ss_plan *plan) {
  ss_division *division = plan->division;
  int64_t most = 0;
  for (int32_t p = 0; p < plan->piece_count; p++)
    for (int32_t part = plan->pieces[p].factor.begin;
         part < plan->pieces[p].factor.end && ss_grid_is_shared(&division->grids[p]); part++)
      most += ss_range_size(plan->parts[part].entries);
  for (int32_t side = 0; side < ss_form_sides(plan->form); side++)
    SS_CHECK(SS_NEW(division->entries[side], most + 1));
  for (int32_t p = 0; p < plan->piece_count; p++) {
    const ss_grid *grid = &division->grids[p];
    const ss_range panels = plan->pieces[p].factor;
    for (int32_t part = panels.begin; part < panels.end && ss_grid_is_shared(grid); part++) {
      for (int32_t suit = SS_CORNER; suit < grid->cycle.suits; suit++) {
        ss_slice *slice = &division->slices[ss_grid_slice(grid, part - panels.begin, suit)];
        if (slice->rank == plan->group->rank)
          deal_entries(plan, &plan->parts[part], grid->cycle, slice);
      }
    }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_plan_route(ss_plan *plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_division *division = plan->division;
  router work = {.plan = plan, .division = division};
  if (!division)
    return status;
  SS_TRY(SS_GROW(division->spots, work.spot_capacity, 1));
  SS_TRY(SS_GROW(division->parcels, work.parcel_capacity, 1));
  for (int32_t p = 0; p < plan->piece_count; p++) {
    ss_grid *grid = &division->grids[p];
    grid->routes.begin = division->route_count;
    SS_TRY(ss_grid_is_shared(grid) ? route_to_grid(&work, &plan->pieces[p], grid)
                                   : route_to_rank(&work, &plan->pieces[p], grid->ranks.begin));
    grid->routes.end = division->route_count;
  }
  SS_TRY(place_entries(plan));
done:
  ss_free(work.children);
  ss_free(work.starts);
  return status;
}
