/* A mesh as a file or a caller lists it, on the first rank: nodes, and elements of any dimension
 * whose nodes are in Gmsh's order. Those of the highest dimension become the cells. */
#ifndef SS_MESH_INPUT_H
#define SS_MESH_INPUT_H

#include "src/mesh/build.h"

typedef struct ss_element {
  int64_t tag;
  int64_t first; /* in element_nodes */
  starsolve_cell shape;
  int32_t nodes;
} ss_element;

/* An element is in a group, which is an index into the mesh's groups. */
typedef struct ss_group_entry {
  int32_t element, group;
} ss_group_entry;

typedef struct ss_mesh_input {
  int64_t node_count, element_count, group_entry_count;
  int32_t stride; /* the coordinates of a node */
  double *points;
  ss_element *elements;
  int64_t *element_nodes; /* from 0, and in range */
  ss_group_entry *group_entries;
} ss_mesh_input;

void ss_mesh_input_free(ss_mesh_input *input);

/* Gives an empty mesh its cells, and says which cell each element has become, counted as in
 * build.h: -1 for those of a lower dimension. vertex_of[node] is -1 for a node that is no cell's
 * corner. */
starsolve_status ss_mesh_input_make_cells(const ss_mesh_input *input, starsolve_mesh *mesh,
                                          int32_t *cell_of, int64_t *vertex_of);

/* Makes all of the mesh, which so far has only its groups' names, on this rank. The caller frees
 * `neighbours`, also after a failure. What is wrong with the cells is an error of the argument. */
starsolve_status ss_mesh_input_assemble(const ss_mesh_input *input, starsolve_mesh *mesh,
                                        int32_t **neighbours);

/* Collective; it agrees on `status` first. Distributes and orders what the first rank has
 * assembled, and ends as ss_mesh_finish() does. It frees `neighbours`. */
starsolve_status ss_mesh_input_finish(const starsolve_context *context, starsolve_status status,
                                      starsolve_mesh *mesh, int32_t *neighbours,
                                      starsolve_mesh **result);

#endif
