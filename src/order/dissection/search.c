/* Independent trials for a separator, of two kinds. The levels of a breadth-first search are cheap,
 * and hard to beat where vertices have few neighbours; multilevel bisection sees the whole shape.
 */
#include "src/order/dissection/search.h"

#include "src/order/dissection/coarsen.h"

#include <string.h>

enum { MAX_TRIALS = 16, MAX_DEPTH = 24, PARALLEL_WORK = 20000 };

/* level[k] is coarser than level[k - 1], and level[0] is the piece itself. */
typedef struct hierarchy {
  int32_t depth;
  ss_coarse_graph level[MAX_DEPTH + 1];
} hierarchy;

typedef struct search {
  ss_search_plan plan;
  hierarchy shared; /* the fine levels, which cost the most and matter the least */
  uint64_t seed;
  ss_cutter *cutter[MAX_TRIALS];
  double cost[MAX_TRIALS];
} search;

starsolve_status ss_cutter_allocate(ss_cutter *cutter, int32_t capacity) {
  const int64_t count = (int64_t)capacity + 2;
  *cutter = (ss_cutter){0};
  SS_CHECK(SS_NEW(cutter->cut.side, count));
  SS_CHECK(SS_NEW(cutter->cut.separator, count));
  SS_CHECK(SS_NEW(cutter->spare_side, count));
  SS_CHECK(SS_NEW(cutter->queue, count));
  SS_CHECK(SS_NEW(cutter->slot, count));
  return SS_NEW(cutter->candidate, count);
}

void ss_cutter_free(ss_cutter *cutter) {
  ss_free(cutter->cut.side);
  ss_free(cutter->cut.separator);
  ss_free(cutter->spare_side);
  ss_free(cutter->queue);
  ss_free(cutter->slot);
  ss_free(cutter->candidate);
}

static starsolve_status deepen(ss_jobs *jobs, hierarchy *h, int32_t goal, uint64_t *random) {
  while (h->depth < MAX_DEPTH && h->level[h->depth].graph.count > goal) {
    const int32_t size = h->depth == 0 ? 4 : 3;
    ss_coarse_graph *next = &h->level[h->depth + 1];
    SS_CHECK(ss_coarsen(jobs, &h->level[h->depth].graph, size, random, next));
    if (!next->cluster)
      break;
    h->depth++;
  }
  return STARSOLVE_SUCCESS;
}

static void truncate_to(hierarchy *h, int32_t depth) {
  while (h->depth > depth)
    ss_coarse_graph_free(&h->level[h->depth--]);
}

static void refine(const ss_subgraph *graph, ss_cutter *cutter, bool thorough) {
  const int32_t count = cutter->cut.count;
  if (thorough)
    ss_cut_refine(graph, cutter, 20 + count * 100 / 100, 10);
  else
    ss_cut_refine(graph, cutter, 8 + count * 50 / 100, 4);
}

/* Carries the cut from a coarse graph to the `count` vertices of the finer one. */
static void project(const int32_t *cluster, int32_t count, ss_cutter *cutter) {
  const uint8_t *coarse_side = cutter->cut.side;
  uint8_t *side = cutter->spare_side;
  int32_t *separator = cutter->cut.separator, length = 0;
  for (int32_t v = 0; v < count; v++) {
    const uint8_t own = side[v] = coarse_side[cluster[v]];
    separator[length] = v;
    length += own == SS_SEPARATOR;
  }
  cutter->spare_side = cutter->cut.side;
  cutter->cut.side = side;
  cutter->cut.count = length;
}

static void cut_by_levels(const ss_subgraph *graph, ss_cutter *cutter, int32_t seed, int32_t sweeps,
                          bool thorough) {
  double cost = INFINITY;
  for (int32_t sweep = 0; sweep < sweeps; sweep++)
    seed = ss_cut_by_levels(graph, seed, cutter, &cost);
  refine(graph, cutter, thorough);
}

/* Keeps the best of a few cuts from random seeds, by repeating it: that needs no second cut. */
static void cut_coarsest(const ss_subgraph *graph, ss_cutter *cutter, bool thorough) {
  const int32_t tries = thorough ? 4 : 2;
  uint64_t best_state = 0;
  double best_cost = INFINITY;
  for (int32_t k = 0; k <= tries; k++) {
    if (k == tries)
      cutter->random = best_state;
    const uint64_t state = cutter->random;
    cut_by_levels(graph, cutter, ss_random_below(&cutter->random, graph->count), 1, thorough);
    const double cost = ss_cut_cost(cutter->cut.weight);
    if (cost < best_cost) {
      if (k == tries - 1)
        return;
      best_cost = cost;
      best_state = state;
    }
  }
}

static starsolve_status cut_multilevel(const search *s, ss_cutter *cutter) {
  hierarchy h = s->shared;
  const starsolve_status status = deepen(NULL, &h, 100, &cutter->random);
  if (status == STARSOLVE_SUCCESS) {
    cut_coarsest(&h.level[h.depth].graph, cutter, s->plan.thorough);
    for (int32_t k = h.depth; k > 0; k--) {
      project(h.level[k].cluster, h.level[k - 1].graph.count, cutter);
      refine(&h.level[k - 1].graph, cutter, s->plan.thorough);
    }
  }
  truncate_to(&h, s->shared.depth);
  return status;
}

static starsolve_status run_trial(void *argument, int32_t trial) {
  search *s = argument;
  const ss_subgraph *graph = &s->shared.level[0].graph;
  ss_cutter *cutter = s->cutter[trial];
  cutter->random = s->seed + (uint64_t)trial;
  if (trial < s->plan.multilevel_trials) {
    SS_CHECK(cut_multilevel(s, cutter));
  } else {
    /* The numbering is breadth first, so the first and the last vertex lie on the rim. */
    const int32_t kind = trial - s->plan.multilevel_trials;
    const int32_t seed =
        kind == 0 ? graph->count - 1 : ss_random_below(&cutter->random, graph->count);
    cut_by_levels(graph, cutter, seed, s->plan.thorough ? 2 : 2, s->plan.thorough);
  }
  s->cost[trial] = ss_cut_cost(cutter->cut.weight);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_search_separator(ss_jobs *jobs, const ss_subgraph *graph, ss_search_plan plan,
                                     ss_cutter *cutter, ss_search_outcome *outcome) {
  const int32_t trials = plan.level_trials + plan.multilevel_trials;
  search s;
  s.plan = plan;
  s.seed = ss_random_next(&cutter->random);
  s.shared.depth = 0;
  s.shared.level[0] = (ss_coarse_graph){.graph = *graph};
  s.cutter[0] = cutter;
  ss_cutter extra[MAX_TRIALS];
  int32_t cutters = 1;
  starsolve_status status = STARSOLVE_SUCCESS;
  while (cutters < trials) {
    s.cutter[cutters] = &extra[cutters];
    SS_TRY(ss_cutter_allocate(&extra[cutters++], graph->count));
  }
  if (plan.multilevel_trials > 0)
    SS_TRY(deepen(jobs, &s.shared, SS_MAX(100, plan.multilevel_trials > 1 ? graph->count / 20 : 0),
                  NULL));
  if (trials > 1 && graph->edges > PARALLEL_WORK)
    SS_TRY(ss_jobs_for(jobs, "order_trial", trials, run_trial, &s));
  else
    for (int32_t trial = 0; trial < trials; trial++)
      SS_TRY(run_trial(&s, trial));
  *outcome = (ss_search_outcome){INFINITY, INFINITY};
  int32_t best = 0;
  for (int32_t trial = 0; trial < trials; trial++) {
    double *cost =
        trial < plan.multilevel_trials ? &outcome->multilevel_cost : &outcome->level_cost;
    *cost = SS_MIN(*cost, s.cost[trial]);
    best = s.cost[trial] < s.cost[best] ? trial : best;
  }
  if (best > 0)
    memcpy(cutter->cut.side, s.cutter[best]->cut.side, (size_t)graph->count);
done:
  truncate_to(&s.shared, 0);
  while (cutters > 1)
    ss_cutter_free(&extra[--cutters]);
  return status;
}
