/* Reads the lines of a file or a pipe through zlib, and the integers and real numbers on them.
 * Errors name the path and the line. */
#include "src/io/source.h"

#include "src/base/memory.h"
#include "src/task/context.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The fuzzers' short inputs reach the end of a smaller buffer. */
#ifndef SS_SOURCE_BUFFER_BYTES
#define SS_SOURCE_BUFFER_BYTES (1 << 20)
#endif

enum {
  BUFFER_BYTES = SS_SOURCE_BUFFER_BYTES, /* also the longest line */
  ZLIB_BYTES = BUFFER_BYTES / 16,
  PADDING = 8,
  DEFLATE_BEST_RATIO = 1032
};

void ss_source_locate(const ss_source *source) {
  ss_error_set_detail("%s:%" PRId64 ": %s", source->path, SS_MAX(source->line, 1),
                      starsolve_error_detail());
}

starsolve_status ss_source_refill(ss_source *source) {
  const size_t kept = (size_t)(source->end - source->next);
  if (kept == BUFFER_BYTES) {
    source->line++;
    return SS_MALFORMED(source, "the line is longer than %d bytes", BUFFER_BYTES - 1);
  }
  memmove(source->buffer, source->next, kept);
  const int32_t got = gzread(source->stream, source->buffer + kept, BUFFER_BYTES - (unsigned)kept);
  const int32_t cause = errno;
  source->next = source->buffer;
  source->end = source->buffer + kept + SS_MAX(got, 0);
  memset(source->end, 0, PADDING);
  source->drained = (size_t)(source->end - source->buffer) < BUFFER_BYTES;

  int code = Z_OK;
  gzerror(source->stream, &code);
  if (code == Z_ERRNO)
    return SS_ERROR(STARSOLVE_ERROR_FILE, "%s: cannot read: %s", source->path, strerror(cause));
  if (code == Z_MEM_ERROR)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY, "%s: out of memory", source->path);
  if (code != Z_OK) {
    source->line++;
    for (const char *at = source->next; at < source->end; at++)
      source->line += *at == '\n';
    return SS_MALFORMED(source, "the gzip stream is %s; copy or download the file again",
                        code == Z_BUF_ERROR ? "cut off" : "damaged at or after this line");
  }
  if (!source->drained) {
    const double done = (double)gzoffset(source->stream) / (double)source->file_bytes;
    ss_context_report(source->context, "read", source->file_bytes > 0 ? SS_MIN(done, 0.99) : -1);
  }
  return STARSOLVE_SUCCESS;
}

/* Names the containers and encodings in which matrices often arrive. */
static starsolve_status refuse_other_formats(const ss_source *source) {
  static const struct {
    size_t offset;
    const char *magic, *advice;
  } kinds[] = {
      {257, "ustar", "a tar archive; unpack it and give the matrix file inside"},
      {0, "PK\3\4",
       "a zip archive, as .xlsx, .ods and .npz files are; save a sheet as CSV or an array as text, "
       "or unpack the matrix file inside"},
      {0, "\320\317\21\340", "an Excel workbook (.xls); save the sheet as CSV"},
      {0, "\223NUMPY",
       "a binary NumPy array (.npy); save it with numpy.savetxt or scipy.io.mmwrite"},
      {0, "\211HDF", "a binary HDF5 file; save the data as text or as Matrix Market"},
      {0, "BZh91AY", "compressed with bzip2; decompress it, or use gzip"},
      {0, "\3757zXZ", "compressed with xz; decompress it, or use gzip"},
      {0, "\50\265\57\375", "compressed with zstd; decompress it, or use gzip"},
      {0, "\37\213", "compressed twice; decompress it once"},
      {0, "MATLAB 5.0 MAT",
       "a binary MATLAB file (.mat); save it as Matrix Market, or a vector with writematrix"},
      {0, "MATLAB 7.3 MAT",
       "a binary MATLAB file (.mat); save it as Matrix Market, or a vector with writematrix"},
      {0, "\377\376", "UTF-16 text; save it as ASCII or UTF-8"},
      {0, "\376\377", "UTF-16 text; save it as ASCII or UTF-8"}};
  for (int32_t k = 0; k < SS_LENGTH(kinds); k++) {
    const size_t length = strlen(kinds[k].magic);
    if (kinds[k].offset + length <= (size_t)(source->end - source->next) &&
        memcmp(source->next + kinds[k].offset, kinds[k].magic, length) == 0)
      return SS_MALFORMED(source, "the file is %s", kinds[k].advice);
  }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_source_open(starsolve_context *context, const char *path, ss_source *source) {
  *source = (ss_source){.context = context, .path = path, .file_bytes = -1};
  SS_CHECK(SS_NEW(source->buffer, BUFFER_BYTES + PADDING));
  source->next = source->end = source->buffer;
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return SS_ERROR(STARSOLVE_ERROR_FILE, "%s: cannot open: %s", path, strerror(errno));
  struct stat about;
  if (fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0)
    source->file_bytes = about.st_size;
  source->stream = gzdopen(descriptor, "rb");
  if (!source->stream) {
    close(descriptor);
    return SS_ERROR(STARSOLVE_ERROR_MEMORY, "%s: out of memory", path);
  }
  gzbuffer(source->stream, ZLIB_BYTES);
  SS_CHECK(ss_source_refill(source));
  source->compressed = !gzdirect(source->stream);
  SS_CHECK(refuse_other_formats(source));
  if (strncmp(source->next, "\357\273\277", 3) == 0)
    source->next += 3;
  source->newline = strchr(source->next, '\n') || !strchr(source->next, '\r') ? '\n' : '\r';
  return STARSOLVE_SUCCESS;
}

void ss_source_close(ss_source *source) {
  if (source->stream)
    gzclose(source->stream);
  ss_free(source->buffer);
  ss_context_report(source->context, "read", 1);
}

starsolve_status ss_source_line(ss_source *source, const char **line) {
  *line = NULL;
  /* strchrnul also stops at a zero byte within the text, which would else hide what follows. */
  char *stop = strchrnul(source->next, source->newline);
  while (stop == source->end && !source->drained) {
    SS_CHECK(ss_source_refill(source));
    stop = strchrnul(source->next, source->newline);
  }
  if (source->next == source->end)
    return STARSOLVE_SUCCESS;
  source->line++;
  if (!*stop && stop != source->end)
    return SS_MALFORMED(source, "a zero byte: the file is damaged, or is not ASCII or UTF-8 text");
  *line = source->next;
  source->lacks_ending = stop == source->end;
  source->next = stop + !source->lacks_ending;
  stop -= stop != *line && stop[-1] == '\r';
  *stop = 0;
  return STARSOLVE_SUCCESS;
}

bool ss_is_error_cell(const char *text) {
  static const char *const cells[] = {"#N/A",  "#DIV/0!", "#NAME?",  "#NULL!", "#NUM!",
                                      "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!"};
  /* What follows must be the end of the line, a delimiter or another cell, and not a sentence. */
  for (size_t k = 0; k < sizeof cells / sizeof *cells; k++)
    if (strncmp(text, cells[k], strlen(cells[k])) == 0 &&
        strchr(",;#+-.0123456789", *ss_skip_blanks(text + strlen(cells[k]))))
      return true;
  return false;
}

starsolve_status ss_source_data_line(ss_source *source, const char **line) {
  do
    SS_CHECK(ss_source_line(source, line));
  while (*line && ss_line_ended(*line));
  if (*line)
    *line = ss_skip_blanks(*line);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_source_count_rest(ss_source *source, int64_t *count) {
  for (const char *line = "";; ++*count) {
    SS_CHECK(ss_source_data_line(source, &line));
    if (!line)
      return STARSOLVE_SUCCESS;
  }
}

double ss_source_most_bytes(const ss_source *source) {
  if (source->file_bytes < 0)
    return INFINITY;
  return (double)source->file_bytes * (source->compressed ? DEFLATE_BEST_RATIO : 1);
}

ss_quote ss_quote_word(const char *text) {
  ss_quote quote = {""};
  const size_t capacity = sizeof quote.text - sizeof "\\xNN...";
  size_t length = 0;
  for (text = ss_skip_blanks(text); *text && !ss_is_blank(*text) && length < capacity; text++) {
    const unsigned char c = (unsigned char)*text;
    length += (size_t)snprintf(quote.text + length, sizeof "\\xNN",
                               c > ' ' && c <= '~' ? "%c" : "\\x%02x", c);
  }
  if (*text && !ss_is_blank(*text))
    memcpy(quote.text + length, "...", sizeof "...");
  return quote;
}

static starsolve_status refuse_word(const ss_source *source, const char *word, const char *what,
                                    const char *expected) {
  if (ss_line_ended(word))
    return SS_MALFORMED(source, "the %s is missing", what);
  const ss_quote quote = ss_quote_word(word);
  const char *advice = "";
  if (strpbrk(quote.text, ",;"))
    advice = "; separate numbers with blanks, and write decimals with a point";
  else if (*word == '*')
    advice = "; the Fortran format that wrote it was too narrow";
  return SS_MALFORMED(source, "the %s \"%s\" is not %s%s", what, quote.text, expected, advice);
}

starsolve_status ss_source_integer(const ss_source *source, const char **cursor, const char *what,
                                   int64_t *value) {
  const char *word = ss_skip_blanks(*cursor), *end = word;
  uint64_t digits = 0;
  for (; ss_is_digit(*end); end++)
    digits = digits * 10 + (uint64_t)(*end - '0');
  *value = (int64_t)digits;
  if (end == word || end - word > 18 || (*end && !ss_is_blank(*end))) {
    /* Programs that hold a whole table in floating point write an index as 1.2000000e+01. */
    double real = 0;
    end = ss_decimal_parse(word, &(ss_decimal_style){0}, &real);
    if (!end || (*end && !ss_is_blank(*end)) || real != floor(real))
      return refuse_word(source, word, what, "a whole number");
    if (fabs(real) >= 0x1p63)
      return refuse_word(source, word, what, "within 64 bits");
    *value = (int64_t)real;
  }
  *cursor = end;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_source_real(const ss_source *source, const char **cursor, const char *what,
                                const ss_decimal_style *style, char closer, double *value) {
  const char *word = ss_skip_blanks(*cursor), *end = ss_decimal_parse(word, style, value);
  const bool delimited = end && (!*end || ss_is_blank(*end) || *end == closer);
  if (delimited && isfinite(*value)) {
    *cursor = end;
    return STARSOLVE_SUCCESS;
  }
  /* C libraries also write nan(ind), 1.#INF and 1.#QNAN. */
  const char first = word[*word == '-' || *word == '+'];
  const bool spelled =
      end && ((!ss_is_digit(first) && first != '.' && (delimited || *end == '(')) ||
              ss_starts_with(end, "#in") || ss_starts_with(end, "#qnan"));
  if (spelled)
    return SS_SOURCE_ERROR(source, STARSOLVE_ERROR_NOT_FINITE, "the %s %s is not finite", what,
                           ss_quote_word(word).text);
  if (delimited)
    return SS_SOURCE_ERROR(source, STARSOLVE_ERROR_NOT_FINITE, "the %s %s overflows %s", what,
                           ss_quote_word(word).text,
                           style->single ? "single precision; use f64 or c64" : "double precision");
  return refuse_word(source, word, what, "a number");
}
