/* The slabs of a rank's portion, and the memory of its messages. */
#include "src/direct/numeric/portion.h"

#include "src/base/memory.h"

static starsolve_status allocate_slabs(int64_t count, ss_slab **slabs) {
  *slabs = ss_memory_allocate(count, sizeof(ss_slab), true);
  return *slabs ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY;
}

static void create_slabs(const ss_factor *factor, int32_t side) {
  const ss_plan *plan = factor->plan;
  const ss_division *division = plan->division;
  const int64_t size = ss_scalar_size(plan->scalar);
  const int32_t rank = plan->group->rank;
  ss_portion *portion = factor->portion;
  portion->entries[side] = ss_slab_create(
      factor->lasting, division->entry_count * (int64_t)sizeof(ss_entry), division->entries[side]);
  for (const ss_grid *grid = division->grids; grid < division->grids + plan->piece_count; grid++) {
    if (!ss_grid_is_shared(grid) || !ss_grid_has(grid, rank))
      continue;
    const int32_t end = ss_grid_slice(grid, ss_cycle_blocks(grid->cycle), SS_CORNER);
    for (int32_t s = grid->first_slice; s < end; s++) {
      const ss_slice *slice = &division->slices[s];
      const bool is_own = slice->rank == rank,
                 is_factor = slice->window.origin < grid->cycle.pivots;
      if (slice->window.rows > 0 && (is_own || is_factor))
        portion->slices[side][s] =
            ss_slab_create(is_own && is_factor ? factor->lasting : factor->passing,
                           ss_slice_size(plan, grid, slice) * size, NULL);
    }
  }
  for (int32_t r = 0; r < division->route_count; r++)
    if (division->routes[r].from != division->routes[r].to)
      portion->messages[side][r] =
          ss_slab_create(factor->passing, division->routes[r].size * size, NULL);
}

static starsolve_status fill(ss_factor *factor) {
  const ss_plan *plan = factor->plan;
  ss_division *division = plan->division;
  const int64_t sides = ss_form_sides(plan->form);
  SS_CHECK(SS_NEW_ZEROED(factor->portion, 1));
  ss_portion *portion = factor->portion;
  SS_CHECK(SS_NEW(portion->needs, (int64_t)division->most_suits * plan->group->ranks));
  SS_CHECK(SS_NEW(portion->notes, division->widest));
  SS_CHECK(SS_NEW(portion->peaks, 2 * (int64_t)division->widest));
  SS_CHECK(allocate_slabs(sides * division->route_count, &portion->outgoing.done));
  SS_CHECK(
      allocate_slabs(sides * (division->route_count + division->slice_count + plan->part_count),
                     &portion->incoming.done));
  for (int32_t side = 0; side < sides; side++) {
    SS_CHECK(allocate_slabs(division->slice_count, &portion->slices[side]));
    SS_CHECK(allocate_slabs(division->route_count, &portion->messages[side]));
    create_slabs(factor, side);
  }
  portion->incoming.turn = ss_slab_create_token();
  portion->outgoing.turn = ss_slab_create_token();
  portion->parcels = ss_slab_create(
      factor->lasting, division->parcel_count * (int64_t)sizeof(ss_parcel), division->parcels);
  portion->spots = ss_slab_create(factor->lasting, division->spot_count * (int64_t)sizeof(ss_spot),
                                  division->spots);
  portion->all_pivots =
      ss_slab_create(factor->lasting, sizeof division->all_pivots, division->all_pivots);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_portion_create(const ss_plan *plan, starsolve_status status,
                                   ss_factor *factor) {
  ss_channel *channel = NULL;
  if (!plan->division)
    return status;
  status = status ? status : fill(factor);
  SS_CHECK(ss_channel_create_pairwise(plan->group, status, &channel));
  SS_CHECK(status);
  factor->portion->channel = channel;
  return STARSOLVE_SUCCESS;
}

static void destroy_slabs(ss_slab *slabs, int32_t count) {
  for (int32_t i = 0; slabs && i < count; i++)
    ss_slab_destroy(slabs[i]);
  ss_free(slabs);
}

void ss_portion_destroy(const ss_plan *plan, ss_portion *portion) {
  if (!portion)
    return;
  const ss_slab single[] = {portion->parcels,      portion->spots,      portion->entries[0],
                            portion->entries[1],   portion->all_pivots, portion->incoming.turn,
                            portion->outgoing.turn};
  ss_channel_destroy(portion->channel);
  for (int32_t side = 0; side < 2; side++) {
    destroy_slabs(portion->slices[side], plan->division->slice_count);
    destroy_slabs(portion->messages[side], plan->division->route_count);
  }
  for (int32_t i = 0; i < SS_LENGTH(single); i++)
    ss_slab_destroy(single[i]);
  ss_free(portion->incoming.done);
  ss_free(portion->outgoing.done);
  ss_free(portion->needs);
  ss_free(portion->notes);
  ss_free(portion->peaks);
  ss_free(portion);
}

/* Small slabs count for more than they are, which bounds their number too. */
static int64_t weight_of(const ss_plan *plan, ss_slab slab) {
  const int64_t most_slabs = 256;
  return SS_MAX(ss_slab_bytes(slab), plan->division->transit_bytes / most_slabs);
}

/* It waits only for slabs whose uses are all earlier in the sequential order, so never for ever. */
void ss_transit_admit(const ss_plan *plan, ss_transit *transit, ss_slab slab) {
  transit->bytes += weight_of(plan, slab);
  while (transit->bytes > plan->division->transit_bytes && transit->head < transit->tail) {
    ss_slab oldest = transit->done[transit->head++];
    transit->bytes -= weight_of(plan, oldest);
    ss_channel_tie(oldest, transit->turn, STARPU_W);
  }
  ss_channel_tie(slab, transit->turn, STARPU_R);
}

void ss_transit_retire(ss_transit *transit, ss_slab slab) {
  ss_slab_discard(slab);
  transit->done[transit->tail++] = slab;
}
