/* Proportional mapping. Taker t is the interval from t to t + 1 of a line, and each subtree has a
 * part of its parent's interval, in proportion to its work. A piece goes to the takers that its
 * interval covers. The ends need not be whole numbers, so two uneven subtrees still keep all takers
 * busy: the one that lies across their border works on the lower pieces of both. */
#include "src/direct/plan/proportional_mapping.h"

#include "src/base/memory.h"

#include <math.h>

typedef struct {
  double work, below; /* of its subtree, and of its children's subtrees */
  double begin, end;  /* the children's intervals are taken off the end */
  double length;
} subtree;

/* A taker at either end counts if it has a fair part of what the others have. */
static ss_range covered(double begin, double end, int32_t takers) {
  const double fair = 0.4;
  const int32_t first = (int32_t)SS_MAX(0, SS_MIN(floor(begin), takers - 1));
  const int32_t last = (int32_t)SS_MAX(first, SS_MIN(floor(end), takers - 1));
  const double head = first + 1 - begin, tail = end - last;
  const double most = last - first > 1 ? 1 : SS_MAX(head, tail);
  if (first == last)
    return (ss_range){first, first + 1};
  return (ss_range){first + (head < fair * most), last + 1 - (tail < fair * most)};
}

static void divide(const ss_plan *plan, int32_t takers, subtree *trees, ss_range *takers_of_piece) {
  subtree *all = &trees[plan->piece_count];
  for (int32_t p = 0; p < plan->piece_count; p++) {
    const ss_piece *piece = &plan->pieces[p];
    trees[p].work = trees[p].below + ss_cost_seconds(piece->cost, ss_plan_has_levels(plan));
    (piece->parent < 0 ? all : &trees[piece->parent])->below += trees[p].work;
  }
  all->end = all->length = takers;
  for (int32_t p = plan->piece_count - 1; p >= 0; p--) {
    subtree *parent = plan->pieces[p].parent < 0 ? all : &trees[plan->pieces[p].parent];
    trees[p].length = parent->length * trees[p].work / parent->below;
    trees[p].end = parent->end;
    trees[p].begin = parent->end -= trees[p].length;
    takers_of_piece[p] = covered(trees[p].begin, trees[p].end, takers);
  }
}

/* A forest with a choice goes where the least is held so far, which also deals out a chain. */
static void settle_forests(const ss_plan *plan, double *held, ss_range *takers_of_piece) {
  for (int32_t p = 0; p < plan->piece_count; p++) {
    ss_range *own = &takers_of_piece[p];
    if (ss_piece_is_forest(&plan->pieces[p])) {
      int32_t best = own->begin;
      for (int32_t taker = own->begin; taker < own->end; taker++)
        best = held[taker] < held[best] ? taker : best;
      *own = (ss_range){best, best + 1};
    }
    for (int32_t taker = own->begin; taker < own->end; taker++)
      held[taker] += (double)plan->pieces[p].factor_size / ss_range_size(*own);
  }
}

starsolve_status ss_plan_share(const ss_plan *plan, int32_t takers, ss_range *takers_of_piece) {
  starsolve_status status = STARSOLVE_SUCCESS;
  subtree *trees = NULL;
  double *held = NULL;
  SS_TRY(SS_NEW_ZEROED(trees, plan->piece_count + 1));
  SS_TRY(SS_NEW_ZEROED(held, takers));
  divide(plan, takers, trees, takers_of_piece);
  settle_forests(plan, held, takers_of_piece);
done:
  ss_free(trees);
  ss_free(held);
  return status;
}
