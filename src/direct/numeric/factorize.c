/* The task graph of the multifrontal factorization: the sequential algorithm, submitted cluster
 * by cluster with children first. On several ranks, it also brings each cluster its children's
 * contribution blocks, wherever they are. */
#include "src/direct/numeric/gpu_memory.h"
#include "src/direct/numeric/local_factor.h"
#include "src/direct/numeric/submission.h"

static ss_slab slab_of(const ss_submission *at, int32_t side, ss_slab_id slab_id) {
  return slab_id.is_slice ? at->factor->local->slices[side][slab_id.index]
                          : at->factor->parts[side][slab_id.index];
}

static void add_block(const ss_submission *at, const ss_block_transfer *transfer,
                      ss_add_block_mode mode, ss_slab source, ss_slab target) {
  const ss_local_factor *local = at->factor->local;
  const bool is_assembled = transfer->target.is_slice && transfer->panel < at->cluster->factor.end;
  const ss_slab slabs[] = {local->subblocks, local->row_maps, at->factor->tables[SS_TABLE_MAPS],
                           source, target};
  const ss_add_block_arguments arguments = {
      at->plan->scalar,        mode,
      transfer->extent,        transfer->subblocks.begin,
      transfer->subblocks.end, transfer->is_first && !is_assembled};
  /* Blocks go before the cluster's own work, since their memory and other ranks wait for them. */
  SS_UNLESS_FAILED(at->sequence,
                   ss_add_block_submit(ss_submission_queue(at, at->cluster->factor.begin),
                                       &arguments, transfer->size, slabs));
}

static void submit_transfer(const ss_submission *at, int32_t side, int32_t index) {
  const ss_block_transfer *transfer = &at->plan->distribution->transfers[index];
  ss_local_factor *local = at->factor->local;
  if (transfer->from == transfer->to) {
    add_block(at, transfer, SS_ADD_BLOCK_LOCAL, slab_of(at, side, transfer->source),
              slab_of(at, side, transfer->target));
    return;
  }
  const bool sends = transfer->from == at->plan->group->rank;
  ss_throttle *throttle = sends ? &local->outgoing : &local->incoming;
  ss_slab message = local->messages[side][index];
  ss_throttle_admit(at->plan, throttle, message);
  if (sends)
    add_block(at, transfer, SS_ADD_BLOCK_PACK, slab_of(at, side, transfer->source), message);
  ss_local_post(at->factor, at->sequence, transfer->from, transfer->to, ss_span_of(message),
                ss_slab_bytes(message));
  if (!sends)
    add_block(at, transfer, SS_ADD_BLOCK_UNPACK, message, slab_of(at, side, transfer->target));
  ss_throttle_retire(throttle, message);
}

static void assemble_slices(const ss_submission *at, int32_t p, int32_t side) {
  const ss_factor_distribution *distribution = at->plan->distribution;
  const ss_local_factor *local = at->factor->local;
  const ss_range slices = ss_plan_slices(at->plan, p, at->cluster->factor);
  for (int32_t s = slices.begin; s < slices.end; s++) {
    const ss_slice *slice = &distribution->slices[s];
    const ss_assemble_arguments assemble = {ss_submission_common(at, 0, slice->part),
                                            ss_slice_size(at->plan, &distribution->grids[p], slice),
                                            slice->entries.begin, slice->entries.end};
    if (slice->rank == at->plan->group->rank && slice->extent.rows > 0)
      SS_UNLESS_FAILED(at->sequence, ss_assemble_submit(ss_submission_queue(at, slice->part),
                                                        &assemble, local->entries[side], at->values,
                                                        local->slices[side][s]));
  }
}

/* A cluster on one rank gets the contribution blocks of a child on another as they are. */
static void pass_blocks(const ss_submission *at, int32_t side, int32_t child, int32_t to) {
  const ss_range blocks = at->plan->clusters[child].blocks;
  const int32_t from = at->plan->distribution->grids[child].ranks.begin;
  for (int32_t part = blocks.begin; part < blocks.end && from != to; part++) {
    ss_slab slab = at->factor->parts[side][part];
    if (to == at->plan->group->rank)
      ss_throttle_admit(at->plan, &at->factor->local->incoming, slab);
    ss_local_post(at->factor, at->sequence, from, to, ss_span_of(slab), ss_slab_bytes(slab));
  }
}

/* `was_used` says that the parent's tasks have been submitted here, and have discarded the parts.
 */
static void release_blocks(const ss_submission *at, int32_t side, int32_t child, bool was_used) {
  const ss_range blocks = at->plan->clusters[child].blocks;
  const ss_range slices = ss_plan_slices(at->plan, child, blocks);
  const bool is_own = ss_plan_owns(at->plan, child);
  ss_local_factor *local = at->factor->local;
  for (int32_t part = blocks.begin; part < blocks.end; part++) {
    if (is_own && !was_used)
      ss_slab_discard(at->factor->parts[side][part]);
    if (!is_own && was_used && !ss_plan_is_distributed(at->plan, child))
      ss_throttle_retire(&local->incoming, at->factor->parts[side][part]);
  }
  for (int32_t s = slices.begin; s < slices.end; s++)
    if (local->slices[side][s])
      ss_slab_discard(local->slices[side][s]);
}

static void submit_cluster(const ss_submission *at, int32_t p) {
  const ss_factor_plan *plan = at->plan;
  const ss_process_grid *grid = &plan->distribution->grids[p];
  const ss_range children = at->cluster->children;
  const int32_t sides = ss_form_sides(plan->form);
  const bool is_shared = ss_is_distributed(grid), is_own = ss_plan_owns(plan, p);
  for (int32_t side = 0; side < sides; side++)
    assemble_slices(at, p, side);
  for (int32_t transfer = grid->transfers.begin; transfer < grid->transfers.end; transfer++)
    for (int32_t side = 0; side < sides; side++)
      submit_transfer(at, side, transfer);
  for (int32_t c = children.begin; c < children.end && !is_shared; c++)
    for (int32_t side = 0; side < sides; side++)
      if (!ss_plan_is_distributed(plan, plan->children[c]))
        pass_blocks(at, side, plan->children[c], grid->ranks.begin);
  if (is_own)
    SS_UNLESS_FAILED(at->sequence, ss_cluster_submit(at));
  for (int32_t c = children.begin; c < children.end; c++)
    for (int32_t side = 0; side < sides; side++)
      release_blocks(at, side, plan->children[c], is_own);
  if (is_shared && ss_process_grid_has(grid, plan->group->rank) &&
      !ss_cluster_is_schur(plan, at->cluster))
    ss_grid_front_submit(at);
}

static void submit_on_ranks(ss_factor *factor, ss_sequence *sequence, ss_slab values) {
  const ss_factor_plan *plan = factor->plan;
  ss_throttle *const throttles[] = {&factor->local->incoming, &factor->local->outgoing};
  for (int32_t t = 0; t < 2; t++)
    throttles[t]->head = throttles[t]->tail = throttles[t]->bytes = 0;
  for (int32_t i = 0; i < factor->first_report[plan->part_count]; i++)
    factor->reports[i] = ss_report_empty();
  for (int32_t p = 0, own_index = 0; p < plan->cluster_count; own_index += ss_plan_owns(plan, p++))
    submit_cluster(&(ss_submission){factor, plan, sequence, values, &plan->clusters[p], own_index},
                   p);
}

starsolve_status ss_factor_submit(ss_factor *factor, ss_sequence *sequence, ss_slab values) {
  const ss_factor_plan *plan = factor->plan;
  factor->failed_column = SS_NO_FAILURE;
  factor->values = values;
  ss_factor_discard_paged(factor);
  if (!sequence->recording)
    ss_workspace_discard(factor); /* it shares the contribution blocks' memory */
  if (factor->local)
    submit_on_ranks(factor, sequence, values);
  for (int32_t p = 0; p < plan->cluster_count && !factor->local; p++)
    SS_CHECK(
        ss_cluster_submit(&(ss_submission){factor, plan, sequence, values, &plan->clusters[p], p}));
  ss_factor_share_small_blocks(factor, sequence);
  return STARSOLVE_SUCCESS;
}
