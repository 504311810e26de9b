/* The strong components of a directed graph, by the path-based depth-first search (Gabow). With a
 * perfect matching on the diagonal they are the blocks of the Dulmage-Mendelsohn decomposition. */
#include "src/order/components.h"

#include "src/base/memory.h"

typedef struct {
  int32_t vertex, edge; /* the next one to follow */
} frame;

typedef struct {
  const int32_t *start, *index, *row_of;
  /* Of each vertex: 0 until it is reached, then its place in `open`, counted from 1, and in the end
   * minus its component's number, counted from 1. */
  int32_t *mark;
  int32_t *open, open_count;    /* the vertices that have no component yet */
  int32_t *firsts, first_count; /* the places there at which a component may start */
  frame *path;
  int32_t count;
} search;

static frame reach(search *work, int32_t v) {
  work->open[work->open_count++] = v;
  work->mark[v] = work->firsts[work->first_count++] = work->open_count;
  return (frame){v, work->start[work->row_of[v]]};
}

/* Follows edges up to a new vertex, which it returns, or else -1. An edge back to an open vertex
 * closes a cycle, and joins all from there on. */
static int32_t advance(search *work, frame *at) {
  const int32_t end = work->start[work->row_of[at->vertex] + 1];
  for (int32_t edge = at->edge; edge < end; edge++) {
    const int32_t w = work->index[edge], mark = work->mark[w];
    if (mark == 0) {
      at->edge = edge + 1;
      return w;
    }
    while (mark > 0 && mark < work->firsts[work->first_count - 1])
      work->first_count--;
  }
  return -1;
}

static void leave(search *work, int32_t v) {
  const int32_t place = work->mark[v];
  if (place != work->firsts[work->first_count - 1])
    return;
  work->first_count--;
  work->count++;
  while (work->open_count >= place)
    work->mark[work->open[--work->open_count]] = -work->count;
}

starsolve_status ss_strong_components(int32_t n, const int32_t *start, const int32_t *index,
                                      const int32_t *row_of, int32_t *component_of,
                                      int32_t *count) {
  starsolve_status status = STARSOLVE_SUCCESS;
  search work = {.start = start, .index = index, .row_of = row_of, .mark = component_of};
  SS_TRY(SS_NEW(work.open, n));
  SS_TRY(SS_NEW(work.firsts, n));
  SS_TRY(SS_NEW(work.path, n));
  for (int32_t v = 0; v < n; v++)
    component_of[v] = 0;
  for (int32_t root = 0; root < n; root++) {
    int32_t depth = 0;
    if (work.mark[root] == 0)
      work.path[depth++] = reach(&work, root);
    while (depth > 0) {
      const int32_t next = advance(&work, &work.path[depth - 1]);
      if (next >= 0)
        work.path[depth++] = reach(&work, next);
      else
        leave(&work, work.path[--depth].vertex);
    }
  }
  for (int32_t v = 0; v < n; v++)
    component_of[v] = -work.mark[v] - 1;
  *count = work.count;
done:
  ss_free(work.open);
  ss_free(work.firsts);
  ss_free(work.path);
  return status;
}
