/* The elimination tree and the column counts of L, without forming its pattern.
 *
 * The tree comes from Liu's algorithm with path compression. Row k of L is the row subtree of k:
 * the paths in the tree from the columns of row k of A up to k. A column's count is the number
 * of row subtrees that contain it. They are walked a heavy path at a time, so an edge costs at
 * most log n steps. Both passes go by rows, in parallel as row_schedule.h allows. */
#include "src/direct/symbolic/elimination.h"

#include "src/base/memory.h"

/* The latest row to reach a path, and the lowest column at which it did. */
typedef struct {
  int32_t row, entry;
} visit;

/* Arrays are by position in the given order. */
typedef struct {
  const ss_graph *graph;
  const int32_t *order;
  ss_elimination *result;
  int32_t *position; /* of each vertex */
  int32_t *leftmost, *edges_below, *parent;
  int32_t *size;   /* of its subtree; before that, a compressed path towards its root */
  int32_t *top;    /* of its heavy path */
  int32_t *count;  /* first as the difference from the column below it on its path */
  int32_t *column; /* in postorder */
  visit *visits;   /* of each path, at its top */
} builder;

static void invert_order(void *argument, ss_range rows) {
  const builder *work = argument;
  for (int32_t k = rows.begin; k < rows.end; k++) {
    work->position[work->order[k]] = k;
    work->result->order[k] = work->order[k];
  }
}

static void survey_rows(void *argument, ss_range rows) {
  const builder *work = argument;
  const ss_graph *graph = work->graph;
  for (int32_t k = rows.begin; k < rows.end; k++) {
    const int32_t v = work->order[k];
    int32_t leftmost = k, edges_below = 0;
    for (int32_t edge = graph->start[v]; edge < graph->start[v + 1]; edge++) {
      const int32_t j = work->position[graph->adjacent[edge]];
      leftmost = SS_MIN(leftmost, j);
      edges_below += j > k;
    }
    work->leftmost[k] = leftmost;
    work->edges_below[k] = edges_below;
    work->parent[k] = work->size[k] = -1;
    work->count[k] = work->top[k] = 0;
    work->visits[k].row = -1;
  }
}

/* For each A(k, j) with j < k, the root of j's tree so far becomes a child of k. */
static void find_parents(void *argument, ss_range rows) {
  const builder *work = argument;
  const ss_graph *graph = work->graph;
  int32_t *ancestor = work->size;
  for (int32_t k = rows.begin; k < rows.end; k++) {
    const int32_t v = work->order[k], end = work->leftmost[k] < k ? graph->start[v + 1] : 0;
    for (int32_t edge = graph->start[v]; edge < end; edge++)
      for (int32_t j = work->position[graph->adjacent[edge]]; j < k;) {
        const int32_t next = ancestor[j];
        ancestor[j] = k;
        if (next < 0)
          work->parent[j] = k;
        j = next < 0 ? k : next;
      }
  }
}

/* Numbers a postorder, in which a subtree's columns end at its root. A child continues its parent's
 * path if it has more than half of the parent's subtree. */
static void walk_tree(const builder *work) {
  const int32_t n = work->graph->vertices, *parent = work->parent;
  int32_t *size = work->size, *next_free = work->count;
  for (int32_t k = 0; k < n; k++) {
    size[k] = work->top[k] + 1;
    if (parent[k] >= 0)
      work->top[parent[k]] += size[k];
  }
  for (int32_t k = n - 1, next_root = n - 1; k >= 0; k--) {
    const int32_t above = parent[k];
    int32_t *slot = above < 0 ? &next_root : &next_free[above];
    work->column[k] = *slot;
    *slot -= size[k];
    next_free[k] = work->column[k] - 1;
    work->top[k] = above >= 0 && size[k] > (size[above] - 1) / 2 ? work->top[above] : k;
  }
}

/* Row k covers each path that it reaches from its lowest entry up: to the top, or to k itself. */
static void count_rows(void *argument, ss_range rows) {
  const builder *work = argument;
  const ss_graph *graph = work->graph;
  for (int32_t k = rows.begin; k < rows.end; k++) {
    const int32_t v = work->order[k], end = work->leftmost[k] < k ? graph->start[v + 1] : 0;
    work->count[k] = 0;
    work->visits[work->top[k]] = (visit){k, k};
    for (int32_t edge = graph->start[v]; edge < end; edge++) {
      int32_t j = work->position[graph->adjacent[edge]];
      if (j > k)
        continue;
      for (; work->visits[work->top[j]].row != k; j = work->parent[work->top[j]]) {
        work->visits[work->top[j]] = (visit){k, j};
        work->count[j]++;
      }
      visit *path = &work->visits[work->top[j]];
      if (j < path->entry) {
        work->count[path->entry]--;
        work->count[j]++;
        path->entry = j;
      }
    }
  }
}

/* Sums the differences up each heavy path. nnz(L) is the sum of the counts, and the flops are
 * the sum of their squares. */
static void sum_counts(const builder *work) {
  ss_elimination *result = work->result;
  int32_t *height = work->leftmost;
  for (int32_t k = 0; k < result->n; k++)
    height[k] = 1;
  for (int32_t k = 0; k < result->n; k++) {
    const int32_t above = work->parent[k];
    const double count = work->count[k] + 1;
    result->nnz += count;
    result->flops += count * count;
    result->height = SS_MAX(result->height, height[k]);
    if (above < 0)
      continue;
    work->count[above] += work->top[k] == k ? 0 : work->count[k];
    height[above] = SS_MAX(height[above], height[k] + 1);
  }
}

static void renumber(void *argument, ss_range rows) {
  const builder *work = argument;
  ss_elimination *result = work->result;
  for (int32_t k = rows.begin; k < rows.end; k++) {
    const int32_t j = work->column[k];
    result->vertex[j] = work->order[k];
    result->parent[j] = work->parent[k] < 0 ? -1 : work->column[work->parent[k]];
    result->count[j] = work->count[k] + 1;
    result->edges_below[j] = work->edges_below[k];
  }
}

starsolve_status ss_elimination_build(ss_jobs *jobs, const ss_graph *graph, const int32_t *order,
                                      ss_elimination *elimination) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t n = graph->vertices;
  builder work = {.graph = graph, .order = order, .result = elimination};
  int32_t **const arrays[] = {&work.position, &work.leftmost, &work.edges_below, &work.parent,
                              &work.size,     &work.top,      &work.count,       &work.column};
  int32_t *space = NULL;
  *elimination = (ss_elimination){.n = n};
  SS_TRY(SS_NEW(elimination->vertex, n));
  SS_TRY(SS_NEW(elimination->parent, n));
  SS_TRY(SS_NEW(elimination->count, n));
  SS_TRY(SS_NEW(elimination->edges_below, n));
  SS_TRY(SS_NEW(elimination->order, n));
  SS_TRY(SS_NEW(work.visits, n));
  SS_TRY(SS_NEW(space, (int64_t)n * SS_LENGTH(arrays)));
  for (int64_t i = 0; i < SS_LENGTH(arrays); i++)
    *arrays[i] = space + i * n;

  ss_jobs_for_rows(jobs, "invert_order", n, invert_order, &work);
  ss_jobs_for_rows(jobs, "survey_rows", n, survey_rows, &work);
  SS_TRY(ss_row_schedule_build(n, work.leftmost, ss_jobs_workers(jobs), &elimination->schedule));
  ss_row_schedule_run(jobs, "find_parents", &elimination->schedule, find_parents, &work);
  walk_tree(&work);
  ss_row_schedule_run(jobs, "count_rows", &elimination->schedule, count_rows, &work);
  sum_counts(&work);
  ss_jobs_for_rows(jobs, "renumber", n, renumber, &work);
done:
  ss_free(space);
  ss_free(work.visits);
  return status;
}

void ss_elimination_free(ss_elimination *elimination) {
  ss_free(elimination->vertex);
  ss_free(elimination->parent);
  ss_free(elimination->count);
  ss_free(elimination->edges_below);
  ss_free(elimination->order);
  ss_free(elimination->schedule.ranges);
  *elimination = (ss_elimination){0};
}
