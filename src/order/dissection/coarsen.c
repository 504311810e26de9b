/* The coarsening phase of multilevel bisection: contracts small compact clusters of vertices, grown
 * along heavy edges. A cluster lies within one chunk of consecutive vertices,
 * so the chunks are clustered and contracted independently. */
#include "src/order/dissection/coarsen.h"

#include <string.h>

enum { GRAIN = 100000, BATCH = 64, FREE = -1, LAST = -1 };

/* How strongly a free vertex is tied to the cluster that is growing. */
typedef struct tie {
  int32_t cluster;
  int32_t edge_weight;
} tie;

typedef struct coarsening {
  const ss_subgraph *fine;
  ss_coarse_graph *coarse;
  uint64_t *random;
  int32_t size, max_weight, chunks;
  tie *tie;
  /* A chunk's clusters are numbered from its first vertex on, until all are counted. */
  int32_t *first_member, *next_member, *weight;
  int32_t first_cluster[SS_MAX_CHUNKS + 1], first_edge[SS_MAX_CHUNKS + 1], edges[SS_MAX_CHUNKS];
} coarsening;

static inline void join(const coarsening *c, int32_t v, int32_t cluster) {
  c->coarse->cluster[v] = cluster;
  c->next_member[v] = c->first_member[cluster];
  c->first_member[cluster] = v;
  c->weight[cluster] += c->fine->vertex[v].weight;
}

/* Ties the free neighbours of the new member v to its cluster, and returns the one that is tied
 * best for its weight, or FREE. */
static inline int32_t attract(const coarsening *c, int32_t v, int32_t cluster, int32_t first,
                              int32_t last) {
  const ss_subgraph *fine = c->fine;
  const int32_t *cluster_of = c->coarse->cluster;
  const int32_t capacity = c->max_weight - c->weight[cluster];
  const int32_t end = fine->vertex[v].end;
  /* A rating's bits, which order as it does, above the edge counted from the end. This and the
   * filter keep unpredictable branches out of the loops. */
  uint64_t best = 0;
  for (int32_t e = fine->vertex[v].begin; e < end;) {
    int32_t free_edge[BATCH], count = 0;
    for (const int32_t stop = e + SS_MIN(end - e, BATCH); e < stop; e++) {
      const int32_t u = fine->adjacent[e];
      free_edge[count] = e;
      count += cluster_of[(uint32_t)(u - first) < (uint32_t)(last - first) ? u : v] == FREE;
    }
    for (int32_t k = 0; k < count; k++) {
      /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): count rises by 0 or 1 */
      const int32_t edge = free_edge[k], u = fine->adjacent[edge], weight = fine->vertex[u].weight;
      const int32_t earlier = -(c->tie[u].cluster == cluster) & c->tie[u].edge_weight;
      const int32_t edge_weight = earlier + (fine->edge_weight ? fine->edge_weight[edge] : 1);
      c->tie[u] = (tie){cluster, edge_weight};
      const float rating = (float)edge_weight / (float)weight;
      uint32_t bits = 0;
      memcpy(&bits, &rating, sizeof bits);
      const uint64_t key = weight <= capacity ? (uint64_t)bits << 32 | (uint32_t)(end - edge) : 0;
      best = SS_MAX(best, key);
    }
  }
  return best ? fine->adjacent[end - (int32_t)(best & INT32_MAX)] : FREE;
}

/* The neighbouring cluster that a vertex without free neighbours had best join, or FREE. */
static int32_t find_neighbouring_cluster(const coarsening *c, int32_t v, int32_t first,
                                         int32_t last) {
  const ss_subgraph *fine = c->fine;
  const int32_t capacity = c->max_weight - fine->vertex[v].weight;
  int32_t best = FREE;
  float best_rating = 0;
  for (int32_t e = fine->vertex[v].begin; e < fine->vertex[v].end; e++) {
    const int32_t u = fine->adjacent[e];
    const int32_t host = u < first || u >= last ? FREE : c->coarse->cluster[u];
    if (host == FREE || c->weight[host] > capacity)
      continue;
    const float rating =
        (fine->edge_weight ? (float)fine->edge_weight[e] : 1) / (float)c->weight[host];
    if (rating > best_rating) {
      best_rating = rating;
      best = host;
    }
  }
  return best;
}

static starsolve_status grow_clusters(void *argument, int32_t chunk) {
  coarsening *c = argument;
  const ss_subgraph *fine = c->fine;
  const int32_t first = ss_chunk_begin(fine->count, c->chunks, chunk);
  const int32_t last = ss_chunk_begin(fine->count, c->chunks, chunk + 1);
  int32_t *cluster_of = c->coarse->cluster, next = first, edges = 0;
  for (int32_t v = first; v < last; v++) {
    cluster_of[v] = FREE;
    c->tie[v] = (tie){FREE, 0};
    edges += fine->vertex[v].end - fine->vertex[v].begin;
  }
  /* A few seeds at random shift all the clusters that are then packed in between. */
  const int32_t scattered = c->random ? (last - first) / 4 : 0;
  for (int32_t k = first - scattered; k < last; k++) {
    const int32_t seed = k < first ? first + ss_random_below(c->random, last - first) : k;
    if (cluster_of[seed] != FREE)
      continue;
    c->first_member[next] = LAST;
    c->weight[next] = 0;
    join(c, seed, next);
    int32_t v = attract(c, seed, next, first, last);
    const int32_t host = v == FREE ? find_neighbouring_cluster(c, seed, first, last) : FREE;
    if (host != FREE) {
      join(c, seed, host); /* and the new cluster is dropped */
      continue;
    }
    for (int32_t members = 2; v != FREE; members++) {
      join(c, v, next);
      v = members < c->size ? attract(c, v, next, first, last) : FREE;
    }
    next++;
  }
  c->first_cluster[chunk + 1] = next - first;
  c->first_edge[chunk + 1] = edges;
  return STARSOLVE_SUCCESS;
}

static starsolve_status renumber_clusters(void *argument, int32_t chunk) {
  const coarsening *c = argument;
  const int32_t first = ss_chunk_begin(c->fine->count, c->chunks, chunk);
  const int32_t last = ss_chunk_begin(c->fine->count, c->chunks, chunk + 1);
  const int32_t shift = first - c->first_cluster[chunk];
  for (int32_t v = first; shift > 0 && v < last; v++)
    c->coarse->cluster[v] -= shift;
  return STARSOLVE_SUCCESS;
}

static starsolve_status contract_clusters(void *argument, int32_t chunk) {
  coarsening *c = argument;
  const ss_subgraph fine = *c->fine, coarse = c->coarse->graph;
  const int32_t *restrict cluster_of = c->coarse->cluster;
  const int32_t shift = ss_chunk_begin(fine.count, c->chunks, chunk) - c->first_cluster[chunk];
  int32_t *restrict sum = NULL; /* of the edges to each cluster, zero between lists */
  SS_CHECK(SS_NEW_ZEROED(sum, coarse.count));
  int32_t next = c->first_edge[chunk];
  for (int32_t k = c->first_cluster[chunk]; k < c->first_cluster[chunk + 1]; k++) {
    const int32_t begin = next;
    sum[k] = 1; /* so that the cluster never lists itself */
    for (int32_t v = c->first_member[k + shift]; v != LAST; v = c->next_member[v]) {
      for (int32_t e = fine.vertex[v].begin, end = fine.vertex[v].end; e < end; e++) {
        const int32_t other = cluster_of[fine.adjacent[e]], before = sum[other];
        coarse.adjacent[next] = other;
        next += before == 0;
        sum[other] = before + (fine.edge_weight ? fine.edge_weight[e] : 1);
      }
    }
    sum[k] = 0;
    for (int32_t e = begin; e < next; e++) {
      coarse.edge_weight[e] = sum[coarse.adjacent[e]];
      sum[coarse.adjacent[e]] = 0;
    }
    coarse.vertex[k] = (ss_vertex){begin, next, next, c->weight[k + shift]};
  }
  c->edges[chunk] = next - c->first_edge[chunk];
  ss_free(sum);
  return STARSOLVE_SUCCESS;
}

/* Sets `*shrinks` to whether there are few enough clusters for a level to pay. */
static starsolve_status find_clusters(ss_jobs *jobs, coarsening *c, bool *shrinks) {
  SS_CHECK(ss_chunks_run(jobs, "order_cluster", c->chunks, grow_clusters, c));
  for (int32_t chunk = 0; chunk < c->chunks; chunk++) {
    c->first_cluster[chunk + 1] += c->first_cluster[chunk];
    c->first_edge[chunk + 1] += c->first_edge[chunk];
  }
  *shrinks = c->first_cluster[c->chunks] <= (c->chunks > 1 ? 0.6 : 0.8) * c->fine->count;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_coarsen(ss_jobs *jobs, const ss_subgraph *fine, int32_t size, uint64_t *random,
                            ss_coarse_graph *coarse) {
  const int64_t count = fine->count;
  /* A cluster far heavier than the rest, as around a hub, would leave no balanced cut. */
  const int64_t usual_weight = size * (int64_t)fine->weight / count;
  coarsening c = {.fine = fine,
                  .coarse = coarse,
                  .size = size,
                  .max_weight = (int32_t)SS_MIN(3 * usual_weight, fine->weight / 16),
                  .chunks = jobs && !random ? ss_chunk_count(count + fine->edges, GRAIN) : 1};
  c.random = random;
  *coarse = (ss_coarse_graph){0};
  bool shrinks = false;
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(coarse->cluster, count));
  SS_TRY(SS_NEW(c.tie, count));
  SS_TRY(SS_NEW(c.first_member, 3 * count));
  c.next_member = c.first_member + count;
  c.weight = c.next_member + count;
  SS_TRY(find_clusters(jobs, &c, &shrinks));
  if (!shrinks && c.chunks > 1) { /* most edges join different chunks */
    c.chunks = 1;
    SS_TRY(find_clusters(jobs, &c, &shrinks));
  }
  if (!shrinks)
    goto done;
  ss_subgraph *graph = &coarse->graph;
  graph->count = c.first_cluster[c.chunks];
  graph->weight = fine->weight;
  SS_TRY(SS_NEW(graph->vertex, graph->count));
  SS_TRY(SS_NEW(graph->adjacent, c.first_edge[c.chunks]));
  SS_TRY(SS_NEW(graph->edge_weight, c.first_edge[c.chunks]));
  SS_TRY(ss_chunks_run(jobs, "order_renumber", c.chunks, renumber_clusters, &c));
  SS_TRY(ss_chunks_run(jobs, "order_contract", c.chunks, contract_clusters, &c));
  for (int32_t chunk = 0; chunk < c.chunks; chunk++)
    graph->edges += c.edges[chunk];
done:
  if (status != STARSOLVE_SUCCESS || !shrinks)
    ss_coarse_graph_free(coarse);
  ss_free(c.tie);
  ss_free(c.first_member);
  return status;
}

void ss_coarse_graph_free(ss_coarse_graph *coarse) {
  ss_free(coarse->cluster);
  ss_free(coarse->graph.vertex);
  ss_free(coarse->graph.adjacent);
  ss_free(coarse->graph.edge_weight);
  *coarse = (ss_coarse_graph){0};
}
