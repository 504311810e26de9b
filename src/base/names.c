/* Looks a name up in a table, and suggests the nearest one by Levenshtein distance. */
#include "src/base/names.h"

#include "src/base/memory.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 64 };

/* Levenshtein distance of the first LONGEST characters, ignoring case. */
static int32_t distance(const char *typed, const char *known) {
  const int32_t width = (int32_t)strnlen(known, LONGEST);
  int32_t row[LONGEST + 1] = {0};
  for (int32_t j = 0; j <= width; j++)
    row[j] = j;
  for (int32_t i = 0; i < LONGEST && typed[i]; i++) {
    int32_t diagonal = row[0]++;
    for (int32_t j = 1; j <= width; j++) {
      const int32_t replaced = diagonal + (tolower((unsigned char)typed[i]) != known[j - 1]);
      diagonal = row[j];
      row[j] = SS_MIN(replaced, SS_MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[width];
}

starsolve_status ss_names_find(const char *noun, const char *name, const void *table, size_t stride,
                               int32_t count, int32_t *index) {
  const char *nearest = "";
  for (*index = 0; *index < count; ++*index)
    if (strcmp(name, *(const char *const *)((const char *)table + *index * stride)) == 0)
      return STARSOLVE_SUCCESS;
  for (int32_t i = 0, least = INT32_MAX; i < count; i++) {
    const char *known = *(const char *const *)((const char *)table + i * stride);
    const int32_t apart = distance(name, known);
    if (apart < least) {
      least = apart;
      nearest = known;
    }
  }
  *index = 0;
  return SS_ERROR(STARSOLVE_ERROR_OPTION, "unknown %s '%.80s'; the nearest is '%s'", noun, name,
                  nearest);
}
