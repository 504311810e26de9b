/* The cells of a line of delimited text, as in RFC 4180, and the real or complex number in one. */
#ifndef SS_IO_CELLS_H
#define SS_IO_CELLS_H

#include "src/base/scalar.h"
#include "src/io/source.h"

typedef struct ss_cell {
  char *text; /* without its quotes and the blanks round it */
  bool quoted;
} ss_cell;

/* Ends a line of numbers before its comment, and returns its delimiter: a semicolon, a tab, a
 * comma, or a blank, which stands for any run of blanks and tabs. */
char ss_cells_prepare(char *line);

/* Cuts the next cell out of a line. After the last, `*cursor` is NULL. */
ss_cell ss_cells_next(char **cursor, char delimiter);

/* Whether `text` is one number with `mark` between its thousands, as 1,234 and 1,234,567.8 are. */
bool ss_has_thousands(const char *text, char mark);

/* Reads 1.5, 1.5+2i, 2j or (1.5+2j), and with `pairs` also (1.5,2). It changes `text`. */
starsolve_status ss_cell_number(const ss_source *source, char *text, bool single, bool pairs,
                                ss_number *value, bool *is_complex);

#endif
