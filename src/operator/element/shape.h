/* Reference cells: their lattices of nodes, their parts, and their Lagrange functions.
 *
 * Corners are numbered as the nodes of degree 1 in starsolve/basis.h. A *part* of a cell (a corner,
 * an edge, a face or the cell itself) is the set of its corners, one bit for each. */
#ifndef SS_OPERATOR_ELEMENT_SHAPE_H
#define SS_OPERATOR_ELEMENT_SHAPE_H

#include <starsolve/basis.h>
#include <stdbool.h>

/* The shape of a part that is one corner. */
#define SS_CELL_POINT ((starsolve_cell)0)

enum { SS_MOST_DEGREE = 15, SS_MOST_SIMPLEX_DEGREE = 4 };
enum { SS_MOST_CORNERS = 8, SS_MOST_SIDES = 6, SS_MOST_GEOMETRY_NODES = 27 };

static inline bool ss_shape_is_simplex(starsolve_cell shape) {
  return shape >= STARSOLVE_CELL_TRIANGLE;
}

static inline int32_t ss_shape_dimension(starsolve_cell shape) {
  return ss_shape_is_simplex(shape) ? (int32_t)shape - 2 : (int32_t)shape;
}

static inline int32_t ss_shape_corners(starsolve_cell shape) {
  return ss_shape_is_simplex(shape) ? (int32_t)shape - 1 : 1 << shape;
}

/* The part that is the whole cell. */
static inline uint8_t ss_shape_whole(starsolve_cell shape) {
  return (uint8_t)((1 << ss_shape_corners(shape)) - 1);
}

const char *ss_shape_name(starsolve_cell shape);

/* The size of the lattice of a degree. */
int32_t ss_shape_nodes(starsolve_cell shape, int32_t degree);

/* A node's steps along each axis, from 0 to the degree, and back. Unused axes have 0. */
void ss_shape_steps(starsolve_cell shape, int32_t degree, int32_t node, int32_t steps[3]);
int32_t ss_shape_node(starsolve_cell shape, int32_t degree, const int32_t steps[3]);

/* The smallest part that holds a node. */
uint8_t ss_shape_support(starsolve_cell shape, int32_t degree, int32_t node);

/* Lists the parts of a dimension, of which there are at most 12, and returns their count. */
int32_t ss_shape_parts(starsolve_cell shape, int32_t dimension, uint8_t parts[12]);

starsolve_cell ss_part_shape(starsolve_cell shape, uint8_t part);

/* Lists the cell's nodes of any degree that lie on `part`, in the order of the lattice of the
 * part's own shape, and returns their count. A side runs so that its normal points out of the cell:
 * the cross product of its two axes, or in the plane its tangent (x, y) turned to (y, -x). */
int32_t ss_part_nodes(starsolve_cell shape, uint8_t part, int32_t degree, int32_t *nodes);

/* The Lagrange functions on evenly spaced nodes, which up to degree 2 are those of basis.h, at a
 * point whose coordinates run from 0 to 1 on every shape. `gradients`, [node][3], may be NULL. */
void ss_shape_evaluate(starsolve_cell shape, int32_t degree, const double point[3], double *values,
                       double *gradients);

#endif
