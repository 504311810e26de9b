/* Edges, while a forest or its plans are being built. */
#ifndef SS_COMM_FOREST_EDGES_H
#define SS_COMM_FOREST_EDGES_H

#include "src/base/error.h"

/* For a leaf: its root's index, its place and its root's rank. None is negative. */
typedef struct ss_forest_edge {
  int32_t from, to, group;
} ss_forest_edge;

typedef enum ss_edge_key { SS_BY_TARGET, SS_BY_GROUP } ss_edge_key;

/* Stable, and in linear time. */
starsolve_status ss_forest_sort_edges(ss_forest_edge *edges, int64_t count, ss_edge_key key);

#endif
