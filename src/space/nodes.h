/* The nodes of one degree. Those inside an entity are consecutive, and follow the entities' order,
 * so a rank's own come first and then its ghosts. */
#ifndef SS_SPACE_NODES_H
#define SS_SPACE_NODES_H

#include "src/space/topology.h"

#include <starsolve/operator.h>

typedef struct ss_nodes {
  const ss_topology *topology;
  int32_t degree;
  int32_t *start;                 /* of each entity's nodes, and their end */
  int32_t sizes[SS_MOST_SHAPES];  /* the nodes of a cell */
  int32_t *cells[SS_MOST_SHAPES]; /* [cell][node] */
  ss_ghosts ghosts;
} ss_nodes;

/* Collective. It starts from zeros, and is to be freed also after a failure. */
starsolve_status ss_nodes_create(const ss_topology *topology, int32_t degree, ss_nodes *nodes);
void ss_nodes_free(ss_nodes *nodes);

static inline const int32_t *ss_nodes_cell(const ss_nodes *nodes, int32_t list, int32_t cell) {
  return nodes->cells[list] + (int64_t)cell * nodes->sizes[list];
}

/* The restriction of a list's cells. Collective. */
starsolve_status ss_nodes_restriction(const ss_nodes *nodes, int32_t list, int32_t components,
                                      starsolve_restriction **restriction);

typedef starsolve_status (*ss_node_visitor)(void *argument, int32_t entity, int32_t node,
                                            const double x[3]);

/* positions.c: calls `visit`, on all cores, once for each own node. If `wanted` is not NULL, it
 * leaves out the entities that have 0 there. Not collective. */
starsolve_status ss_nodes_visit(const ss_nodes *nodes, const uint8_t *wanted, ss_node_visitor visit,
                                void *argument);

/* Three for each own node. Not collective. */
starsolve_status ss_nodes_coordinates(const ss_nodes *nodes, double *coordinates);

#endif
