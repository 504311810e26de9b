/* The pattern of B + B^T, where B is A with its rows permuted. An edge that A does not store has
 * the position of the zero that follows A's values. Of a block triangular form, only the diagonal
 * blocks count. */
#include "codelets/front/prepare.h"
#include "src/base/memory.h"
#include "src/direct/symbolic/pattern.h"

#include <inttypes.h>

typedef struct {
  ss_pattern *pattern;
  const starsolve_matrix *matrix;
  const int32_t *row_of, *block_of, *tail;
  int32_t tail_count;
  atomic_int unpaired;
  int32_t *extra_start, *extra; /* each vertex's edges that its row lacks, in increasing order */
} builder;

static int32_t row_of(const builder *work, int32_t v) {
  return work->row_of ? work->row_of[v] : v;
}

static int32_t find(const builder *work, int32_t v, int32_t w) {
  return ss_csr_find(work->matrix->host.start, work->matrix->host.index, row_of(work, v), w);
}

static bool is_edge(const builder *work, int32_t v, int32_t w) {
  return v != w && (!work->block_of || work->block_of[v] == work->block_of[w]);
}

/* Counts the edges that each row stores. Leaves in the vertex's `diagonal` whether the transpose of
 * any is not stored. */
static void find_unpaired(void *argument, ss_range rows) {
  builder *work = argument;
  const int32_t *start = work->matrix->host.start, *index = work->matrix->host.index;
  int32_t unpaired = 0;
  for (int32_t v = rows.begin; v < rows.end; v++) {
    const int32_t before = unpaired, row = row_of(work, v);
    int32_t edges = 0;
    for (int32_t p = start[row]; p < start[row + 1]; p++)
      if (is_edge(work, v, index[p])) {
        edges++;
        unpaired += find(work, index[p], v) < 0;
      }
    work->pattern->graph.start[v + 1] = edges;
    work->pattern->diagonal[v] = unpaired > before;
  }
  work->unpaired += unpaired;
}

static void add_extra(const builder *work, int32_t from, int32_t to, bool stores) {
  const int32_t place = work->extra_start[from + 1 + !stores]++;
  if (stores)
    work->extra[place] = to;
}

static bool are_apart(const builder *work, int32_t v, int32_t w) {
  return v != w && find(work, v, w) < 0 && find(work, w, v) < 0;
}

/* Counts the extra edges, or stores them. Those from the tail's first vertex to its others make
 * the whole tail fill in. */
static void list_extras(const builder *work, const bool *in_tail, bool stores) {
  const int32_t *start = work->matrix->host.start, *index = work->matrix->host.index;
  const int32_t hub = work->tail_count > 0 ? work->tail[0] : -1;
  for (int32_t v = 0; v < work->pattern->graph.vertices; v++) {
    const int32_t row = row_of(work, v);
    for (int32_t p = start[row]; work->pattern->diagonal[v] && p < start[row + 1]; p++)
      if (is_edge(work, v, index[p]) && find(work, index[p], v) < 0)
        add_extra(work, index[p], v, stores);
    if (in_tail[v] && are_apart(work, hub, v))
      add_extra(work, hub, v, stores);
    for (int32_t k = 0; v == hub && k < work->tail_count; k++)
      if (are_apart(work, hub, work->tail[k]))
        add_extra(work, work->tail[k], hub, stores);
  }
}

static starsolve_status find_extras(builder *work) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t n = work->pattern->graph.vertices;
  const int64_t most = work->unpaired + 2 * (int64_t)work->tail_count;
  bool *in_tail = NULL;
  if (most + work->matrix->csr.shape.nnz > SS_MATRIX_LIMIT)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "the pattern of A + A^T has %" PRId64 " entries, but the limit is %d",
                    most + work->matrix->csr.shape.nnz, SS_MATRIX_LIMIT);
  SS_TRY(SS_NEW_ZEROED(work->extra_start, (int64_t)n + 2));
  SS_TRY(SS_NEW(work->extra, most));
  SS_TRY(SS_NEW_ZEROED(in_tail, n));
  for (int32_t k = 0; k < work->tail_count; k++)
    in_tail[work->tail[k]] = true;
  list_extras(work, in_tail, false);
  for (int32_t v = 0; v < n; v++)
    work->extra_start[v + 2] += work->extra_start[v + 1];
  list_extras(work, in_tail, true);
done:
  ss_free(in_tail);
  return status;
}

static void count_edges(void *argument, ss_range rows) {
  const builder *work = argument;
  for (int32_t v = rows.begin; v < rows.end; v++) {
    work->pattern->diagonal[v] = find(work, v, v);
    work->pattern->graph.start[v + 1] += work->extra_start[v + 1] - work->extra_start[v];
  }
}

static void merge_edges(void *argument, ss_range rows) {
  const builder *work = argument;
  const ss_pattern *pattern = work->pattern;
  const int32_t *start = work->matrix->host.start, *index = work->matrix->host.index;
  const int32_t zero = work->matrix->csr.shape.nnz;
  for (int32_t v = rows.begin; v < rows.end; v++) {
    const int32_t end = start[row_of(work, v) + 1], last = work->extra_start[v + 1];
    int32_t p = start[row_of(work, v)], e = work->extra_start[v];
    for (int32_t edge = pattern->graph.start[v]; edge < pattern->graph.start[v + 1]; edge++) {
      while (p < end && !is_edge(work, v, index[p]))
        p++;
      const bool is_stored = e == last || (p < end && index[p] < work->extra[e]);
      pattern->position[edge] = is_stored ? p : zero;
      const int32_t w = pattern->graph.adjacent[edge] = is_stored ? index[p++] : work->extra[e++];
      const int32_t mirror = pattern->mirror ? find(work, w, v) : 0;
      if (pattern->mirror)
        pattern->mirror[edge] = mirror < 0 ? zero : mirror;
    }
  }
}

starsolve_status ss_pattern_build_union(ss_jobs *jobs, const starsolve_matrix *matrix,
                                        const int32_t *rows, const int32_t *block_of,
                                        const int32_t *tail, int32_t count, ss_pattern *pattern) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const int32_t n = matrix->csr.shape.rows;
  builder work = {pattern, matrix, rows, block_of, tail, count, 0, NULL, NULL};
  *pattern = (ss_pattern){.matrix = matrix, .graph.vertices = n};
  if (ss_scalar_is_complex(matrix->scalar))
    pattern->conjugates = (uint32_t)ss_prepared_count(matrix->csr.shape.nnz);
  SS_TRY(SS_NEW(pattern->diagonal, n));
  SS_TRY(SS_NEW(pattern->graph.start, n + 1));
  ss_jobs_for_rows(jobs, "find_unpaired", n, find_unpaired, &work);
  SS_TRY(find_extras(&work));
  ss_jobs_for_rows(jobs, "count_edges", n, count_edges, &work);
  pattern->graph.start[0] = 0;
  for (int32_t v = 0; v < n; v++)
    pattern->graph.start[v + 1] += pattern->graph.start[v];
  SS_TRY(SS_NEW(pattern->graph.adjacent, pattern->graph.start[n]));
  SS_TRY(SS_NEW(pattern->position, pattern->graph.start[n]));
  if (rows)
    SS_TRY(SS_NEW(pattern->mirror, pattern->graph.start[n]));
  ss_jobs_for_rows(jobs, "merge_edges", n, merge_edges, &work);
done:
  ss_free(work.extra_start);
  ss_free(work.extra);
  return status;
}

starsolve_status ss_graph_without(const ss_graph *graph, const int32_t *vertices, int32_t count,
                                  ss_graph *rest) {
  bool *is_out = NULL;
  *rest = (ss_graph){.vertices = graph->vertices};
  SS_CHECK(SS_NEW(rest->start, graph->vertices + 1));
  SS_CHECK(SS_NEW(rest->adjacent, graph->start[graph->vertices]));
  SS_CHECK(SS_NEW_ZEROED(is_out, graph->vertices));
  for (int32_t k = 0; k < count; k++)
    is_out[vertices[k]] = true;
  rest->start[0] = 0;
  for (int32_t v = 0, next = 0; v < graph->vertices; rest->start[++v] = next)
    for (int32_t edge = graph->start[v]; edge < graph->start[v + 1] && !is_out[v]; edge++)
      if (!is_out[graph->adjacent[edge]])
        rest->adjacent[next++] = graph->adjacent[edge];
  ss_free(is_out);
  return STARSOLVE_SUCCESS;
}
