/* Reads a Gmsh file's $Elements: each element's shape, nodes and physical groups. */
#include "src/io/gmsh/gmsh.h"

#include <inttypes.h>
#include <stdio.h>

/* Sets an element's shape and its number of nodes. `tag` is NULL for a block of them. */
static starsolve_status decode_type(const ss_gmsh_stream *stream, int64_t type, const int64_t *tag,
                                    ss_element *element) {
  static const struct {
    starsolve_cell shape;
    int32_t nodes;
  } types[] = {[1] = {STARSOLVE_CELL_LINE, 2},
               [2] = {STARSOLVE_CELL_TRIANGLE, 3},
               [3] = {STARSOLVE_CELL_QUADRILATERAL, 4},
               [4] = {STARSOLVE_CELL_TETRAHEDRON, 4},
               [5] = {STARSOLVE_CELL_HEXAHEDRON, 8},
               [8] = {STARSOLVE_CELL_LINE, 3},
               [9] = {STARSOLVE_CELL_TRIANGLE, 6},
               [10] = {STARSOLVE_CELL_QUADRILATERAL, 9},
               [11] = {STARSOLVE_CELL_TETRAHEDRON, 10},
               [12] = {STARSOLVE_CELL_HEXAHEDRON, 27},
               [15] = {SS_CELL_POINT, 1},
               [16] = {STARSOLVE_CELL_QUADRILATERAL, 8},
               [17] = {STARSOLVE_CELL_HEXAHEDRON, 20}};
  if (type > 0 && type < SS_LENGTH(types) && types[type].nodes) {
    element->shape = types[type].shape;
    element->nodes = types[type].nodes;
    return STARSOLVE_SUCCESS;
  }
  char subject[48] = "a block of elements";
  if (tag)
    snprintf(subject, sizeof subject, "element %" PRId64, *tag);
  const bool high = (type >= 20 && type <= 33) || (type >= 36 && type <= 66) ||
                    (type >= 71 && type <= 83) || (type >= 92 && type <= 105);
  return SS_GMSH_ERROR(stream, STARSOLVE_ERROR_UNSUPPORTED,
                       "%s has type %" PRId64 "%s, but only triangles, quadrilaterals, tetrahedra "
                       "and hexahedra of order 1 or 2 are supported",
                       subject, type,
                       type == 6 || type == 13 || type == 18   ? ", a prism"
                       : type == 7 || type == 14 || type == 19 ? ", a pyramid"
                       : high                                  ? ", of order 3 or more"
                                                               : "");
}

/* Reads the rest of its record. */
static starsolve_status add_element(ss_gmsh *file, ss_element element) {
  ss_gmsh_stream *stream = &file->stream;
  ss_mesh_input *input = &file->input;
  if (input->element_count == INT32_MAX)
    return SS_GMSH_ERROR(stream, STARSOLVE_ERROR_UNSUPPORTED, "there are 2^31 elements or more");
  element.first = file->element_node_count;
  file->element_node_count += element.nodes;
  SS_CHECK(SS_GROW(input->element_nodes, file->capacity.element_nodes, file->element_node_count));
  SS_CHECK(SS_GROW(input->elements, file->capacity.elements, input->element_count + 1));
  for (int64_t at = element.first; at < file->element_node_count; at++) {
    int64_t tag = 0;
    SS_CHECK(ss_gmsh_size(stream, "element's node", &tag));
    input->element_nodes[at] = ss_gmsh_node(file, tag);
    if (input->element_nodes[at] < 0)
      return SS_GMSH_MALFORMED(
          stream, "element %" PRId64 " has node %" PRId64 ", %s", element.tag, tag,
          input->node_count ? "which is not in $Nodes" : "but no $Nodes come before $Elements");
  }
  input->elements[input->element_count++] = element;
  return ss_gmsh_end_record(stream);
}

static starsolve_status add_group_entry(ss_gmsh *file, int64_t element, int32_t group) {
  ss_mesh_input *input = &file->input;
  SS_CHECK(
      SS_GROW(input->group_entries, file->capacity.group_entries, input->group_entry_count + 1));
  input->group_entries[input->group_entry_count++] = (ss_group_entry){(int32_t)element, group};
  return STARSOLVE_SUCCESS;
}

/* In version 2.2 an element's tags are its physical group or 0, its entity, its number of
 * partitions, and the one that owns it. Earlier versions have the owner in the third place. */
static starsolve_status add_tagged(ss_gmsh *file, ss_element element, int64_t count) {
  int64_t tags[5] = {0};
  int32_t group = 0;
  for (int64_t k = 0; k < count; k++)
    SS_CHECK(ss_gmsh_int(&file->stream, "element's tag", &tags[SS_MIN(k, 4)]));
  const int64_t physical = tags[0], owner = file->before_2_2 || tags[2] == 0 ? tags[2] : tags[3];
  if (owner >= 0)
    ss_gmsh_note_partition(file, ss_shape_dimension(element.shape), owner);
  SS_CHECK(add_element(file, element));
  if (physical == 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_gmsh_group(file, ss_shape_dimension(element.shape), physical, &group));
  return add_group_entry(file, file->input.element_count - 1, group);
}

/* A line of text has one element, while bytes come in runs of one type. */
static starsolve_status read_run(ss_gmsh *file, int64_t *left) {
  ss_gmsh_stream *stream = &file->stream;
  ss_element element = {0};
  int64_t type = 0, count = 1, tags = 0;
  SS_CHECK(ss_gmsh_record(stream));
  if (!stream->binary)
    SS_CHECK(ss_gmsh_int(stream, "element's number", &element.tag));
  SS_CHECK(ss_gmsh_int(stream, "element's type", &type));
  SS_CHECK(decode_type(stream, type, stream->binary ? NULL : &element.tag, &element));
  if (stream->binary)
    SS_CHECK(ss_gmsh_count(stream, "number of elements", 8, &count));
  SS_CHECK(ss_gmsh_count(stream, "number of tags", 2, &tags));
  if (count > *left)
    return SS_GMSH_MALFORMED(
        stream, "a block has %" PRId64 " elements, but the header leaves %" PRId64, count, *left);
  *left -= count;
  for (int64_t k = 0; k < count; k++) {
    if (stream->binary)
      SS_CHECK(ss_gmsh_int(stream, "element's number", &element.tag));
    SS_CHECK(add_tagged(file, element, tags));
  }
  return STARSOLVE_SUCCESS;
}

/* Takes a block's memory at once, if the size of the file vouches for its count. */
static starsolve_status reserve(ss_gmsh *file, int64_t count, int32_t nodes) {
  ss_mesh_input *input = &file->input;
  if (file->stream.source.compressed || file->stream.source.file_bytes < 0)
    return STARSOLVE_SUCCESS;
  SS_CHECK(SS_GROW(input->elements, file->capacity.elements, input->element_count + count));
  return SS_GROW(input->element_nodes, file->capacity.element_nodes,
                 file->element_node_count + count * nodes);
}

static starsolve_status read_block(ss_gmsh *file) {
  ss_gmsh_stream *stream = &file->stream;
  const int64_t first = file->input.element_count;
  ss_element element = {0};
  int64_t key[3] = {0}, type = 0, count = 0;
  SS_CHECK(ss_gmsh_record(stream));
  SS_CHECK(ss_gmsh_read_dimension(stream, &key[0]));
  SS_CHECK(ss_gmsh_int(stream, "entity's tag", &key[1]));
  SS_CHECK(ss_gmsh_int(stream, "elements' type", &type));
  SS_CHECK(decode_type(stream, type, NULL, &element));
  SS_CHECK(ss_gmsh_count(stream, "number of elements", 2 + 2 * element.nodes, &count));
  SS_CHECK(ss_gmsh_end_record(stream));
  if (key[0] != ss_shape_dimension(element.shape))
    return SS_GMSH_MALFORMED(stream, "an entity of dimension %" PRId64 " cannot hold a %s", key[0],
                             ss_shape_name(element.shape));
  SS_CHECK(reserve(file, count, element.nodes));
  for (int64_t k = 0; k < count; k++) {
    SS_CHECK(ss_gmsh_record(stream));
    SS_CHECK(ss_gmsh_size(stream, "element's tag", &element.tag));
    SS_CHECK(add_element(file, element));
  }
  const int32_t entity = ss_keys_find(&file->partitioned, key);
  if (entity >= 0 && count > 0)
    ss_gmsh_note_partition(file, (int32_t)key[0], file->partition_of[entity]);
  for (int32_t place; (place = ss_keys_find(&file->entities, key)) >= 0; key[2]++)
    for (int64_t k = 0; k < count; k++)
      SS_CHECK(add_group_entry(file, first + k, file->entity_groups[place]));
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_read_elements(ss_gmsh *file) {
  ss_gmsh_stream *stream = &file->stream;
  int64_t count = 0;
  if (file->version != 2)
    return ss_gmsh_read_blocks(file, "elements", read_block, &file->input.element_count);
  SS_CHECK(ss_gmsh_text_record(stream));
  SS_CHECK(ss_gmsh_count(stream, "number of elements", 8, &count));
  SS_CHECK(ss_gmsh_end_record(stream));
  while (count > 0)
    SS_CHECK(read_run(file, &count));
  return STARSOLVE_SUCCESS;
}
