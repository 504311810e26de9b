/* The permutations and the block-diagonal parts of a sparse factorization. */
#include "codelets/inverse/inverse.h"
#include "src/base/memory.h"
#include "src/direct/query/export.h"
#include "src/direct/sparse/sparse.h"

starsolve_status ss_pivot_table_create(ss_form form, int32_t n, ss_pivot_table *table) {
  *table = (ss_pivot_table){.form = form, .n = n};
  SS_CHECK(SS_NEW(table->partner, n));
  SS_CHECK(SS_NEW(table->signs, n));
  for (ss_pivot_side *side = table->sides; side < table->sides + ss_form_sides(form); side++) {
    SS_CHECK(SS_NEW(side->order, n));
    SS_CHECK(SS_NEW(side->place, n));
    SS_CHECK(SS_NEW(side->c, n));
    for (int32_t k = 0; k < n; k++) {
      side->order[k] = side->place[k] = table->partner[k] = k;
      side->c[k] = (ss_block_row){1, 0};
      table->signs[k] = 1;
    }
  }
  table->sides[1] = table->sides[ss_form_sides(form) - 1];
  return STARSOLVE_SUCCESS;
}

void ss_pivot_table_free(ss_pivot_table *table) {
  for (int32_t side = 0; side < ss_form_sides(table->form); side++) {
    ss_free(table->sides[side].order);
    ss_free(table->sides[side].place);
    ss_free(table->sides[side].c);
  }
  ss_free(table->partner);
  ss_free(table->signs);
  *table = (ss_pivot_table){0};
}

static void take_records(const ss_factor_plan *plan, const ss_pivot_record *records,
                         ss_pivot_table *table) {
  for (const ss_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++)
    for (int32_t j = 0; j < front->pivots; j++) {
      const int32_t k = front->first + j, tile = k - j % SS_STEP;
      table->partner[k] =
          k + (records[k].pair == SS_PAIR_FIRST) - (records[k].pair == SS_PAIR_SECOND);
      table->signs[k] = plan->form == SS_LDLH && records[k].sign < 0 ? -1 : 1;
      table->sides[0].place[k] = tile + records[k].row;
      if (plan->form == SS_LU)
        table->sides[1].place[k] = tile + records[k].column;
    }
}

/* Two for each pivot: its row of the stored tile, in the columns of itself and of its partner. */
static void find_places(const ss_factor_plan *plan, const ss_pivot_table *table, int32_t side,
                        int64_t *places) {
  const int32_t *place = table->sides[side].place;
  for (int32_t f = 0; f < plan->front_count; f++)
    for (int32_t j = 0, first = plan->fronts[f].first; j < plan->fronts[f].pivots; j++) {
      const int64_t k = first + j;
      places[2 * k] = ss_plan_column(plan, f, place[k] - first).offset + j;
      places[2 * k + 1] = ss_plan_column(plan, f, place[table->partner[k]] - first).offset + j;
    }
}

static starsolve_status pick_own(const ss_factor *factor, ss_sequence *sequence, int32_t side,
                                 int32_t part, ss_pick_arguments pick, int64_t *places,
                                 void *picked) {
  const ss_queue queue = {sequence, factor->plan->place, 0, factor->plan->parts[part].block};
  const int64_t bytes = pick.count * ss_scalar_size(pick.scalar);
  ss_pool *pool = sequence->context->pool;
  ss_slab from = ss_slab_create(pool, pick.count * (int64_t)sizeof *places, places);
  ss_slab to = ss_slab_create(pool, bytes, NULL);
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_pick_submit(queue, pick, from, factor->parts[side][part], to));
  SS_TRY(ss_sequence_wait(sequence, NULL));
  SS_TRY(ss_slab_read(to, bytes, 1, picked, 0));
done:
  ss_slab_destroy(from);
  ss_slab_destroy(to);
  return status;
}

static starsolve_status pick_shared(const ss_factor *factor, int32_t side, int32_t part,
                                    ss_pick_arguments pick, const int64_t *places, void *picked) {
  const ss_factor_plan *plan = factor->plan;
  starsolve_status status = STARSOLVE_SUCCESS;
  char *values = NULL;
  SS_TRY(ss_ranks_agree(plan->group,
                        SS_NEW(values, plan->parts[part].size * ss_scalar_size(pick.scalar))));
  SS_TRY(ss_ranks_agree(plan->group, ss_factor_read_part(factor, side, part, values)));
  ss_pick(pick, places, values, picked);
done:
  ss_free(values);
  return status;
}

static starsolve_status pick_part(const ss_factor *factor, ss_sequence *sequence, int32_t side,
                                  int32_t part, int64_t *places, char *picked) {
  const ss_factor_plan *plan = factor->plan;
  const int32_t p = plan->parts[part].cluster;
  const ss_range owners = ss_plan_owners(plan, p), pivots = plan->parts[part].pivots;
  const int64_t size = ss_scalar_size(plan->scalar), first = 2L * pivots.begin;
  const ss_pick_arguments pick = {plan->scalar, 2L * ss_range_size(pivots)};
  places += first;
  picked += first * size;
  if (ss_range_size(owners) > 1)
    return pick_shared(factor, side, part, pick, places, picked);
  SS_CHECK(ss_ranks_agree(plan->group, ss_plan_owns(plan, p) ? pick_own(factor, sequence, side,
                                                                        part, pick, places, picked)
                                                             : STARSOLVE_SUCCESS));
  ss_ranks_broadcast(plan->group, owners.begin, picked, pick.count * size);
  return STARSOLVE_SUCCESS;
}

/* A pivoted form's tiles are inverses, and so are the blocks picked from them. */
static void take_blocks(const ss_factor_plan *plan, int32_t side, const void *picked,
                        ss_pivot_table *table) {
  const ss_pivot_side *own = &table->sides[side];
  for (int32_t k = 0; k < plan->n; k++) {
    ss_block_row rows[2];
    for (int32_t r = 0; r < 2; r++) {
      const int64_t at = 2L * (r ? table->partner[k] : k);
      rows[r] = (ss_block_row){ss_complex_load(plan->scalar, picked, at),
                               ss_complex_load(plan->scalar, picked, at + 1)};
    }
    const ss_block_row e = plan->form == SS_CHOLESKY
                               ? (ss_block_row){creal(rows[0].own), 0}
                               : ss_block_invert(rows[0], rows[1], table->partner[k] != k);
    own->order[k] = ss_plan_side_order(plan, side)[own->place[k]];
    const double scale = ss_plan_side_scale(plan, side, own->order[k]);
    own->c[k] = (ss_block_row){e.own / scale, e.other / scale};
  }
}

starsolve_status ss_pivot_table_read(starsolve_solver *solver, ss_pivot_table *table) {
  const ss_factor *factor = ss_sparse_of(solver)->factor;
  const ss_factor_plan *plan = factor->plan;
  ss_pivot_record *records = NULL;
  int64_t *places = NULL;
  char *picked = NULL;
  starsolve_status status = ss_pivot_table_create(plan->form, plan->n, table);
  status = status ? status : SS_NEW(places, 2L * plan->n);
  SS_TRY(ss_ranks_agree(
      plan->group, status ? status : SS_NEW(picked, 2L * plan->n * ss_scalar_size(plan->scalar))));
  if (plan->form != SS_CHOLESKY) {
    SS_TRY(ss_factor_read_records(factor, &records));
    take_records(plan, records, table);
  }
  for (int32_t side = 0; side < ss_form_sides(plan->form); side++) {
    find_places(plan, table, side, places);
    for (int32_t part = 0; part < plan->part_count; part++)
      if (ss_part_is_factor(&plan->parts[part]))
        SS_TRY(pick_part(factor, &solver->sequence, side, part, places, picked));
    take_blocks(plan, side, picked, table);
  }
done:
  ss_free(records);
  ss_free(places);
  ss_free(picked);
  return status;
}
