/* Fortran's formatted input, for formats that repeat one field. */
#ifndef SS_IO_FORTRAN_H
#define SS_IO_FORTRAN_H

#include "src/io/source.h"

#include <string.h>

enum { SS_WIDEST_FIELD = 127 };

/* A format such as (1P,4D20.12): `repeat` fields a line, each `width` columns wide. */
typedef struct ss_fortran_format {
  int32_t repeat, width;
  ss_decimal_style style;
} ss_fortran_format;

/* A run of `count` fields, which starts on a new line. `what` names one in messages. */
typedef struct ss_fortran_run {
  ss_source *source;
  const ss_fortran_format *format;
  const char *what, *cursor;
  int64_t count, taken;
  bool is_open; /* other numbers may follow in its last line */
  const char *line;
  bool by_words;  /* the present line is split at blanks, not at columns */
  bool is_ragged; /* some line so far was not as long as its fields */
  char field[SS_WIDEST_FIELD + 1], expanded[256];
} ss_fortran_run;

/* Whether `c` is in the lower-case `set`, in either case. */
static inline bool ss_is_one_of(char c, const char *set) {
  return c && strchr(set, ss_lower(c));
}

static inline int64_t ss_fortran_lines(const ss_fortran_format *format, int64_t fields) {
  return (fields + format->repeat - 1) / format->repeat;
}

/* Reads the format at `*cursor` and moves past it. */
starsolve_status ss_fortran_read_format(const ss_source *source, const char **cursor,
                                        const char *what, ss_fortran_format *result);

/* The next line that is not blank, from its first column; NULL after the last. */
starsolve_status ss_fortran_line(ss_source *source, const char **line);

/* Adds up the lines that follow and their fields, for as long as they hold numbers alone. */
starsolve_status ss_fortran_count_rest(ss_source *source, const ss_fortran_format *format,
                                       int64_t *lines, int64_t *fields);

starsolve_status ss_fortran_integer(ss_fortran_run *fields, int64_t *value);
starsolve_status ss_fortran_real(ss_fortran_run *fields, bool single, double *value);

#endif
