/* The lines of a file or a pipe, gzip or not, in one pass; and the numbers on them. */
#ifndef SS_IO_SOURCE_H
#define SS_IO_SOURCE_H

#include "src/base/decimal.h"
#include "src/base/error.h"

#include <zlib.h>

typedef struct ss_source {
  starsolve_context *context;
  const char *path;
  gzFile stream;
  int64_t file_bytes; /* on disk, or -1 for a pipe */
  int64_t line;       /* the number of the latest line, from 1 */
  char *buffer;
  char *next, *end; /* the text not yet handed out; eight bytes of 0 follow it */
  char newline;
  bool compressed, drained;
  bool lacks_ending; /* the latest line of ss_source_line() */
} ss_source;

/* Close the source even if this fails. Closing ends the phase "read". */
starsolve_status ss_source_open(starsolve_context *context, const char *path, ss_source *source);
void ss_source_close(ss_source *source);

/* Moves what is not yet handed out to the front of the buffer, and reads on behind it. */
starsolve_status ss_source_refill(ss_source *source);

/* The next line without its ending, valid until the next call; NULL after the last. */
starsolve_status ss_source_line(ss_source *source, const char **line);
/* Likewise, from its first word, passing over blank lines and comments. */
starsolve_status ss_source_data_line(ss_source *source, const char **line);
/* Reads to the end, where gzip's checksum is, and adds the number of data lines to `count`. */
starsolve_status ss_source_count_rest(ss_source *source, int64_t *count);

/* An upper bound on the length of the whole text. */
double ss_source_most_bytes(const ss_source *source);

/* Puts "path:line: " before the calling thread's detail. */
void ss_source_locate(const ss_source *source);
#define SS_SOURCE_ERROR(source, code, ...)                                                         \
  (ss_error_set_detail(__VA_ARGS__), ss_source_locate(source), (code))
#define SS_MALFORMED(source, ...) SS_SOURCE_ERROR(source, STARSOLVE_ERROR_FORMAT, __VA_ARGS__)

static inline bool ss_is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

static inline const char *ss_skip_blanks(const char *text) {
  while (ss_is_blank(*text))
    text++;
  return text;
}

/* Whether the rest of a line is what a spreadsheet writes for a bad cell, such as #N/A. */
bool ss_is_error_cell(const char *text);

/* Whether only blanks or a comment are left of a line. */
static inline bool ss_line_ended(const char *text) {
  text = ss_skip_blanks(text);
  return *text == 0 || *text == '%' || (*text == '#' && !ss_is_error_cell(text));
}

/* A word as messages show it: shortened, and with \xNN for what is not printable ASCII. */
typedef struct ss_quote {
  char text[64];
} ss_quote;
ss_quote ss_quote_word(const char *text);

/* These read the word at `*cursor` and move past it. `what` names it in messages. */
starsolve_status ss_source_integer(const ss_source *source, const char **cursor, const char *what,
                                   int64_t *value);
/* A finite number, followed by a blank, the end of the line or `closer`. */
starsolve_status ss_source_real(const ss_source *source, const char **cursor, const char *what,
                                const ss_decimal_style *style, char closer, double *value);

#endif
