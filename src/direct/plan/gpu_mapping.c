#include "src/direct/plan/gpu_mapping.h"

#include "src/base/memory.h"
#include "src/direct/plan/proportional_mapping.h"

starsolve_status ss_plan_map_to_gpus(ss_factor_plan *plan) {
  ss_range *processors = NULL;
  if (plan->blocks <= 1)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(processors, plan->cluster_count));
  const starsolve_status status = ss_proportional_mapping(plan, plan->blocks, processors);
  for (int32_t p = 0; p < plan->cluster_count && !status; p++) {
    const int32_t first = plan->clusters[p].factor.begin;
    for (int32_t part = first; part < plan->clusters[p].blocks.end; part++)
      plan->parts[part].block = processors[p].begin + (part - first) % ss_range_size(processors[p]);
  }
  ss_free(processors);
  return status;
}

/* The blocks that work on a cluster, as bits. */
static uint32_t blocks_of(const ss_factor_plan *plan, const ss_front_cluster *cluster) {
  uint32_t blocks = 0;
  for (int32_t part = cluster->factor.begin; part < cluster->blocks.end; part++)
    blocks |= 1U << plan->parts[part].block;
  return blocks;
}

static int64_t bytes_of(const ss_factor_plan *plan, ss_range parts, uint32_t blocks) {
  int64_t bytes = 0;
  for (const ss_part *part = plan->parts + parts.begin; part < plan->parts + parts.end; part++)
    if (blocks >> part->block & 1)
      bytes += ss_pool_rounded(part->size * ss_scalar_size(plan->scalar));
  return bytes;
}

/* One block's peak. What another block is to read may stay for any time. */
static int64_t work_bytes(const ss_factor_plan *plan, uint32_t block) {
  int64_t alive = 0, peak = 0;
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++) {
    const uint32_t workers = blocks_of(plan, cluster);
    if (!(workers & block))
      continue;
    int64_t own = 0, copied = 0;
    for (int32_t c = cluster->children.begin; c < cluster->children.end; c++) {
      own += bytes_of(plan, plan->clusters[plan->children[c]].blocks, block);
      copied += bytes_of(plan, plan->clusters[plan->children[c]].blocks, ~block);
    }
    alive += bytes_of(plan, cluster->blocks, block);
    peak = SS_MAX(peak, alive + copied +
                            ss_pool_rounded(cluster->scratch_size * ss_scalar_size(plan->scalar)));
    alive -= workers == block ? own : 0;
  }
  return peak;
}

ss_gpu_usage ss_plan_gpu_usage(const ss_factor_plan *plan, int32_t device, int32_t devices) {
  const int32_t sides = ss_form_sides(plan->form);
  ss_gpu_usage usage = {0, 0};
  uint32_t own = 0;
  if (plan->blocks <= 1)
    return (ss_gpu_usage){plan->factor_bytes, plan->most_work_bytes};
  for (int32_t block = device; block < plan->blocks; block += devices) {
    own |= 1U << block;
    usage.work += sides * work_bytes(plan, 1U << block);
  }
  for (const ss_front_cluster *cluster = plan->clusters;
       cluster < plan->clusters + plan->cluster_count; cluster++)
    if (blocks_of(plan, cluster) & own)
      usage.factor += sides * bytes_of(plan, cluster->factor, ~0U);
  return usage;
}
