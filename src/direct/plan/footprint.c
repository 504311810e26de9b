/* Counts the memory of a factorization on each rank and on each GPU: L as it is stored, and the
 * peak of the contribution blocks, found by walking through the clusters in the order of their
 * submission. */
#include "src/direct/plan/footprint.h"

#include "src/base/memory.h"
#include "src/direct/plan/distribution.h"
#include "src/direct/plan/stages.h"

/* Of one slab on each side. */
static int64_t slab_bytes(const ss_factor_plan *plan, int64_t values) {
  return ss_form_sides(plan->form) * ss_pool_rounded(values * ss_scalar_size(plan->scalar));
}

int64_t ss_parts_bytes(const ss_factor_plan *plan, ss_range parts, uint32_t blocks) {
  int64_t bytes = 0;
  for (const ss_part *part = plan->parts + parts.begin; part < plan->parts + parts.end; part++)
    if (blocks >> part->block & 1)
      bytes += slab_bytes(plan, part->size);
  return bytes;
}

/* What `rank` stores of some of cluster p's parts. */
static int64_t bytes_on_rank(const ss_factor_plan *plan, int32_t p, ss_range parts, int32_t rank) {
  if (!ss_plan_is_distributed(plan, p))
    return ss_plan_owners(plan, p).begin == rank ? ss_parts_bytes(plan, parts, ~0U) : 0;
  const ss_factor_distribution *distribution = plan->distribution;
  const ss_range slices = ss_plan_slices(plan, p, parts);
  int64_t bytes = 0;
  for (int32_t s = slices.begin; s < slices.end; s++)
    if (distribution->slices[s].rank == rank)
      bytes +=
          slab_bytes(plan, ss_slice_size(plan, &distribution->grids[p], &distribution->slices[s]));
  return bytes;
}

/* What this rank needs only while cluster p is under way: scratch, and copies of other ranks'
 * contribution blocks. */
static int64_t temporary_bytes(const ss_factor_plan *plan, int32_t p) {
  const ss_front_cluster *cluster = &plan->clusters[p];
  if (!ss_plan_owns(plan, p))
    return 0;
  int64_t bytes = slab_bytes(plan, cluster->scratch_size);
  for (int32_t c = cluster->children.begin; c < cluster->children.end; c++)
    if (!ss_plan_owns(plan, plan->children[c]))
      bytes += ss_parts_bytes(plan, plan->clusters[plan->children[c]].blocks, ~0U);
  return bytes;
}

/* This rank's peak, if each cluster frees its inputs a whole window late. */
static int64_t rank_work_bytes(const ss_factor_plan *plan) {
  const int32_t rank = plan->group->rank;
  int64_t alive = 0, peak = 0;
  for (int32_t p = 0; p < plan->cluster_count; p++) {
    if (p >= plan->window) {
      const ss_range children = plan->clusters[p - plan->window].children;
      alive -= temporary_bytes(plan, p - plan->window);
      for (int32_t c = children.begin; c < children.end; c++)
        alive -=
            bytes_on_rank(plan, plan->children[c], plan->clusters[plan->children[c]].blocks, rank);
    }
    alive += temporary_bytes(plan, p) + bytes_on_rank(plan, p, plan->clusters[p].blocks, rank);
    peak = SS_MAX(peak, alive);
  }
  return peak;
}

static int64_t rank_factor_bytes(const ss_factor_plan *plan, int32_t rank) {
  int64_t bytes = 0;
  for (int32_t p = 0; p < plan->cluster_count; p++)
    bytes += bytes_on_rank(plan, p, plan->clusters[p].factor, rank);
  return bytes;
}

void ss_plan_count_bytes(ss_factor_plan *plan) {
  ss_factor_distribution *distribution = plan->distribution;
  plan->factor_bytes = rank_factor_bytes(plan, plan->group->rank);
  plan->most_work_bytes = rank_work_bytes(plan);
  if (!distribution)
    return;
  /* A rank receives about half of each panel, so the bytes of two let it work several ahead. */
  for (int32_t p = 0; p < plan->cluster_count; p++)
    if (ss_plan_is_distributed(plan, p))
      distribution->message_bytes =
          SS_MAX(distribution->message_bytes,
                 2 * slab_bytes(plan, plan->parts[plan->clusters[p].factor.begin].size));
  plan->most_work_bytes += 2 * distribution->message_bytes;
  for (int32_t rank = 0; rank < plan->group->ranks; rank++) {
    const int64_t bytes = rank_factor_bytes(plan, rank);
    distribution->factor_bytes += bytes;
    distribution->most_factor_bytes = SS_MAX(distribution->most_factor_bytes, bytes);
  }
}

/* The GPU blocks that work on a cluster, as bits. */
static uint32_t blocks_of(const ss_factor_plan *plan, const ss_front_cluster *cluster) {
  uint32_t blocks = 0;
  for (int32_t part = cluster->factor.begin; part < cluster->blocks.end; part++)
    blocks |= 1U << plan->parts[part].block;
  return blocks;
}

/* The peak of one GPU block. A contribution block that another is to read may stay for any time. */
static int64_t block_work_bytes(const ss_factor_plan *plan, uint32_t block) {
  int64_t alive = 0, peak = 0;
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++) {
    const uint32_t workers = blocks_of(plan, cluster);
    if (!(workers & block))
      continue;
    int64_t own = 0, copied = 0;
    for (int32_t c = cluster->children.begin; c < cluster->children.end; c++) {
      own += ss_parts_bytes(plan, plan->clusters[plan->children[c]].blocks, block);
      copied += ss_parts_bytes(plan, plan->clusters[plan->children[c]].blocks, ~block);
    }
    alive += ss_parts_bytes(plan, cluster->blocks, block);
    peak = SS_MAX(peak, alive + copied + slab_bytes(plan, cluster->scratch_size));
    alive -= workers == block ? own : 0;
  }
  return peak;
}

ss_gpu_usage ss_plan_gpu_usage(const ss_factor_plan *plan, int32_t device, int32_t devices) {
  ss_gpu_usage usage = {0, 0};
  uint32_t own = 0;
  if (plan->blocks <= 1)
    return (ss_gpu_usage){plan->factor_bytes, plan->most_work_bytes};
  for (int32_t block = device; block < plan->blocks; block += devices) {
    own |= 1U << block;
    usage.work += block_work_bytes(plan, 1U << block);
  }
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++)
    if (blocks_of(plan, cluster) & own)
      usage.factor += ss_parts_bytes(plan, cluster->factor, ~0U);
  return usage;
}
