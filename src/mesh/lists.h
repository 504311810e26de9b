/* A caller's lists of nodes, one for each cell or member, as the rows of a CSR matrix are given. */
#ifndef SS_MESH_LISTS_H
#define SS_MESH_LISTS_H

#include "src/base/error.h"

typedef struct ss_node_lists {
  const char *noun, *start_name, *nodes_name; /* for messages */
  int64_t count;
  const void *start, *nodes;
  uint32_t flags;
} ss_node_lists;

/* Copies the lengths, and all the nodes, counted from 0. Refuses nodes that are not below `bound`,
 * and lists longer than `longest`. The caller frees both arrays, also after a failure. */
starsolve_status ss_node_lists_copy(const ss_node_lists *given, int32_t longest, int64_t bound,
                                    int32_t **lengths, int64_t **nodes, int64_t *total);

#endif
