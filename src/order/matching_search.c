/* Shortest augmenting paths: Dijkstra's method on the slacks, from one unmatched row at a time.
 *
 * Columns as near as the nearest skip the heap, so among ties the search is breadth first. It
 * ends as soon as nothing can be nearer than a free column that it has seen. */
#include "src/order/matching_parts.h"

/* The distance of a column that a failed search has reached. Every path from there ends in a
 * matched column, and always will, so no later search enters it. */
enum { CLOSED = -1 };

typedef struct {
  int64_t distance;
  int32_t source; /* 1 + the row whose search set the distance */
  int32_t from;   /* the row before it on the path */
} label;

typedef struct {
  int64_t distance;
  int32_t column;
} candidate;

typedef struct {
  ss_assignment *work;
  label *labels;
  int32_t *settled, settled_count; /* matched columns whose distance is final, nearest first */
  candidate *heap;                 /* holds outdated candidates too */
  int64_t heap_size, heap_capacity;
  int32_t source;
  candidate best; /* the nearest free column */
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

static starsolve_status scan(search *state, int32_t row, int64_t reached) {
  const ss_assignment *work = state->work;
  for (int32_t p = work->matrix.start[row]; p < work->matrix.start[row + 1]; p++) {
    const candidate next = {reached + ss_slack(work, row, p), work->matrix.index[p]};
    if (work->weight[p] == SS_ABSENT || next.distance >= state->best.distance)
      continue;
    label *known = &state->labels[next.column];
    if (known->distance == CLOSED ||
        (known->source == state->source && known->distance <= next.distance))
      continue;
    *known = (label){next.distance, state->source, row};
    if (work->row_of[next.column] < 0)
      state->best = next;
    else if (next.distance == reached)
      state->settled[state->settled_count++] = next.column;
    else
      SS_CHECK(push(state, next));
  }
  return STARSOLVE_SUCCESS;
}

/* Settles all the nearest columns of the heap, unless the best free one is as near. */
static void advance(search *state) {
  int64_t limit = state->best.distance;
  while (state->heap_size > 0 && state->heap[0].distance < limit) {
    const candidate next = pop(state);
    if (next.distance != state->labels[next.column].distance)
      continue;
    state->settled[state->settled_count++] = next.column;
    limit = next.distance + 1;
  }
}

/* Moves the duals just enough to make the path tight, and matches along it. */
static void augment(const search *state, int32_t row) {
  const ss_assignment *work = state->work;
  const int64_t length = state->best.distance;
  work->row_dual[row] += length;
  for (int32_t k = 0; k < state->settled_count && length > 0; k++) {
    const int32_t column = state->settled[k];
    const int64_t gain = length - state->labels[column].distance;
    work->column_dual[column] -= gain;
    work->row_dual[work->row_of[column]] += gain;
  }
  for (int32_t column = state->best.column; column >= 0;) {
    const int32_t from = state->labels[column].from, released = work->column_of[from];
    work->row_of[column] = from;
    work->column_of[from] = column;
    column = released;
  }
}

static starsolve_status search_from(search *state, int32_t row) {
  state->source = row + 1;
  state->settled_count = 0;
  state->heap_size = 0;
  state->best = (candidate){INT64_MAX, -1};
  SS_CHECK(scan(state, row, 0));
  for (int32_t k = 0;; k++) {
    if (k == state->settled_count)
      advance(state);
    if (k == state->settled_count)
      break;
    const int32_t column = state->settled[k];
    const int64_t reached = state->labels[column].distance;
    if (reached >= state->best.distance)
      break;
    SS_CHECK(scan(state, state->work->row_of[column], reached));
  }
  if (state->best.column >= 0)
    augment(state, row);
  else
    for (int32_t k = 0; k < state->settled_count; k++)
      state->labels[state->settled[k]].distance = CLOSED;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_assignment_search(ss_assignment *work) {
  const int32_t n = work->matrix.n;
  int32_t row = 0;
  while (row < n && work->column_of[row] >= 0)
    row++;
  if (row == n)
    return STARSOLVE_SUCCESS;
  starsolve_status status = STARSOLVE_SUCCESS;
  search state = {.work = work};
  SS_TRY(SS_NEW_ZEROED(state.labels, n));
  SS_TRY(SS_NEW(state.settled, n));
  for (; row < n; row++)
    if (work->column_of[row] < 0)
      SS_TRY(search_from(&state, row));
done:
  ss_free(state.labels);
  ss_free(state.settled);
  ss_free(state.heap);
  return status;
}
