/* Splits the cycles of a symmetric matrix's matching into pairs, the candidates for 2 x 2 pivots
 * (Duff and Pralet). Neighbours on a cycle are joined by a large entry. An unknown is weak if
 * its scaled diagonal is too small for a pivot. */
#include "src/order/matching/assignment.h"

enum { UNSEEN = -1 };

/* Walks from `first` to the end of a path, or once round a cycle. A weak unknown takes the next. */
static void cut(const ss_assignment *work, const bool *weak, int32_t first) {
  const int32_t *next = work->column_of;
  int32_t *paired = work->row_of;
  for (int32_t i = first; i >= 0 && paired[i] == UNSEEN; i = next[i]) {
    paired[i] = i;
    if (weak[i] && next[i] >= 0 && paired[next[i]] == UNSEEN) {
      paired[i] = next[i];
      paired[next[i]] = i;
      i = next[i];
    }
  }
}

/* Starting after a strong unknown leaves no weak one over. */
static int32_t find_start(const ss_assignment *work, const bool *weak, int32_t member) {
  int32_t i = member;
  while (weak[i] && work->column_of[i] >= 0 && work->column_of[i] != member)
    i = work->column_of[i];
  return weak[i] || work->column_of[i] < 0 ? member : work->column_of[i];
}

/* For the last of an odd cycle of weak unknowns: the best single neighbour that is worth having. */
static void adopt(const ss_assignment *work, int32_t i) {
  int32_t *paired = work->row_of, best = i;
  int64_t least = SS_WEAK_SLACK;
  for (int32_t p = work->matrix.start[i]; p < work->matrix.start[i + 1]; p++) {
    const int32_t j = work->matrix.index[p];
    if (j != i && paired[j] == j && work->weight[p] != SS_ABSENT && ss_slack(work, i, p) < least) {
      least = ss_slack(work, i, p);
      best = j;
    }
  }
  paired[i] = best;
  paired[best] = i;
}

void ss_assignment_pair(ss_assignment *work, const bool *weak) {
  enum { HEAD = -2 };
  const int32_t n = work->matrix.n;
  int32_t *paired = work->row_of;
  /* A singular matrix also has paths, each of which begins at an unmatched column. */
  for (int32_t i = 0; i < n; i++)
    paired[i] = paired[i] < 0 ? HEAD : UNSEEN;
  for (int32_t i = 0; i < n; i++)
    if (paired[i] == HEAD) {
      paired[i] = UNSEEN;
      cut(work, weak, i);
    }
  for (int32_t i = 0; i < n; i++)
    if (paired[i] == UNSEEN)
      cut(work, weak, find_start(work, weak, i));
  for (int32_t i = 0; i < n; i++)
    if (weak[i] && paired[i] == i)
      adopt(work, i);
}
