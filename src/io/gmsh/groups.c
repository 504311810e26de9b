/* Reads a Gmsh file's physical groups: their names, and in version 4.1 the entities that are in
 * them. */
#include "src/io/gmsh/gmsh.h"

#include <inttypes.h>
#include <string.h>

/* The sign of a group's number gives only an entity's orientation. */
starsolve_status ss_gmsh_group(ss_gmsh *file, int64_t dimension, int64_t number, int32_t *group) {
  const int64_t key[] = {dimension, number < 0 ? -number : number};
  SS_CHECK(ss_keys_add(&file->groups, key, group));
  if (*group < file->mesh->group_count)
    return STARSOLVE_SUCCESS;
  return ss_mesh_append_group(file->mesh, "", key[1], (int32_t)dimension);
}

/* The rest of the line, less its quotes. */
static starsolve_status read_name(ss_gmsh_stream *stream, ss_group *group) {
  const char *first = ss_skip_blanks(stream->cursor), *end = first + strlen(first);
  stream->cursor = end;
  while (end > first && ss_is_blank(end[-1]))
    end--;
  if (*first == '"')
    end = strrchr(++first, '"');
  if (!end)
    return SS_GMSH_MALFORMED(stream, "the name of group %" PRId64 " lacks its closing quote",
                             group->number);
  char *name = NULL;
  SS_CHECK(SS_NEW_ZEROED(name, end - first + 1));
  memcpy(name, first, (size_t)(end - first));
  ss_free(group->name);
  group->name = name;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_read_names(ss_gmsh *file) {
  ss_gmsh_stream *stream = &file->stream;
  int64_t count = 0;
  SS_CHECK(ss_gmsh_text_record(stream));
  SS_CHECK(ss_gmsh_count(stream, "number of names", 4, &count));
  for (int64_t k = 0; k < count; k++) {
    int64_t dimension = 0, number = 0;
    int32_t group = 0;
    SS_CHECK(ss_gmsh_text_record(stream));
    SS_CHECK(ss_gmsh_read_dimension(stream, &dimension));
    SS_CHECK(ss_gmsh_int(stream, "group's number", &number));
    SS_CHECK(ss_gmsh_group(file, dimension, number, &group));
    SS_CHECK(read_name(stream, &file->mesh->groups[group]));
    if (ss_starts_with(file->mesh->groups[group].name, "_part{"))
      return SS_GMSH_ERROR(
          stream, STARSOLVE_ERROR_UNSUPPORTED,
          "the groups of this partitioned mesh are replaced by ones for each partition; save the "
          "whole mesh in one file with Mesh.PartitionOldStyleMsh2 = 1, or without partitions");
  }
  return STARSOLVE_SUCCESS;
}

/* A count, and `width` integers for each. */
static starsolve_status skip_list(ss_gmsh_stream *stream, const char *what, int32_t width) {
  int64_t count = 0, value = 0;
  SS_CHECK(ss_gmsh_count(stream, what, 2 * width, &count));
  for (int64_t k = 0; k < count; k++) {
    if (width > 1)
      SS_CHECK(ss_gmsh_record(stream));
    for (int32_t column = 0; column < width; column++)
      SS_CHECK(ss_gmsh_int(stream, "tag", &value));
  }
  return STARSOLVE_SUCCESS;
}

/* An entity's partitions. One that holds cells has just one. */
static starsolve_status read_partitions(ss_gmsh *file, int64_t dimension, int64_t tag) {
  int64_t count = 0, partition = 0;
  int32_t place = 0;
  SS_CHECK(ss_gmsh_count(&file->stream, "number of partitions", 2, &count));
  for (int64_t k = 0; k < count; k++)
    SS_CHECK(ss_gmsh_int(&file->stream, "partition", &partition));
  SS_CHECK(ss_keys_add(&file->partitioned, (int64_t[]){dimension, tag}, &place));
  SS_CHECK(SS_GROW(file->partition_of, file->capacity.partition_of, place + 1));
  file->partition_of[place] = partition;
  return STARSOLVE_SUCCESS;
}

/* The border between two partitions repeats the groups of the entity that it cuts, which are of a
 * higher dimension and not its own. */
static starsolve_status read_entity(ss_gmsh *file, int64_t dimension, bool partitioned) {
  ss_gmsh_stream *stream = &file->stream;
  int64_t tag = 0, parent_dimension = dimension, number = 0, count = 0;
  SS_CHECK(ss_gmsh_record(stream));
  SS_CHECK(ss_gmsh_int(stream, "entity's tag", &tag));
  if (partitioned) {
    SS_CHECK(ss_gmsh_int(stream, "parent's dimension", &parent_dimension));
    SS_CHECK(ss_gmsh_int(stream, "parent's tag", &number));
    SS_CHECK(read_partitions(file, dimension, tag));
  }
  SS_CHECK(ss_gmsh_skip_reals(stream, "entity's bound", dimension ? 6 : 3));
  SS_CHECK(ss_gmsh_count(stream, "number of physical tags", 2, &count));
  for (int64_t k = 0; k < count; k++) {
    int32_t place = 0;
    SS_CHECK(ss_gmsh_int(stream, "physical tag", &number));
    if (parent_dimension != dimension)
      continue;
    SS_CHECK(ss_keys_add(&file->entities, (int64_t[]){dimension, tag, k}, &place));
    SS_CHECK(SS_GROW(file->entity_groups, file->capacity.entity_groups, place + 1));
    SS_CHECK(ss_gmsh_group(file, dimension, number, &file->entity_groups[place]));
  }
  if (dimension > 0)
    SS_CHECK(skip_list(stream, "number of bounding entities", 1));
  return ss_gmsh_end_record(stream);
}

starsolve_status ss_gmsh_read_entities(ss_gmsh *file) {
  ss_gmsh_stream *stream = &file->stream;
  const bool partitioned = *stream->section == 'P';
  int64_t counts[4] = {0};
  if (file->input.element_count > 0)
    return SS_GMSH_MALFORMED(stream, "$%s must come before $Elements", stream->section);
  if (partitioned) {
    SS_CHECK(ss_gmsh_record(stream));
    SS_CHECK(ss_gmsh_size(stream, "number of partitions", &file->partition_count));
    SS_CHECK(ss_gmsh_record(stream));
    SS_CHECK(skip_list(stream, "number of ghost entities", 2));
  }
  SS_CHECK(ss_gmsh_record(stream));
  for (int32_t dimension = 0; dimension <= 3; dimension++)
    SS_CHECK(ss_gmsh_count(stream, "number of entities", 10, &counts[dimension]));
  for (int32_t dimension = 0; dimension <= 3; dimension++)
    for (int64_t k = 0; k < counts[dimension]; k++)
      SS_CHECK(read_entity(file, dimension, partitioned));
  return STARSOLVE_SUCCESS;
}
