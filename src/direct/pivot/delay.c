/* Delayed pivots, as a change of the elimination order. A pivot that fails the threshold test moves
 * behind those of an ancestor front, twice as far up each time, and from the root into the trailing
 * block.
 *
 * Every move changes the tiles above it, which may then fail in turn. So later rounds move pivots
 * further, and the last ones move all that is above a failure into the trailing block. */
#include "src/base/memory.h"
#include "src/direct/pivot/pivoting.h"

enum { DOUBLING_ROUND = 3, LAST_ROUND = 12 };

typedef struct {
  ss_pivoting *pivoting;
  const ss_factor_plan *plan;
  int32_t *target;    /* of each unknown: the front that it is to follow, or -1 */
  bool *was_trailing; /* of each unknown: by levels, other fronts may come between the trailing
                         block's */
  int32_t round, moved;
} mover;

/* Nothing is left in its row and column, so it would be null anywhere. */
static bool is_null_everywhere(const ss_pivot_record *record, const ss_factor_plan *plan) {
  const double bound = 4 * ss_null_pivot(ss_scalar_is_single(plan->scalar));
  return record->is_null && record->largest[0] <= bound &&
         record->largest[plan->form == SS_LU] <= bound;
}

static bool is_trailing(const mover *work, int32_t f) {
  return f < 0 || work->was_trailing[work->plan->order[work->plan->fronts[f].first]];
}

static void delay_pivot(mover *work, int32_t f, int32_t v) {
  const int32_t highest = 30;
  ss_pivoting *pivoting = work->pivoting;
  if (work->target[v] >= 0)
    return;
  const int32_t doublings = SS_MAX(pivoting->delays[v], work->round - DOUBLING_ROUND);
  for (int32_t levels = 1 << (work->round < LAST_ROUND ? SS_MIN(doublings, highest) : highest);
       levels > 0 && !is_trailing(work, f); levels--)
    f = work->plan->tree[f].parent;
  const int32_t pair[2] = {v, ss_pivoting_pair(pivoting, v)};
  for (int32_t i = 0; i < 2; i++)
    if (work->target[pair[i]] < 0) {
      work->target[pair[i]] = is_trailing(work, f) ? work->plan->front_count : f;
      work->moved++;
      pivoting->delayed += pivoting->delays[pair[i]] == 0;
      pivoting->delays[pair[i]] = (uint8_t)SS_MIN(pivoting->delays[pair[i]] + 1, highest);
    }
}

/* Delays a front's pivots from the `first`, and marks its parent for the same. */
static void delay_rest(mover *work, int32_t f, int32_t first, bool *is_above) {
  const ss_factor_plan *plan = work->plan;
  for (int32_t k = first; k < plan->fronts[f].pivots; k++)
    delay_pivot(work, f, plan->order[plan->fronts[f].first + k]);
  if (plan->tree[f].parent >= 0)
    is_above[plan->tree[f].parent] = true;
}

static void find_targets(mover *work, const ss_pivot_record *records, double limit,
                         bool *is_above) {
  const ss_factor_plan *plan = work->plan;
  for (int32_t v = 0; v < plan->n; v++)
    work->target[v] = -1;
  for (int32_t k = plan->n - work->pivoting->trailing; k < plan->n; k++)
    work->was_trailing[work->pivoting->order[k]] = true;
  for (int32_t f = 0; f < plan->front_count; f++)
    for (int32_t k = 0; k < plan->fronts[f].pivots && !is_trailing(work, f); k++) {
      const ss_pivot_record *record = &records[plan->fronts[f].first + k];
      const int32_t *tile = plan->order + plan->fronts[f].first + (k - k % SS_STEP);
      const bool passes = record->is_null ? is_null_everywhere(record, plan)
                                          : ss_record_multiplier(record, plan->form) <= limit;
      if (is_above[f] || (!passes && work->round >= LAST_ROUND)) {
        delay_rest(work, f, k - k % SS_STEP, is_above);
        break;
      }
      if (passes)
        continue;
      delay_pivot(work, f, tile[record->column]);
      delay_pivot(work, f, tile[record->row]);
    }
}

/* The buckets of a counting sort into the new order: each front's remaining pivots, then those
 * delayed into it; last those delayed into the trailing block, then that block. */
static int64_t bucket_of(const mover *work, int32_t f, int32_t v) {
  if (is_trailing(work, f))
    return 2 * (int64_t)work->plan->front_count + 1;
  if (work->target[v] < 0)
    return 2 * (int64_t)f;
  return 2 * (int64_t)work->target[v] + (work->target[v] < work->plan->front_count);
}

starsolve_status ss_pivoting_delay(ss_pivoting *pivoting, const ss_factor_plan *plan,
                                   const ss_pivot_record *records, double limit, int32_t round,
                                   int32_t *moved) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int64_t last = 2 * (int64_t)plan->front_count;
  mover work = {pivoting, plan, NULL, NULL, round, 0};
  int32_t *next = NULL;
  bool *is_above = NULL;
  SS_TRY(SS_NEW(work.target, plan->n));
  SS_TRY(SS_NEW_ZEROED(work.was_trailing, plan->n));
  SS_TRY(SS_NEW_ZEROED(next, last + 3));
  SS_TRY(SS_NEW_ZEROED(is_above, plan->front_count));
  find_targets(&work, records, limit, is_above);
  *moved = work.moved;
  if (work.moved == 0)
    goto done;
  for (int32_t f = 0; f < plan->front_count; f++)
    for (int32_t k = 0; k < plan->fronts[f].pivots; k++)
      next[bucket_of(&work, f, plan->order[plan->fronts[f].first + k]) + 1]++;
  const int32_t arrivals = next[last + 1];
  for (int64_t bucket = 0; bucket <= last; bucket++)
    next[bucket + 1] += next[bucket];
  for (int32_t f = 0; f < plan->front_count; f++)
    for (int32_t k = 0; k < plan->fronts[f].pivots; k++) {
      const int32_t v = plan->order[plan->fronts[f].first + k];
      pivoting->order[next[bucket_of(&work, f, v)]++] = v;
    }
  pivoting->is_settled = true;
  pivoting->trailing += arrivals;
  /* Within one tile, pivoting is complete already. */
  pivoting->is_unordered = pivoting->kept > 0 || pivoting->trailing > SS_STEP;
done:
  ss_free(work.target);
  ss_free(work.was_trailing);
  ss_free(next);
  ss_free(is_above);
  return status;
}
