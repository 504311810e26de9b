/* The graph of a symmetric pattern. */
#ifndef SS_MATRIX_GRAPH_H
#define SS_MATRIX_GRAPH_H

#include <stdint.h>

/* The neighbours of v are adjacent[start[v]] to adjacent[start[v+1] - 1], in increasing order.
 * Each edge appears at both ends; there are no loops and no duplicates. */
typedef struct ss_graph {
  int32_t vertices;
  int32_t *start;
  int32_t *adjacent;
} ss_graph;

#endif
