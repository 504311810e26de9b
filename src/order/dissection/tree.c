/* The tree of jobs, and how much effort each of its nodes gets. */
#include "src/order/dissection.h"

#include "src/order/dissection/piece.h"
#include "src/order/dissection/search.h"

#include <string.h>

/* A child with fewer edges than this stays in its parent's job. */
enum { JOB_WORK = 4000 };

typedef enum method { BOTH, LEVELS, MULTILEVEL } method;

typedef struct node {
  ss_piece piece;
  uint64_t seed;
  method method; /* the kinds of trial that its ancestors found worth making */
  int32_t depth;
} node;

typedef struct request {
  const ss_graph *graph;
  ss_dissection whole;
} request;

static ss_search_plan plan_search(const node *n) {
  const int32_t count = n->piece.graph.count;
  const int32_t share = n->piece.whole->vertices / count;
  ss_search_plan plan = {.level_trials = 1, .multilevel_trials = 1};
  if (share < 12)
    plan = (ss_search_plan){4, 4, true};
  else if (share < 100)
    plan = (ss_search_plan){2, 2, true};
  if (n->method == LEVELS || count < 400)
    plan.multilevel_trials = 0;
  else if (n->method == MULTILEVEL)
    plan.level_trials = 0;
  return plan;
}

static method choose_method(const node *n, ss_search_outcome outcome) {
  if (n->method != BOTH || n->depth < 1)
    return n->method;
  if (outcome.level_cost < 0.97 * outcome.multilevel_cost)
    return LEVELS;
  return outcome.multilevel_cost < 0.97 * outcome.level_cost ? MULTILEVEL : BOTH;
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
  ss_piece piece[2];
  SS_CHECK(ss_search_separator(jobs, &n->piece.graph, plan_search(n), cutter, &outcome));
  SS_CHECK(ss_piece_split(jobs, &n->piece, cutter->cut.side, NULL, cutter->queue, piece));
  for (int32_t k = 0; k < 2; k++)
    child[k] = (node){piece[k], ss_random_next(&random), choose_method(n, outcome), n->depth + 1};
  return STARSOLVE_SUCCESS;
}

/* Orders the subtree under `top`. It goes on with the larger child of each node, and leaves the
 * smaller to another job or for later: as that is at most half as large, few wait at once. */
static starsolve_status dissect(ss_jobs *jobs, const node *top, ss_cutter *cutter) {
  node waiting[34] = {*top};
  for (int32_t count = 1; count > 0;) {
    const node n = waiting[--count];
    if (n.piece.graph.count <= 64) {
      ss_piece_order_leaf(&n.piece);
      continue;
    }
    node child[2];
    SS_CHECK(bisect(jobs, &n, cutter, child));
    const int32_t small = child[1].piece.graph.count < child[0].piece.graph.count;
    waiting[count++] = child[1 - small];
    const ss_subgraph *graph = &child[small].piece.graph;
    if ((int64_t)graph->count + graph->edges < SS_MAX(JOB_WORK, n.piece.whole->vertices / 64))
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
 * numbered them. Splitting keeps that order. */
static starsolve_status renumber(ss_jobs *jobs, ss_piece *piece, ss_cutter *cutter) {
  const ss_subgraph *graph = &piece->graph;
  int32_t seed = 0, least = INT32_MAX;
  for (int32_t v = 0; v < graph->count; v++) {
    if (graph->vertex[v].end - graph->vertex[v].begin < least) {
      least = graph->vertex[v].end - graph->vertex[v].begin;
      seed = v;
    }
  }
  ss_cut_list_breadth_first(graph, seed, cutter);
  memset(cutter->cut.side, SS_LEFT, (size_t)graph->count);
  ss_piece child[2];
  SS_CHECK(ss_piece_split(jobs, piece, cutter->cut.side, cutter->queue, cutter->slot, child));
  *piece = child[SS_LEFT];
  return STARSOLVE_SUCCESS;
}

static starsolve_status run_root(ss_jobs *jobs, void *argument) {
  request *r = argument;
  node root = {.method = BOTH, .seed = 0};
  SS_CHECK(ss_piece_create_root(jobs, r->graph, &r->whole, &root.piece));
  if (root.piece.graph.count == 0)
    return STARSOLVE_SUCCESS;
  ss_cutter cutter;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_cutter_allocate(&cutter, root.piece.graph.count));
  SS_TRY(renumber(jobs, &root.piece, &cutter));
  SS_TRY(dissect(jobs, &root, &cutter));
done:
  ss_cutter_free(&cutter);
  return status;
}

starsolve_status ss_order_dissection(starsolve_context *context, const ss_graph *graph,
                                     int32_t *order) {
  if (graph->vertices == 0)
    return STARSOLVE_SUCCESS;
  request r = {.graph = graph, .whole = {.order = order}};
  const bool parallel = (int64_t)graph->vertices + graph->start[graph->vertices] > 2 * JOB_WORK;
  const starsolve_status status = ss_jobs_run(context, "ordering", parallel, run_root, &r);
  for (int32_t k = 0; k < 2; k++) {
    ss_free(r.whole.store[k].vertex);
    ss_free(r.whole.store[k].label);
    ss_free(r.whole.store[k].adjacent);
  }
  ss_free(r.whole.next_twin);
  return status;
}
