/* The minimum vertex cut within a band around a separator, found as a maximum flow.
 *
 * By Menger's theorem it has one vertex on each of the most disjoint paths from the band's left
 * boundary to its right boundary. Such paths are a bipartite matching of each vertex's exit to the
 * entrance of its successor, or to its own entrance if it is on no path; push-relabel finds the
 * largest. Vertices count alike here, so the new cut is taken only if its true cost is lower. */
#include "src/order/dissection/cut.h"

#include <string.h>

enum { NONE = -1, FAR = INT32_MAX - 1, MAX_ROUNDS = 64 };

/* Its vertices have numbers of their own: the separator's, then the layers to its left, then those
 * to its right. The last layer on each side is the boundary. */
typedef struct band {
  int32_t count, edges;
  int32_t boundary_begin[2], boundary_end[2];
  const int32_t *member;
  int32_t *start, *adjacent; /* each list includes the vertex itself */
  /* The matching: matched[SS_LEFT][v] precedes v and matched[SS_RIGHT][v] follows it. */
  int32_t *matched[2];
  int32_t *distance, *queue, *active;
} band;

/* Adds up to `depth` whole layers on one side, within half of its weight. Returns whether one
 * fitted. */
static bool add_layers(const ss_subgraph *graph, ss_cut_workspace *workspace, uint8_t side,
                       int32_t depth, band *b) {
  const ss_separator *cut = &workspace->cut;
  int32_t *member = workspace->queue;
  uint8_t *outside = workspace->spare_side; /* a vertex's side, or SS_SEPARATOR within the band */
  int32_t begin = 0, end = cut->count, capacity = cut->weight[side] / 2;
  for (int32_t layer = 0; layer < depth; layer++) {
    int32_t count = b->count, edges = 0;
    for (int32_t k = begin; k < end; k++) {
      const ss_vertex v = graph->vertex[member[k]];
      for (int32_t e = v.begin; e < v.end; e++) {
        const int32_t u = graph->adjacent[e];
        if (outside[u] == side) {
          outside[u] = SS_SEPARATOR;
          member[count++] = u;
          capacity -= graph->vertex[u].weight;
          edges += graph->vertex[u].end - graph->vertex[u].begin;
        }
      }
    }
    if (capacity < 0 || count == b->count) {
      while (count > b->count)
        outside[member[--count]] = side;
      break;
    }
    begin = b->count;
    end = b->count = count;
    b->edges += edges;
  }
  b->boundary_begin[side] = begin;
  b->boundary_end[side] = end;
  return begin > 0;
}

static void copy_lists(const ss_subgraph *graph, ss_cut_workspace *workspace, const band *b) {
  int32_t *slot = workspace->slot, next = 0;
  for (int32_t k = 0; k < b->count; k++)
    slot[b->member[k]] = k;
  for (int32_t k = 0; k < b->count; k++) {
    const ss_vertex v = graph->vertex[b->member[k]];
    b->start[k] = next;
    b->adjacent[next++] = k;
    for (int32_t e = v.begin; e < v.end; e++)
      if (workspace->spare_side[graph->adjacent[e]] == SS_SEPARATOR)
        b->adjacent[next++] = slot[graph->adjacent[e]];
  }
  b->start[b->count] = next;
}

/* Sets the length of the shortest augmenting path between each vertex and the boundary on one side.
 */
static void measure(const band *b, int32_t side) {
  int32_t *restrict distance = b->distance, *restrict queue = b->queue;
  const int32_t *restrict matched = b->matched[side], *restrict adjacent = b->adjacent;
  int32_t tail = 0;
  for (int32_t v = 0; v < b->count; v++)
    distance[v] = FAR;
  distance[NONE] = 0; /* a spare entry */
  for (int32_t v = b->boundary_begin[side]; v < b->boundary_end[side]; v++) {
    if (b->matched[1 - side][v] == NONE) {
      distance[v] = 0;
      queue[tail++] = v;
    }
  }
  for (int32_t head = 0; head < tail; head++) {
    const int32_t v = queue[head], further = distance[v] + 1;
    for (int32_t e = b->start[v], end = b->start[v + 1]; e < end; e++) {
      const int32_t u = matched[adjacent[e]];
      if (distance[u] == FAR) {
        distance[u] = further;
        queue[tail++] = u;
      }
    }
  }
}

/* Gives v the successor nearest to the right boundary, and returns the vertex that loses it, if
 * any. */
static inline int32_t advance(const band *b, int32_t v) {
  /* Distances above vertices, so that two minima find the best and the runner-up. */
  int64_t best = (int64_t)FAR << 32, second = best;
  for (int32_t e = b->start[v], end = b->start[v + 1]; e < end; e++) {
    const int64_t key = (int64_t)b->distance[b->adjacent[e]] << 32 | b->adjacent[e];
    const int64_t worse = SS_MAX(best, key);
    second = SS_MIN(second, worse);
    best = SS_MIN(best, key);
  }
  if (best >> 32 >= b->count)
    return NONE;
  const int32_t next = (int32_t)(best & INT32_MAX), loser = b->matched[SS_LEFT][next];
  b->distance[next] = (int32_t)SS_MIN((second >> 32) + 1, FAR);
  b->matched[SS_LEFT][next] = v;
  b->matched[SS_RIGHT][v] = next;
  b->matched[SS_RIGHT][loser] = NONE; /* there is a spare entry at NONE */
  return loser;
}

/* Returns false if it gave up: the rounds are bounded, to keep the time linear. */
static bool match(const band *b) {
  int32_t active = 0;
  for (int32_t v = 0; v < b->count; v++)
    b->matched[SS_LEFT][v] = b->matched[SS_RIGHT][v] = v;
  for (int32_t side = 0; side < 2; side++)
    for (int32_t v = b->boundary_begin[side]; v < b->boundary_end[side]; v++)
      b->matched[SS_LEFT][v] = b->matched[SS_RIGHT][v] = NONE;
  for (int32_t v = b->boundary_begin[SS_LEFT]; v < b->boundary_end[SS_LEFT]; v++)
    b->active[active++] = v;
  for (int32_t round = 0; round < MAX_ROUNDS && active > 0; round++) {
    measure(b, SS_RIGHT); /* pushes keep only lower bounds, which go stale */
    for (int64_t budget = b->count / 2 + 1; budget > 0 && active > 0;) {
      const int32_t count = active;
      budget -= count;
      active = 0;
      for (int32_t k = 0; k < count; k++) {
        const int32_t loser = advance(b, b->active[k]);
        b->active[active] = loser;
        active += loser != NONE;
      }
    }
  }
  return active == 0;
}

/* Where v lies under the smallest cut that is nearest to the boundary just measured from. */
static inline uint8_t side_of(const band *b, int32_t v, int32_t side) {
  if (b->distance[v] != FAR)
    return (uint8_t)side;
  const bool on_boundary = v >= b->boundary_begin[side] && v < b->boundary_end[side];
  const int32_t matched = b->matched[side][v];
  return on_boundary || (matched != NONE && b->distance[matched] != FAR) ? SS_SEPARATOR
                                                                         : (uint8_t)(1 - side);
}

static void take_if_better(const ss_subgraph *graph, const band *b, int32_t side,
                           ss_separator *cut) {
  measure(b, side);
  int32_t weight[3] = {cut->weight[0], cut->weight[1], cut->weight[2]};
  for (int32_t v = 0; v < b->count; v++) {
    weight[cut->side[b->member[v]]] -= graph->vertex[b->member[v]].weight;
    weight[side_of(b, v, side)] += graph->vertex[b->member[v]].weight;
  }
  if (ss_cut_cost(weight) >= ss_cut_cost(cut->weight))
    return;
  memcpy(cut->weight, weight, sizeof weight);
  cut->count = 0;
  for (int32_t v = 0; v < b->count; v++) {
    cut->side[b->member[v]] = side_of(b, v, side);
    if (cut->side[b->member[v]] == SS_SEPARATOR)
      cut->separator[cut->count++] = b->member[v];
  }
}

starsolve_status ss_cut_minimize(const ss_subgraph *graph, ss_cut_workspace *workspace,
                                 int32_t depth) {
  ss_separator *cut = &workspace->cut;
  band b = {.count = cut->count, .member = workspace->queue};
  memcpy(workspace->spare_side, cut->side, (size_t)graph->count);
  for (int32_t k = 0; k < cut->count; k++) {
    const int32_t v = workspace->queue[k] = cut->separator[k];
    b.edges += graph->vertex[v].end - graph->vertex[v].begin;
  }
  if (!add_layers(graph, workspace, SS_LEFT, depth, &b) ||
      !add_layers(graph, workspace, SS_RIGHT, depth, &b) || b.edges > INT32_MAX - b.count)
    return STARSOLVE_SUCCESS;
  const int64_t stride = (int64_t)b.count + 1;
  int32_t *memory = NULL;
  SS_CHECK(SS_NEW(memory, 7 * stride + b.edges));
  b.start = memory;
  b.matched[SS_LEFT] = memory + stride;
  b.matched[SS_RIGHT] = memory + 2 * stride + 1;
  b.distance = memory + 3 * stride + 1;
  b.queue = memory + 4 * stride;
  b.active = memory + 5 * stride;
  b.adjacent = memory + 6 * stride;
  copy_lists(graph, workspace, &b);
  if (match(&b)) {
    take_if_better(graph, &b, SS_LEFT, cut);
    take_if_better(graph, &b, SS_RIGHT, cut);
  }
  ss_free(memory);
  return STARSOLVE_SUCCESS;
}
