/* Graph compression (Ashcraft), which makes the root domain. Isolated and dense rows are left
 * out, and one weighted vertex stands for each set of indistinguishable rows, or twins: those
 * whose patterns are equal once the diagonal is counted. */
#include "src/order/dissection/domain.h"

#include <math.h>

enum { GRAIN = 40000 };

/* What `role` holds for a row that is no vertex. A twin of row r has TWIN - r. */
enum { ISOLATED = -1, DENSE = -2, TWIN = -3 };

/* What a chunk holds, and then what all chunks before it hold. */
typedef struct tally {
  int32_t vertices, edges, isolated, dense;
} tally;

typedef struct reduction {
  const ss_graph *graph;
  ss_dissection *whole;
  int32_t chunks, dense_degree, first_dense;
  uint32_t *hash;
  int32_t *role;
  tally tally[SS_MAX_CHUNKS];
  int32_t kept_edges[SS_MAX_CHUNKS];
} reduction;

static int32_t degree(const ss_graph *graph, int32_t v) {
  return graph->start[v + 1] - graph->start[v];
}

static uint32_t scramble(int32_t v) {
  const uint32_t bits = (uint32_t)v * UINT32_C(0x9e3779b1);
  return bits ^ (bits >> 15);
}

static starsolve_status hash_rows(void *argument, int32_t chunk) {
  const reduction *r = argument;
  const ss_graph *graph = r->graph;
  const int32_t last = ss_chunk_begin(graph->vertices, r->chunks, chunk + 1);
  for (int32_t v = ss_chunk_begin(graph->vertices, r->chunks, chunk); v < last; v++) {
    uint32_t sum = scramble(v);
    for (int32_t e = graph->start[v]; e < graph->start[v + 1]; e++)
      sum += scramble(graph->adjacent[e]);
    r->hash[v] = sum;
  }
  return STARSOLVE_SUCCESS;
}

/* For neighbours u and v: whether their sorted lists are equal but for each other. */
static bool are_twins(const ss_graph *graph, int32_t u, int32_t v) {
  const int32_t length = degree(graph, u);
  if (length != degree(graph, v))
    return false;
  const int32_t *of_u = graph->adjacent + graph->start[u];
  const int32_t *of_v = graph->adjacent + graph->start[v];
  for (int32_t i = 0, j = 0; i < length && j < length;) {
    if (of_u[i] == of_v[j]) {
      i++;
      j++;
    } else if (of_u[i] == v) {
      i++;
    } else if (of_v[j] == u) {
      j++;
    } else {
      return false;
    }
  }
  return true;
}

/* Returns 0 for a row that becomes a vertex: the first of its twins. */
static int32_t find_role(const reduction *r, int32_t v) {
  const ss_graph *graph = r->graph;
  if (degree(graph, v) > r->dense_degree)
    return DENSE;
  const int32_t end = graph->start[v + 1];
  int32_t e = graph->start[v];
  while (e < end && degree(graph, graph->adjacent[e]) > r->dense_degree)
    e++;
  if (e == end)
    return ISOLATED;
  for (; e < end && graph->adjacent[e] < v; e++) {
    const int32_t u = graph->adjacent[e];
    if (r->hash[u] == r->hash[v] && are_twins(graph, u, v))
      return TWIN - u;
  }
  return 0;
}

static starsolve_status classify_rows(void *argument, int32_t chunk) {
  reduction *r = argument;
  tally sum = {0};
  const int32_t last = ss_chunk_begin(r->graph->vertices, r->chunks, chunk + 1);
  for (int32_t v = ss_chunk_begin(r->graph->vertices, r->chunks, chunk); v < last; v++) {
    const int32_t role = r->role[v] = find_role(r, v);
    sum.vertices += role == 0;
    sum.edges += role == 0 ? degree(r->graph, v) : 0;
    sum.isolated += role == ISOLATED;
    sum.dense += role == DENSE;
  }
  r->tally[chunk] = sum;
  return STARSOLVE_SUCCESS;
}

static starsolve_status number_rows(void *argument, int32_t chunk) {
  const reduction *r = argument;
  tally next = r->tally[chunk];
  const int32_t last = ss_chunk_begin(r->graph->vertices, r->chunks, chunk + 1);
  for (int32_t v = ss_chunk_begin(r->graph->vertices, r->chunks, chunk); v < last; v++) {
    if (r->role[v] == 0)
      r->role[v] = next.vertices++;
    else if (r->role[v] == ISOLATED)
      r->whole->order[next.isolated++] = v;
    else if (r->role[v] == DENSE)
      r->whole->order[r->first_dense + next.dense++] = v;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status copy_rows(void *argument, int32_t chunk) {
  reduction *r = argument;
  const ss_graph *graph = r->graph;
  const ss_dissection_store store = r->whole->store[0];
  const int32_t *role = r->role;
  int32_t next = r->tally[chunk].edges;
  const int32_t last = ss_chunk_begin(graph->vertices, r->chunks, chunk + 1);
  for (int32_t v = ss_chunk_begin(graph->vertices, r->chunks, chunk); v < last; v++) {
    if (role[v] < 0)
      continue;
    const int32_t begin = next, end = graph->start[v + 1];
    int32_t weight = 1, last_twin = v;
    for (int32_t e = graph->start[v]; e < end; e++) {
      const int32_t u = graph->adjacent[e];
      store.adjacent[next] = role[u];
      next += role[u] >= 0;
      if (role[u] == TWIN - v) {
        r->whole->next_twin[last_twin] = u;
        last_twin = u;
        weight++;
      }
    }
    store.vertex[role[v]] = (ss_vertex){begin, next, next, weight};
    store.label[role[v]] = v;
  }
  r->kept_edges[chunk] = next - r->tally[chunk].edges;
  return STARSOLVE_SUCCESS;
}

static tally accumulate(reduction *r) {
  tally total = {0};
  for (int32_t chunk = 0; chunk < r->chunks; chunk++) {
    const tally own = r->tally[chunk];
    r->tally[chunk] = total;
    total.vertices += own.vertices;
    total.edges += own.edges;
    total.isolated += own.isolated;
    total.dense += own.dense;
  }
  return total;
}

static starsolve_status allocate_store(ss_dissection_store *store, int32_t vertices,
                                       int32_t edges) {
  SS_CHECK(SS_NEW(store->vertex, vertices));
  SS_CHECK(SS_NEW(store->label, vertices));
  return SS_NEW(store->adjacent, edges);
}

starsolve_status ss_dissection_create_root(ss_jobs *jobs, const ss_graph *graph,
                                           ss_dissection *whole, ss_dissection_node *root) {
  const int32_t rows = graph->vertices, edges = graph->start[rows];
  /* A row is dense only if it also stands out: a wide band has good separators. */
  const double dense_degree = SS_MAX(10 * sqrt(rows), 4.0 * edges / rows);
  reduction r = {.graph = graph,
                 .whole = whole,
                 .chunks = ss_chunk_count((int64_t)rows + edges, GRAIN),
                 .dense_degree = (int32_t)dense_degree};
  SS_CHECK(SS_NEW(whole->next_twin, rows));
  r.hash = (uint32_t *)whole->next_twin; /* the hashes are dead before the twins are linked */
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(SS_NEW(r.role, rows));
  SS_TRY(ss_chunks_run(jobs, "order_hash", r.chunks, hash_rows, &r));
  SS_TRY(ss_chunks_run(jobs, "order_classify", r.chunks, classify_rows, &r));
  const tally total = accumulate(&r);
  r.first_dense = rows - total.dense;
  SS_TRY(ss_chunks_run(jobs, "order_number", r.chunks, number_rows, &r));
  SS_TRY(allocate_store(&whole->store[0], total.vertices, total.edges));
  SS_TRY(ss_chunks_run(jobs, "order_reduce", r.chunks, copy_rows, &r));
  int32_t kept_edges = 0;
  for (int32_t chunk = 0; chunk < r.chunks; chunk++)
    kept_edges += r.kept_edges[chunk];
  SS_TRY(allocate_store(&whole->store[1], total.vertices, kept_edges));
  whole->vertices = total.vertices;
  *root = (ss_dissection_node){.whole = whole,
                               .graph = {.count = total.vertices,
                                         .weight = r.first_dense - total.isolated,
                                         .edges = kept_edges,
                                         .vertex = whole->store[0].vertex,
                                         .adjacent = whole->store[0].adjacent},
                               .first_row = total.isolated};
done:
  ss_free(r.role);
  return status;
}
