/* Fields on a mesh, written as VTK's XML with Lagrange cells. */
#ifndef SS_IO_VTU_VTU_H
#define SS_IO_VTU_VTU_H

#include "src/mesh/mesh.h"

typedef struct ss_vtu_field {
  const char *name;
  int32_t components;   /* 2 are padded to 3, so that a viewer takes them for a vector */
  const double *values; /* [point][component], on the host */
} ss_vtu_field;

/* Continuous fields by their values at the nodes of starsolve_basis_create_lagrange(). The writer
 * interpolates them to VTK's evenly spaced nodes, and finds where those are. */
typedef struct ss_vtu_fields {
  int32_t degree;
  int64_t points;                       /* that this rank's cells use, numbered in any way */
  const int32_t *nodes[SS_MOST_SHAPES]; /* [cell][node] for each of mesh->cells: those numbers */
  int32_t count;
  const ss_vtu_field *fields;
} ss_vtu_fields;

/* Collective; it agrees on `status` first. `path` is as for starsolve_mesh_write(). `fields` may be
 * NULL. */
starsolve_status ss_vtu_write(const starsolve_mesh *mesh, starsolve_status status,
                              const ss_vtu_fields *fields, const char *path);

#endif
