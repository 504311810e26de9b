/* Reads a Gmsh mesh: checks the header, and passes each section to its reader. */
#include "src/io/gmsh/gmsh.h"

#include "src/task/runtime/trace.h"

#include <inttypes.h>
#include <string.h>

starsolve_status ss_gmsh_read_dimension(ss_gmsh_stream *stream, int64_t *dimension) {
  SS_CHECK(ss_gmsh_int(stream, "dimension", dimension));
  if (*dimension < 0 || *dimension > 3)
    return SS_GMSH_MALFORMED(stream, "the dimension %" PRId64 " is not from 0 to 3", *dimension);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_read_blocks(ss_gmsh *file, const char *noun,
                                     starsolve_status (*read_block)(ss_gmsh *file),
                                     const int64_t *total) {
  ss_gmsh_stream *stream = &file->stream;
  const int64_t before = *total;
  int64_t blocks = 0, count = 0, tag = 0;
  char what[32];
  snprintf(what, sizeof what, "number of %s", noun);
  SS_CHECK(ss_gmsh_record(stream));
  SS_CHECK(ss_gmsh_count(stream, "number of blocks", 8, &blocks));
  SS_CHECK(ss_gmsh_count(stream, what, 4, &count));
  SS_CHECK(ss_gmsh_size(stream, "smallest tag", &tag));
  SS_CHECK(ss_gmsh_size(stream, "largest tag", &tag));
  SS_CHECK(ss_gmsh_end_record(stream));
  for (int64_t block = 0; block < blocks; block++)
    SS_CHECK(read_block(file));
  if (*total - before != count)
    return SS_GMSH_MALFORMED(stream, "$%s has %" PRId64 " %s, but its header says %" PRId64,
                             stream->section, *total - before, noun, count);
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_byte_order(ss_gmsh_stream *stream) {
  int64_t one = 0;
  stream->binary = true;
  SS_CHECK(ss_gmsh_record(stream));
  SS_CHECK(ss_gmsh_int(stream, "mark of the byte order", &one));
  stream->swapped = one == 1 << 24;
  if (one != 1 && !stream->swapped)
    return SS_GMSH_MALFORMED(stream, "the header says binary, but no binary 1 follows it");
  return STARSOLVE_SUCCESS;
}

static starsolve_status read_format(ss_gmsh *file) {
  ss_gmsh_stream *stream = &file->stream;
  double version = 0;
  int64_t binary = 0, size = 0;
  if (file->version)
    return SS_GMSH_MALFORMED(stream, "a second $MeshFormat: a file can hold only one mesh");
  SS_CHECK(ss_gmsh_text_record(stream));
  const ss_quote spelled = ss_quote_word(stream->cursor);
  SS_CHECK(ss_gmsh_real(stream, "version", &version));
  file->version = version == 4.1 ? 4 : version >= 2 && version <= 2.2 ? 2 : 0;
  file->before_2_2 = version < 2.2;
  if (!file->version)
    return SS_GMSH_ERROR(stream, STARSOLVE_ERROR_UNSUPPORTED,
                         "version %s is not supported; save the mesh as version 4.1 or 2.2",
                         spelled.text);
  SS_CHECK(ss_gmsh_int(stream, "file type", &binary));
  SS_CHECK(ss_gmsh_int(stream, "data size", &size));
  SS_CHECK(ss_gmsh_end_record(stream));
  if (binary != 0 && binary != 1)
    return SS_GMSH_MALFORMED(stream, "the file type is %" PRId64 ", not 0 or 1", binary);
  if (binary && size != 8 && (size != 4 || file->version == 2))
    return SS_GMSH_ERROR(stream, STARSOLVE_ERROR_UNSUPPORTED,
                         "the data size is %" PRId64 ", not %s", size,
                         file->version == 2 ? "8" : "4 or 8");
  stream->size_bytes = file->version == 4 && size == 8 ? 8 : 4;
  return binary ? read_byte_order(stream) : STARSOLVE_SUCCESS;
}

/* Only whether there are any links is kept. In version 2 their number is always text. */
static starsolve_status read_periodic(ss_gmsh *file) {
  ss_gmsh_stream *stream = &file->stream;
  int64_t links = 0;
  SS_CHECK(file->version == 2 ? ss_gmsh_text_record(stream) : ss_gmsh_record(stream));
  SS_CHECK(ss_gmsh_count(stream, "number of periodic links", 6, &links));
  file->mesh->periodic |= links > 0;
  return ss_gmsh_skip_section(stream);
}

static starsolve_status read_section(ss_gmsh *file) {
  static const struct {
    const char *name;
    int32_t version; /* 0 for any */
    starsolve_status (*read)(ss_gmsh *file);
  } sections[] = {
      {"MeshFormat", 0, read_format},         {"PhysicalNames", 0, ss_gmsh_read_names},
      {"Entities", 4, ss_gmsh_read_entities}, {"PartitionedEntities", 4, ss_gmsh_read_entities},
      {"Nodes", 0, ss_gmsh_read_nodes},       {"ParametricNodes", 2, ss_gmsh_read_nodes},
      {"Elements", 0, ss_gmsh_read_elements}, {"Periodic", 0, read_periodic}};
  ss_gmsh_stream *stream = &file->stream;
  if (strcmp(stream->section, "NOD") == 0)
    return SS_GMSH_ERROR(stream, STARSOLVE_ERROR_UNSUPPORTED,
                         "version 1 is not supported; save the mesh as version 4.1 or 2.2");
  for (int32_t k = 0; k < SS_LENGTH(sections); k++) {
    if (strcmp(stream->section, sections[k].name) != 0)
      continue;
    if (k > 0 && !file->version)
      return SS_GMSH_MALFORMED(stream, "$%s comes before $MeshFormat", stream->section);
    if (sections[k].version && sections[k].version != file->version)
      break;
    SS_CHECK(sections[k].read(file));
    return *stream->section ? ss_gmsh_leave(stream) : STARSOLVE_SUCCESS;
  }
  return ss_gmsh_skip_section(stream);
}

static starsolve_status read_sections(ss_gmsh *file) {
  ss_gmsh_stream *stream = &file->stream;
  const ss_source *source = &stream->source;
  bool has_elements = false;
  if (source->next == source->end)
    return SS_ERROR(STARSOLVE_ERROR_FORMAT, "%s: the file is empty", source->path);
  SS_CHECK(ss_gmsh_enter(stream));
  while (*stream->section) {
    has_elements |= strcmp(stream->section, "Elements") == 0;
    const starsolve_status status = read_section(file);
    if (status == STARSOLVE_ERROR_FORMAT && source->drained && source->next == source->end &&
        !(stream->cursor && strncmp(stream->cursor, "$End", 4) == 0 &&
          strcmp(stream->cursor + 4, stream->section) == 0))
      return SS_ERROR(status, "%s; the file ends here, so it seems to be cut off",
                      starsolve_error_detail());
    SS_CHECK(status);
    SS_CHECK(ss_gmsh_enter(stream));
  }
  if (!file->version)
    return SS_ERROR(STARSOLVE_ERROR_FORMAT, "%s: this is not a Gmsh mesh: it has no $MeshFormat",
                    source->path);
  if (!has_elements)
    return SS_GMSH_MALFORMED(stream, "the file ends with no $Elements, so it seems to be cut off");
  return ss_gmsh_check_whole(file);
}

static starsolve_status read_file(const char *path, starsolve_mesh *mesh, int32_t **neighbours) {
  SS_REQUIRE(path);
  ss_gmsh file = {.mesh = mesh,
                  .input.stride = 3,
                  .node_tags.width = 1,
                  .groups.width = 2,
                  .entities.width = 3,
                  .partitioned.width = 2};
  starsolve_status status = ss_source_open(mesh->context, path, &file.stream.source);
  status = status ? status : read_sections(&file);
  ss_source_close(&file.stream.source);
  ss_keys_free(&file.node_tags);
  ss_keys_free(&file.groups);
  ss_keys_free(&file.entities);
  ss_keys_free(&file.partitioned);
  ss_free(file.entity_groups);
  ss_free(file.partition_of);
  if (!status) {
    status = ss_mesh_input_assemble(&file.input, mesh, neighbours);
    if (status)
      status = SS_ERROR(status == STARSOLVE_ERROR_ARGUMENT ? STARSOLVE_ERROR_FORMAT : status,
                        "%s: %s", path, starsolve_error_detail());
  }
  ss_mesh_input_free(&file.input);
  return status;
}

starsolve_status starsolve_mesh_read(starsolve_context *context, const char *path,
                                     starsolve_mesh **mesh) {
  SS_PHASE("read");
  starsolve_status status = ss_mesh_check_result(mesh);
  SS_REQUIRE(context);
  starsolve_mesh *made = NULL;
  int32_t *neighbours = NULL;
  status = status ? status : ss_mesh_begin(context, &made);
  if (!status && context->rank == 0)
    status = read_file(path, made, &neighbours);
  return ss_mesh_input_finish(context, status, made, neighbours, mesh);
}
