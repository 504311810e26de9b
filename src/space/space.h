/* A space, as the rest of the library sees it. */
#ifndef SS_SPACE_SPACE_H
#define SS_SPACE_SPACE_H

#include "src/space/nodes.h"
#include "src/task/data/slab.h"

#include <starsolve/space.h>

struct starsolve_space {
  atomic_int references;
  starsolve_context *context;
  const starsolve_mesh *mesh; /* the topology has the reference */
  int32_t components;
  ss_topology topology;
  ss_nodes nodes;
  pthread_mutex_t mutex;                     /* over `fields` */
  starsolve_field fields[SS_MOST_SHAPES][2]; /* those that the user has asked for */
};

/* Collective; it agrees on `status` first. `with_sides` makes the cells' sides entities even if
 * they have no nodes. */
starsolve_status ss_space_create(const starsolve_mesh *mesh, starsolve_status status,
                                 int64_t degree, int64_t components, bool with_sides,
                                 starsolve_space **space);
/* No space joins periodic sides, so this fails for a mesh that has any, on every rank alike. */
starsolve_status ss_space_refuse_periodic(const starsolve_mesh *mesh);

starsolve_space *ss_space_retain(const starsolve_space *space);

/* The length of an array of values for the own nodes and the ghosts. */
static inline int64_t ss_space_local_values(const starsolve_space *space) {
  return ss_ghosts_local_rows(&space->nodes.ghosts) * space->components;
}

/* A vector with the own part of such an array. Collective; it agrees on `status` first. */
starsolve_status ss_space_vector(const starsolve_space *space, starsolve_status status,
                                 const double *values, starsolve_vector **vector);

/* A function's values on the host, with the ghosts. On one rank they are the vector's own. */
typedef struct ss_space_values {
  const double *data;
  double *copy;
  ss_slab held;
} ss_space_values;

/* The reverse. It starts from zeros, and is to be released also after a failure. */
starsolve_status ss_space_read(const starsolve_space *space, starsolve_status status,
                               const starsolve_vector *u, ss_space_values *values);
void ss_space_release(ss_space_values *values);

/* The field "geometry" of a list's cells, at `points` Gauss points in each direction. Collective;
 * it agrees on `status` first. The field is to be released also after a failure. If it `borrows`
 * the mesh's coordinates, nothing may write its vector. */
starsolve_status ss_geometry_field(const starsolve_mesh *mesh, starsolve_status status,
                                   int32_t list, int32_t points, bool borrows,
                                   starsolve_field *field);

/* Drops the references of a field that holds its own. */
void ss_field_release(starsolve_field *field);

#endif
