/* Separators from a level structure (George and Liu): each level of a breadth-first search
 * separates the earlier levels from the later ones. */
#include "src/order/dissection/cut.h"

#include <string.h>

/* Below this many vertices a graph stays in the cache. */
enum { PREFETCH_FROM = 8192 };

typedef struct search {
  int32_t begin, end; /* of the best level, in the queue */
  int32_t weight[3];
  double cost;
  int32_t farthest;
} search;

static inline void consider(search *best, int32_t begin, int32_t end, int32_t before,
                            int32_t within, int32_t total) {
  const int32_t weight[3] = {before, total - before - within, within};
  if (within >= best->cost)
    return;
  const double cost = ss_cut_cost(weight);
  if (cost < best->cost) {
    best->begin = begin;
    best->end = end;
    best->cost = cost;
    memcpy(best->weight, weight, sizeof weight);
  }
}

static search sweep(const ss_subgraph *graph, int32_t seed, ss_cut_workspace *workspace,
                    double cost, bool complete) {
  const ss_vertex *restrict vertex = graph->vertex;
  const int32_t *restrict adjacent = graph->adjacent;
  int32_t *restrict queue = workspace->queue;
  uint8_t *restrict unseen = workspace->spare_side;
  const int32_t count = graph->count;
  const bool large = count > PREFETCH_FROM;
  memset(unseen, 1, (size_t)count);
  search best = {.cost = cost};
  int32_t head = 0, tail = 0, before = 0, largest = 0;
  for (int32_t next_seed = 0;; seed = next_seed) {
    const int32_t first = tail;
    queue[tail++] = seed;
    unseen[seed] = 0;
    while (head < tail) {
      const int32_t begin = head, end = tail;
      int32_t within = 0;
      for (; head < end; head++) {
        if (large && head + 16 < tail) {
          __builtin_prefetch(&vertex[queue[head + 16]]);
          __builtin_prefetch(&adjacent[vertex[queue[head + 8]].begin]);
        }
        const ss_vertex v = vertex[queue[head]];
        within += v.weight;
        for (int32_t e = v.begin; e < v.end; e++) {
          const int32_t u = adjacent[e];
          queue[tail] = u;
          tail += unseen[u];
          unseen[u] = 0;
        }
      }
      consider(&best, begin, end, before, within, graph->weight);
      before += within;
      if (!complete && before > SS_LARGEST_SIDE * graph->weight)
        return best;
    }
    if (tail - first > largest) {
      largest = tail - first;
      best.farthest = queue[tail - 1];
    }
    if (tail == count)
      return best;
    consider(&best, tail, tail, before, 0, graph->weight); /* between two components */
    while (!unseen[next_seed])
      next_seed++;
  }
}

void ss_cut_by_levels(const ss_subgraph *graph, int32_t seed, ss_cut_workspace *workspace,
                      double *cost, int32_t *farthest) {
  const search best = sweep(graph, seed, workspace, *cost, farthest != NULL);
  if (best.cost < *cost) {
    *cost = best.cost;
    ss_separator *cut = &workspace->cut;
    uint8_t *side = cut->side;
    const int32_t *queue = workspace->queue;
    memset(side, SS_RIGHT, (size_t)graph->count);
    for (int32_t k = 0; k < best.begin; k++)
      side[queue[k]] = SS_LEFT;
    for (int32_t k = best.begin; k < best.end; k++)
      side[queue[k]] = SS_SEPARATOR;
    cut->count = best.end - best.begin;
    memcpy(cut->separator, queue + best.begin, (size_t)cut->count * sizeof *queue);
    memcpy(cut->weight, best.weight, sizeof best.weight);
  }
  if (farthest)
    *farthest = best.farthest;
}
