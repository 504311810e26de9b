/* The factorization on several ranks: brings each piece its children's blocks, wherever they are.
 */
#include "src/direct/numeric/portion.h"
#include "src/direct/numeric/site.h"

static ss_slab slab_of(const ss_site *at, int32_t side, ss_holder holder) {
  return holder.is_slice ? at->factor->portion->slices[side][holder.index]
                         : at->factor->parts[side][holder.index];
}

static void carry(const ss_site *at, const ss_route *route, ss_carrying how, ss_slab source,
                  ss_slab target) {
  const ss_portion *portion = at->factor->portion;
  const bool is_assembled = route->target.is_slice && route->panel < at->piece->factor.end;
  const ss_slab slabs[] = {portion->parcels, portion->spots, at->factor->tables[SS_TABLE_MAPS],
                           source, target};
  const ss_carry_arguments arguments = {at->plan->scalar,   how,
                                        route->window,      route->parcels.begin,
                                        route->parcels.end, route->is_first && !is_assembled};
  /* Blocks go before the piece's own work, since their memory and other ranks wait for them. */
  SS_UNLESS_FAILED(at->sequence, ss_carry_submit(ss_site_queue(at, at->piece->factor.begin),
                                                 &arguments, route->size, slabs));
}

static void submit_route(const ss_site *at, int32_t side, int32_t index) {
  const ss_route *route = &at->plan->division->routes[index];
  ss_portion *portion = at->factor->portion;
  if (route->from == route->to) {
    carry(at, route, SS_CARRY_ACROSS, slab_of(at, side, route->source),
          slab_of(at, side, route->target));
    return;
  }
  const bool sends = route->from == at->plan->group->rank;
  ss_transit *transit = sends ? &portion->outgoing : &portion->incoming;
  ss_slab message = portion->messages[side][index];
  ss_transit_admit(at->plan, transit, message);
  if (sends)
    carry(at, route, SS_CARRY_PACK, slab_of(at, side, route->source), message);
  ss_portion_pass(at->factor, at->sequence, route->from, route->to, ss_span_of(message),
                  ss_slab_bytes(message));
  if (!sends)
    carry(at, route, SS_CARRY_UNPACK, message, slab_of(at, side, route->target));
  ss_transit_retire(transit, message);
}

static void assemble_slices(const ss_site *at, const ss_grid *grid, int32_t side) {
  const ss_portion *portion = at->factor->portion;
  for (int32_t part = at->piece->factor.begin; part < at->piece->factor.end; part++)
    for (int32_t suit = SS_CORNER; suit < grid->cycle.suits; suit++) {
      const int32_t s = ss_grid_slice(grid, part - at->piece->factor.begin, suit);
      const ss_slice *slice = &at->plan->division->slices[s];
      const ss_assemble_arguments assemble = {ss_site_common(at, 0, part),
                                              ss_slice_size(at->plan, grid, slice),
                                              slice->entries.begin, slice->entries.end};
      if (slice->rank == at->plan->group->rank && slice->window.rows > 0)
        SS_UNLESS_FAILED(at->sequence, ss_assemble_submit(ss_site_queue(at, part), &assemble,
                                                          portion->entries[side], at->values,
                                                          portion->slices[side][s]));
    }
}

/* A piece of one rank gets the blocks of another's as they are. */
static void pass_blocks(const ss_site *at, int32_t side, int32_t child, int32_t to) {
  const ss_range blocks = at->plan->pieces[child].blocks;
  const int32_t from = at->plan->division->grids[child].ranks.begin;
  for (int32_t part = blocks.begin; part < blocks.end && from != to; part++) {
    ss_slab slab = at->factor->parts[side][part];
    if (to == at->plan->group->rank)
      ss_transit_admit(at->plan, &at->factor->portion->incoming, slab);
    ss_portion_pass(at->factor, at->sequence, from, to, ss_span_of(slab), ss_slab_bytes(slab));
  }
}

/* `was_used` says that the parent's tasks have been submitted here, and have discarded the parts.
 */
static void release_blocks(const ss_site *at, int32_t side, int32_t child, bool was_used) {
  const ss_piece *piece = &at->plan->pieces[child];
  const ss_grid *grid = &at->plan->division->grids[child];
  const bool is_own = ss_plan_owns(at->plan, child);
  ss_portion *portion = at->factor->portion;
  for (int32_t part = piece->blocks.begin; part < piece->blocks.end; part++) {
    if (is_own && !was_used)
      ss_slab_discard(at->factor->parts[side][part]);
    if (!is_own && was_used && !ss_grid_is_shared(grid))
      ss_transit_retire(&portion->incoming, at->factor->parts[side][part]);
    for (int32_t suit = SS_CORNER; ss_grid_is_shared(grid) && suit < grid->cycle.suits; suit++) {
      ss_slab slab = portion->slices[side][ss_grid_slice(grid, part - piece->factor.begin, suit)];
      if (slab)
        ss_slab_discard(slab);
    }
  }
}

static void submit_piece(const ss_site *at, int32_t p) {
  const ss_plan *plan = at->plan;
  const ss_grid *grid = &plan->division->grids[p];
  const ss_range children = at->piece->children;
  const int32_t sides = ss_form_sides(plan->form);
  const bool is_shared = ss_grid_is_shared(grid), is_own = ss_plan_owns(plan, p);
  for (int32_t side = 0; side < sides && is_shared; side++)
    assemble_slices(at, grid, side);
  for (int32_t route = grid->routes.begin; route < grid->routes.end; route++)
    for (int32_t side = 0; side < sides; side++)
      submit_route(at, side, route);
  for (int32_t c = children.begin; c < children.end && !is_shared; c++)
    for (int32_t side = 0; side < sides; side++)
      if (!ss_grid_is_shared(&plan->division->grids[plan->children[c]]))
        pass_blocks(at, side, plan->children[c], grid->ranks.begin);
  if (is_own)
    SS_UNLESS_FAILED(at->sequence, ss_site_submit(at));
  for (int32_t c = children.begin; c < children.end; c++)
    for (int32_t side = 0; side < sides; side++)
      release_blocks(at, side, plan->children[c], is_own);
  if (is_shared && ss_grid_has(grid, plan->group->rank) && !ss_piece_is_border(plan, at->piece))
    ss_site_eliminate(at);
}

void ss_portion_submit(ss_factor *factor, ss_sequence *sequence, ss_slab values) {
  const ss_plan *plan = factor->plan;
  ss_transit *const transits[] = {&factor->portion->incoming, &factor->portion->outgoing};
  for (int32_t t = 0; t < 2; t++)
    transits[t]->head = transits[t]->tail = transits[t]->bytes = 0;
  for (int32_t i = 0; i < factor->first_report[plan->part_count]; i++)
    factor->reports[i] = ss_report_empty();
  for (int32_t p = 0, turn = 0; p < plan->piece_count; turn += ss_plan_owns(plan, p++))
    submit_piece(&(ss_site){factor, plan, sequence, values, &plan->pieces[p], turn}, p);
}
