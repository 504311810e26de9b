#include "src/direct/pattern.h"

#include "src/runtime/memory.h"

/* The rows are shared out in runs of this many. */
enum { RUN = 8192 };

typedef struct {
  ss_pattern *pattern;
  atomic_bool incomplete; /* some entry has no mirror image */
} builder;

static bool has_mirror(const starsolve_matrix *matrix, int32_t row, int32_t column) {
  return ss_csr_find(matrix->row_start, matrix->column_index, column, row) >= 0;
}

static starsolve_status count_edges(void *argument, int32_t run) {
  builder *work = argument;
  ss_pattern *pattern = work->pattern;
  const starsolve_matrix *matrix = pattern->matrix;
  const int32_t *start = matrix->row_start, *index = matrix->column_index;
  const bool known_symmetric = matrix->layout & (STARSOLVE_LOWER | STARSOLVE_UPPER);
  const int32_t first = run * RUN, end = first + SS_MIN(RUN, pattern->graph.vertices - first);
  for (int32_t v = first; v < end; v++) {
    int32_t missing = 0;
    for (int32_t p = start[v]; p < start[v + 1] && !known_symmetric; p++)
      missing += !has_mirror(matrix, v, index[p]);
    if (missing > 0)
      work->incomplete = true;
    pattern->diagonal[v] = ss_csr_find(start, index, v, v);
    pattern->graph.start[v + 1] = start[v + 1] - start[v] - (pattern->diagonal[v] >= 0) - missing;
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status copy_edges(void *argument, int32_t run) {
  const ss_pattern *pattern = ((const builder *)argument)->pattern;
  const int32_t *start = pattern->matrix->row_start, *index = pattern->matrix->column_index;
  const int32_t first = run * RUN, end = first + SS_MIN(RUN, pattern->graph.vertices - first);
  for (int32_t v = first, edge = pattern->graph.start[first]; v < end; v++)
    for (int32_t p = start[v]; p < start[v + 1]; p++) {
      if (index[p] == v || (pattern->position && !has_mirror(pattern->matrix, v, index[p])))
        continue;
      if (pattern->position)
        pattern->position[edge] = p;
      pattern->graph.adjacent[edge++] = index[p];
    }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_pattern_build(ss_jobs *jobs, const starsolve_matrix *matrix,
                                  ss_pattern *pattern) {
  const int32_t n = matrix->csr.shape.rows, runs = n / RUN + (n % RUN != 0);
  builder work = {pattern, false};
  *pattern = (ss_pattern){.matrix = matrix, .graph.vertices = n};
  SS_CHECK(SS_NEW(pattern->diagonal, n));
  SS_CHECK(SS_NEW(pattern->graph.start, n + 1));
  SS_CHECK(ss_jobs_for(jobs, "count_edges", runs, count_edges, &work));
  pattern->graph.start[0] = 0;
  for (int32_t v = 0; v < n; v++)
    pattern->graph.start[v + 1] += pattern->graph.start[v];
  SS_CHECK(SS_NEW(pattern->graph.adjacent, pattern->graph.start[n]));
  if (work.incomplete)
    SS_CHECK(SS_NEW(pattern->position, pattern->graph.start[n]));
  return ss_jobs_for(jobs, "copy_edges", runs, copy_edges, &work);
}

void ss_pattern_free(ss_pattern *pattern) {
  ss_free(pattern->graph.start);
  ss_free(pattern->graph.adjacent);
  ss_free(pattern->diagonal);
  ss_free(pattern->position);
  *pattern = (ss_pattern){0};
}
