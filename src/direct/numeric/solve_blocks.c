/* The block substitution of a factor in block triangular form: its tables, the copies of the small
 * blocks that every rank needs, and its task. */
#include "codelets/blocks/blocks.h"
#include "src/direct/blocks/substitution.h"
#include "src/direct/numeric/local_factor.h"
#include "src/direct/numeric/rhs_batch.h"

static void share_table(ss_factor *factor, int32_t table, void *array, int64_t count, size_t size) {
  const int64_t bytes = count * (int64_t)size;
  factor->tables[table] = ss_slab_create(factor->factor_pool, bytes, array);
  factor->table_bytes += ss_pool_rounded(bytes);
}

void ss_factor_share_block_tables(ss_factor *factor) {
  ss_substitution *own = factor->plan->substitution;
  if (!own)
    return;
  share_table(factor, SS_TABLE_BLOCK_ROWS, own->rows, own->small, sizeof *own->rows);
  share_table(factor, SS_TABLE_GROUPS, own->groups, own->group_count + 1, sizeof(int32_t));
  share_table(factor, SS_TABLE_ALL_ROWS, own->all_rows, 2, sizeof(int32_t));
  for (int32_t side = 0; side < 2; side++) {
    share_table(factor, SS_TABLE_BLOCK_ORDERS + side, own->order[side], own->n, sizeof(int32_t));
    share_table(factor, SS_TABLE_COUPLING_STARTS + side, own->start[side], own->n + 1,
                sizeof(int32_t));
    share_table(factor, SS_TABLE_COUPLINGS + side, own->couplings[side], own->coupling_count,
                sizeof(ss_coupling));
  }
}

void ss_factor_share_small_blocks(const ss_factor *factor, ss_sequence *sequence) {
  const ss_factor_plan *plan = factor->plan;
  for (int32_t p = 0; factor->local && p < ss_substitution_clusters(plan); p++)
    for (int32_t side = 0; side < 2; side++) {
      ss_slab part = factor->parts[side][plan->clusters[p].factor.begin];
      for (int32_t to = 0; to < plan->group->ranks; to++)
        ss_local_post(factor, sequence, ss_plan_owners(plan, p).begin, to, ss_span_of(part),
                      ss_slab_bytes(part));
    }
}

starsolve_status ss_rhs_submit_substitution(const ss_rhs_batch *batch, int32_t phase,
                                            ss_range before, ss_range after) {
  const ss_factor *factor = batch->factor;
  const ss_factor_plan *plan = factor->plan;
  const ss_substitution *own = plan->substitution;
  const int32_t side = ss_rhs_side(batch, false);
  if (batch->exchanged)
    ss_substitution_list_adjoint(plan->substitution);
  const ss_slab slabs[SS_SUBSTITUTE_FACTOR] = {factor->tables[SS_TABLE_BLOCK_ROWS],
                                               factor->tables[SS_TABLE_GROUPS],
                                               factor->tables[SS_TABLE_COUPLING_STARTS + side],
                                               factor->tables[SS_TABLE_COUPLINGS + side],
                                               factor->tables[SS_TABLE_BLOCK_ORDERS + side],
                                               ss_factor_scales(factor, side),
                                               factor->values,
                                               batch->b,
                                               *factor->solution,
                                               *factor->stage_rhs};
  const ss_substitute_arguments arguments = {
      .scalar = plan->scalar,
      .is_adjoint = batch->exchanged,
      .conjugates = batch->conjugated,
      .is_first = phase == (batch->exchanged ? own->stages : 0),
      .columns = batch->columns,
      .rows = own->n,
      .small = own->phases[phase],
      .next = {plan->first_pivot[after.begin], plan->first_pivot[after.end]},
      .sweeps = ss_range_size(before),
      .first_pivot = plan->first_pivot + before.begin};
  ss_slab *next = factor->buffers;
  for (int32_t p = arguments.small.clusters.begin; p < arguments.small.clusters.end; p++) {
    *next++ = factor->parts[side][plan->clusters[p].factor.begin];
    *next++ = factor->parts[1 - side][plan->clusters[p].factor.begin];
  }
  for (int32_t s = before.begin; s < before.end; s++)
    *next++ = factor->work[s];
  const int32_t *start = own->start[side];
  const int32_t couplings = start[arguments.small.rows.end] - start[arguments.small.rows.begin] +
                            (start[arguments.next.end] - start[arguments.next.begin]);
  return ss_substitute_submit((ss_queue){batch->sequence, plan->place, 0, 0}, &arguments, couplings,
                              slabs, factor->buffers);
}
