/* What an ordering does to a graph: the elimination tree and the column counts of L. */
#ifndef SS_DIRECT_SYMBOLIC_ELIMINATION_H
#define SS_DIRECT_SYMBOLIC_ELIMINATION_H

#include "src/direct/symbolic/row_schedule.h"
#include "src/matrix/graph.h"

/* Columns are numbered in a postorder of the tree, which has the same fill as the given order. */
typedef struct ss_elimination {
  int32_t n;
  int32_t *vertex;      /* of each column */
  int32_t *parent;      /* -1 for a root */
  int32_t *count;       /* of L's entries in the column, with the diagonal */
  int32_t *edges_below; /* of the graph's edges in the column, under the diagonal */
  double nnz, flops;
  int32_t height; /* the columns on the longest path to a root */
  int32_t *order; /* as given; `schedule` is for its rows */
  ss_row_schedule schedule;
} ss_elimination;

/* order[k] is the vertex to eliminate k-th. After a failure, free the result all the same. */
starsolve_status ss_elimination_build(ss_jobs *jobs, const ss_graph *graph, const int32_t *order,
                                      ss_elimination *elimination);
void ss_elimination_free(ss_elimination *elimination);

#endif
