/* The symmetric pattern that a factorization works on. */
#ifndef SS_DIRECT_SYMBOLIC_PATTERN_H
#define SS_DIRECT_SYMBOLIC_PATTERN_H

#include "src/matrix/graph.h"
#include "src/matrix/matrix.h"
#include "src/task/jobs.h"

/* The entries of A off the diagonal whose transpose is stored too. Any other is zero in a
 * symmetric matrix, so it is left out. */
typedef struct ss_pattern {
  const starsolve_matrix *matrix;
  ss_graph graph;
  int32_t *diagonal; /* the position of A(v, v) among A's values, or -1 */
  int32_t *position; /* of each edge's value; NULL when nothing was left out */
  /* For SS_LU alone: for each edge (v, w), the position of conj(B(w, v)). */
  int32_t *mirror;
  uint32_t conjugates; /* what to add to those positions, and to the diagonal's */
} ss_pattern;

starsolve_status ss_pattern_build(ss_jobs *jobs, const starsolve_matrix *matrix,
                                  ss_pattern *pattern);
/* pattern_union.c: for a pivoted form, the pattern of B + B^T, where row v of B is rows[v] of A.
 * Without `rows`, B is A, and there is one side. If the `count` vertices of `tail` come last, in
 * that order, they fill in completely. With `block_of`, entries between two blocks are left out. */
starsolve_status ss_pattern_build_union(ss_jobs *jobs, const starsolve_matrix *matrix,
                                        const int32_t *rows, const int32_t *block_of,
                                        const int32_t *tail, int32_t count, ss_pattern *pattern);
/* The graph without the edges of some vertices. After a failure, free its arrays all the same. */
starsolve_status ss_graph_without(const ss_graph *graph, const int32_t *vertices, int32_t count,
                                  ss_graph *rest);

void ss_pattern_free(ss_pattern *pattern);

/* The position among A's values of edge `edge`, which starts at vertex v. */
static inline int32_t ss_pattern_position(const ss_pattern *pattern, int32_t v, int32_t edge) {
  if (pattern->position)
    return pattern->position[edge];
  return pattern->matrix->host.start[v] + edge - pattern->graph.start[v] +
         (pattern->diagonal[v] >= 0 && pattern->graph.adjacent[edge] > v);
}

#endif
