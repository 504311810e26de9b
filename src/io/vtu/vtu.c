/* Writes a mesh and its fields: as one .vtu file from the first rank, or as a piece from each
 * rank and a .pvtu index. */
#include "src/io/vtu/text.h"
#include "src/mesh/build.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  const starsolve_mesh *mesh;
  ss_vtu_piece piece;
  char *stem, *piece_path; /* for an index; the stem is its path less the extension */
  int32_t *agreements;     /* how often this rank has agreed with the others */
} output;

static void shift(const ss_vtu_array *array, int64_t by) {
  for (int64_t k = 0; k < array->tuples; k++)
    ((int64_t *)array->data)[k] += by;
}

/* Collective. Makes the first rank's piece the whole. Points on the borders of ranks repeat. */
static starsolve_status join_pieces(const starsolve_context *context, const ss_vtu_piece *piece) {
  for (int32_t k = SS_VTU_POINTS; k <= SS_VTU_CONNECTIVITY; k++) {
    ss_layout layout;
    SS_CHECK(ss_layout_create(context, STARSOLVE_SUCCESS, piece->arrays[k].tuples, &layout));
    shift(&piece->arrays[k + 1], layout.first); /* the next array points into this one */
  }
  for (ss_vtu_array *array = piece->arrays; array < piece->arrays + piece->count; array++) {
    ss_by_rank all;
    SS_CHECK(
        ss_ranks_gather(context, STARSOLVE_SUCCESS, array->data, array->tuples, array->size, &all));
    ss_free(array->data);
    array->data = all.items;
    array->tuples = all.start[context->ranks];
    ss_free(all.start);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status print_whole(ss_sink *sink, const void *data) {
  const output *out = data;
  return ss_vtu_print_piece(sink, out->mesh, &out->piece);
}

/* All ranks agree twice: when the pieces are printed, and when they are in place. A rank that has
 * failed earlier makes the collective calls that it has missed. */
static starsolve_status agree_up_to(const output *out, int32_t round, starsolve_status status) {
  for (; *out->agreements < round; ++*out->agreements)
    status = ss_ranks_agree(out->mesh->context, status);
  return status;
}

static starsolve_status print_piece(ss_sink *sink, const void *data) {
  return agree_up_to(data, 1, print_whole(sink, data));
}

static starsolve_status write_piece(const output *out) {
  return agree_up_to(out, 2, ss_sink_write_file(out->piece_path, print_piece, out));
}

/* The pieces are written while the index is still open, so that it replaces an older one last. */
static starsolve_status print_index(ss_sink *sink, const void *data) {
  const output *out = data;
  const char *slash = strrchr(out->stem, '/');
  SS_CHECK(ss_vtu_print_index(sink, out->mesh, &out->piece, slash ? slash + 1 : out->stem));
  return write_piece(out);
}

static starsolve_status name_piece(const char *path, int32_t length, output *out) {
  const size_t capacity = (size_t)length + sizeof "_2147483647.vtu";
  SS_CHECK(SS_NEW(out->stem, 2 * (int64_t)capacity));
  out->piece_path = out->stem + capacity;
  snprintf(out->stem, capacity, "%.*s", length, path);
  snprintf(out->piece_path, capacity, "%.*s_%d.vtu", length, path, out->mesh->context->rank);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_vtu_write(const starsolve_mesh *mesh, starsolve_status status,
                              const ss_vtu_fields *fields, const char *path) {
  const starsolve_context *context = mesh->context;
  if (!status && !path)
    status = SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the path is NULL");
  const char *dot = path ? strrchr(path, '.') : NULL;
  const int64_t indexed = dot && strcmp(dot, ".pvtu") == 0;
  output out = {.mesh = mesh, .agreements = &(int32_t){0}};
  if (!status)
    status = ss_vtu_piece_create(mesh, fields ? fields : &(ss_vtu_fields){0}, &out.piece);
  if (!status && indexed)
    status = name_piece(path, (int32_t)(dot - path), &out);
  SS_TRY(ss_ranks_agree_on(context, status, "whether the path ends in .pvtu", &indexed, 1));
  if (indexed) {
    status = context->rank ? write_piece(&out)
                           : agree_up_to(&out, 2, ss_sink_write_file(path, print_index, &out));
  } else {
    if (context->ranks > 1)
      SS_TRY(join_pieces(context, &out.piece));
    status = context->rank ? STARSOLVE_SUCCESS : ss_sink_write_file(path, print_whole, &out);
  }
  status = ss_ranks_agree(context, status);
done:
  ss_vtu_piece_free(&out.piece);
  ss_free(out.stem);
  return status;
}

starsolve_status starsolve_mesh_write(const starsolve_mesh *mesh, const char *path) {
  SS_REQUIRE(mesh);
  return ss_vtu_write(mesh, STARSOLVE_SUCCESS, NULL, path);
}
