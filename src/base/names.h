/* Messages for a mistyped name. */
#ifndef SS_BASE_NAMES_H
#define SS_BASE_NAMES_H

#include "src/base/memory.h"

#include <stddef.h>

/* Finds `name` in a table of `count` rows, `stride` bytes apart, that each start with a
 * `const char *`. A miss is an error that calls the name a `noun` and suggests the nearest. */
starsolve_status ss_names_find(const char *noun, const char *name, const void *table, size_t stride,
                               int32_t count, int32_t *index);

#define SS_FIND(noun, name, table, index)                                                          \
  ss_names_find(noun, name, table, sizeof((table)[0]), SS_LENGTH(table), index)

/* A named number. NaN marks one that has not been produced. */
typedef struct ss_stat {
  const char *name;
  double value;
} ss_stat;

/* The value of the one that has this name. */
starsolve_status ss_stats_get(const ss_stat *stats, int32_t count, const char *name, double *value);

/* A named text. NULL marks one that has not been produced. */
typedef struct ss_text_stat {
  const char *name;
  const char *text;
} ss_text_stat;

#endif
