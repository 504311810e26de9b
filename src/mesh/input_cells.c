/* Turns the input's elements of the highest dimension into cells: reorders their nodes from
 * Gmsh's numbering, adds those that serendipity and straight cells lack, and drops repeated
 * cells. */
#include "src/mesh/input.h"
#include "src/mesh/keys.h"
#include "src/mesh/matching.h"
#include "src/operator/term/host.h"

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

typedef struct {
  const ss_mesh_input *input;
  starsolve_mesh *mesh;
  int32_t *first; /* for each element: the first that has its corners; -1 if it is no cell */
  const int32_t *cell_of;
  const int64_t *vertex_of;
} conversion;

static bool key_of_cell(const void *argument, int64_t item, int64_t *key) {
  const conversion *work = argument;
  const ss_element *element = &work->input->elements[item];
  if (ss_shape_dimension(element->shape) != work->mesh->dimension)
    return false;
  ss_key_of_part(work->input->element_nodes + element->first, ss_shape_whole(element->shape),
                 ss_shape_corners(work->mesh->cells[0].shape), key);
  return true;
}

static starsolve_status check_corners(const void *argument, ss_range run) {
  const conversion *work = argument;
  for (int32_t k = run.begin; k < run.end; k++) {
    const ss_element *element = &work->input->elements[k];
    const int64_t *nodes = work->input->element_nodes + element->first;
    for (int32_t i = 1; work->first[k] >= 0 && i < ss_shape_corners(element->shape); i++)
      for (int32_t j = 0; j < i; j++)
        if (nodes[i] == nodes[j])
          return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s %" PRId64 " has one node at two corners",
                          ss_shape_name(element->shape), element->tag);
    if (work->mesh->from_arrays && work->first[k] >= 0 && work->first[k] != k)
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s %" PRId64 " has the corners of an earlier cell",
                      ss_shape_name(element->shape), element->tag);
  }
  return STARSOLVE_SUCCESS;
}

/* Numbers the cells of one list. A file repeats a cell for each of its groups. */
static starsolve_status number_cells(const conversion *work, int32_t list, int32_t *cell_of) {
  starsolve_mesh *mesh = work->mesh;
  const starsolve_cell shape = mesh->cells[list].shape;
  const int32_t before = ss_mesh_own_cells(mesh);
  int32_t count = 0;
  for (int64_t k = 0; k < work->input->element_count; k++)
    if (work->input->elements[k].shape == shape)
      cell_of[k] = work->first[k] == k ? before + count++ : cell_of[work->first[k]];
  return ss_cells_allocate(shape, mesh->degree, count, &mesh->cells[list]);
}

static starsolve_status fill_cells(const void *argument, ss_range run) {
  const conversion *work = argument;
  for (int32_t k = run.begin; k < run.end; k++)
    if (work->first[k] == k)
      fill_cell(work->input, &work->input->elements[k], work->vertex_of, work->mesh,
                ss_mesh_cell(work->mesh, work->cell_of[k]));
  return STARSOLVE_SUCCESS;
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
  if (input->element_count > INT32_MAX)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "there are 2^31 elements or more");
  const int32_t count = (int32_t)input->element_count;
  conversion work = {input, mesh, NULL, cell_of, vertex_of};
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(choose_shapes(input, mesh));
  SS_TRY(SS_NEW(work.first, count));
  SS_TRY(ss_match_keys(mesh->context, count, ss_shape_corners(mesh->cells[0].shape), key_of_cell,
                       &work, work.first));
  SS_TRY(ss_for_items(mesh->context, count, 8, check_corners, &work));
  memset(cell_of, -1, sizeof *cell_of * (size_t)count);
  for (int32_t list = 0; list < mesh->lists; list++)
    SS_TRY(number_cells(&work, list, cell_of));
  if (input->stride > mesh->dimension)
    SS_TRY(check_plane(input, cell_of));
  number_vertices(input, cell_of, mesh, vertex_of);
  SS_TRY(ss_for_items(mesh->context, count, 32, fill_cells, &work));
done:
  ss_free(work.first);
  return status;
}
