/* A bent box of trilinear hexahedra, none of them affine, with a Lagrange space on it. The solvers
 * get only these arrays, as they would of an unstructured mesh. */
#ifndef SS_BENCH_OPERATORS_BOX_H
#define SS_BENCH_OPERATORS_BOX_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int32_t cells, cell_nodes, components, rows, vertices;
  int32_t *offsets;    /* the row of each cell's nodes; the components follow one another */
  int32_t *corners;    /* likewise in `coordinates` */
  double *coordinates; /* three for each vertex */
} box;

/* With about `rows` rows. Cells and nodes are numbered along the axes, or if `shuffled` the cells
 * are in random order and the nodes in the order in which they meet them. */
box box_create(double rows, int32_t degree, int32_t components, bool shuffled);
void box_free(box *mesh);

#endif
