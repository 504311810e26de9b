/* The connected parts of a mesh, numbered alike on all ranks. */
#ifndef SS_SPACE_BODIES_H
#define SS_SPACE_BODIES_H

#include "src/space/topology.h"

typedef struct ss_bodies {
  int32_t count;                  /* the numbers are below it, and may have gaps */
  int32_t *cells[SS_MOST_SHAPES]; /* each cell's body; all are in the allocation of the first */
} ss_bodies;

/* Cells are connected through the entities of dimension `joints`. Collective. The caller frees
 * cells[0], also after a failure. */
starsolve_status ss_bodies_find(const ss_topology *topology, int32_t joints, ss_bodies *bodies);

#endif
