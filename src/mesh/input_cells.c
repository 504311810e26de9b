/* Turns the input's elements of the highest dimension into cells: reorders their nodes from
 * Gmsh's numbering, adds those that serendipity and straight cells lack, and drops repeated
 * cells. */
#include "src/mesh/input.h"
#include "src/mesh/keys.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Where Gmsh's nodes are in the lattice of degree 2. Corners come first, then edges. */
static const int8_t lattice_node[][SS_MOST_GEOMETRY_NODES] = {
    [STARSOLVE_CELL_QUADRILATERAL] = {0, 2, 8, 6, 1, 5, 7, 3, 4},
    [STARSOLVE_CELL_HEXAHEDRON] = {0,  2,  8,  6,  18, 20, 26, 24, 1,  3,  9,  5,  11, 7,
                                   17, 15, 19, 21, 23, 25, 4,  10, 12, 14, 16, 22, 13},
    [STARSOLVE_CELL_TRIANGLE] = {0, 2, 5, 1, 4, 3},
    [STARSOLVE_CELL_TETRAHEDRON] = {0, 2, 5, 9, 1, 4, 3, 6, 8, 7}};

/* Gmsh goes round a quadrilateral where the lattice goes row by row. */
static int32_t corner_of(starsolve_cell shape, int32_t listed) {
  return ss_shape_is_simplex(shape) ? listed : listed ^ (listed >> 1 & 1);
}

/* Sets the node that Gmsh would list at `missing`. On a straight cell it is the mean of its part's
 * corners. On a serendipity cell it is the value of that map at the middle of a face or the cell.
 */
static void complete(const ss_element *element, int32_t missing, int64_t d, double *x) {
  const starsolve_cell shape = element->shape;
  const int8_t *lattice = lattice_node[shape];
  const uint8_t part = ss_shape_support(shape, 2, lattice[missing]);
  const int32_t corners = ss_shape_corners(shape), size = __builtin_popcount(part);
  const double of_corner = element->nodes == corners ? 1.0 / size : -0.25, of_edge = 2.0 / size;
  double *target = x + lattice[missing] * d;
  memset(target, 0, sizeof *x * d);
  for (int32_t listed = 0; listed < element->nodes; listed++)
    if ((ss_shape_support(shape, 2, lattice[listed]) & ~part) == 0)
      for (int32_t axis = 0; axis < d; axis++)
        target[axis] += (listed < corners ? of_corner : of_edge) * x[lattice[listed] * d + axis];
}

static void fill_cell(const ss_mesh_input *input, const ss_element *element,
                      const int64_t *vertex_of, const starsolve_mesh *mesh, ss_group_member cell) {
  const ss_cells *cells = &mesh->cells[cell.list];
  const int64_t *nodes = input->element_nodes + element->first, d = mesh->dimension;
  double *x = cells->coordinates + d * cell.cell * cells->nodes;
  cells->tags[cell.cell] = element->tag;
  for (int32_t listed = 0; listed < cells->corners; listed++)
    cells->vertices[(int64_t)cell.cell * cells->corners + corner_of(cells->shape, listed)] =
        vertex_of[nodes[listed]];
  for (int32_t listed = 0; listed < element->nodes; listed++) {
    const int32_t node =
        mesh->degree == 1 ? corner_of(cells->shape, listed) : lattice_node[cells->shape][listed];
    memcpy(x + node * d, input->points + nodes[listed] * input->stride, sizeof *x * d);
  }
  for (int32_t missing = element->nodes; missing < cells->nodes; missing++)
    complete(element, missing, d, x);
}

/* Sets the dimension, the degree and the lists' shapes. */
static starsolve_status choose_shapes(const ss_mesh_input *input, starsolve_mesh *mesh) {
  const ss_element *example[STARSOLVE_CELL_TETRAHEDRON + 1] = {0};
  bool curved[4] = {0};
  for (int64_t k = 0; k < input->element_count; k++) {
    const ss_element *element = &input->elements[k];
    mesh->dimension = SS_MAX(mesh->dimension, ss_shape_dimension(element->shape));
    curved[ss_shape_dimension(element->shape)] |= element->nodes > ss_shape_corners(element->shape);
    example[element->shape] = example[element->shape] ? example[element->shape] : element;
  }
  if (mesh->dimension < 2)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the mesh has no triangles, quadrilaterals, tetrahedra or hexahedra%s",
                    mesh->from_arrays ? ""
                                      : "; if there are physical groups, Gmsh saves only their "
                                        "elements, so put the domain in one");
  if (example[STARSOLVE_CELL_HEXAHEDRON] && example[STARSOLVE_CELL_TETRAHEDRON])
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "hexahedron %" PRId64 " and tetrahedron %" PRId64
                    " are in one mesh, but shapes can be mixed only in the plane",
                    example[STARSOLVE_CELL_HEXAHEDRON]->tag,
                    example[STARSOLVE_CELL_TETRAHEDRON]->tag);
  mesh->degree = 1 + curved[mesh->dimension];
  for (int32_t shape = 0; shape < SS_LENGTH(example); shape++)
    if (example[shape] && ss_shape_dimension((starsolve_cell)shape) == mesh->dimension)
      mesh->cells[mesh->lists++].shape = (starsolve_cell)shape;
  return STARSOLVE_SUCCESS;
}

/* Refuses cells of two dimensions that do not all have one z. */
static starsolve_status check_plane(const ss_mesh_input *input, const int32_t *cell_of) {
  const double *first = NULL;
  double extent = 0, rise = 0;
  int64_t tag = 0;
  for (int64_t k = 0; k < input->element_count; k++)
    for (int32_t listed = 0; cell_of[k] >= 0 && listed < input->elements[k].nodes; listed++) {
      const double *x = input->points + 3 * input->element_nodes[input->elements[k].first + listed];
      first = first ? first : x;
      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an element's nodes exist */
      extent = fmax(extent, fabs(x[0] - first[0]) + fabs(x[1] - first[1]));
      tag = fabs(x[2] - first[2]) > rise ? input->elements[k].tag : tag;
      rise = fmax(rise, fabs(x[2] - first[2]));
    }
  if (rise <= 1e-9 * extent)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "cell %" PRId64 " leaves the plane of constant z by %.3g, and surfaces in space "
                  "are not supported; for a solid, mesh the volume and put it in a physical group",
                  tag, rise);
}

/* Numbers the cells of one list. A file repeats a cell for each of its groups. */
static starsolve_status number_cells(const ss_mesh_input *input, starsolve_mesh *mesh, int32_t list,
                                     int32_t *cell_of) {
  const starsolve_cell shape = mesh->cells[list].shape;
  const int32_t before = ss_mesh_own_cells(mesh);
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_keys seen = {.width = ss_shape_corners(shape)};
  for (int64_t k = 0; k < input->element_count; k++) {
    const ss_element *element = &input->elements[k];
    if (element->shape != shape)
      continue;
    int64_t key[SS_MOST_CORNERS];
    ss_key_of_part(input->element_nodes + element->first, ss_shape_whole(shape), seen.width, key);
    for (int32_t corner = 1; corner < seen.width; corner++)
      if (key[corner] == key[corner - 1])
        SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s %" PRId64 " has one node at two corners",
                        ss_shape_name(shape), element->tag));
    const int32_t count = seen.count;
    SS_TRY(ss_keys_add(&seen, key, &cell_of[k]));
    if (seen.count == count && mesh->from_arrays)
      SS_TRY(SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s %" PRId64 " has the corners of an earlier cell",
                      ss_shape_name(shape), element->tag));
    cell_of[k] += before;
  }
  status = ss_cells_allocate(shape, mesh->degree, seen.count, &mesh->cells[list]);
done:
  ss_keys_free(&seen);
  return status;
}

static void number_vertices(const ss_mesh_input *input, const int32_t *cell_of,
                            starsolve_mesh *mesh, int64_t *vertex_of) {
  memset(vertex_of, -1, sizeof *vertex_of * (size_t)input->node_count);
  for (int64_t k = 0; k < input->element_count; k++) {
    const ss_element *element = &input->elements[k];
    for (int32_t listed = 0; cell_of[k] >= 0 && listed < ss_shape_corners(element->shape); listed++)
      vertex_of[input->element_nodes[element->first + listed]] = 0;
  }
  for (int64_t node = 0; node < input->node_count; node++)
    if (vertex_of[node] == 0) {
      vertex_of[node] = mesh->from_arrays ? node : mesh->vertices;
      mesh->vertices++;
    }
  mesh->vertex_bound = mesh->from_arrays ? input->node_count : mesh->vertices;
}

starsolve_status ss_mesh_input_make_cells(const ss_mesh_input *input, starsolve_mesh *mesh,
                                          int32_t *cell_of, int64_t *vertex_of) {
  SS_CHECK(choose_shapes(input, mesh));
  memset(cell_of, -1, sizeof *cell_of * (size_t)input->element_count);
  for (int32_t list = 0; list < mesh->lists; list++)
    SS_CHECK(number_cells(input, mesh, list, cell_of));
  if (input->stride > mesh->dimension)
    SS_CHECK(check_plane(input, cell_of));
  number_vertices(input, cell_of, mesh, vertex_of);
  int32_t next[SS_MOST_SHAPES] = {0};
  for (int64_t k = 0; k < input->element_count; k++) {
    if (cell_of[k] < 0)
      continue;
    const ss_group_member cell = ss_mesh_cell(mesh, cell_of[k]);
    if (cell.cell == next[cell.list]) {
      fill_cell(input, &input->elements[k], vertex_of, mesh, cell);
      next[cell.list]++;
    }
  }
  return STARSOLVE_SUCCESS;
}
