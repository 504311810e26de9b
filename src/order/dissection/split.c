/* Copies the two sides of a domain into the other store, and orders its separator. */
#include "src/order/dissection/domain.h"

enum { GRAIN = 40000 };

/* What a chunk has on one side, and then where that goes. */
typedef struct extent {
  int32_t vertices, edges, rows;
} extent;

typedef struct splitting {
  const ss_dissection_node *domain;
  const uint8_t *side;
  const int32_t *visit;
  int32_t *target; /* a vertex's place in the domain's range: left, then right, then separator */
  int32_t chunks;
  extent first[3];
  extent share[SS_MAX_CHUNKS][3];
} splitting;

static starsolve_status count_sides(void *argument, int32_t chunk) {
  splitting *s = argument;
  const ss_subgraph *graph = &s->domain->graph;
  extent sum[3] = {{0}};
  const int32_t last = ss_chunk_begin(graph->count, s->chunks, chunk + 1);
  for (int32_t k = ss_chunk_begin(graph->count, s->chunks, chunk); k < last; k++) {
    const int32_t v = s->visit ? s->visit[k] : k;
    extent *own = &sum[s->side[v]];
    s->target[v] = own->vertices++;
    own->edges += graph->vertex[v].halo_end - graph->vertex[v].begin;
    own->rows += graph->vertex[v].weight;
  }
  for (int32_t side = 0; side < 3; side++)
    s->share[chunk][side] = sum[side];
  return STARSOLVE_SUCCESS;
}

static starsolve_status place_vertices(void *argument, int32_t chunk) {
  const splitting *s = argument;
  const int32_t count = s->domain->graph.count, last = ss_chunk_begin(count, s->chunks, chunk + 1);
  for (int32_t k = ss_chunk_begin(count, s->chunks, chunk); k < last; k++) {
    const int32_t v = s->visit ? s->visit[k] : k;
    s->target[v] += s->share[chunk][s->side[v]].vertices;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status copy_lists(void *argument, int32_t chunk) {
  const splitting *s = argument;
  const ss_dissection_node *domain = s->domain;
  const ss_subgraph graph = domain->graph;
  const ss_dissection_store to = domain->whole->store[1 - domain->store];
  const int32_t *label = domain->whole->store[domain->store].label + domain->first_vertex;
  const int32_t *target = s->target, *visit = s->visit;
  const int32_t first_vertex = domain->first_vertex, separator = s->first[SS_SEPARATOR].vertices;
  int32_t next_edge[2] = {domain->first_edge + s->share[chunk][SS_LEFT].edges,
                          domain->first_edge + s->share[chunk][SS_RIGHT].edges};
  int32_t next_row = domain->first_row + s->share[chunk][SS_SEPARATOR].rows;
  const int32_t last = ss_chunk_begin(graph.count, s->chunks, chunk + 1);
  for (int32_t k = ss_chunk_begin(graph.count, s->chunks, chunk); k < last; k++) {
    if (visit && k + 16 < last) {
      __builtin_prefetch(&graph.vertex[visit[k + 16]]);
      __builtin_prefetch(&graph.adjacent[graph.vertex[visit[k + 8]].begin]);
    }
    const int32_t v = visit ? visit[k] : k, side = s->side[v];
    if (side == SS_SEPARATOR) {
      next_row = ss_dissection_emit(domain, v, next_row);
      continue;
    }
    const ss_vertex old = graph.vertex[v];
    const int32_t base = s->first[side].vertices, begin = next_edge[side];
    const int32_t halo_end = next_edge[side] = begin + (old.halo_end - old.begin);
    int32_t end = begin, halo = halo_end;
    for (int32_t e = old.end; e < old.halo_end; e++)
      to.adjacent[--halo] = graph.adjacent[e];
    for (int32_t e = old.begin; e < old.end; e++) {
      const int32_t place = target[graph.adjacent[e]];
      /* Both ends of the gap are written, and one is kept: there is no branch to mispredict. */
      const bool inside = place < separator;
      to.adjacent[inside ? end : halo - 1] = inside ? place - base : first_vertex + place;
      end += inside;
      halo -= !inside;
    }
    to.vertex[first_vertex + target[v]] = (ss_vertex){begin, end, halo_end, old.weight};
    to.label[first_vertex + target[v]] = label[v];
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_dissection_split(ss_jobs *jobs, const ss_dissection_node *domain,
                                     const uint8_t *side, const int32_t *visit, int32_t *target,
                                     ss_dissection_node child[2]) {
  splitting s;
  s.domain = domain;
  s.side = side;
  s.visit = visit;
  s.target = target;
  s.chunks = ss_chunk_count((int64_t)domain->graph.count + domain->graph.edges, GRAIN);
  SS_CHECK(ss_chunks_run(jobs, "order_count", s.chunks, count_sides, &s));
  extent total = {0};
  for (int32_t part = 0; part < 3; part++) {
    s.first[part] = total;
    for (int32_t chunk = 0; chunk < s.chunks; chunk++) {
      const extent own = s.share[chunk][part];
      s.share[chunk][part] = total;
      total.vertices += own.vertices;
      total.edges += own.edges;
      total.rows += own.rows;
    }
  }
  SS_CHECK(ss_chunks_run(jobs, "order_place", s.chunks, place_vertices, &s));
  SS_CHECK(ss_chunks_run(jobs, "order_split", s.chunks, copy_lists, &s));
  const ss_dissection_store *to = &domain->whole->store[1 - domain->store];
  for (int32_t part = 0; part < 2; part++) {
    const extent first = s.first[part], next = s.first[part + 1];
    child[part] =
        (ss_dissection_node){.whole = domain->whole,
                             .graph = {.count = next.vertices - first.vertices,
                                       .weight = next.rows - first.rows,
                                       .edges = next.edges - first.edges,
                                       .vertex = to->vertex + domain->first_vertex + first.vertices,
                                       .adjacent = to->adjacent},
                             .store = 1 - domain->store,
                             .first_vertex = domain->first_vertex + first.vertices,
                             .first_edge = domain->first_edge + first.edges,
                             .first_row = domain->first_row + first.rows};
  }
  return STARSOLVE_SUCCESS;
}
