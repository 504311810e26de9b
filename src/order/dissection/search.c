/* Independent trials for a separator, of two kinds. The levels of a breadth-first search are cheap,
 * and hard to beat where vertices have few neighbours; multilevel bisection sees the whole shape.
 */
#include "src/order/dissection/search.h"

#include "src/order/dissection/coarsen.h"

#include <string.h>

enum {
  MAX_TRIALS = 8,
  MAX_DEPTH = 24,
  PARALLEL_EDGES = 10000, /* with fewer, trials are too short to share out */
  COARSEST = 50,          /* vertices */
  SHARED_SHRINK = 20,     /* trials share the levels down to this fraction of the vertices */
  BAND_LAYERS = 3
};

/* level[k] is coarser than level[k - 1], and level[0] is the domain itself. */
typedef struct hierarchy {
  int32_t depth;
  ss_coarse_graph level[MAX_DEPTH + 1];
} hierarchy;

typedef struct search {
  ss_search_plan plan;
  hierarchy shared; /* the fine levels, which cost the most and matter the least */
  uint64_t seed;
  ss_cut_workspace *workspace[MAX_TRIALS];
} search;

starsolve_status ss_cut_workspace_allocate(ss_cut_workspace *workspace, int32_t capacity) {
  const int64_t count = (int64_t)capacity + 2;
  *workspace = (ss_cut_workspace){0};
  SS_CHECK(SS_NEW(workspace->cut.side, count));
  SS_CHECK(SS_NEW(workspace->cut.separator, count));
  SS_CHECK(SS_NEW(workspace->spare_side, count));
  SS_CHECK(SS_NEW(workspace->queue, count));
  SS_CHECK(SS_NEW(workspace->slot, count));
  return SS_NEW(workspace->candidate, count);
}

void ss_cut_workspace_free(ss_cut_workspace *workspace) {
  ss_free(workspace->cut.side);
  ss_free(workspace->cut.separator);
  ss_free(workspace->spare_side);
  ss_free(workspace->queue);
  ss_free(workspace->slot);
  ss_free(workspace->candidate);
}

static starsolve_status deepen(ss_jobs *jobs, hierarchy *h, int32_t goal, bool thorough,
                               uint64_t *random) {
  while (h->depth < MAX_DEPTH && h->level[h->depth].graph.count > goal) {
    /* Larger clusters make fewer levels, but rougher cuts. */
    const int32_t careful_size = h->depth == 0 ? 4 : 3;
    const int32_t size = thorough ? careful_size : 6;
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

static void refine(const ss_subgraph *graph, ss_cut_workspace *workspace, bool thorough) {
  const int32_t count = workspace->cut.count;
  const int32_t patience = thorough ? 20 + count / 4 : 8 + count / 7;
  ss_cut_refine(graph, workspace, patience, thorough ? 10 : 4);
}

/* Projects the cut from a coarse graph to the `count` vertices of the finer one. */
static void project(const int32_t *cluster, int32_t count, ss_cut_workspace *workspace) {
  const uint8_t *coarse_side = workspace->cut.side;
  uint8_t *side = workspace->spare_side;
  int32_t *separator = workspace->cut.separator, length = 0;
  for (int32_t v = 0; v < count; v++) {
    const uint8_t own = side[v] = coarse_side[cluster[v]];
    separator[length] = v;
    length += own == SS_SEPARATOR;
  }
  workspace->spare_side = workspace->cut.side;
  workspace->cut.side = side;
  workspace->cut.count = length;
}

/* Each sweep after the first starts where the one before ended, which is on the graph's periphery.
 */
static void cut_by_levels(const ss_subgraph *graph, ss_cut_workspace *workspace, int32_t seed,
                          int32_t sweeps, bool thorough) {
  double cost = INFINITY;
  for (int32_t sweep = 1; sweep <= sweeps; sweep++)
    ss_cut_by_levels(graph, seed, workspace, &cost, sweep < sweeps ? &seed : NULL);
  refine(graph, workspace, thorough);
}

static double cut_at_random(const ss_subgraph *graph, ss_cut_workspace *workspace, bool thorough) {
  cut_by_levels(graph, workspace, ss_random_below(&workspace->random, graph->count), 1, thorough);
  return ss_cut_cost(workspace->cut.weight);
}

/* A thorough search takes the better of two cuts. It repeats the first rather than storing it. */
static void cut_coarsest(const ss_subgraph *graph, ss_cut_workspace *workspace, bool thorough) {
  const uint64_t state = workspace->random;
  const double cost = cut_at_random(graph, workspace, thorough);
  if (thorough && cut_at_random(graph, workspace, thorough) > cost) {
    workspace->random = state;
    cut_at_random(graph, workspace, thorough);
  }
}

static starsolve_status cut_multilevel(const search *s, ss_cut_workspace *workspace) {
  hierarchy h = s->shared;
  const starsolve_status status = deepen(NULL, &h, COARSEST, s->plan.thorough, &workspace->random);
  if (status == STARSOLVE_SUCCESS) {
    cut_coarsest(&h.level[h.depth].graph, workspace, s->plan.thorough);
    for (int32_t k = h.depth; k > 0; k--) {
      project(h.level[k].cluster, h.level[k - 1].graph.count, workspace);
      refine(&h.level[k - 1].graph, workspace, s->plan.thorough);
    }
  }
  truncate_to(&h, s->shared.depth);
  return status;
}

static starsolve_status run_trial(void *argument, int32_t trial) {
  const search *s = argument;
  const ss_subgraph *graph = &s->shared.level[0].graph;
  ss_cut_workspace *workspace = s->workspace[trial];
  workspace->random = s->seed + (uint64_t)trial;
  if (trial < s->plan.multilevel_trials)
    return cut_multilevel(s, workspace);
  if (trial == s->plan.multilevel_trials) /* numbered breadth first, the last is peripheral */
    cut_by_levels(graph, workspace, graph->count - 1, s->plan.thorough ? 2 : 1, false);
  else
    cut_by_levels(graph, workspace, ss_random_below(&workspace->random, graph->count), 2, false);
  return STARSOLVE_SUCCESS;
}

static starsolve_status run_trials(ss_jobs *jobs, search *s, int32_t trials) {
  const ss_subgraph *graph = &s->shared.level[0].graph;
  if (s->plan.multilevel_trials > 0) {
    const int32_t goal = s->plan.multilevel_trials > 1 ? graph->count / SHARED_SHRINK : 0;
    SS_CHECK(deepen(jobs, &s->shared, SS_MAX(goal, COARSEST), s->plan.thorough, NULL));
  }
  if (trials > 1 && graph->edges > PARALLEL_EDGES)
    return ss_jobs_for(jobs, "order_trial", trials, run_trial, s);
  for (int32_t trial = 0; trial < trials; trial++)
    SS_CHECK(run_trial(s, trial));
  return STARSOLVE_SUCCESS;
}

/* Returns the lowest cost of the trials from `first` to before `last`, and sets `*best` to it. */
static double find_best(const search *s, int32_t first, int32_t last, int32_t *best) {
  double least = INFINITY;
  for (int32_t trial = first; trial < last; trial++) {
    const double cost = ss_cut_cost(s->workspace[trial]->cut.weight);
    if (cost < least) {
      least = cost;
      *best = trial;
    }
  }
  return least;
}

starsolve_status ss_search_separator(ss_jobs *jobs, const ss_subgraph *graph, ss_search_plan plan,
                                     ss_cut_workspace *workspace, ss_search_outcome *outcome) {
  const int32_t trials = plan.level_trials + plan.multilevel_trials;
  search s = {.plan = plan,
              .shared.level[0].graph = *graph,
              .seed = ss_random_next(&workspace->random),
              .workspace[0] = workspace};
  ss_cut_workspace extra[MAX_TRIALS] = {0};
  for (int32_t trial = 1; trial < MAX_TRIALS; trial++)
    s.workspace[trial] = &extra[trial];
  int32_t workspaces = 1, best = 0, best_level = 0;
  starsolve_status status = STARSOLVE_SUCCESS;
  while (workspaces < trials)
    SS_TRY(ss_cut_workspace_allocate(&extra[workspaces++], graph->count));
  SS_TRY(run_trials(jobs, &s, trials));
  outcome->multilevel_cost = find_best(&s, 0, plan.multilevel_trials, &best);
  outcome->level_cost = find_best(&s, plan.multilevel_trials, trials, &best_level);
  if (outcome->level_cost < outcome->multilevel_cost) {
    best = best_level;
  } else if (plan.thorough) {
    SS_TRY(ss_cut_minimize(graph, s.workspace[best], BAND_LAYERS));
    outcome->multilevel_cost = ss_cut_cost(s.workspace[best]->cut.weight);
  }
  if (best > 0)
    memcpy(workspace->cut.side, s.workspace[best]->cut.side, (size_t)graph->count);
done:
  truncate_to(&s.shared, 0);
  while (workspaces > 1)
    ss_cut_workspace_free(&extra[--workspaces]);
  return status;
}
