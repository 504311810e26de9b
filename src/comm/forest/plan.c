/* Groups a star forest's edges by neighbouring rank and by block, into index lists for packing,
 * unpacking and local moves. */
#include "src/comm/forest/plan.h"

#include "src/base/memory.h"

#include <string.h>

/* An end that is one run needs no list. */
static starsolve_status fill_route(ss_pool *pool, const ss_forest_edge *edges, int64_t count,
                                   ss_forest_route *route) {
  ss_edges ends = {count, {edges[0].from, false}, {edges[0].to, false}, false};
  for (int64_t q = 1; q < count; q++) {
    ends.from.listed |= edges[q].from != edges[0].from + q;
    ends.to.listed |= edges[q].to != edges[0].to + q;
    ends.repeats |= edges[q].to == edges[q - 1].to;
  }
  if (ends.from.listed)
    ends.from.first = 0;
  if (ends.to.listed)
    ends.to.first = ends.from.listed ? count : 0;
  route->edges = ends;
  const int64_t entries = count * (ends.from.listed + ends.to.listed);
  if (entries == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_NEW(route->list, entries));
  for (int64_t q = 0; q < count && ends.from.listed; q++)
    route->list[q] = edges[q].from;
  for (int64_t q = 0; q < count && ends.to.listed; q++)
    route->list[ends.to.first + q] = edges[q].to;
  route->slab = ss_slab_create(pool, entries * (int64_t)sizeof(int32_t), route->list);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_routes_create(ss_pool *pool, ss_forest_edge *edges, int64_t count,
                                  const ss_cut *from, const ss_cut *to, ss_routes *routes) {
  SS_CHECK(SS_NEW(routes->routes, SS_MIN(count, (int64_t)from->blocks * to->blocks)));
  for (ss_forest_edge *edge = edges; edge < edges + count; edge++) {
    const int32_t source = ss_cut_block(from, edge->from), target = ss_cut_block(to, edge->to);
    *edge =
        (ss_forest_edge){(int32_t)(edge->from - from->start[source]),
                         (int32_t)(edge->to - to->start[target]), target * from->blocks + source};
  }
  SS_CHECK(ss_forest_sort_edges(edges, count, SS_BY_TARGET));
  SS_CHECK(ss_forest_sort_edges(edges, count, SS_BY_GROUP));
  for (int64_t begin = 0, end = 0; begin < count; begin = end) {
    const int32_t group = edges[begin].group;
    while (end < count && edges[end].group == group)
      end++;
    ss_forest_route *route = &routes->routes[routes->count++];
    *route = (ss_forest_route){.source = group % from->blocks, .target = group / from->blocks};
    SS_CHECK(fill_route(pool, edges + begin, end - begin, route));
  }
  return STARSOLVE_SUCCESS;
}

void ss_routes_free(ss_routes *routes) {
  for (int32_t r = 0; r < routes->count; r++) {
    ss_slab_destroy(routes->routes[r].slab);
    ss_free(routes->routes[r].list);
  }
  ss_free(routes->routes);
  *routes = (ss_routes){0, NULL};
}

static ss_peer describe_peer(const ss_forest_side *side, const ss_cut *cut, int32_t rank) {
  const int32_t *index = side->index + side->start[rank], block = ss_cut_block(cut, index[0]);
  const int64_t count = side->start[rank + 1] - side->start[rank];
  bool is_run = index[0] + count <= cut->start[block + 1];
  for (int64_t q = 1; q < count && is_run; q++)
    is_run = index[q] == index[0] + q;
  return (ss_peer){rank, count, 0, 0, is_run ? block : -1, index[0] - cut->start[block]};
}

static starsolve_status find_peers(const ss_forest_graph *graph, const ss_forest_side *side,
                                   ss_side_plan *own) {
  const starsolve_context *context = graph->context;
  int64_t capacity = 0;
  for (int32_t rank = 0; rank < context->ranks; rank++) {
    if (rank == context->rank || side->start[rank] == side->start[rank + 1])
      continue;
    SS_CHECK(SS_GROW(own->peers, capacity, own->peer_count + 1));
    ss_peer *peer = &own->peers[own->peer_count++];
    *peer = describe_peer(side, &own->cut, rank);
    peer->received_at = own->shared;
    own->shared += peer->count;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status count_written(const ss_forest_graph *graph, int32_t which,
                                      ss_side_plan *own) {
  const ss_forest_side *side = &graph->sides[which];
  uint64_t *seen = NULL;
  SS_CHECK(SS_NEW_ZEROED(seen, side->size / 64 + 1));
  own->receives_in_place = own->peer_count > 0;
  for (int32_t p = 0; p < own->peer_count; p++)
    own->receives_in_place &= own->peers[p].block >= 0;
  for (int64_t q = 0; q < ss_graph_edges(graph, which); q++) {
    const int32_t row = side->index[q];
    const bool is_new = !(seen[row / 64] >> row % 64 & 1);
    seen[row / 64] |= UINT64_C(1) << row % 64;
    own->written[ss_cut_block(&own->cut, row)] += is_new;
    own->receives_in_place &= is_new;
  }
  ss_free(seen);
  return STARSOLVE_SUCCESS;
}

static starsolve_status plan_side(ss_forest_plan *plan, int32_t which, ss_forest_edge *edges) {
  const ss_forest_graph *graph = plan->graph;
  const ss_forest_side *side = &graph->sides[which], *other = &graph->sides[!which];
  ss_side_plan *own = &plan->sides[which];
  ss_pool *pool = graph->context->pool;
  SS_CHECK(find_peers(graph, side, own));
  SS_CHECK(count_written(graph, which, own));
  const ss_cut buffer = ss_cut_evenly(own->shared, 1);

  int32_t count = 0;
  for (int32_t p = 0; p < own->peer_count; p++) {
    ss_peer *peer = &own->peers[p];
    peer->packed_at = count;
    for (int64_t q = 0; q < peer->count && !(plan->sends_in_place && peer->block >= 0); q++) {
      edges[count] = (ss_forest_edge){side->index[side->start[peer->rank] + q], count, 0};
      count++;
    }
  }
  SS_CHECK(ss_routes_create(pool, edges, count, &own->cut, &buffer, &own->pack));

  count = 0;
  for (int32_t p = 0; p < own->peer_count; p++)
    for (int64_t q = 0; q < own->peers[p].count; q++, count++)
      edges[count] = (ss_forest_edge){count, side->index[side->start[own->peers[p].rank] + q], 0};
  SS_CHECK(ss_routes_create(pool, edges, count, &buffer, &own->cut, &own->unpack));

  const int32_t rank = graph->context->rank;
  count = (int32_t)(side->start[rank + 1] - side->start[rank]);
  for (int32_t q = 0; q < count; q++)
    edges[q] = (ss_forest_edge){other->index[other->start[rank] + q],
                                side->index[side->start[rank] + q], 0};
  return ss_routes_create(pool, edges, count, &plan->sides[!which].cut, &own->cut, &own->local);
}

static void destroy(ss_forest_plan *plan) {
  for (int32_t which = 0; plan && which < 2; which++) {
    ss_side_plan *own = &plan->sides[which];
    ss_routes_free(&own->pack);
    ss_routes_free(&own->unpack);
    ss_routes_free(&own->local);
    ss_free(own->peers);
  }
  ss_free(plan);
}

static starsolve_status create(ss_forest_graph *graph, const ss_cut cuts[2], bool sends_in_place,
                               ss_forest_plan **plan) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_forest_plan *made = NULL;
  ss_forest_edge *edges = NULL;
  SS_TRY(SS_NEW(made, 1));
  *made = (ss_forest_plan){
      graph->plans, graph, 0, sends_in_place, {{.cut = cuts[0]}, {.cut = cuts[1]}}};
  SS_TRY(SS_NEW(edges, SS_MAX(ss_graph_edges(graph, SS_ROOTS), ss_graph_edges(graph, SS_LEAVES))));
  for (int32_t which = 0; which < 2; which++)
    SS_TRY(plan_side(made, which, edges));
  graph->references++;
  *plan = graph->plans = made;
done:
  ss_free(edges);
  if (status)
    destroy(made);
  return status;
}

static bool are_equal(const ss_cut *a, const ss_cut *b) {
  return a->blocks == b->blocks &&
         memcmp(a->start, b->start, (size_t)(a->blocks + 1) * sizeof *a->start) == 0;
}

starsolve_status ss_plan_take(ss_forest_graph *graph, const ss_cut cuts[2], bool sends_in_place,
                              ss_forest_plan **plan) {
  pthread_mutex_lock(&graph->mutex);
  ss_forest_plan *found = graph->plans;
  while (found &&
         !(found->sends_in_place == sends_in_place && are_equal(&found->sides[0].cut, &cuts[0]) &&
           are_equal(&found->sides[1].cut, &cuts[1])))
    found = found->next;
  const starsolve_status status =
      found ? STARSOLVE_SUCCESS : create(graph, cuts, sends_in_place, &found);
  if (found)
    found->references++;
  pthread_mutex_unlock(&graph->mutex);
  *plan = found;
  return status;
}

void ss_plan_release(ss_forest_plan *plan) {
  if (!plan)
    return;
  ss_forest_graph *graph = plan->graph;
  pthread_mutex_lock(&graph->mutex);
  const bool is_last = --plan->references == 0;
  ss_forest_plan **link = &graph->plans;
  while (*link != plan)
    link = &(*link)->next;
  if (is_last)
    *link = plan->next;
  pthread_mutex_unlock(&graph->mutex);
  if (!is_last)
    return;
  destroy(plan);
  ss_graph_release(graph);
}
