/* The text of kernels that are compiled at run time. */
#ifndef SS_JIT_SOURCES_H
#define SS_JIT_SOURCES_H

#include "src/base/error.h"

#include <stdbool.h>

typedef struct {
  const char *name; /* from the top of the source tree */
  const char *text;
} ss_embedded_file;

/* The files in the make variable EMBEDDED, and then an entry with no name. */
extern const ss_embedded_file ss_embedded[];

/* NULL if there is no such file. */
const char *ss_embedded_text(const char *name);

/* A growing string that starts as {0}. After a failure `status` is set and additions do nothing,
 * so that one check at the end is enough. */
typedef struct {
  char *data;
  int64_t length, capacity;
  starsolve_status status;
} ss_text;

void ss_text_add(ss_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds a literal that reads back as exactly `value`, a finite number, in any locale. */
void ss_text_add_number(ss_text *text, double value);

/* Adds `source` on lines of its own, which a compiler will report as lines 1, 2, ... of `name`.
 * The lines that follow are reported as "generated". */
void ss_text_add_source(ss_text *text, const char *name, const char *source);

/* The same for an embedded file. */
void ss_text_add_embedded(ss_text *text, const char *name);

void ss_text_free(ss_text *text);

#endif
