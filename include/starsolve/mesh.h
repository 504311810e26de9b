/* Meshes: cells that fill a domain of the plane or of space, and named groups of them. */
#ifndef STARSOLVE_MESH_H
#define STARSOLVE_MESH_H

#include <starsolve/core.h>

/** Triangles and quadrilaterals, or tetrahedra, or hexahedra, straight or of second order. Cells
 * meet in whole sides. The library spreads them over the ranks, orders them, and turns over those
 * that are mirrored. A tangled or flat cell is refused. */
typedef struct starsolve_mesh starsolve_mesh;

/** Creates a mesh in 2 or 3 dimensions. Each rank gives any share of the nodes and of the cells,
 * which are numbered through the ranks in order. A node has `dimension` coordinates. Cell e has the
 * nodes cell_nodes[cell_start[e]] to cell_nodes[cell_start[e + 1] - 1], in Gmsh's order, and their
 * count tells its shape: 3 or 6 for a triangle, 4, 8 or 9 for a quadrilateral, 4 or 10 for a
 * tetrahedron, and 8, 20 or 27 for a hexahedron. `layout` may hold STARSOLVE_INDEX64 and
 * STARSOLVE_ONE_BASED. */
STARSOLVE_API starsolve_status starsolve_mesh_create(starsolve_context *context, int64_t dimension,
                                                     int64_t nodes, const double *coordinates,
                                                     int64_t cells, const void *cell_start,
                                                     const void *cell_nodes, uint32_t layout,
                                                     starsolve_mesh **mesh);

/** Creates K^3 hexahedra on the unit cube: "box:K", or "kershaw:K:EPS", whose cells are the more
 * skewed the further EPS falls from 1 towards 0. The sides at x = 0 and 1 are the groups "left" and
 * "right", in y "front" and "back", and in z "bottom" and "top", numbered 1 to 6. All cells are in
 * "domain", number 7. */
STARSOLVE_API starsolve_status starsolve_mesh_create_model(starsolve_context *context,
                                                           const char *name, starsolve_mesh **mesh);

/** Reads a Gmsh file of version 2.2 or 4.1, ASCII or binary, gzip or not. Its physical groups
 * become the groups. One file of a split mesh is refused. The first rank reads. */
STARSOLVE_API starsolve_status starsolve_mesh_read(starsolve_context *context, const char *path,
                                                   starsolve_mesh **mesh);

/** Adds a group of points, edges, faces or cells, by `dimension`, to a mesh made by
 * starsolve_mesh_create(). Each rank gives any `count` members. Member m has the corner nodes
 * corners[start[m]] to corners[start[m + 1] - 1], in any order. The group's number is one more than
 * the largest so far. */
STARSOLVE_API starsolve_status starsolve_mesh_add_group(starsolve_mesh *mesh, const char *name,
                                                        int64_t dimension, int64_t count,
                                                        const void *start, const void *corners,
                                                        uint32_t layout);

/** Creates a mesh in which every edge of `mesh` is halved `times` times. It fills the same domain,
 * curved or not, and has the same groups. 0 times gives another reference to `mesh`. */
STARSOLVE_API starsolve_status starsolve_mesh_create_refined(const starsolve_mesh *mesh,
                                                             int64_t times, starsolve_mesh **fine);

/** Writes the cells as VTK's XML. A path that ends in ".pvtu" gets an index, beside which each rank
 * writes its own piece. Any other gets one VTU file, which the first rank writes. A regular file is
 * replaced whole or not at all. */
STARSOLVE_API starsolve_status starsolve_mesh_write(const starsolve_mesh *mesh, const char *path);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_mesh_destroy(starsolve_mesh *mesh);

/** Reads "dimension", "degree" (of the geometry), "cells", "cells.own", "vertices",
 * "boundary_sides", "groups", "measure" (the area or volume), or "min.x" to "max.z": the bounds of
 * the nodes before any refinement. Not collective. */
STARSOLVE_API starsolve_status starsolve_mesh_get_stat(const starsolve_mesh *mesh, const char *name,
                                                       double *value);

/** Describes the group at `index`, from 0: its name, which may be empty and lives as long as the
 * mesh, its number, its dimension, and its members on all ranks. Any output may be NULL. Not
 * collective. */
STARSOLVE_API starsolve_status starsolve_mesh_get_group(const starsolve_mesh *mesh, int64_t index,
                                                        const char **name, int64_t *number,
                                                        int64_t *dimension, int64_t *members);

#endif
