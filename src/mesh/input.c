/* Builds a mesh from its input: the cells, the boundary, and each group's elements as parts of
 * cells. Then distributes and orders it. */
#include "src/mesh/input.h"

#include "src/mesh/incidence.h"

void ss_mesh_input_free(ss_mesh_input *input) {
  ss_free(input->points);
  ss_free(input->elements);
  ss_free(input->element_nodes);
  ss_free(input->group_entries);
  *input = (ss_mesh_input){0};
}

static starsolve_status find_boundary(starsolve_mesh *mesh, const int32_t *neighbours) {
  ss_group *boundary = &mesh->boundary;
  int64_t capacity = 0;
  for (int32_t list = 0; list < mesh->lists; list++) {
    uint8_t parts[12];
    const int32_t sides = ss_shape_parts(mesh->cells[list].shape, mesh->dimension - 1, parts);
    for (int32_t cell = 0; cell < mesh->cells[list].count; cell++, neighbours += SS_MOST_SIDES)
      for (int32_t side = 0; side < sides; side++)
        if (neighbours[side] < 0) {
          SS_CHECK(SS_GROW(boundary->members, capacity, boundary->count + 1));
          boundary->members[boundary->count++] =
              (ss_group_member){cell, (uint8_t)list, parts[side]};
        }
  }
  return STARSOLVE_SUCCESS;
}

static bool find_element(const ss_mesh_input *input, const ss_element *element,
                         const int64_t *vertex_of, const ss_incidence *incidence,
                         ss_group_member *member) {
  const int32_t corners = ss_shape_corners(element->shape);
  int64_t vertices[SS_MOST_CORNERS];
  for (int32_t corner = 0; corner < corners; corner++)
    vertices[corner] = vertex_of[input->element_nodes[element->first + corner]];
  return ss_incidence_find(incidence, ss_shape_dimension(element->shape), vertices, corners, 1,
                           member);
}

/* Of the vertices that the groups' elements of lower dimensions have. */
static starsolve_status find_incidence(const ss_mesh_input *input, const int32_t *cell_of,
                                       const int64_t *vertex_of, const starsolve_mesh *mesh,
                                       ss_incidence *incidence) {
  bool *wanted = NULL;
  SS_CHECK(SS_NEW_ZEROED(wanted, mesh->vertex_bound));
  for (int64_t k = 0; k < input->group_entry_count; k++) {
    const int32_t index = input->group_entries[k].element;
    const ss_element *element = &input->elements[index];
    for (int32_t corner = 0; cell_of[index] < 0 && corner < ss_shape_corners(element->shape);
         corner++) {
      const int64_t vertex = vertex_of[input->element_nodes[element->first + corner]];
      if (vertex >= 0)
        wanted[vertex] = true;
    }
  }
  const starsolve_status status = ss_incidence_create(mesh, wanted, incidence);
  ss_free(wanted);
  return status;
}

static starsolve_status fill_groups(const ss_mesh_input *input, const int32_t *cell_of,
                                    const int64_t *vertex_of, const ss_incidence *incidence,
                                    starsolve_mesh *mesh) {
  for (int64_t k = 0; k < input->group_entry_count; k++)
    mesh->groups[input->group_entries[k].group].total++;
  for (int32_t index = 0; index < mesh->group_count; index++)
    SS_CHECK(SS_NEW(mesh->groups[index].members, mesh->groups[index].total));
  for (int64_t k = 0; k < input->group_entry_count; k++) {
    const ss_group_entry entry = input->group_entries[k];
    const ss_element *element = &input->elements[entry.element];
    ss_group *group = &mesh->groups[entry.group];
    if (cell_of[entry.element] >= 0)
      group->members[group->count++] = ss_mesh_cell(mesh, cell_of[entry.element]);
    else if (find_element(input, element, vertex_of, incidence, &group->members[group->count]))
      group->count++;
    else if (group->orphans++ == 0)
      group->orphan_tag = element->tag;
  }
  return STARSOLVE_SUCCESS;
}

/* The groups are sorted when the cells are. */
starsolve_status ss_mesh_input_assemble(const ss_mesh_input *input, starsolve_mesh *mesh,
                                        int32_t **neighbours) {
  starsolve_status status = STARSOLVE_SUCCESS;
  ss_incidence incidence = {0};
  int32_t *cell_of = NULL;
  int64_t *vertex_of = NULL;
  SS_TRY(SS_NEW(cell_of, input->element_count));
  SS_TRY(SS_NEW(vertex_of, input->node_count));
  SS_TRY(ss_mesh_input_make_cells(input, mesh, cell_of, vertex_of));
  SS_TRY(ss_mesh_orient(mesh));
  SS_TRY(ss_mesh_find_neighbours(mesh, neighbours));
  SS_TRY(find_boundary(mesh, *neighbours));
  SS_TRY(find_incidence(input, cell_of, vertex_of, mesh, &incidence));
  SS_TRY(fill_groups(input, cell_of, vertex_of, &incidence, mesh));
done:
  ss_incidence_free(&incidence);
  ss_free(cell_of);
  ss_free(vertex_of);
  return status;
}

starsolve_status ss_mesh_input_finish(const starsolve_context *context, starsolve_status status,
                                      starsolve_mesh *mesh, int32_t *neighbours,
                                      starsolve_mesh **result) {
  SS_TRY(ss_ranks_agree(context, status));
  if (context->ranks > 1)
    SS_TRY(ss_mesh_distribute(mesh, neighbours));
  SS_TRY(ss_mesh_order(mesh));
done:
  ss_free(neighbours);
  return ss_mesh_finish(context, status, mesh, result);
}
