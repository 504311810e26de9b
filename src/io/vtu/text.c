/* Prints the XML of a .vtu file, with its arrays in base 64, and that of a .pvtu index. */
#include "src/io/vtu/text.h"

#include "src/base/memory.h"
#include "src/base/utf8.h"

#include <inttypes.h>
#include <string.h>

/* Bytes that are not UTF-8 are taken for Latin-1, and control characters become blanks. */
static starsolve_status print_escaped(ss_sink *sink, const char *text) {
  for (const unsigned char *at = (const unsigned char *)text; *at;) {
    const int32_t length =
        (int32_t)ss_utf8_xml_length((const char *)at, strnlen((const char *)at, 4));
    if (length == 0 || strchr("<>&\"'", *at))
      SS_CHECK(ss_sink_print(sink, "&#%d;", SS_MAX(*at, ' ')));
    else
      SS_CHECK(ss_sink_print(sink, "%.*s", length, (const char *)at));
    at += SS_MAX(length, 1);
  }
  return STARSOLVE_SUCCESS;
}

enum { RUN_BYTES = 180 };

static starsolve_status print_base64(ss_sink *sink, const unsigned char *bytes, int32_t count) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  char text[RUN_BYTES / 3 * 4 + 1], *next = text;
  for (int32_t k = 0; k < count; k += 3) {
    const uint32_t bits = (uint32_t)bytes[k] << 16 | (k + 1 < count ? bytes[k + 1] << 8 : 0) |
                          (k + 2 < count ? bytes[k + 2] : 0);
    for (int32_t digit = 0; digit < 4; digit++)
      *next++ = (char)(k + digit <= count ? digits[bits >> (18 - 6 * digit) & 63] : '=');
  }
  *next = 0;
  return ss_sink_print(sink, "%s", text);
}

/* The number of bytes, and then the bytes, as one run of base 64. */
static starsolve_status print_data(ss_sink *sink, const ss_vtu_array *array) {
  const int64_t total = array->tuples * array->size;
  unsigned char first[RUN_BYTES];
  int64_t sent = SS_MIN(total, RUN_BYTES - 8);
  memcpy(first, &total, 8);
  memcpy(first + 8, array->data, (size_t)sent);
  SS_CHECK(print_base64(sink, first, (int32_t)sent + 8));
  for (; sent < total; sent += RUN_BYTES)
    SS_CHECK(print_base64(sink, (unsigned char *)array->data + sent,
                          (int32_t)SS_MIN(total - sent, RUN_BYTES)));
  return STARSOLVE_SUCCESS;
}

/* `prefix` is "P" in an index, which has no data. */
static starsolve_status print_arrays(ss_sink *sink, const char *prefix, const char *section,
                                     const ss_vtu_array *first, const ss_vtu_array *end) {
  const bool fields = strcmp(section, "PointData") == 0;
  if (first == end)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_sink_print(sink, "<%s%s", prefix, section));
  if (fields && (first->components == 1 || first->components == 3)) {
    SS_CHECK(ss_sink_print(sink, " %s=\"", first->components == 1 ? "Scalars" : "Vectors"));
    SS_CHECK(print_escaped(sink, first->name));
    SS_CHECK(ss_sink_print(sink, "\""));
  }
  SS_CHECK(ss_sink_print(sink, ">\n"));
  for (const ss_vtu_array *array = first; array < end; array++) {
    SS_CHECK(ss_sink_print(sink, "<%sDataArray type=\"%s\" Name=\"", prefix, array->type));
    SS_CHECK(print_escaped(sink, array->name));
    if (array->components > 1)
      SS_CHECK(ss_sink_print(sink, "\" NumberOfComponents=\"%d", array->components));
    SS_CHECK(ss_sink_print(sink, "\" format=\"binary\">"));
    if (!*prefix)
      SS_CHECK(print_data(sink, array));
    SS_CHECK(ss_sink_print(sink, "</%sDataArray>\n", prefix));
  }
  return ss_sink_print(sink, "</%s%s>\n", prefix, section);
}

static starsolve_status print_sections(ss_sink *sink, const char *prefix,
                                       const ss_vtu_piece *piece) {
  const ss_vtu_array *a = piece->arrays;
  SS_CHECK(print_arrays(sink, prefix, "Points", a + SS_VTU_POINTS, a + SS_VTU_CONNECTIVITY));
  if (!*prefix)
    SS_CHECK(print_arrays(sink, prefix, "Cells", a + SS_VTU_CONNECTIVITY, a + SS_VTU_TAGS));
  SS_CHECK(print_arrays(sink, prefix, "CellData", a + SS_VTU_TAGS, a + SS_VTU_FIELDS));
  return print_arrays(sink, prefix, "PointData", a + SS_VTU_FIELDS, a + piece->count);
}

static starsolve_status print_start(ss_sink *sink, const char *prefix) {
  return ss_sink_print(sink,
                       "<?xml version=\"1.0\"?>\n<VTKFile type=\"%sUnstructuredGrid\" "
                       "version=\"1.0\" byte_order=\"%sEndian\" header_type=\"UInt64\">\n"
                       "<%sUnstructuredGrid%s>\n",
                       prefix, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "Big" : "Little", prefix,
                       *prefix ? " GhostLevel=\"0\"" : "");
}

/* The names of the numbers in the array "group". */
static starsolve_status print_groups(ss_sink *sink, const starsolve_mesh *mesh) {
  SS_CHECK(ss_sink_print(sink, "<FieldData>\n"));
  for (int32_t index = 0; index < mesh->group_count; index++) {
    const ss_group *group = &mesh->groups[index];
    if (group->dimension < mesh->dimension || !*group->name)
      continue;
    SS_CHECK(ss_sink_print(sink, "<DataArray type=\"Int64\" Name=\""));
    SS_CHECK(print_escaped(sink, group->name));
    SS_CHECK(ss_sink_print(
        sink, "\" NumberOfTuples=\"1\" format=\"ascii\">%" PRId64 "</DataArray>\n", group->number));
  }
  return ss_sink_print(sink, "</FieldData>\n");
}

starsolve_status ss_vtu_print_piece(ss_sink *sink, const starsolve_mesh *mesh,
                                    const ss_vtu_piece *piece) {
  SS_CHECK(print_start(sink, ""));
  SS_CHECK(print_groups(sink, mesh));
  SS_CHECK(ss_sink_print(sink,
                         "<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n",
                         piece->arrays[SS_VTU_POINTS].tuples, piece->arrays[SS_VTU_TYPES].tuples));
  SS_CHECK(print_sections(sink, "", piece));
  return ss_sink_print(sink, "</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
}

starsolve_status ss_vtu_print_index(ss_sink *sink, const starsolve_mesh *mesh,
                                    const ss_vtu_piece *piece, const char *stem) {
  SS_CHECK(print_start(sink, "P"));
  SS_CHECK(print_sections(sink, "P", piece));
  for (int32_t rank = 0; rank < mesh->context->ranks; rank++) {
    SS_CHECK(ss_sink_print(sink, "<Piece Source=\""));
    SS_CHECK(print_escaped(sink, stem));
    SS_CHECK(ss_sink_print(sink, "_%d.vtu\"/>\n", rank));
  }
  return ss_sink_print(sink, "</PUnstructuredGrid>\n</VTKFile>\n");
}
