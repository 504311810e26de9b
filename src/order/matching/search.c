/* Shortest augmenting paths: Dijkstra's algorithm on the slacks, from the unmatched rows.
 *
 * Most rows find a free column close by, and search alone. Those that are left search together:
 * each grows a tree and takes one path, so that one pass over the matrix serves many. Columns as
 * near as the nearest skip the heap, so among ties a search is breadth first. */
#include "src/order/matching/assignment.h"

#include <string.h>

enum {
  LONE_BUDGET = 256, /* the columns that one row may settle */
  HARMLESS_DRIFT = 12 * SS_LOG2_ONE,
};

typedef struct {
  int64_t distance;
  int32_t search; /* the one that set the rest */
  int32_t from;   /* the row before it on the path */
  int32_t tree;
} label;

typedef struct {
  int64_t distance;
  int32_t column;
} candidate;

typedef struct {
  ss_assignment *work;
  label *labels;
  int32_t *settled, settled_count; /* the columns whose distance is final, nearest first */
  candidate *heap;                 /* holds outdated candidates too */
  int64_t heap_size, heap_capacity;
  int32_t number;
  bool tight_only; /* the duals will stay, so a tree can stop and leave columns to the others */
  const int32_t *roots;
  int32_t trees, ended, *end; /* each tree's free column, or -1 */
  int64_t length;             /* of the longest path */
} search;

static starsolve_status push(search *state, candidate item) {
  if (state->heap_size == state->heap_capacity)
    SS_CHECK(SS_GROW(state->heap, state->heap_capacity, state->heap_size + 1));
  int64_t at = state->heap_size++;
  for (; at > 0 && state->heap[(at - 1) / 2].distance > item.distance; at = (at - 1) / 2)
    state->heap[at] = state->heap[(at - 1) / 2];
  state->heap[at] = item;
  return STARSOLVE_SUCCESS;
}

static candidate pop(search *state) {
  candidate *heap = state->heap;
  const candidate top = heap[0], last = heap[--state->heap_size];
  int64_t at = 0;
  for (int64_t child = 1; child < state->heap_size; at = child, child = 2 * at + 1) {
    child += child + 1 < state->heap_size && heap[child + 1].distance < heap[child].distance;
    if (heap[child].distance >= last.distance)
      break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return top;
}

static void settle(search *state, int32_t column) {
  const label *known = &state->labels[column];
  state->settled[state->settled_count++] = column;
  if (state->work->row_of[column] < 0 && state->end[known->tree] < 0) {
    state->end[known->tree] = column;
    state->length = known->distance;
    state->ended++;
  }
}

static starsolve_status scan(search *state, int32_t tree, int32_t row, int64_t reached) {
  const ss_assignment *work = state->work;
  for (int32_t p = work->matrix.start[row]; p < work->matrix.start[row + 1]; p++) {
    const candidate next = {reached + ss_slack(work, row, p), work->matrix.index[p]};
    if (work->weight[p] == SS_ABSENT ||
        (state->tight_only && (next.distance > 0 || state->end[tree] >= 0)))
      continue;
    label *known = &state->labels[next.column];
    if (known->search == state->number && known->distance <= next.distance)
      continue;
    *known = (label){next.distance, state->number, row, tree};
    if (next.distance == reached)
      settle(state, next.column);
    else
      SS_CHECK(push(state, next));
  }
  return STARSOLVE_SUCCESS;
}

/* Settles all the nearest columns of the heap. Returns whether there were any. */
static bool advance(search *state) {
  int64_t nearest = INT64_MAX;
  while (state->heap_size > 0 && state->heap[0].distance <= nearest) {
    const candidate next = pop(state);
    if (next.distance != state->labels[next.column].distance)
      continue;
    settle(state, next.column);
    nearest = next.distance;
  }
  return nearest < INT64_MAX;
}

/* Moves the duals just enough to make the paths tight, and matches along them. */
static void augment(const search *state) {
  const ss_assignment *work = state->work;
  for (int32_t k = 0; k < state->settled_count; k++) {
    const int32_t column = state->settled[k];
    const int64_t gain = state->length - state->labels[column].distance;
    if (gain <= 0)
      break;
    work->column_dual[column] -= gain;
    if (work->row_of[column] >= 0)
      work->row_dual[work->row_of[column]] += gain;
  }
  for (int32_t tree = 0; tree < state->trees; tree++) {
    work->row_dual[state->roots[tree]] += state->length;
    for (int32_t column = state->end[tree]; column >= 0;) {
      const int32_t from = state->labels[column].from, released = work->column_of[from];
      work->row_of[column] = from;
      work->column_of[from] = column;
      column = released;
    }
  }
}

static starsolve_status grow(search *state, const int32_t *roots, int32_t trees, int32_t budget) {
  state->number++;
  state->roots = roots;
  state->trees = trees;
  state->settled_count = state->ended = 0;
  state->heap_size = state->length = 0;
  for (int32_t tree = 0; tree < trees; tree++) {
    state->end[tree] = -1;
    SS_CHECK(scan(state, tree, roots[tree], 0));
  }
  for (int32_t k = 0; k < budget && state->ended < trees; k++) {
    if (k == state->settled_count && (!advance(state) || state->ended == trees))
      break;
    const int32_t column = state->settled[k], row = state->work->row_of[column];
    if (row >= 0)
      SS_CHECK(scan(state, state->labels[column].tree, row, state->labels[column].distance));
  }
  augment(state);
  return STARSOLVE_SUCCESS;
}

static int32_t keep_unmatched(const ss_assignment *work, int32_t *rows, int32_t count) {
  int32_t kept = 0;
  for (int32_t k = 0; k < count; k++)
    if (work->column_of[rows[k]] < 0)
      rows[kept++] = rows[k];
  return kept;
}

/* Along a chain of a reducible matrix, even a small excess of each link over the matched entries
 * adds up in the duals. If they have drifted far, this takes them as near to where they `began` as
 * they can be with no entry above 2: a last search, from every column at once. */
static starsolve_status relax(search *state, const int64_t *began) {
  const ss_assignment *work = state->work;
  const int32_t n = work->matrix.n;
  int64_t drift = 0;
  for (int32_t j = 0; j < n; j++)
    drift = SS_MAX(drift, began[j] - work->column_dual[j]);
  if (drift <= HARMLESS_DRIFT)
    return STARSOLVE_SUCCESS;
  state->heap_size = 0;
  for (int32_t j = 0; j < n; j++) {
    state->labels[j].distance = began[j] - work->column_dual[j];
    SS_CHECK(push(state, (candidate){state->labels[j].distance, j}));
  }
  while (state->heap_size > 0) {
    const candidate nearest = pop(state);
    if (nearest.distance != state->labels[nearest.column].distance)
      continue;
    const int32_t row = work->row_of[nearest.column];
    for (int32_t p = work->matrix.start[row]; p < work->matrix.start[row + 1]; p++) {
      const candidate next = {nearest.distance + ss_slack(work, row, p) + SS_LOG2_ONE,
                              work->matrix.index[p]};
      if (work->weight[p] == SS_ABSENT || next.distance >= state->labels[next.column].distance)
        continue;
      state->labels[next.column].distance = next.distance;
      SS_CHECK(push(state, next));
    }
  }
  for (int32_t j = 0; j < n; j++) {
    work->column_dual[j] += state->labels[j].distance;
    work->row_dual[work->row_of[j]] -= state->labels[j].distance;
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_assignment_search(ss_assignment *work) {
  const int32_t n = work->matrix.n;
  int32_t count = 0, *rows = NULL;
  for (int32_t i = 0; i < n; i++)
    count += work->column_of[i] < 0;
  if (count == 0)
    return STARSOLVE_SUCCESS;
  starsolve_status status = STARSOLVE_SUCCESS;
  search state = {.work = work};
  int64_t *began = NULL;
  SS_TRY(SS_NEW(began, n));
  memcpy(began, work->column_dual, (size_t)n * sizeof *began);
  SS_TRY(SS_NEW_ZEROED(state.labels, n));
  SS_TRY(SS_NEW(state.settled, n));
  SS_TRY(SS_NEW(state.end, count));
  SS_TRY(SS_NEW(rows, count));
  for (int32_t i = 0, k = 0; i < n; i++)
    if (work->column_of[i] < 0)
      rows[k++] = i;
  for (int32_t k = 0; k < count; k++)
    SS_TRY(grow(&state, &rows[k], 1, LONE_BUDGET));
  count = keep_unmatched(work, rows, count);
  while (count > 0) {
    SS_TRY(grow(&state, rows, count, n));
    if (state.ended == 0 && !state.tight_only)
      break;
    count = keep_unmatched(work, rows, count);
    state.tight_only = !state.tight_only || state.ended > count / 8;
  }
  if (count == 0)
    SS_TRY(relax(&state, began));
done:
  ss_free(began);
  ss_free(state.labels);
  ss_free(state.settled);
  ss_free(state.end);
  ss_free(state.heap);
  ss_free(rows);
  return status;
}
