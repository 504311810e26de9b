/* A mesh, as the rest of the library sees it. Each cell is on one rank, with all that describes it.
 */
#ifndef SS_MESH_MESH_H
#define SS_MESH_MESH_H

#include "src/operator/element/shape.h"
#include "src/task/context.h"

#include <starsolve/mesh.h>

enum { SS_MOST_SHAPES = 2 };

/* A rank's cells of one shape, in an order in which any run is compact. Their Jacobians are
 * positive. */
typedef struct ss_cells {
  starsolve_cell shape;
  int32_t corners, nodes; /* of each cell; `nodes` is the lattice of the mesh's degree */
  int64_t count, total;   /* on this rank, which may be 0, and on all */
  int64_t *vertices;      /* [cell][corner]: global numbers */
  double *coordinates;    /* [cell][node][axis] */
  int64_t *tags;          /* what messages call a cell; a refined cell has its parent's */
} ss_cells;

/* A part of cell number `cell` in mesh->cells[list]. */
typedef struct ss_group_member {
  int32_t cell;
  uint8_t list, part;
} ss_group_member;

/* A point, edge or face that several cells share is a member once, through one of them, on that
 * cell's rank. Members are sorted by list, cell and part. */
typedef struct ss_group {
  char *name; /* may be empty */
  int64_t number;
  int32_t dimension;
  int64_t count, total; /* on this rank, and on all */
  ss_group_member *members;
  int64_t orphans, orphan_tag; /* a file's elements that are no part of any cell, and the first */
} ss_group;

/* All but the counts and the arrays of cells and members is the same on every rank. */
struct starsolve_mesh {
  atomic_int references;
  starsolve_context *context;
  int32_t dimension; /* of the cells and of their coordinates: 2 or 3 */
  int32_t degree;    /* of the geometry: 1 or 2 */
  int32_t lists;     /* 2 if there are both quadrilaterals and triangles, and else 1 */
  ss_cells cells[SS_MOST_SHAPES];
  int64_t vertices;     /* how many there are */
  int64_t vertex_bound; /* their numbers are below this, and may have gaps */
  bool from_arrays;     /* they are the numbers of the caller's nodes, less the base */
  bool periodic;        /* its file says that some sides are images of others */
  double measure;
  double low[3], high[3]; /* the bounds of the nodes, before any refinement */
  ss_group boundary;      /* the sides that belong to one cell only */
  int32_t group_count;
  ss_group *groups; /* starsolve_mesh_add_group() moves this array */
};

starsolve_mesh *ss_mesh_retain(const starsolve_mesh *mesh);

/* Whether all of this rank's members of `group` are in `whole`. */
bool ss_group_includes(const ss_group *whole, const ss_group *group);

/* Finds the groups of dimension `lowest` to `highest` that have the name `key`, or else the number
 * that it spells: at most one of each dimension, from the highest down. A name may stand for
 * several dimensions, but a number, which Gmsh counts anew in each, only for the highest that has
 * it. To find none is an error that lists the known groups. Not collective, and the same on every
 * rank. */
starsolve_status ss_mesh_find_groups(const starsolve_mesh *mesh, const char *key, int32_t lowest,
                                     int32_t highest, const ss_group *found[4], int32_t *count);

#endif
