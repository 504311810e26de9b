/* The tree of jobs, and how much effort each of its nodes gets. */
#include "src/order/dissection.h"

#include "src/order/dissection/piece.h"
#include "src/order/dissection/search.h"

#include <string.h>

enum {
  JOB_WORK = 4000,  /* a child with fewer vertices and edges stays in its parent's job */
  JOB_SHARE = 512,  /* and so does one with a smaller part of all vertices */
  LEAF_ROWS = 200,  /* a leaf has at most this many rows, */
  LEAF_FLOOR = 32,  /* or at most this many vertices */
  DECISIVE = 2,     /* with this lead, one kind of trial goes on alone, */
  REVIEW_DEPTH = 3, /* except at this depth, as the parts of a graph may differ */
  MAX_WAITING = 34  /* one more piece waits only when the one in hand has halved */
};

typedef struct node {
  ss_dissection_node piece;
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
 * separator, about width^3 flops, outweighs a pass over the piece. */
static ss_search_plan plan_search(const node *n) {
  const ss_subgraph *graph = &n->piece.graph;
  const int32_t share = n->piece.whole->vertices / graph->count;
  const double stake = n->width * n->width * n->width / ((double)graph->count + graph->edges);
  ss_search_plan plan = {.level_trials = 1, .multilevel_trials = 1};
  if (share < 12 && stake > 500)
    plan = (ss_search_plan){.level_trials = 4, .multilevel_trials = 4, .thorough = true};
  else if (share < 100 && stake > 10)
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

static bool is_leaf(const ss_subgraph *graph) {
  _Static_assert((int32_t)LEAF_ROWS <= (int32_t)SS_LEAF_CAPACITY, "a leaf must fit");
  return graph->weight <= LEAF_ROWS || graph->count <= LEAF_FLOOR;
}

/* With a margin, so that no rounding leaves a node to nobody. */
static bool is_others(const node *n) {
  const double margin = 1e-6;
  return n->end < -margin || n->begin > 1 + margin;
}

static bool deserves_job(const ss_dissection_node *piece) {
  const ss_subgraph *graph = &piece->graph;
  return (int64_t)graph->count + graph->edges >= JOB_WORK &&
         graph->count >= piece->whole->vertices / JOB_SHARE;
}

static starsolve_status run_node(ss_jobs *jobs, void *argument);

static starsolve_status spawn_node(ss_jobs *jobs, const node *n) {
  node *copy = NULL;
  SS_CHECK(SS_NEW(copy, 1));
  *copy = *n;
  ss_jobs_spawn(jobs, "order_dissect", n->piece.graph.edges, run_node, copy);
  return STARSOLVE_SUCCESS;
}

static starsolve_status bisect(ss_jobs *jobs, const node *n, ss_cutter *cutter, node child[2]) {
  uint64_t random = n->seed;
  cutter->random = ss_random_next(&random);
  ss_search_outcome outcome;
  ss_dissection_node piece[2];
  SS_CHECK(ss_search_separator(jobs, &n->piece.graph, plan_search(n), cutter, &outcome));
  SS_CHECK(ss_piece_split(jobs, &n->piece, cutter->cut.side, NULL, cutter->queue, piece));
  /* One narrow neck does not make the parts on its sides narrow, so the guess falls slowly. */
  const int32_t width = n->piece.graph.weight - piece[0].graph.weight - piece[1].graph.weight;
  const double left = piece[0].graph.count, both = SS_MAX(left + piece[1].graph.count, 1);
  const double ends[] = {n->begin, n->begin + (n->end - n->begin) * left / both, n->end};
  for (int32_t k = 0; k < 2; k++)
    child[k] = (node){.piece = piece[k],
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
static starsolve_status dissect(ss_jobs *jobs, const node *top, ss_cutter *cutter) {
  node waiting[MAX_WAITING] = {*top};
  for (int32_t count = 1; count > 0;) {
    const node n = waiting[--count];
    if (is_others(&n))
      continue;
    if (is_leaf(&n.piece.graph)) {
      ss_piece_order_leaf(&n.piece);
      continue;
    }
    node child[2];
    SS_CHECK(bisect(jobs, &n, cutter, child));
    const int32_t small = child[1].piece.graph.count < child[0].piece.graph.count;
    waiting[count++] = child[1 - small];
    if (!deserves_job(&child[small].piece) || is_others(&child[small]))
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
  ss_cutter cutter;
  starsolve_status status = ss_cutter_allocate(&cutter, n.piece.graph.count);
  if (status == STARSOLVE_SUCCESS && !ss_jobs_failed(jobs))
    status = dissect(jobs, &n, &cutter);
  ss_cutter_free(&cutter);
  return status;
}

/* Numbers the vertices breadth first, so that neighbours are close in memory however the caller
 * numbered them. Splitting keeps that order. The same search gives a first guess at the width. */
static starsolve_status renumber(ss_jobs *jobs, node *root, ss_cutter *cutter) {
  ss_dissection_node *piece = &root->piece;
  const ss_subgraph *graph = &piece->graph;
  int32_t seed = 0, least = INT32_MAX;
  for (int32_t v = 0; v < graph->count; v++) {
    if (graph->vertex[v].end - graph->vertex[v].begin < least) {
      least = graph->vertex[v].end - graph->vertex[v].begin;
      seed = v;
    }
  }
  root->width = INFINITY;
  ss_cut_by_levels(graph, seed, cutter, &root->width, &seed);
  memset(cutter->cut.side, SS_LEFT, (size_t)graph->count);
  ss_dissection_node child[2];
  SS_CHECK(ss_piece_split(jobs, piece, cutter->cut.side, cutter->queue, cutter->slot, child));
  *piece = child[SS_LEFT];
  return STARSOLVE_SUCCESS;
}

static starsolve_status run_root(ss_jobs *jobs, void *argument) {
  request *r = argument;
  node root = {.seed = 1, .begin = -r->part, .end = r->parts - r->part};
  SS_CHECK(ss_piece_create_root(jobs, r->graph, &r->whole, &root.piece));
  if (root.piece.graph.count == 0)
    return STARSOLVE_SUCCESS;
  ss_cutter cutter;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_cutter_allocate(&cutter, root.piece.graph.count));
  SS_TRY(renumber(jobs, &root, &cutter));
  SS_TRY(dissect(jobs, &root, &cutter));
done:
  ss_cutter_free(&cutter);
  return status;
}

starsolve_status ss_order_dissection(starsolve_context *context, const ss_graph *graph,
                                     int32_t *order) {
  return ss_order_dissection_part(context, graph, 0, 1, order);
}

starsolve_status ss_order_dissection_part(starsolve_context *context, const ss_graph *graph,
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
