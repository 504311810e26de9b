/* Reads a Gmsh file's $Nodes and $ParametricNodes. Nodes are numbered as they come, whatever
 * their tags. */
#include "src/io/gmsh/gmsh.h"

#include <inttypes.h>

static starsolve_status read_tag(ss_gmsh *file) {
  int64_t tag = 0;
  int32_t node = 0;
  SS_CHECK(ss_gmsh_record(&file->stream));
  SS_CHECK(ss_gmsh_size(&file->stream, "node's tag", &tag));
  if (ss_gmsh_node(file, tag) >= 0)
    return SS_GMSH_MALFORMED(&file->stream, "there is a node %" PRId64 " already", tag);
  if (file->counting == 0)
    file->first_tag = tag;
  if (file->node_tags.count > 0 ||
      (uint64_t)tag - (uint64_t)file->first_tag != (uint64_t)file->counting)
    return ss_keys_add(&file->node_tags, &tag, &node);
  file->counting++;
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_point(ss_gmsh *file) {
  static const char *const names[] = {"x coordinate", "y coordinate", "z coordinate"};
  ss_mesh_input *input = &file->input;
  SS_CHECK(SS_GROW(input->points, file->capacity.points, 3 * (input->node_count + 1)));
  for (int32_t axis = 0; axis < 3; axis++)
    SS_CHECK(
        ss_gmsh_real(&file->stream, names[axis], &input->points[3 * input->node_count + axis]));
  input->node_count++;
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_list(ss_gmsh *file, bool parametric) {
  ss_gmsh_stream *stream = &file->stream;
  int64_t count = 0;
  SS_CHECK(ss_gmsh_text_record(stream));
  SS_CHECK(ss_gmsh_count(stream, "number of nodes", stream->binary ? 28 : 8, &count));
  SS_CHECK(ss_gmsh_end_record(stream));
  for (int64_t k = 0; k < count; k++) {
    SS_CHECK(read_tag(file));
    SS_CHECK(read_point(file));
    if (parametric) {
      int64_t dimension = 0, entity = 0;
      SS_CHECK(ss_gmsh_read_dimension(stream, &dimension));
      SS_CHECK(ss_gmsh_int(stream, "entity's tag", &entity));
      SS_CHECK(ss_gmsh_skip_reals(stream, "parametric coordinate", dimension % 3));
    }
    SS_CHECK(ss_gmsh_end_record(stream));
  }
  return STARSOLVE_SUCCESS;
}

/* All its tags, and then all its coordinates. */
static starsolve_status read_block(ss_gmsh *file) {
  ss_gmsh_stream *stream = &file->stream;
  int64_t dimension = 0, entity = 0, parametric = 0, count = 0;
  SS_CHECK(ss_gmsh_record(stream));
  SS_CHECK(ss_gmsh_read_dimension(stream, &dimension));
  SS_CHECK(ss_gmsh_int(stream, "entity's tag", &entity));
  SS_CHECK(ss_gmsh_int(stream, "flag for parametric nodes", &parametric));
  SS_CHECK(ss_gmsh_count(stream, "number of nodes", stream->binary ? 28 : 8, &count));
  SS_CHECK(ss_gmsh_end_record(stream));
  for (int64_t k = 0; k < count; k++)
    SS_CHECK(read_tag(file));
  SS_CHECK(ss_gmsh_end_record(stream));
  for (int64_t k = 0; k < count; k++) {
    SS_CHECK(ss_gmsh_record(stream));
    SS_CHECK(read_point(file));
    SS_CHECK(ss_gmsh_skip_reals(stream, "parametric coordinate", parametric ? dimension : 0));
    SS_CHECK(ss_gmsh_end_record(stream));
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_read_nodes(ss_gmsh *file) {
  if (file->version == 2)
    return read_list(file, *file->stream.section == 'P');
  return ss_gmsh_read_blocks(file, "nodes", read_block, &file->input.node_count);
}
