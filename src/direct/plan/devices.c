#include "src/direct/plan/devices.h"

#include "src/base/memory.h"
#include "src/direct/plan/proportional_mapping.h"

starsolve_status ss_plan_deal(ss_plan *plan) {
  ss_range *takers = NULL;
  if (plan->blocks <= 1)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(takers, plan->piece_count));
  const starsolve_status status = ss_plan_share(plan, plan->blocks, takers);
  for (int32_t p = 0; p < plan->piece_count && !status; p++) {
    const int32_t first = plan->pieces[p].factor.begin;
    for (int32_t part = first; part < plan->pieces[p].blocks.end; part++)
      plan->parts[part].block = takers[p].begin + (part - first) % ss_range_size(takers[p]);
  }
  ss_free(takers);
  return status;
}

/* The blocks that work on a piece, as bits. */
static uint32_t blocks_of(const ss_plan *plan, const ss_piece *piece) {
  uint32_t blocks = 0;
  for (int32_t part = piece->factor.begin; part < piece->blocks.end; part++)
    blocks |= 1U << plan->parts[part].block;
  return blocks;
}

static int64_t bytes_of(const ss_plan *plan, ss_range parts, uint32_t blocks) {
  int64_t bytes = 0;
  for (const ss_part *part = plan->parts + parts.begin; part < plan->parts + parts.end; part++)
    if (blocks >> part->block & 1)
      bytes += ss_pool_rounded(part->size * ss_scalar_size(plan->scalar));
  return bytes;
}

/* One block's peak. What another block is to read may stay for any time. */
static int64_t work_bytes(const ss_plan *plan, uint32_t block) {
  int64_t alive = 0, peak = 0;
  for (const ss_piece *piece = plan->pieces; piece < plan->pieces + plan->piece_count; piece++) {
    const uint32_t workers = blocks_of(plan, piece);
    if (!(workers & block))
      continue;
    int64_t own = 0, copied = 0;
    for (int32_t c = piece->children.begin; c < piece->children.end; c++) {
      own += bytes_of(plan, plan->pieces[plan->children[c]].blocks, block);
      copied += bytes_of(plan, plan->pieces[plan->children[c]].blocks, ~block);
    }
    alive += bytes_of(plan, piece->blocks, block);
    peak = SS_MAX(peak, alive + copied +
                            ss_pool_rounded(piece->scratch_size * ss_scalar_size(plan->scalar)));
    alive -= workers == block ? own : 0;
  }
  return peak;
}

ss_holding ss_plan_holding(const ss_plan *plan, int32_t device, int32_t devices) {
  const int32_t sides = ss_form_sides(plan->form);
  ss_holding holding = {0, 0};
  uint32_t own = 0;
  if (plan->blocks <= 1)
    return (ss_holding){plan->factor_bytes, plan->most_work_bytes};
  for (int32_t block = device; block < plan->blocks; block += devices) {
    own |= 1U << block;
    holding.work += sides * work_bytes(plan, 1U << block);
  }
  for (const ss_piece *piece = plan->pieces; piece < plan->pieces + plan->piece_count; piece++)
    if (blocks_of(plan, piece) & own)
      holding.factor += sides * bytes_of(plan, piece->factor, ~0U);
  return holding;
}
