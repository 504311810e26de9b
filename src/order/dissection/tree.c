/* The recursion of nested dissection: finds a vertex separator of a domain, orders it last, and
 * recurses on the two sides as parallel tasks. It also chooses how much effort each separator
 * gets. */
#include "src/order/dissection/dissection.h"

#include "src/order/dissection/domain.h"
#include "src/order/dissection/search.h"

#include <string.h>

enum {
  JOB_WORK = 4000,  /* a child with fewer vertices and edges stays in its parent's job */
  JOB_SHARE = 512,  /* and so does one with a smaller part of all vertices */
  LEAF_ROWS = 200,  /* a leaf has at most this many rows, */
  LEAF_FLOOR = 32,  /* or at most this many vertices */
  THIN = 4,         /* separators below this weight make a domain like a path */
  DECISIVE = 2,     /* with this lead, one kind of trial goes on alone, */
  REVIEW_DEPTH = 3, /* except at this depth, as the parts of a graph may differ */
  MAX_WAITING = 34  /* one more domain waits only when the one in hand has halved */
};

typedef struct node {
  ss_dissection_node domain;
  uint64_t seed;
  int32_t lead; /* of levels over multilevel bisection among its ancestors, within +-DECISIVE */
  int32_t depth;
  double width; /* a guess at the weight of its separator */
  /* The caller's part runs from 0 to 1, on a line where the vertices of this one lie evenly. */
  double begin, end;
} node;

typedef struct request {
  const ss_graph *graph;
  int32_t part, parts;
  ss_dissection whole;
} request;

/* Effort goes where the flops are: to the top of the tree, and there only if factoring the
 * separator, about width^3 flops, outweighs a pass over the domain. */
static ss_search_plan plan_search(const node *n) {
  const ss_subgraph *graph = &n->domain.graph;
  const int32_t share = n->domain.whole->vertices / graph->count;
  const double flops_per_edge =
      n->width * n->width * n->width / ((double)graph->count + graph->edges);
  ss_search_plan plan = {.level_trials = 1, .multilevel_trials = 1};
  if (share < 12 && flops_per_edge > 500)
    plan = (ss_search_plan){.level_trials = 4, .multilevel_trials = 4, .thorough = true};
  else if (share < 100 && flops_per_edge > 10)
    plan = (ss_search_plan){.level_trials = 2, .multilevel_trials = 1, .thorough = true};
  if (n->lead == DECISIVE)
    plan.multilevel_trials = n->depth == REVIEW_DEPTH;
  else if (n->lead == -DECISIVE)
    plan.level_trials = n->depth == REVIEW_DEPTH;
  return plan;
}

/* A clear win is decisive. A tie counts for the levels, which are cheaper. */
static int32_t update_lead(int32_t lead, ss_search_outcome outcome) {
  if (isinf(outcome.level_cost) || isinf(outcome.multilevel_cost))
    return lead;
  const double ratio = outcome.level_cost / outcome.multilevel_cost;
  const int32_t step = fabs(ratio - 1) > 0.05 ? DECISIVE : 1;
  return ratio <= 1.01 ? SS_MIN(lead + step, DECISIVE) : SS_MAX(lead - step, -DECISIVE);
}

/* Minimum fill would eat a thin domain from its ends, and leave a chain in the tree. */
static bool is_leaf(const ss_subgraph *graph, double width) {
  _Static_assert((int32_t)LEAF_ROWS <= (int32_t)SS_LEAF_CAPACITY, "a leaf must fit");
  return (graph->weight <= LEAF_ROWS && width >= THIN) || graph->count <= LEAF_FLOOR;
}

/* With a margin, so that no rounding leaves a node to nobody. */
static bool is_others(const node *n) {
  const double margin = 1e-6;
  return n->end < -margin || n->begin > 1 + margin;
}

static bool deserves_job(const ss_dissection_node *domain) {
  const ss_subgraph *graph = &domain->graph;
  return (int64_t)graph->count + graph->edges >= JOB_WORK &&
         graph->count >= domain->whole->vertices / JOB_SHARE;
}

static starsolve_status run_node(ss_jobs *jobs, void *argument);

static starsolve_status spawn_node(ss_jobs *jobs, const node *n) {
  node *copy = NULL;
  SS_CHECK(SS_NEW(copy, 1));
  *copy = *n;
  ss_jobs_spawn(jobs, "order_dissect", n->domain.graph.edges, run_node, copy);
  return STARSOLVE_SUCCESS;
}

static starsolve_status bisect(ss_jobs *jobs, const node *n, ss_cut_workspace *workspace,
                               node child[2]) {
  uint64_t random = n->seed;
  workspace->random = ss_random_next(&random);
  ss_search_outcome outcome;
  ss_dissection_node domain[2];
  SS_CHECK(ss_search_separator(jobs, &n->domain.graph, plan_search(n), workspace, &outcome));
  SS_CHECK(
      ss_dissection_split(jobs, &n->domain, workspace->cut.side, NULL, workspace->queue, domain));
  /* One narrow neck does not make the parts on its sides narrow, so the guess falls slowly. */
  const int32_t width = n->domain.graph.weight - domain[0].graph.weight - domain[1].graph.weight;
  const double left = domain[0].graph.count, both = SS_MAX(left + domain[1].graph.count, 1);
  const double ends[] = {n->begin, n->begin + (n->end - n->begin) * left / both, n->end};
  for (int32_t k = 0; k < 2; k++)
    child[k] = (node){.domain = domain[k],
                      .seed = ss_random_next(&random),
                      .lead = update_lead(n->lead, outcome),
                      .depth = n->depth + 1,
                      .width = SS_MAX(width, n->width * 0.6),
                      .begin = ends[k],
                      .end = ends[k + 1]};
  return STARSOLVE_SUCCESS;
}

/* Orders the subtree under `top`. It goes on with the larger child of each node, and leaves the
 * smaller to another job or for later. */
static starsolve_status dissect(ss_jobs *jobs, const node *top, ss_cut_workspace *workspace) {
  node waiting[MAX_WAITING] = {*top};
  for (int32_t count = 1; count > 0;) {
    const node n = waiting[--count];
    if (is_others(&n))
      continue;
    if (is_leaf(&n.domain.graph, n.width)) {
      ss_dissection_order_leaf(&n.domain);
      continue;
    }
    node child[2];
    SS_CHECK(bisect(jobs, &n, workspace, child));
    const int32_t small = child[1].domain.graph.count < child[0].domain.graph.count;
    waiting[count++] = child[1 - small];
    if (!deserves_job(&child[small].domain) || is_others(&child[small]))
      waiting[count++] = child[small];
    else if (ss_jobs_failed(jobs))
      break;
    else
      SS_CHECK(spawn_node(jobs, &child[small]));
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status run_node(ss_jobs *jobs, void *argument) {
  const node n = *(const node *)argument;
  ss_free(argument);
  ss_cut_workspace workspace;
  starsolve_status status = ss_cut_workspace_allocate(&workspace, n.domain.graph.count);
  if (status == STARSOLVE_SUCCESS && !ss_jobs_failed(jobs))
    status = dissect(jobs, &n, &workspace);
  ss_cut_workspace_free(&workspace);
  return status;
}

/* Numbers the vertices breadth first, so that neighbours are close in memory however the caller
 * numbered them. Splitting keeps that order. The same search gives a first guess at the width. */
static starsolve_status renumber(ss_jobs *jobs, node *root, ss_cut_workspace *workspace) {
  ss_dissection_node *domain = &root->domain;
  const ss_subgraph *graph = &domain->graph;
  int32_t seed = 0, least = INT32_MAX;
  for (int32_t v = 0; v < graph->count; v++) {
    if (graph->vertex[v].end - graph->vertex[v].begin < least) {
      least = graph->vertex[v].end - graph->vertex[v].begin;
      seed = v;
    }
  }
  root->width = INFINITY;
  ss_cut_by_levels(graph, seed, workspace, &root->width, &seed);
  memset(workspace->cut.side, SS_LEFT, (size_t)graph->count);
  ss_dissection_node child[2];
  SS_CHECK(ss_dissection_split(jobs, domain, workspace->cut.side, workspace->queue, workspace->slot,
                               child));
  *domain = child[SS_LEFT];
  return STARSOLVE_SUCCESS;
}

static starsolve_status run_root(ss_jobs *jobs, void *argument) {
  request *r = argument;
  node root = {.seed = 1, .begin = -r->part, .end = r->parts - r->part};
  SS_CHECK(ss_dissection_create_root(jobs, r->graph, &r->whole, &root.domain));
  if (root.domain.graph.count == 0)
    return STARSOLVE_SUCCESS;
  ss_cut_workspace workspace;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_cut_workspace_allocate(&workspace, root.domain.graph.count));
  SS_TRY(renumber(jobs, &root, &workspace));
  SS_TRY(dissect(jobs, &root, &workspace));
done:
  ss_cut_workspace_free(&workspace);
  return status;
}

starsolve_status ss_order_dissection(starsolve_context *context, const ss_graph *graph,
                                     int32_t part, int32_t parts, int32_t *order) {
  if (graph->vertices == 0)
    return STARSOLVE_SUCCESS;
  request r = {.graph = graph, .part = part, .parts = parts};
  r.whole.order = order;
  const bool parallel =
      (int64_t)graph->vertices + graph->start[graph->vertices] > 2 * (int64_t)JOB_WORK;
  const starsolve_status status = ss_jobs_run(context, "ordering", parallel, run_root, &r);
  for (int32_t k = 0; k < 2; k++) {
    ss_free(r.whole.store[k].vertex);
    ss_free(r.whole.store[k].label);
    ss_free(r.whole.store[k].adjacent);
  }
  ss_free(r.whole.next_twin);
  return status;
}
