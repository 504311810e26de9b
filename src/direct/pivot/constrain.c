/* A constrained ordering for saddle-point matrices. Each unknown with a small diagonal entry is
 * ordered after its matched partner, whose elimination makes that entry large.
 *
 * A partner in a separator would pull the unknown up into it, which doubles the work on a Stokes
 * problem. So it may follow an unmatched neighbour instead. But the leading block of a connected
 * component would then be singular, like a pressure that is fixed only up to a constant. So one
 * unknown of each component, the one whose partner comes last, is still held back for its partner.
 * The components are kept by union-find. */
#include "src/base/memory.h"
#include "src/direct/pivot/pivoting.h"

/* DEFERRED waits for its partner or an unmatched neighbour, and HELD for its partner alone. */
typedef enum { UNVISITED, DEFERRED, HELD, PLACED, KEPT } progress;

typedef struct {
  uint8_t state;
  bool is_taken;        /* it is unmatched, and a weak unknown has been given it */
  int32_t position;     /* in the given order */
  int32_t parent, held; /* in union-find; and at a root, its component's held unknown */
} unknown;

typedef struct {
  const ss_pivoting *pivoting;
  unknown *of;
  int32_t *next; /* in the new order */
} sorter;

static bool has_strong_partner(const ss_pivoting *pivoting, int32_t v) {
  return pivoting->weak[v] && !pivoting->weak[pivoting->partner[v]];
}

/* Counts, or lists, the scaled entries of at least 1/4 that join a weak unknown to a strong one. */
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

static unknown *find_component(const sorter *work, int32_t v) {
  for (; work->of[v].parent != v; v = work->of[v].parent)
    work->of[v].parent = work->of[work->of[v].parent].parent;
  return &work->of[v];
}

/* The position of the partner that the component's held unknown waits for, or -1 if it has none. */
static int32_t held_until(const sorter *work, const unknown *component) {
  if (work->of[component->held].state != HELD)
    return -1;
  return work->of[work->pivoting->partner[component->held]].position;
}

/* Unites the components of a visited weak unknown and a placed strong one. Of their two held
 * unknowns, the one whose partner comes first is released. */
static void join(sorter *work, int32_t weak, int32_t strong) {
  if (work->of[weak].state == DEFERRED) {
    if (work->pivoting->partner[strong] != strong || work->of[strong].is_taken)
      return;
    work->of[strong].is_taken = true;
    work->of[weak].state = HELD;
  }
  unknown *first = find_component(work, weak), *second = find_component(work, strong);
  if (first == second)
    return;
  unknown *later = held_until(work, first) > held_until(work, second) ? first : second;
  unknown *earlier = later == first ? second : first;
  if (held_until(work, earlier) >= 0)
    place(work, earlier->held);
  earlier->parent = later->parent;
}

static void join_neighbours(sorter *work, int32_t v) {
  const ss_graph *couplings = &work->pivoting->couplings;
  const bool is_weak = work->pivoting->weak[v];
  if (!couplings->adjacent)
    return;
  for (int32_t edge = couplings->start[v]; edge < couplings->start[v + 1]; edge++) {
    const int32_t w = couplings->adjacent[edge];
    const uint8_t state = work->of[w].state;
    if (state == PLACED || (!is_weak && (state == DEFERRED || state == HELD)))
      join(work, is_weak ? v : w, is_weak ? w : v);
  }
}

static void visit(sorter *work, int32_t v) {
  const ss_pivoting *pivoting = work->pivoting;
  const int32_t partner = pivoting->form == SS_LU ? v : pivoting->partner[v];
  if (partner != v && pivoting->weak[v] && work->of[partner].state == UNVISITED) {
    work->of[v].state = DEFERRED;
  } else {
    place(work, v);
    if (work->of[partner].state == DEFERRED || work->of[partner].state == HELD) {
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
    work.of[given[k]] = (unknown){UNVISITED, false, k, given[k], given[k]};
  for (int32_t k = n - pivoting->kept; k < n; k++) {
    order[k] = pivoting->order[k];
    work.of[order[k]].state = KEPT;
  }
  for (int32_t k = 0; k < n; k++)
    if (work.of[given[k]].state == UNVISITED)
      visit(&work, given[k]);
  ss_free(work.of);
  return STARSOLVE_SUCCESS;
}
