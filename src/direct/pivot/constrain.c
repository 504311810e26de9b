/* Makes an order suit weak diagonals. One has grown once its partner is eliminated, so it waits for
 * that.
 *
 * A partner in a separator would draw it up there, which doubles the work on a Stokes problem. So
 * it may go with a spare neighbour instead, as long as one of its connected group still waits, for
 * a later partner. That anchor fixes the group's constant, which would make its block singular. */
#include "src/base/memory.h"
#include "src/direct/pivot/pivoting.h"

typedef enum { AHEAD, WAITS, ANCHORS, PLACED, TRAILING } progress;

typedef struct {
  uint8_t state;
  bool is_taken;          /* as a spare */
  int32_t position;       /* in the given order */
  int32_t leader, anchor; /* of its group; the latter at the group's root */
} unknown;

typedef struct {
  const ss_pivoting *pivoting;
  unknown *of;
  int32_t *next; /* in the new order */
} sorter;

static bool has_strong_partner(const ss_pivoting *pivoting, int32_t v) {
  return pivoting->weak[v] && !pivoting->weak[pivoting->partner[v]];
}

static int32_t list_couplings(const ss_pivoting *pivoting, ss_weights matrix, int32_t *adjacent) {
  const double large = 0.25;
  int32_t count = 0;
  for (int32_t i = 0; i < matrix.n; i++) {
    for (int32_t p = matrix.start[i]; p < matrix.start[i + 1]; p++) {
      const int32_t j = matrix.index[p];
      if (pivoting->weak[i] == pivoting->weak[j] ||
          !has_strong_partner(pivoting, pivoting->weak[i] ? i : j))
        continue;
      const ss_number value = ss_scalar_load(matrix.scalar, matrix.values, p);
      const double size = fmax(fabs(value.real), fabs(value.imaginary));
      if (size * pivoting->scales[i] * pivoting->scales[j] < large)
        continue;
      if (adjacent)
        adjacent[count] = j;
      count++;
    }
    pivoting->couplings.start[i + 1] = count;
  }
  return count;
}

starsolve_status ss_pivoting_find_couplings(ss_pivoting *pivoting, ss_weights matrix) {
  bool has_any = false;
  for (int32_t v = 0; v < matrix.n && !has_any; v++)
    has_any = has_strong_partner(pivoting, v);
  if (!has_any)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW_ZEROED(pivoting->couplings.start, matrix.n + 1));
  SS_CHECK(SS_NEW(pivoting->couplings.adjacent, list_couplings(pivoting, matrix, NULL)));
  list_couplings(pivoting, matrix, pivoting->couplings.adjacent);
  return STARSOLVE_SUCCESS;
}

static void place(sorter *work, int32_t v) {
  *work->next++ = v;
  work->of[v].state = PLACED;
}

static unknown *group_of(const sorter *work, int32_t v) {
  for (; work->of[v].leader != v; v = work->of[v].leader)
    work->of[v].leader = work->of[work->of[v].leader].leader;
  return &work->of[v];
}

/* Where the group's anchor ends its wait, or -1 if it has none. */
static int32_t held_until(const sorter *work, const unknown *group) {
  if (work->of[group->anchor].state != ANCHORS)
    return -1;
  return work->of[work->pivoting->partner[group->anchor]].position;
}

/* Joins a weak unknown whose turn has come with a strong one that is placed. */
static void join(sorter *work, int32_t weak, int32_t strong) {
  if (work->of[weak].state == WAITS) {
    if (work->pivoting->partner[strong] != strong || work->of[strong].is_taken)
      return;
    work->of[strong].is_taken = true;
    work->of[weak].state = ANCHORS;
  }
  unknown *first = group_of(work, weak), *second = group_of(work, strong);
  if (first == second)
    return;
  unknown *later = held_until(work, first) > held_until(work, second) ? first : second;
  unknown *earlier = later == first ? second : first;
  if (held_until(work, earlier) >= 0)
    place(work, earlier->anchor);
  earlier->leader = later->leader;
}

static void join_neighbours(sorter *work, int32_t v) {
  const ss_graph *couplings = &work->pivoting->couplings;
  const bool is_weak = work->pivoting->weak[v];
  if (!couplings->adjacent)
    return;
  for (int32_t edge = couplings->start[v]; edge < couplings->start[v + 1]; edge++) {
    const int32_t w = couplings->adjacent[edge];
    const uint8_t state = work->of[w].state;
    if (state == PLACED || (!is_weak && (state == WAITS || state == ANCHORS)))
      join(work, is_weak ? v : w, is_weak ? w : v);
  }
}

static void take_turn(sorter *work, int32_t v) {
  const ss_pivoting *pivoting = work->pivoting;
  const int32_t partner = pivoting->form == SS_LU ? v : pivoting->partner[v];
  if (partner != v && pivoting->weak[v] && work->of[partner].state == AHEAD) {
    work->of[v].state = WAITS;
  } else {
    place(work, v);
    if (work->of[partner].state == WAITS || work->of[partner].state == ANCHORS) {
      place(work, partner);
      join_neighbours(work, partner);
    }
  }
  join_neighbours(work, v);
}

starsolve_status ss_pivoting_constrain(const ss_pivoting *pivoting, const int32_t *given,
                                       int32_t *order) {
  const int32_t n = pivoting->n;
  sorter work = {pivoting, NULL, order};
  SS_CHECK(SS_NEW(work.of, n));
  for (int32_t k = 0; k < n; k++)
    work.of[given[k]] = (unknown){AHEAD, false, k, given[k], given[k]};
  for (int32_t k = n - pivoting->trailing; k < n; k++) {
    order[k] = pivoting->order[k];
    work.of[order[k]].state = TRAILING;
  }
  for (int32_t k = 0; k < n; k++)
    if (work.of[given[k]].state == AHEAD)
      take_turn(&work, given[k]);
  ss_free(work.of);
  return STARSOLVE_SUCCESS;
}
