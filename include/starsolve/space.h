/* Continuous finite-element spaces on a mesh.
 *
 * A function of a space is an f64 vector of one column with its values at the nodes. Each rank has
 * a run of the nodes, and the components of a node are adjacent rows. Calls are collective, except
 * destroy, get_shape and get_coordinates. */
#ifndef STARSOLVE_SPACE_H
#define STARSOLVE_SPACE_H

#include <starsolve/mesh.h>
#include <starsolve/operator.h>

/** It never changes. */
typedef struct starsolve_space starsolve_space;

/** Sets `values`, which start as zeros, for the point x. That always has three coordinates; the
 * last is 0 in the plane. Many threads may call it at once, and it must not call the library. */
typedef void (*starsolve_position_callback)(const double *x, double *values, void *user);

/** Creates the piecewise polynomials of `degree` 1 to 15, or 1 to 4 if there are triangles or
 * tetrahedra, with 1 to 9 `components`. It keeps a reference to the mesh, which must have no
 * periodic sides. */
STARSOLVE_API starsolve_status starsolve_space_create(const starsolve_mesh *mesh, int64_t degree,
                                                      int64_t components, starsolve_space **space);

/** Drops the caller's reference. */
STARSOLVE_API starsolve_status starsolve_space_destroy(starsolve_space *space);

/** The sizes. A vector has `nodes` times `components` rows on this rank. Any output may be NULL. */
STARSOLVE_API starsolve_status starsolve_space_get_shape(const starsolve_space *space,
                                                         int64_t *degree, int64_t *components,
                                                         int64_t *nodes, int64_t *total_nodes);

/** Copies three coordinates for each of this rank's nodes to a host array. */
STARSOLVE_API starsolve_status starsolve_space_get_coordinates(const starsolve_space *space,
                                                               double *coordinates);

/** The fields "u" and "geometry" of the cells of one kind, for starsolve_operator_create(), with
 * degree + 1 Gauss points in each direction. They last as long as the space. */
STARSOLVE_API starsolve_status starsolve_space_get_fields(const starsolve_space *space,
                                                          starsolve_cell cell, starsolve_field *u,
                                                          starsolve_field *geometry);

/** Creates the function that equals `function`, one value for each component, at the nodes. */
STARSOLVE_API starsolve_status starsolve_space_interpolate(const starsolve_space *space,
                                                           starsolve_position_callback function,
                                                           void *user, starsolve_vector **u);

/** Integrates e = u - exact over the mesh: `l2` is the root of the integral of |e|^2, and `h1` that
 * of |grad e|^2. Without `exact` these are the norms of u. `exact` sets a value for each component
 * and then, if `h1` is wanted, three derivatives for each. Either output may be NULL. */
STARSOLVE_API starsolve_status starsolve_space_norm(const starsolve_space *space,
                                                    const starsolve_vector *u,
                                                    starsolve_position_callback exact, void *user,
                                                    double *l2, double *h1);

/** Writes the mesh and u, called `name`, with cells of the space's degree. `path` is as for
 * starsolve_mesh_write(). */
STARSOLVE_API starsolve_status starsolve_space_write(const starsolve_space *space,
                                                     const starsolve_vector *u, const char *name,
                                                     const char *path);

#endif
