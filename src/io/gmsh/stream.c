/* Reads the sections, records and numbers of a Gmsh file, as text or as binary of either byte
 * order. */
#include "src/io/gmsh/stream.h"

#include "src/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void ss_gmsh_locate(const ss_gmsh_stream *stream) {
  const ss_source *source = &stream->source;
  if (stream->binary)
    ss_error_set_detail("%s: at byte %" PRId64 ": %s", source->path,
                        (int64_t)gztell(source->stream) - (source->end - source->next),
                        starsolve_error_detail());
  else
    ss_source_locate(source);
}

static starsolve_status refuse_end(const ss_gmsh_stream *stream) {
  return SS_GMSH_MALFORMED(stream, "$End%s is missing", stream->section);
}

static starsolve_status take(ss_gmsh_stream *stream, int32_t count, unsigned char *bytes) {
  ss_source *source = &stream->source;
  if (source->end - source->next < count && !source->drained)
    SS_CHECK(ss_source_refill(source));
  const int32_t held = (int32_t)SS_MIN(count, source->end - source->next);
  memcpy(bytes, source->next, (size_t)held);
  source->next += held;
  if (held < count)
    return refuse_end(stream);
  for (int32_t k = 0; k < count; k++)
    source->line += bytes[k] == (unsigned char)source->newline;
  return STARSOLVE_SUCCESS;
}

/* How many of a word's bytes end a line. */
static int64_t line_ends(const ss_source *source, uint64_t word) {
  const uint64_t ones = UINT64_MAX / 255, rest = word ^ ones * (unsigned char)source->newline;
  const uint64_t zeros = ~(((rest & 127 * ones) + 127 * ones) | rest) >> 7 & ones;
  return (int64_t)(zeros * ones >> 56);
}

/* A number of 4 or 8 bytes. */
static inline starsolve_status take_word(ss_gmsh_stream *stream, int32_t count, uint64_t *word) {
  const bool big_end_first = stream->swapped != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
  ss_source *source = &stream->source;
  unsigned char bytes[8] = {0};
  if (count == 8 && !stream->swapped && source->end - source->next >= 8) {
    memcpy(word, source->next, 8);
    source->next += 8;
    source->line += line_ends(source, *word);
    return STARSOLVE_SUCCESS;
  }
  SS_CHECK(take(stream, count, bytes));
  *word = 0;
  for (int32_t k = 0; k < count; k++)
    *word = *word << 8 | bytes[big_end_first ? k : count - 1 - k];
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_text_record(ss_gmsh_stream *stream) {
  if (!stream->cursor || ss_line_ended(stream->cursor))
    SS_CHECK(ss_source_data_line(&stream->source, &stream->cursor));
  if (!stream->cursor)
    return refuse_end(stream);
  if (*stream->cursor == '$')
    return SS_GMSH_MALFORMED(stream, "%s comes too soon: $%s holds less than its header says",
                             ss_quote_word(stream->cursor).text, stream->section);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_record(ss_gmsh_stream *stream) {
  if (!stream->binary)
    return ss_gmsh_text_record(stream);
  stream->cursor = NULL;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_end_record(ss_gmsh_stream *stream) {
  if (stream->cursor && !ss_line_ended(stream->cursor))
    return SS_GMSH_MALFORMED(stream, "the line should end before \"%s\"",
                             ss_quote_word(ss_skip_blanks(stream->cursor)).text);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_int(ss_gmsh_stream *stream, const char *what, int64_t *value) {
  if (stream->cursor)
    return ss_source_integer(&stream->source, &stream->cursor, what, value);
  uint64_t word = 0;
  SS_CHECK(take_word(stream, 4, &word));
  *value = (int32_t)word;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_size(ss_gmsh_stream *stream, const char *what, int64_t *value) {
  if (stream->cursor)
    return ss_source_integer(&stream->source, &stream->cursor, what, value);
  uint64_t word = 0;
  SS_CHECK(take_word(stream, stream->size_bytes, &word));
  *value = (int64_t)word;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_real(ss_gmsh_stream *stream, const char *what, double *value) {
  if (stream->cursor)
    return ss_source_real(&stream->source, &stream->cursor, what, &(ss_decimal_style){0}, 0, value);
  uint64_t word = 0;
  SS_CHECK(take_word(stream, 8, &word));
  memcpy(value, &word, sizeof word);
  if (!isfinite(*value))
    return SS_GMSH_ERROR(stream, STARSOLVE_ERROR_NOT_FINITE, "the %s is not finite", what);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_skip_reals(ss_gmsh_stream *stream, const char *what, int64_t count) {
  for (int64_t k = 0; k < count; k++) {
    double value = 0;
    const starsolve_status status = ss_gmsh_real(stream, what, &value);
    if (status != STARSOLVE_ERROR_NOT_FINITE) {
      SS_CHECK(status);
    } else if (stream->cursor) {
      stream->cursor = ss_skip_blanks(stream->cursor);
      stream->cursor += strcspn(stream->cursor, " \t\r");
    }
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_count(ss_gmsh_stream *stream, const char *what, int32_t least_bytes,
                               int64_t *count) {
  SS_CHECK(ss_gmsh_size(stream, what, count));
  if (*count < 0)
    return SS_GMSH_MALFORMED(stream, "the %s cannot be %" PRId64, what, *count);
  if ((double)*count * least_bytes > ss_source_most_bytes(&stream->source))
    return SS_GMSH_MALFORMED(stream,
                             "the %s is %" PRId64 ", more than a file of %" PRId64
                             " bytes can hold: it is cut off or damaged",
                             what, *count, stream->source.file_bytes);
  return STARSOLVE_SUCCESS;
}

/* Like Gmsh, this ignores what stands between sections. */
starsolve_status ss_gmsh_enter(ss_gmsh_stream *stream) {
  const char *line = NULL;
  do
    SS_CHECK(ss_source_data_line(&stream->source, &line));
  while (line && (*line != '$' || ss_line_ended(line + 1)));
  stream->cursor = NULL;
  if (!line)
    return STARSOLVE_SUCCESS;
  const ss_quote name = ss_quote_word(line + 1);
  if (strncmp(name.text, "End", 3) == 0)
    return SS_GMSH_MALFORMED(stream, "$%s starts no section", name.text);
  snprintf(stream->section, sizeof stream->section, "%s", name.text);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_gmsh_leave(ss_gmsh_stream *stream) {
  SS_CHECK(ss_gmsh_end_record(stream));
  SS_CHECK(ss_source_data_line(&stream->source, &stream->cursor));
  if (!stream->cursor)
    return refuse_end(stream);
  const ss_quote word = ss_quote_word(stream->cursor);
  if (strncmp(word.text, "$End", 4) != 0 || strcmp(word.text + 4, stream->section) != 0)
    return SS_GMSH_MALFORMED(
        stream, "\"%s\" stands where $End%s should%s", word.text, stream->section,
        *word.text == '$' ? "" : ": the section holds more than its header says");
  stream->section[0] = 0;
  return STARSOLVE_SUCCESS;
}

/* Byte by byte, since the section may be binary. */
starsolve_status ss_gmsh_skip_section(ss_gmsh_stream *stream) {
  char end[sizeof stream->section + 4];
  snprintf(end, sizeof end, "$End%s", stream->section);
  for (size_t matched = 0; end[matched];) {
    unsigned char byte = 0;
    SS_CHECK(take(stream, 1, &byte));
    matched = byte == (unsigned char)end[matched] ? matched + 1 : byte == '$';
  }
  stream->section[0] = 0;
  return STARSOLVE_SUCCESS;
}
