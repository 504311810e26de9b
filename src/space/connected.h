/* The connected components of a mesh, labelled alike on all ranks. */
#ifndef SS_SPACE_CONNECTED_H
#define SS_SPACE_CONNECTED_H

#include "src/space/topology.h"

typedef struct ss_connected_components {
  int32_t count;                  /* the numbers are below it, and may have gaps */
  int32_t *cells[SS_MOST_SHAPES]; /* each cell's label; all are in the allocation of the first */
} ss_connected_components;

/* Cells are connected through the entities of dimension `shared_dimension`. Collective. The caller
 * frees cells[0], also after a failure. */
starsolve_status ss_connected_components_find(const ss_topology *topology, int32_t shared_dimension,
                                              ss_connected_components *components);

#endif
