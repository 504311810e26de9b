/* A mesh from the caller's arrays. The first rank gathers them, and treats them like a file. */
#include "src/mesh/input.h"
#include "src/mesh/lists.h"
#include "src/vector/indices.h"

#include <inttypes.h>
#include <math.h>

static starsolve_status open_points(int64_t dimension, int64_t nodes, const double *coordinates,
                                    int32_t base, ss_array *points) {
  if (dimension != 2 && dimension != 3)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "a mesh has dimension 2 or 3, not %" PRId64,
                    dimension);
  if (nodes < 0 || nodes > INT32_MAX)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "there cannot be %" PRId64 " nodes", nodes);
  SS_CHECK(ss_array_open(coordinates, nodes * dimension, sizeof(double), "coordinates", points));
  for (int64_t k = 0; k < nodes * dimension; k++)
    if (!isfinite(((const double *)points->data)[k]))
      return SS_ERROR(STARSOLVE_ERROR_NOT_FINITE, "a coordinate of node %" PRId64 " is not finite",
                      k / dimension + base);
  return STARSOLVE_SUCCESS;
}

/* A point if there is none. */
static starsolve_cell shape_with(int32_t dimension, int32_t nodes) {
  if (dimension == 2 && (nodes == 3 || nodes == 6))
    return STARSOLVE_CELL_TRIANGLE;
  if (dimension == 2 && (nodes == 4 || nodes == 8 || nodes == 9))
    return STARSOLVE_CELL_QUADRILATERAL;
  if (dimension == 3 && (nodes == 4 || nodes == 10))
    return STARSOLVE_CELL_TETRAHEDRON;
  if (dimension == 3 && (nodes == 8 || nodes == 20 || nodes == 27))
    return STARSOLVE_CELL_HEXAHEDRON;
  return SS_CELL_POINT;
}

static starsolve_status list_elements(const int32_t *lengths, int32_t base, ss_mesh_input *input) {
  SS_CHECK(SS_NEW(input->elements, input->element_count));
  for (int64_t k = 0, first = 0; k < input->element_count; first += lengths[k++]) {
    input->elements[k] =
        (ss_element){k + base, first, shape_with(input->stride, lengths[k]), lengths[k]};
    if (input->elements[k].shape == SS_CELL_POINT)
      return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                      "cell %" PRId64 " has %d nodes, but in %d dimensions a cell has %s", k + base,
                      lengths[k], input->stride,
                      input->stride == 2 ? "3, 4, 6, 8 or 9" : "4, 8, 10, 20 or 27");
  }
  return STARSOLVE_SUCCESS;
}

/* Collective. */
static starsolve_status gather_cells(const starsolve_context *context, const ss_node_lists *given,
                                     ss_mesh_input *input) {
  int32_t *lengths = NULL;
  int64_t *nodes = NULL, total = 0;
  ss_by_rank all_lengths = {0}, all_nodes = {0};
  starsolve_status status = ss_node_lists_copy(given, SS_MOST_GEOMETRY_NODES, input->node_count,
                                               &lengths, &nodes, &total);
  SS_TRY(ss_ranks_gather(context, status, lengths, given->count, sizeof *lengths, &all_lengths));
  SS_TRY(ss_ranks_gather(context, status, nodes, total, sizeof *nodes, &all_nodes));
  input->element_nodes = all_nodes.items;
  input->element_count = all_lengths.start[context->ranks];
  SS_TRY(list_elements(all_lengths.items, ss_index_base(given->flags), input));
done:
  ss_free(lengths);
  ss_free(nodes);
  ss_free(all_nodes.start);
  ss_by_rank_free(&all_lengths);
  return status;
}

starsolve_status starsolve_mesh_create(starsolve_context *context, int64_t dimension, int64_t nodes,
                                       const double *coordinates, int64_t cells,
                                       const void *cell_start, const void *cell_nodes,
                                       uint32_t flags, starsolve_mesh **mesh) {
  starsolve_status status = ss_mesh_check_result(mesh);
  SS_REQUIRE(context);
  const ss_node_lists given = {"cell",     "cell_start", "cell_nodes", cells,
                               cell_start, cell_nodes,   flags};
  const int64_t common[] = {dimension, ss_index_base(flags)};
  ss_mesh_input input = {.stride = (int32_t)dimension, .node_count = nodes};
  starsolve_mesh *made = NULL;
  int32_t *neighbours = NULL;
  ss_array points = {0};
  ss_by_rank all_points = {0};
  status =
      status ? status : open_points(dimension, nodes, coordinates, ss_index_base(flags), &points);
  status = status ? status : ss_mesh_begin(context, &made);
  if (made)
    made->from_arrays = true;
  SS_TRY(ss_ranks_agree_on(context, status, "the dimension and the first index", common, 2));
  ss_ranks_all_reduce_integers(context, SS_REDUCE_SUM, &input.node_count, 1);
  SS_TRY(ss_ranks_gather(context, status, points.data, nodes, 8 * dimension, &all_points));
  input.points = all_points.items;
  SS_TRY(gather_cells(context, &given, &input));
  if (context->rank == 0)
    SS_TRY(ss_mesh_input_assemble(&input, made, &neighbours));
done:
  ss_free(points.copy);
  ss_free(all_points.start);
  ss_mesh_input_free(&input);
  return ss_mesh_input_finish(context, status, made, neighbours, mesh);
}
