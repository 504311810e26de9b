/* Bases: the functions of a reference cell, tabulated at the points of a quadrature rule. */
#ifndef STARSOLVE_BASIS_H
#define STARSOLVE_BASIS_H

#include <starsolve/core.h>

/** It serves fields of any scalar type and any number of components. No call here is collective. */
typedef struct starsolve_basis starsolve_basis;

/** Lines, quadrilaterals and hexahedra span -1 to 1 in each direction. Triangles and tetrahedra
 * have their vertices at the origin and at 1 on each axis. */
typedef enum starsolve_cell {
  STARSOLVE_CELL_LINE = 1,
  STARSOLVE_CELL_QUADRILATERAL = 2,
  STARSOLVE_CELL_HEXAHEDRON = 3,
  STARSOLVE_CELL_TRIANGLE = 4,
  STARSOLVE_CELL_TETRAHEDRON = 5
} starsolve_cell;

/** A rule with n points in each direction. */
typedef enum starsolve_quadrature {
  STARSOLVE_GAUSS = 1,  /**< exact to degree 2 n - 1 */
  STARSOLVE_LOBATTO = 2 /**< exact to degree 2 n - 3; not for triangles and tetrahedra */
} starsolve_quadrature;

/** What a function's value and derivative are, in d dimensions. */
typedef enum starsolve_continuity {
  STARSOLVE_H1 = 1,   /**< 1 number, and a gradient of d */
  STARSOLVE_HDIV = 2, /**< d numbers, and a divergence of 1 */
  STARSOLVE_HCURL = 3 /**< d numbers, and a curl of 1 in the plane or 3 in space */
} starsolve_continuity;

/** Creates a Lagrange basis of degree 1 to 15, or 1 to 4 on triangles and tetrahedra, with 1 to 20
 * quadrature `points` in each direction. The nodes form a lattice, numbered along the first axis,
 * then the second, then the third. On every edge they are the Lobatto points. */
STARSOLVE_API starsolve_status starsolve_basis_create_lagrange(starsolve_context *context,
                                                               starsolve_cell cell, int64_t degree,
                                                               starsolve_quadrature quadrature,
                                                               int64_t points,
                                                               starsolve_basis **basis);

/** Creates a basis of `nodes` functions from tables at `points` points in all. Number k of function
 * n at point q is at [(k * points + q) * nodes + n], in `values` and in `derivatives`. */
STARSOLVE_API starsolve_status starsolve_basis_create_tables(
    starsolve_context *context, starsolve_continuity continuity, int64_t dimension, int64_t nodes,
    int64_t points, const double *values, const double *derivatives, const double *weights,
    starsolve_basis **basis);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_basis_destroy(starsolve_basis *basis);

/** The dimension, and the nodes and points of a whole cell. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_basis_get_shape(const starsolve_basis *basis,
                                                         int64_t *dimension, int64_t *nodes,
                                                         int64_t *points);

/** Where a Lagrange basis has its nodes and its points: `dimension` coordinates for each, in host
 * arrays. Either may be NULL. */
STARSOLVE_API starsolve_status starsolve_basis_get_positions(const starsolve_basis *basis,
                                                             double *nodes, double *points);

/** Copies out the tables as starsolve_basis_create_tables() takes them, to host arrays. Any may be
 * NULL. */
STARSOLVE_API starsolve_status starsolve_basis_get_tables(const starsolve_basis *basis,
                                                          double *values, double *derivatives,
                                                          double *weights);

#endif
