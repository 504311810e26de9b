/* The adjacency graph of a matrix with symmetric values, and the position of each edge's value.
 * An entry whose transpose is not stored is left out. */
#include "src/direct/symbolic/pattern.h"

#include "src/base/memory.h"

typedef struct {
  ss_pattern *pattern;
  atomic_int unpaired; /* entries off the diagonal whose transpose is not stored */
} builder;

static bool has_mirror(const starsolve_matrix *matrix, int32_t row, int32_t column) {
  return ss_csr_find(matrix->host.start, matrix->host.index, column, row) >= 0;
}

/* A pair is found from its entry below the diagonal. */
static void count_unpaired(void *argument, ss_range rows) {
  builder *work = argument;
  const starsolve_matrix *matrix = work->pattern->matrix;
  const int32_t *start = matrix->host.start, *index = matrix->host.index;
  int32_t unpaired = start[rows.end] - start[rows.begin];
  for (int32_t v = rows.begin; v < rows.end; v++)
    for (int32_t p = start[v]; p < start[v + 1] && index[p] <= v; p++)
      unpaired -= index[p] == v ? 1 : 2 * has_mirror(matrix, v, index[p]);
  work->unpaired += unpaired;
}

static void count_edges(void *argument, ss_range rows) {
  const builder *work = argument;
  ss_pattern *pattern = work->pattern;
  const int32_t *start = pattern->matrix->host.start, *index = pattern->matrix->host.index;
  const bool complete = work->unpaired == 0;
  for (int32_t v = rows.begin; v < rows.end; v++) {
    int32_t missing = 0;
    for (int32_t p = start[v]; !complete && p < start[v + 1]; p++)
      missing += !has_mirror(pattern->matrix, v, index[p]);
    pattern->diagonal[v] = ss_csr_find(start, index, v, v);
    pattern->graph.start[v + 1] = start[v + 1] - start[v] - (pattern->diagonal[v] >= 0) - missing;
  }
}

static void copy_edges(void *argument, ss_range rows) {
  const ss_pattern *pattern = ((const builder *)argument)->pattern;
  const int32_t *start = pattern->matrix->host.start, *index = pattern->matrix->host.index;
  for (int32_t v = rows.begin, edge = pattern->graph.start[v]; v < rows.end; v++)
    for (int32_t p = start[v]; p < start[v + 1]; p++) {
      if (index[p] == v || (pattern->position && !has_mirror(pattern->matrix, v, index[p])))
        continue;
      if (pattern->position)
        pattern->position[edge] = p;
      pattern->graph.adjacent[edge++] = index[p];
    }
}

starsolve_status ss_pattern_build(ss_jobs *jobs, const starsolve_matrix *matrix,
                                  ss_pattern *pattern) {
  const int32_t n = matrix->csr.shape.rows;
  builder work = {pattern, 0};
  *pattern = (ss_pattern){.matrix = matrix, .graph.vertices = n};
  SS_CHECK(SS_NEW(pattern->diagonal, n));
  SS_CHECK(SS_NEW(pattern->graph.start, n + 1));
  if (!ss_flags_is_triangle(matrix->flags))
    ss_jobs_for_rows(jobs, "count_unpaired", n, count_unpaired, &work);
  ss_jobs_for_rows(jobs, "count_edges", n, count_edges, &work);
  pattern->graph.start[0] = 0;
  for (int32_t v = 0; v < n; v++)
    pattern->graph.start[v + 1] += pattern->graph.start[v];
  SS_CHECK(SS_NEW(pattern->graph.adjacent, pattern->graph.start[n]));
  if (work.unpaired > 0)
    SS_CHECK(SS_NEW(pattern->position, pattern->graph.start[n]));
  ss_jobs_for_rows(jobs, "copy_edges", n, copy_edges, &work);
  return STARSOLVE_SUCCESS;
}

void ss_pattern_free(ss_pattern *pattern) {
  ss_free(pattern->graph.start);
  ss_free(pattern->graph.adjacent);
  ss_free(pattern->diagonal);
  ss_free(pattern->position);
  ss_free(pattern->mirror);
  *pattern = (ss_pattern){0};
}
