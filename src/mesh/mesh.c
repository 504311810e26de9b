/* Allocates and destroys meshes and their arrays of cells, and gives their statistics. */
#include "src/base/names.h"
#include "src/mesh/build.h"

#include <stdio.h>
#include <string.h>

starsolve_status ss_mesh_begin(starsolve_context *context, starsolve_mesh **mesh) {
  SS_CHECK(ss_ranks_check_threads(context));
  SS_CHECK(SS_NEW_ZEROED(*mesh, 1));
  atomic_init(&(*mesh)->references, 1);
  (*mesh)->context = ss_context_retain(context);
  return SS_NEW_ZEROED((*mesh)->boundary.name, 1);
}

starsolve_status ss_mesh_finish(const starsolve_context *context, starsolve_status status,
                                starsolve_mesh *mesh, starsolve_mesh **result) {
  status = ss_ranks_agree(context, status);
  if (status) {
    starsolve_mesh_destroy(mesh);
    return status;
  }
  mesh->boundary.dimension = mesh->dimension - 1;
  for (int32_t list = 0; list < mesh->lists; list++)
    mesh->cells[list].total = ss_ranks_combine(context, SS_REDUCE_SUM, mesh->cells[list].count);
  for (int32_t index = -1; index < mesh->group_count; index++) {
    ss_group *group = ss_mesh_group(mesh, index);
    group->total = ss_ranks_combine(context, SS_REDUCE_SUM, group->count);
  }
  *result = mesh;
  return STARSOLVE_SUCCESS;
}

void ss_mesh_copy_header(const starsolve_mesh *from, starsolve_mesh *to) {
  to->dimension = from->dimension;
  to->degree = from->degree;
  to->lists = from->lists;
  to->vertices = from->vertices;
  to->vertex_bound = from->vertex_bound;
  to->periodic = from->periodic;
  to->measure = from->measure;
  memcpy(to->low, from->low, sizeof to->low);
  memcpy(to->high, from->high, sizeof to->high);
}

starsolve_status ss_mesh_check_result(starsolve_mesh **result) {
  if (!result)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the place for the new mesh is NULL");
  *result = NULL;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_cells_check_count(starsolve_cell shape, int32_t degree, double count) {
  char what[80];
  snprintf(what, sizeof what, "a mesh with %.6g cells on one rank", count);
  const int32_t words =
      1 + ss_shape_corners(shape) + ss_shape_nodes(shape, degree) * ss_shape_dimension(shape);
  SS_CHECK(ss_memory_check_fits(8 * count * words, what));
  if (count > 0x1p28)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "%s is past the limit of 2^28; use more ranks",
                    what);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_cells_allocate(starsolve_cell shape, int32_t degree, int64_t count,
                                   ss_cells *cells) {
  *cells = (ss_cells){.shape = shape,
                      .corners = ss_shape_corners(shape),
                      .nodes = ss_shape_nodes(shape, degree),
                      .count = count};
  SS_CHECK(ss_cells_check_count(shape, degree, (double)count));
  SS_CHECK(SS_NEW(cells->vertices, count * cells->corners));
  SS_CHECK(SS_NEW(cells->coordinates, count * cells->nodes * ss_shape_dimension(shape)));
  return SS_NEW(cells->tags, count);
}

void ss_cells_free(ss_cells *cells) {
  ss_free(cells->vertices);
  ss_free(cells->coordinates);
  ss_free(cells->tags);
}

starsolve_mesh *ss_mesh_retain(const starsolve_mesh *mesh) {
  starsolve_mesh *shared = (starsolve_mesh *)mesh;
  atomic_fetch_add(&shared->references, 1);
  return shared;
}

starsolve_status starsolve_mesh_destroy(starsolve_mesh *mesh) {
  if (!mesh || atomic_fetch_sub(&mesh->references, 1) > 1)
    return STARSOLVE_SUCCESS;
  starsolve_context *context = mesh->context;
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    ss_cells_free(&mesh->cells[list]);
  for (int32_t index = -1; index < mesh->group_count; index++)
    ss_group_free(ss_mesh_group(mesh, index));
  ss_free(mesh->groups);
  ss_free(mesh);
  return starsolve_context_destroy(context);
}

starsolve_status starsolve_mesh_get_stat(const starsolve_mesh *mesh, const char *name,
                                         double *value) {
  SS_REQUIRE(mesh);
  SS_REQUIRE(name);
  SS_REQUIRE(value);
  const ss_stat stats[] = {{"dimension", mesh->dimension},
                           {"degree", mesh->degree},
                           {"cells", (double)(mesh->cells[0].total + mesh->cells[1].total)},
                           {"cells.own", ss_mesh_own_cells(mesh)},
                           {"vertices", (double)mesh->vertices},
                           {"boundary_sides", (double)mesh->boundary.total},
                           {"groups", mesh->group_count},
                           {"measure", mesh->measure},
                           {"min.x", mesh->low[0]},
                           {"min.y", mesh->low[1]},
                           {"min.z", mesh->low[2]},
                           {"max.x", mesh->high[0]},
                           {"max.y", mesh->high[1]},
                           {"max.z", mesh->high[2]}};
  return ss_stats_get(stats, SS_LENGTH(stats), name, value);
}
