/* Edges, while a forest or its plans are being built. */
#ifndef SS_COMM_FOREST_LINKS_H
#define SS_COMM_FOREST_LINKS_H

#include "src/base/error.h"

/* For a leaf: its root's index, its place and its root's rank. None is negative. */
typedef struct ss_forest_edge {
  int32_t from, to, group;
} ss_forest_edge;

typedef enum ss_link_key { SS_BY_TARGET, SS_BY_GROUP } ss_link_key;

/* Stable, and in linear time. */
starsolve_status ss_links_sort(ss_forest_edge *links, int64_t count, ss_link_key key);

#endif
