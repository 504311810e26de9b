/* Which of a rank's cells meet at each vertex, and from that, at any edge or face. Cells are
 * counted through the lists, as in build.h. */
#ifndef SS_MESH_INCIDENCE_H
#define SS_MESH_INCIDENCE_H

#include "src/mesh/build.h"
#include "src/mesh/keys.h"

typedef struct ss_incidence {
  const starsolve_mesh *mesh;
  ss_keys vertices;
  int64_t *start; /* of each vertex's cells */
  int32_t *cells;
  int8_t part_dimension[SS_MOST_SHAPES][256]; /* -1 for corners that are no part */
} ss_incidence;

/* Of the vertices that are `wanted`, or of all if that is NULL. Free it even if this fails. */
starsolve_status ss_incidence_create(const starsolve_mesh *mesh, const bool *wanted,
                                     ss_incidence *incidence);
void ss_incidence_free(ss_incidence *incidence);

/* Finds the parts of a dimension that have just these `count` vertices, in rising order of their
 * cells. It stops at `most`, and returns how many it found. */
int32_t ss_incidence_find(const ss_incidence *incidence, int32_t dimension, const int64_t *vertices,
                          int32_t count, int32_t most, ss_group_member *found);

#endif
