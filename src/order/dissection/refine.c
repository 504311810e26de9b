/* Refinement of a vertex separator in the manner of Fiduccia and Mattheyses.
 *
 * A pass pushes the separator one way: it moves a vertex to one side, and pulls that vertex's
 * neighbours in from the other. So gains only rise, no vertex moves twice, and a run of moves
 * without gain can take a whole patch of the separator out of a local minimum. */
#include "src/order/dissection/cut.h"

#include <string.h>

enum { BUCKETS = 128, ZERO_BUCKET = 96, NONE = -1 };

/* The candidates by their gain, rounded; the latest comes first, which keeps the moves together. */
typedef struct gain_queue {
  ss_candidate *candidate;
  int64_t scale; /* buckets for a unit of gain, times 2^24 */
  int32_t top;   /* no higher bucket is in use */
  int32_t head[BUCKETS];
} gain_queue;

static inline int32_t bucket_of(const gain_queue *queue, int32_t gain) {
  const int64_t scaled = gain * queue->scale + ((int64_t)ZERO_BUCKET << 24);
  return (int32_t)SS_MIN(SS_MAX(scaled, 0) >> 24, BUCKETS - 1);
}

static inline void insert(gain_queue *queue, int32_t k) {
  ss_candidate *candidate = queue->candidate;
  const int32_t bucket = bucket_of(queue, candidate[k].gain), next = queue->head[bucket];
  candidate[k].next = next;
  candidate[k].previous = NONE - bucket; /* the first points back at its bucket */
  candidate[next].previous = k;          /* there is a spare candidate at NONE */
  queue->head[bucket] = k;
  queue->top = SS_MAX(queue->top, bucket);
}

static inline void detach(gain_queue *queue, int32_t k) {
  ss_candidate *candidate = queue->candidate;
  const int32_t next = candidate[k].next, previous = candidate[k].previous;
  *(previous < 0 ? &queue->head[NONE - previous] : &candidate[previous].next) = next;
  candidate[next].previous = previous;
}

static inline int32_t take_best(gain_queue *queue) {
  while (queue->top > 0 && queue->head[queue->top] == NONE)
    queue->top--;
  const int32_t k = queue->head[queue->top];
  if (k != NONE)
    detach(queue, k);
  return k;
}

/* Returns whether the cost fell. */
static bool push(const ss_subgraph *graph, ss_cut_workspace *workspace, uint8_t to,
                 int32_t patience, int64_t scale) {
  const ss_vertex *restrict vertex = graph->vertex;
  const int32_t *restrict adjacent = graph->adjacent;
  ss_separator *cut = &workspace->cut;
  uint8_t *restrict side = cut->side;
  int32_t *restrict slot = workspace->slot, *restrict moved = workspace->queue;
  ss_candidate *candidate = workspace->candidate + 1;
  const uint8_t from = 1 - to;
  gain_queue queue;
  queue.candidate = candidate;
  queue.scale = scale;
  queue.top = 0;
  memset(queue.head, NONE, sizeof queue.head);

  /* Starting anywhere in the list breaks ties differently in each pass. */
  int32_t candidates = cut->count;
  const int32_t turn = ss_random_below(&workspace->random, candidates);
  for (int32_t k = 0; k < candidates; k++) {
    const int32_t v = cut->separator[k < turn ? candidates - turn + k : k - turn];
    int32_t gain = vertex[v].weight;
    for (int32_t e = vertex[v].begin; e < vertex[v].end; e++)
      gain -= -(side[adjacent[e]] == from) & vertex[adjacent[e]].weight;
    slot[v] = k;
    candidate[k].vertex = v;
    candidate[k].gain = gain;
    insert(&queue, k);
  }

  int32_t *relieved = cut->separator; /* free until the list is made anew */
  int32_t weight[3] = {cut->weight[0], cut->weight[1], cut->weight[2]};
  double best_cost = ss_cut_cost(weight);
  int32_t moves = 0, best_moves = 0, best_candidates = candidates;
  while (moves - best_moves < patience) {
    const int32_t k = take_best(&queue);
    if (k == NONE)
      break;
    const int32_t v = candidate[k].vertex;
    side[v] = to;
    moved[moves++] = v;
    weight[to] += vertex[v].weight;
    weight[SS_SEPARATOR] -= vertex[v].weight;
    for (int32_t e = vertex[v].begin, end = vertex[v].end; e < end; e++) {
      const int32_t u = adjacent[e];
      if (side[u] != from)
        continue;
      const ss_vertex pulled = vertex[u];
      int32_t gain = pulled.weight, count = 0;
      for (int32_t f = pulled.begin; f < pulled.end; f++) {
        const int32_t w = adjacent[f], where = side[w];
        gain -= -(where == from) & vertex[w].weight;
        relieved[count] = w;
        count += where == SS_SEPARATOR;
      }
      for (int32_t i = 0; i < count; i++) {
        const int32_t other = slot[relieved[i]];
        detach(&queue, other);
        candidate[other].gain += pulled.weight;
        insert(&queue, other);
      }
      side[u] = SS_SEPARATOR;
      weight[from] -= pulled.weight;
      weight[SS_SEPARATOR] += pulled.weight;
      slot[u] = candidates;
      candidate[candidates].vertex = u;
      candidate[candidates].gain = gain;
      insert(&queue, candidates++);
    }
    const double cost = ss_cut_cost(weight);
    if (cost < best_cost) {
      best_cost = cost;
      best_moves = moves;
      best_candidates = candidates;
      memcpy(cut->weight, weight, sizeof weight);
    } else if (cost > 2 * best_cost) {
      break;
    }
  }

  /* Back to the best state, and list its separator. */
  while (moves > best_moves)
    side[moved[--moves]] = SS_SEPARATOR;
  while (candidates > best_candidates)
    side[candidate[--candidates].vertex] = from;
  int32_t count = 0;
  for (int32_t k = 0; k < candidates; k++) {
    cut->separator[count] = candidate[k].vertex;
    count += side[candidate[k].vertex] == SS_SEPARATOR;
  }
  cut->count = count;
  return best_moves > 0;
}

void ss_cut_refine(const ss_subgraph *graph, ss_cut_workspace *workspace, int32_t patience,
                   int32_t passes) {
  /* The buckets reach down to the loss from pulling in half of an average vertex's neighbours. */
  const double degree = (double)graph->edges / graph->count;
  const double deepest = SS_MAX(8, degree / 2) * graph->weight / graph->count;
  const int64_t scale = (int64_t)(ZERO_BUCKET * 0x1p24 / deepest);
  const ss_separator *cut = &workspace->cut;
  uint8_t to = cut->weight[SS_LEFT] < cut->weight[SS_RIGHT] ? SS_LEFT : SS_RIGHT;
  for (int32_t pass = 0, idle = 0; pass < passes && idle < 2; pass++, to = 1 - to)
    idle = push(graph, workspace, to, patience, scale) ? 0 : idle + 1;
}
