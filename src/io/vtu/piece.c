/* Builds the arrays of a VTU piece, which is VTK's word for one rank's part: its points, its
 * cells, and the fields at those points. */
#include "src/io/vtu/piece.h"

#include "codelets/operator/tables.h"
#include "src/mesh/build.h"
#include "src/operator/element/basis.h"

#include <string.h>

/* The points of the file. They are the fields' own, unless the geometry has a higher degree. */
typedef struct {
  int32_t degree;
  int64_t count;
  const int32_t *numbers[SS_MOST_SHAPES];
} lattice;

static starsolve_status add_array(ss_vtu_piece *piece, const char *name, const char *type,
                                  int32_t components, int64_t tuples) {
  const int32_t size = components * (strcmp(type, "UInt8") == 0 ? 1 : 8);
  void *data = ss_memory_allocate(tuples, (size_t)size, true);
  piece->arrays[piece->count++] = (ss_vtu_array){name, type, components, size, tuples, data};
  return data ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY;
}

static starsolve_status add_arrays(const starsolve_mesh *mesh, const ss_vtu_fields *fields,
                                   const lattice *points, ss_vtu_piece *piece) {
  const int64_t cells = ss_mesh_own_cells(mesh);
  int64_t uses = 0;
  for (int32_t list = 0; list < mesh->lists; list++)
    uses += mesh->cells[list].count * ss_shape_nodes(mesh->cells[list].shape, points->degree);
  SS_CHECK(SS_NEW(piece->arrays, SS_VTU_FIELDS + fields->count));
  SS_CHECK(add_array(piece, "Points", "Float64", 3, points->count));
  SS_CHECK(add_array(piece, "connectivity", "Int64", 1, uses));
  SS_CHECK(add_array(piece, "offsets", "Int64", 1, cells));
  SS_CHECK(add_array(piece, "types", "UInt8", 1, cells));
  SS_CHECK(add_array(piece, "tag", "Int64", 1, cells));
  SS_CHECK(add_array(piece, "group", "Int64", 1, cells));
  SS_CHECK(add_array(piece, "rank", "Int64", 1, cells));
  for (const ss_vtu_field *field = fields->fields; piece->count < SS_VTU_FIELDS + fields->count;
       field++)
    SS_CHECK(add_array(piece, field->name, "Float64",
                       field->components == 2 ? 3 : field->components, points->count));
  return STARSOLVE_SUCCESS;
}

static starsolve_status describe_cells(const starsolve_mesh *mesh, const lattice *points,
                                       const ss_vtu_array *arrays) {
  int64_t *connectivity = arrays[SS_VTU_CONNECTIVITY].data, end = 0, index = 0;
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_cells *cells = &mesh->cells[list];
    const int32_t nodes = ss_shape_nodes(cells->shape, points->degree);
    int32_t *order = NULL;
    SS_CHECK(SS_NEW(order, nodes));
    ss_vtu_list_nodes(cells->shape, points->degree, order);
    for (int64_t cell = 0; cell < cells->count; cell++, index++) {
      for (int32_t k = 0; k < nodes; k++)
        connectivity[end++] = points->numbers[list][cell * nodes + order[k]];
      ((int64_t *)arrays[SS_VTU_OFFSETS].data)[index] = end;
      ((uint8_t *)arrays[SS_VTU_TYPES].data)[index] =
          ss_vtu_cell_type(cells->shape, points->degree);
      ((int64_t *)arrays[SS_VTU_TAGS].data)[index] = cells->tags[cell];
      ((int64_t *)arrays[SS_VTU_RANKS].data)[index] = mesh->context->rank;
    }
    ss_free(order);
  }
  return STARSOLVE_SUCCESS;
}

/* A cell in several groups shows the first. */
static void mark_groups(const starsolve_mesh *mesh, int64_t *numbers) {
  for (int32_t index = mesh->group_count; index-- > 0;) {
    const ss_group *group = &mesh->groups[index];
    for (int64_t k = 0; k < group->count && group->dimension == mesh->dimension; k++)
      numbers[ss_member_index(mesh, group->members[k])] = group->number;
  }
}

/* Fills an array at the points of one list's cells. Without `numbers`, `values` is cell by cell. */
static starsolve_status resample(const starsolve_mesh *mesh, int32_t list, int32_t degree,
                                 const int32_t *numbers, ss_vtu_field field, const lattice *points,
                                 const ss_vtu_array *array) {
  const ss_cells *cells = &mesh->cells[list];
  const int32_t nodes = ss_shape_nodes(cells->shape, points->degree);
  const int32_t given = ss_shape_nodes(cells->shape, degree);
  starsolve_status status = STARSOLVE_SUCCESS;
  starsolve_basis *basis = NULL; /* up to degree 2, its own nodes are evenly spaced already */
  double *nodal = NULL;
  if (points->degree > SS_MIN(degree, 2))
    SS_TRY(ss_basis_on_lattice(cells->shape, degree, points->degree, &basis));
  SS_TRY(SS_NEW(nodal, given + (basis ? nodes + ss_tables_scratch(&basis->tables) : 0)));
  double *even = basis ? nodal + given : nodal;
  for (int64_t cell = 0; cell < cells->count; cell++)
    for (int32_t component = 0; component < field.components; component++) {
      for (int64_t node = 0, at = cell * given; node < given; node++, at++)
        nodal[node] = field.values[(numbers ? numbers[at] : at) * field.components + component];
      if (basis)
        ss_tables_evaluate(&basis->tables, false, nodal, even, even + nodes);
      for (int32_t node = 0; node < nodes; node++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every list is numbered */
        const int64_t point = points->numbers[list][cell * nodes + node];
        ((double *)array->data)[point * array->components + component] = even[node];
      }
    }
done:
  ss_free(nodal);
  starsolve_basis_destroy(basis);
  return status;
}

starsolve_status ss_vtu_piece_create(const starsolve_mesh *mesh, const ss_vtu_fields *fields,
                                     ss_vtu_piece *piece) {
  starsolve_status status = STARSOLVE_SUCCESS;
  int32_t *own[SS_MOST_SHAPES] = {0};
  lattice points = {fields->degree, fields->points, {fields->nodes[0], fields->nodes[1]}};
  *piece = (ss_vtu_piece){0};
  if (fields->degree < mesh->degree) {
    SS_TRY(ss_mesh_number_own_nodes(mesh, mesh->degree, own, &points.count));
    points = (lattice){mesh->degree, points.count, {own[0], own[1]}};
  }
  SS_TRY(add_arrays(mesh, fields, &points, piece));
  SS_TRY(describe_cells(mesh, &points, piece->arrays));
  mark_groups(mesh, piece->arrays[SS_VTU_GROUPS].data);
  for (int32_t list = 0; list < mesh->lists; list++) {
    const ss_vtu_field position = {NULL, mesh->dimension, mesh->cells[list].coordinates};
    SS_TRY(
        resample(mesh, list, mesh->degree, NULL, position, &points, &piece->arrays[SS_VTU_POINTS]));
    for (int32_t k = 0; k < fields->count; k++)
      SS_TRY(resample(mesh, list, fields->degree, fields->nodes[list], fields->fields[k], &points,
                      &piece->arrays[SS_VTU_FIELDS + k]));
  }
done:
  for (int32_t list = 0; list < SS_MOST_SHAPES; list++)
    ss_free(own[list]);
  return status;
}

void ss_vtu_piece_free(ss_vtu_piece *piece) {
  for (int32_t k = 0; k < piece->count; k++)
    ss_free(piece->arrays[k].data);
  ss_free(piece->arrays);
}
