/* A greedy first matching of tight entries: the diagonal, then exchanges of two rows, then any. */
#include "codelets/sparse/sparse.h"
#include "src/order/matching/assignment.h"

static bool has_tight(const ss_assignment *work, int32_t row, int32_t column) {
  const int32_t entry = ss_csr_find(work->matrix.start, work->matrix.index, row, column);
  return entry >= 0 && ss_is_tight(work, row, entry);
}

static void match_diagonal(void *argument, ss_range rows) {
  const ss_assignment *work = argument;
  for (int32_t i = rows.begin; i < rows.end; i++)
    work->row_of[i] = work->column_of[i] = has_tight(work, i, i) ? i : -1;
}

static void exchange(const ss_assignment *work, int32_t i, int32_t j) {
  work->row_of[i] = work->column_of[i] = j;
  work->row_of[j] = work->column_of[j] = i;
}

/* Exchanges the unmatched i with a neighbour: one matched to itself, or else an unmatched one. */
static void exchange_with_any(const ss_assignment *work, int32_t i) {
  int32_t paired = -1;
  for (int32_t p = work->matrix.start[i]; p < work->matrix.start[i + 1]; p++) {
    const int32_t j = work->matrix.index[p], held = work->row_of[j];
    if ((held != j && (held >= 0 || paired >= 0)) || !ss_is_tight(work, i, p) ||
        !has_tight(work, j, i))
      continue;
    paired = j;
    if (held == j)
      break;
  }
  if (paired >= 0)
    exchange(work, i, paired);
}

/* A saddle point's constraints B, taken in an order that makes the matched part of B triangular
 * as far as possible. Any set of pairs then has independent constraints, so that no elimination
 * order meets a singular leading block for their sake. */
typedef struct {
  int32_t count, sum; /* an unknown's unmatched neighbours: how many, and their exclusive or */
} waiting;

typedef struct {
  const ss_assignment *work;
  waiting *around;
  int32_t *queue, queued; /* the unknowns whose count has come to 1 */
} peeling;

static void count_waiting(void *argument, ss_range rows) {
  const peeling *peel = argument;
  const ss_assignment *work = peel->work;
  for (int32_t j = rows.begin; j < rows.end; j++) {
    waiting found = {0, 0};
    for (int32_t p = work->matrix.start[j]; p < work->matrix.start[j + 1]; p++) {
      const int32_t i = work->matrix.index[p];
      if (work->row_of[i] < 0 && work->weight[p] != SS_ABSENT)
        found = (waiting){found.count + 1, found.sum ^ i};
    }
    peel->around[j] = work->row_of[j] == j ? found : (waiting){0, 0};
  }
}

static void stop_waiting(peeling *peel, int32_t i) {
  const ss_assignment *work = peel->work;
  for (int32_t p = work->matrix.start[i]; p < work->matrix.start[i + 1]; p++) {
    waiting *around = &peel->around[work->matrix.index[p]];
    if (work->weight[p] == SS_ABSENT)
      continue;
    around->sum ^= i;
    if (--around->count == 1)
      peel->queue[peel->queued++] = work->matrix.index[p];
  }
}

static starsolve_status peel_constraints(const ss_assignment *work) {
  const int32_t n = work->matrix.n;
  starsolve_status status = STARSOLVE_SUCCESS;
  peeling peel = {.work = work};
  SS_TRY(SS_NEW(peel.around, n));
  SS_TRY(SS_NEW(peel.queue, n));
  ss_jobs_for_rows(work->jobs, "count_waiting", n, count_waiting, &peel);
  for (int32_t j = 0; j < n; j++)
    if (peel.around[j].count == 1)
      peel.queue[peel.queued++] = j;
  for (int32_t head = 0, next = 0; next < n;) {
    int32_t i = next;
    if (head < peel.queued) {
      const int32_t j = peel.queue[head++];
      i = peel.around[j].sum;
      if (peel.around[j].count != 1 || i >= n || work->row_of[i] >= 0 || work->row_of[j] != j ||
          !has_tight(work, i, j) || !has_tight(work, j, i))
        continue;
      exchange(work, i, j);
    } else {
      if (work->row_of[next++] >= 0)
        continue;
      exchange_with_any(work, i);
    }
    if (work->row_of[i] >= 0)
      stop_waiting(&peel, i);
  }
done:
  ss_free(peel.around);
  ss_free(peel.queue);
  return status;
}

starsolve_status ss_assignment_start(ss_assignment *work) {
  const int32_t n = work->matrix.n, *start = work->matrix.start, *index = work->matrix.index;
  ss_jobs_for_rows(work->jobs, "match_diagonal", n, match_diagonal, work);
  if (work->symmetric)
    SS_CHECK(peel_constraints(work));
  for (int32_t i = 0; i < n && !work->symmetric; i++)
    if (work->row_of[i] < 0)
      exchange_with_any(work, i);
  for (int32_t i = 0; i < n; i++)
    for (int32_t p = start[i]; work->column_of[i] < 0 && p < start[i + 1]; p++)
      if (work->row_of[index[p]] < 0 && ss_is_tight(work, i, p)) {
        work->row_of[index[p]] = i;
        work->column_of[i] = index[p];
      }
  return STARSOLVE_SUCCESS;
}
