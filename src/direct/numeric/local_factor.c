/* The slabs of one rank's part of a distributed factor, and the flow control of its messages. */
#include "src/direct/numeric/local_factor.h"

#include "src/base/memory.h"

starsolve_status ss_slab_array_create(int64_t count, ss_slab **slabs) {
  *slabs = ss_memory_allocate(count, sizeof(ss_slab), true);
  return *slabs ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY;
}

static void create_slabs(const ss_factor *factor, int32_t side) {
  const ss_factor_plan *plan = factor->plan;
  const ss_factor_distribution *distribution = plan->distribution;
  const int64_t size = ss_scalar_size(plan->scalar);
  const int32_t rank = plan->group->rank;
  ss_local_factor *local = factor->local;
  local->entries[side] =
      ss_slab_create(factor->factor_pool, distribution->entry_count * (int64_t)sizeof(ss_entry),
                     distribution->entries[side]);
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    const ss_process_grid *grid = &distribution->grids[p];
    const ss_range slices = ss_plan_slices(plan, p, ss_cluster_parts(&plan->clusters[p]));
    for (int32_t s = slices.begin; s < slices.end && ss_process_grid_has(grid, rank); s++) {
      const ss_slice *slice = &distribution->slices[s];
      const bool is_own = slice->rank == rank,
                 is_factor = slice->extent.origin < grid->layout.pivots;
      if (slice->extent.rows > 0 && (is_own || is_factor))
        local->slices[side][s] =
            ss_slab_create(is_own && is_factor ? factor->factor_pool : factor->work_pool,
                           ss_slice_size(plan, grid, slice) * size, NULL);
    }
  }
  for (int32_t r = 0; r < distribution->transfer_count; r++)
    if (distribution->transfers[r].from != distribution->transfers[r].to)
      local->messages[side][r] =
          ss_slab_create(factor->work_pool, distribution->transfers[r].size * size, NULL);
}

static starsolve_status fill(ss_factor *factor) {
  const ss_factor_plan *plan = factor->plan;
  ss_factor_distribution *distribution = plan->distribution;
  const int64_t sides = ss_form_sides(plan->form);
  SS_CHECK(SS_NEW_ZEROED(factor->local, 1));
  ss_local_factor *local = factor->local;
  SS_CHECK(SS_NEW(local->needs, (int64_t)distribution->longest_period * plan->group->ranks));
  SS_CHECK(SS_NEW(local->records, distribution->widest));
  SS_CHECK(SS_NEW(local->peaks, 2 * (int64_t)distribution->widest));
  SS_CHECK(ss_slab_array_create(sides * distribution->transfer_count, &local->outgoing.done));
  SS_CHECK(ss_slab_array_create(
      sides * (distribution->transfer_count + distribution->slice_count + plan->part_count),
      &local->incoming.done));
  for (int32_t side = 0; side < sides; side++) {
    SS_CHECK(ss_slab_array_create(distribution->slice_count, &local->slices[side]));
    SS_CHECK(ss_slab_array_create(distribution->transfer_count, &local->messages[side]));
    create_slabs(factor, side);
  }
  local->incoming.token = ss_slab_create_token();
  local->outgoing.token = ss_slab_create_token();
  local->subblocks = ss_slab_create(factor->factor_pool,
                                    distribution->subblock_count * (int64_t)sizeof(ss_subblock),
                                    distribution->subblocks);
  local->row_maps =
      ss_slab_create(factor->factor_pool, distribution->row_map_count * (int64_t)sizeof(ss_row_map),
                     distribution->row_maps);
  local->all_pivots = ss_slab_create(factor->factor_pool, sizeof distribution->all_pivots,
                                     distribution->all_pivots);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_local_create(const ss_factor_plan *plan, starsolve_status status,
                                 ss_factor *factor) {
  ss_channel *channel = NULL;
  if (!plan->distribution)
    return status;
  status = status ? status : fill(factor);
  SS_CHECK(ss_channel_create_pairwise(plan->group, status, &channel));
  SS_CHECK(status);
  factor->local->channel = channel;
  return STARSOLVE_SUCCESS;
}

void ss_slab_array_destroy(ss_slab *slabs, int32_t count) {
  for (int32_t i = 0; slabs && i < count; i++)
    ss_slab_destroy(slabs[i]);
  ss_free(slabs);
}

void ss_local_destroy(const ss_factor_plan *plan, ss_local_factor *local) {
  if (!local)
    return;
  const ss_slab single[] = {local->subblocks,     local->row_maps,   local->entries[0],
                            local->entries[1],    local->all_pivots, local->incoming.token,
                            local->outgoing.token};
  ss_channel_destroy(local->channel);
  for (int32_t side = 0; side < 2; side++) {
    ss_slab_array_destroy(local->slices[side], plan->distribution->slice_count);
    ss_slab_array_destroy(local->messages[side], plan->distribution->transfer_count);
  }
  for (int32_t i = 0; i < SS_LENGTH(single); i++)
    ss_slab_destroy(single[i]);
  ss_free(local->incoming.done);
  ss_free(local->outgoing.done);
  ss_free(local->needs);
  ss_free(local->records);
  ss_free(local->peaks);
  ss_free(local);
}

/* Small slabs count for more than they are, which bounds their number too. */
static int64_t weight_of(const ss_factor_plan *plan, ss_slab slab) {
  const int64_t most_slabs = 256;
  return SS_MAX(ss_slab_bytes(slab), plan->distribution->message_bytes / most_slabs);
}

/* It waits only for slabs whose uses are all earlier in the sequential order, so never for ever. */
void ss_throttle_admit(const ss_factor_plan *plan, ss_throttle *throttle, ss_slab slab) {
  throttle->bytes += weight_of(plan, slab);
  while (throttle->bytes > plan->distribution->message_bytes && throttle->head < throttle->tail) {
    ss_slab oldest = throttle->done[throttle->head++];
    throttle->bytes -= weight_of(plan, oldest);
    ss_channel_tie(oldest, throttle->token, STARPU_W);
  }
  ss_channel_tie(slab, throttle->token, STARPU_R);
}

void ss_throttle_retire(ss_throttle *throttle, ss_slab slab) {
  ss_slab_discard(slab);
  throttle->done[throttle->tail++] = slab;
}
