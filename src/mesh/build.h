/* The steps by which meshes are made. Unless it says so, none is collective. */
#ifndef SS_MESH_BUILD_H
#define SS_MESH_BUILD_H

#include "src/base/memory.h"
#include "src/comm/ranks.h"
#include "src/mesh/mesh.h"

/* A mesh with no cells. */
starsolve_status ss_mesh_begin(starsolve_context *context, starsolve_mesh **mesh);

/* Collective. Agrees on `status`, and sums the totals. After a failure it destroys the mesh. Else
 * hands it to `result`. */
starsolve_status ss_mesh_finish(const starsolve_context *context, starsolve_status status,
                                starsolve_mesh *mesh, starsolve_mesh **result);

/* Copies the dimension, the degree, the counts of lists and vertices, the measure and the bounds.
 */
void ss_mesh_copy_header(const starsolve_mesh *from, starsolve_mesh *to);

/* The check of a public call's last argument, which it sets to NULL. */
starsolve_status ss_mesh_check_result(starsolve_mesh **result);

/* Refuses so many cells on one rank if they cannot be numbered or held. */
starsolve_status ss_cells_check_count(starsolve_cell shape, int32_t degree, double count);
starsolve_status ss_cells_allocate(starsolve_cell shape, int32_t degree, int64_t count,
                                   ss_cells *cells);
void ss_cells_free(ss_cells *cells);

/* A rank's cells are also counted through the lists, from 0 to this. */
static inline int32_t ss_mesh_own_cells(const starsolve_mesh *mesh) {
  return (int32_t)(mesh->cells[0].count + mesh->cells[1].count);
}

static inline ss_group_member ss_mesh_cell(const starsolve_mesh *mesh, int32_t index) {
  const uint8_t list = index >= mesh->cells[0].count;
  return (ss_group_member){list ? index - (int32_t)mesh->cells[0].count : index, list,
                           ss_shape_whole(mesh->cells[list].shape)};
}

static inline int32_t ss_member_index(const starsolve_mesh *mesh, ss_group_member member) {
  return member.cell + (member.list ? (int32_t)mesh->cells[0].count : 0);
}

static inline const int64_t *ss_member_vertices(const starsolve_mesh *mesh,
                                                ss_group_member member) {
  return mesh->cells[member.list].vertices +
         (int64_t)member.cell * mesh->cells[member.list].corners;
}

static inline const double *ss_member_coordinates(const starsolve_mesh *mesh,
                                                  ss_group_member member) {
  const ss_cells *cells = &mesh->cells[member.list];
  return cells->coordinates + (int64_t)member.cell * cells->nodes * mesh->dimension;
}

/* Group -1 is the boundary. */
static inline ss_group *ss_mesh_group(const starsolve_mesh *mesh, int32_t index) {
  return index < 0 ? (ss_group *)&mesh->boundary : &mesh->groups[index];
}

/* Appends a group with no members, and with a copy of `name`. */
starsolve_status ss_mesh_append_group(starsolve_mesh *mesh, const char *name, int64_t number,
                                      int32_t dimension);
void ss_group_free(ss_group *group);

/* Sorts the members, and drops repeated ones. */
void ss_group_sort(ss_group *group);

/* Reflects the inverted cells, refuses tangled ones, and sets the mesh's measure and bounds. */
starsolve_status ss_mesh_orient(starsolve_mesh *mesh);

/* neighbours[cell][SS_MOST_SIDES] is the cell across each of ss_shape_parts()'s sides, or -1.
 * Refuses cells that overlap or do not fit at a side. The caller frees it, also after a failure. */
starsolve_status ss_mesh_find_neighbours(const starsolve_mesh *mesh, int32_t **neighbours);

/* Lists the cells in an order that falls into `parts` compact runs of about equal length: run p
 * starts at order[start[p]]. One part needs no `neighbours`. */
starsolve_status ss_mesh_partition(const starsolve_mesh *mesh, const int32_t *neighbours,
                                   int32_t parts, int32_t *order, int32_t *start);

/* Puts cell order[k] before order[k + 1], if they are in the same list. */
starsolve_status ss_mesh_permute(starsolve_mesh *mesh, const int32_t *order);

/* Orders this rank's cells for locality. */
starsolve_status ss_mesh_order(starsolve_mesh *mesh);

/* Collective. Distributes a mesh of which the first rank has everything, and the others nothing. */
starsolve_status ss_mesh_distribute(starsolve_mesh *mesh, const int32_t *neighbours);

/* Numbers the nodes of degree 1 or 2 of this rank's cells, from 0: numbers[list][cell][node]. The
 * caller frees them, also after a failure. */
starsolve_status ss_mesh_number_own_nodes(const starsolve_mesh *mesh, int32_t degree,
                                          int32_t *numbers[SS_MOST_SHAPES], int64_t *count);

/* Collective; it agrees on `status` first. The same for degree 2 on all ranks: the vertices keep
 * their numbers, and `added` other nodes follow from the mesh's vertex_bound. */
starsolve_status ss_mesh_number_midpoints(const starsolve_mesh *mesh, starsolve_status status,
                                          int64_t *numbers[SS_MOST_SHAPES], int64_t *added);

#endif
