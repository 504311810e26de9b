/* Creates continuous Lagrange spaces, and gives their restrictions, bases and geometry as fields
 * for operators. */
#include "src/space/space.h"

#include "src/base/memory.h"
#include "src/space/samples.h"
#include "src/task/runtime/trace.h"

#include <inttypes.h>
#include <starsolve/vector.h>

static starsolve_status check_sizes(const starsolve_mesh *mesh, int64_t degree,
                                    int64_t components) {
  bool has_simplices = false;
  for (int32_t list = 0; list < mesh->lists; list++)
    has_simplices |= ss_shape_is_simplex(mesh->cells[list].shape);
  const int32_t most = has_simplices ? SS_MOST_SIMPLEX_DEGREE : SS_MOST_DEGREE;
  if (degree < 1 || degree > most)
    return SS_ERROR(degree < 1 ? STARSOLVE_ERROR_ARGUMENT : STARSOLVE_ERROR_UNSUPPORTED,
                    "the degree is from 1 to %d%s, not %" PRId64, most,
                    has_simplices ? " on triangles and tetrahedra" : "", degree);
  if (components < 1 || components > SS_MOST_COMPONENTS)
    return SS_ERROR(components < 1 ? STARSOLVE_ERROR_ARGUMENT : STARSOLVE_ERROR_UNSUPPORTED,
                    "a space has 1 to %d components, not %" PRId64, SS_MOST_COMPONENTS, components);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_space_create(const starsolve_mesh *mesh, starsolve_status status,
                                 int64_t degree, int64_t components, bool with_sides,
                                 starsolve_space **space) {
  starsolve_space *made = NULL;
  if (!status)
    status = check_sizes(mesh, degree, components);
  if (!status)
    status = SS_NEW_ZEROED(made, 1);
  if (!status) {
    made->references = 1;
    made->context = mesh->context;
    made->mesh = mesh;
    made->components = (int32_t)components;
    pthread_mutex_init(&made->mutex, NULL);
  }
  SS_TRY(ss_ranks_agree_on(mesh->context, status, "a space's degree and components",
                           (int64_t[]){degree, components}, 2));
  /* A simplex of dimension d has nodes inside it from degree d + 1 on. Other shapes come first. */
  const bool all_have_nodes = degree > 1 && !ss_shape_is_simplex(mesh->cells[0].shape);
  const uint32_t dimensions =
      (all_have_nodes ? ~0U : (1U << degree) - 1) | (uint32_t)with_sides << (mesh->dimension - 1);
  SS_TRY(ss_topology_create(mesh, dimensions, &made->topology));
  SS_TRY(ss_nodes_create(&made->topology, (int32_t)degree, &made->nodes));
  *space = made;
done:
  if (status)
    starsolve_space_destroy(made);
  return status;
}

starsolve_status ss_space_refuse_periodic(const starsolve_mesh *mesh) {
  if (!mesh->periodic)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "the mesh has periodic sides, and joining them is not supported; if they are "
                  "meant as ordinary boundary, delete the file's $Periodic section");
}

starsolve_status starsolve_space_create(const starsolve_mesh *mesh, int64_t degree,
                                        int64_t components, starsolve_space **space) {
  SS_PHASE("build");
  SS_REQUIRE_RESULT(space);
  SS_REQUIRE(mesh);
  return ss_space_create(mesh, ss_space_refuse_periodic(mesh), degree, components, false, space);
}

starsolve_space *ss_space_retain(const starsolve_space *space) {
  starsolve_space *counted = (starsolve_space *)space;
  counted->references++;
  return counted;
}

starsolve_status starsolve_space_destroy(starsolve_space *space) {
  if (!space || ss_process_is_inherited() || --space->references > 0)
    return STARSOLVE_SUCCESS;
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++) {
    ss_field_release(&space->fields[list][0]);
    ss_field_release(&space->fields[list][1]);
  }
  pthread_mutex_destroy(&space->mutex);
  ss_nodes_free(&space->nodes);
  ss_topology_free(&space->topology);
  ss_free(space);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_space_get_shape(const starsolve_space *space, int64_t *degree,
                                           int64_t *components, int64_t *nodes,
                                           int64_t *total_nodes) {
  SS_REQUIRE(space);
  ss_give(degree, space->nodes.degree);
  ss_give(components, space->components);
  ss_give(nodes, space->nodes.ghosts.layout.own);
  ss_give(total_nodes, space->nodes.ghosts.layout.total);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_space_get_coordinates(const starsolve_space *space,
                                                 double *coordinates) {
  SS_REQUIRE(space);
  if (space->nodes.ghosts.layout.own == 0)
    return STARSOLVE_SUCCESS;
  SS_REQUIRE(coordinates);
  return ss_nodes_coordinates(&space->nodes, coordinates);
}

void ss_field_release(starsolve_field *field) {
  starsolve_restriction_destroy((starsolve_restriction *)field->restriction);
  starsolve_basis_destroy((starsolve_basis *)field->basis);
  starsolve_vector_destroy(field->vector);
  *field = (starsolve_field){0};
}

starsolve_status ss_geometry_field(const starsolve_mesh *mesh, starsolve_status status,
                                   int32_t list, int32_t points, bool borrows,
                                   starsolve_field *field) {
  const ss_cells *cells = &mesh->cells[list];
  const int64_t d = mesh->dimension;
  starsolve_restriction *restriction = NULL;
  starsolve_basis *basis = NULL;
  starsolve_vector *vector = NULL;
  if (!status)
    status = starsolve_basis_create_lagrange(mesh->context, cells->shape, mesh->degree,
                                             STARSOLVE_GAUSS, points, &basis);
  SS_TRY(ss_ranks_agree(mesh->context, status));
  SS_TRY(starsolve_restriction_create_strided(mesh->context, cells->count, cells->nodes, d,
                                              cells->nodes * d, d, 1, &restriction));
  const int64_t rows = cells->count * cells->nodes * d;
  SS_TRY(borrows ? starsolve_vector_wrap(mesh->context, STARSOLVE_F64, rows, 1, 0,
                                         cells->coordinates, &vector)
                 : starsolve_vector_create_from(mesh->context, STARSOLVE_F64, rows, 1, 0,
                                                cells->coordinates, &vector));
done:
  *field = (starsolve_field){"geometry", restriction, basis, vector};
  return status;
}

static starsolve_status make_fields(starsolve_space *space, int32_t list) {
  const int32_t degree = space->nodes.degree;
  starsolve_field *fields = space->fields[list];
  starsolve_restriction *restriction = NULL;
  starsolve_basis *basis = NULL;
  starsolve_status status = starsolve_basis_create_lagrange(
      space->context, space->mesh->cells[list].shape, degree, STARSOLVE_GAUSS, degree + 1, &basis);
  SS_TRY(ss_geometry_field(space->mesh, status, list, degree + 1, false, &fields[1]));
  SS_TRY(ss_nodes_restriction(&space->nodes, list, space->components, &restriction));
done:
  fields[0] = (starsolve_field){"u", restriction, basis, NULL};
  for (int32_t k = 0; status && k < 2; k++)
    ss_field_release(&fields[k]);
  return status;
}

starsolve_status starsolve_space_get_fields(const starsolve_space *space, starsolve_cell cell,
                                            starsolve_field *u, starsolve_field *geometry) {
  SS_REQUIRE(space);
  const starsolve_mesh *mesh = space->mesh;
  const int32_t list = mesh->lists > 1 && mesh->cells[1].shape == cell;
  SS_CHECK(ss_ranks_agree_on(space->context, STARSOLVE_SUCCESS, "the kind of cell",
                             (int64_t[]){cell}, 1));
  if (mesh->cells[list].shape != cell)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the mesh has no cell of kind %d; its first is a %s",
                    (int)cell, ss_shape_name(mesh->cells[0].shape));
  starsolve_space *mutable_space = (starsolve_space *)space;
  pthread_mutex_lock(&mutable_space->mutex);
  const starsolve_status status =
      space->fields[list][0].name ? STARSOLVE_SUCCESS : make_fields(mutable_space, list);
  if (u)
    *u = space->fields[list][0];
  if (geometry)
    *geometry = space->fields[list][1];
  pthread_mutex_unlock(&mutable_space->mutex);
  return status;
}
