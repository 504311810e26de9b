/* Looks a name up in a table, and suggests the nearest one by edit distance. */
#include "src/base/names.h"

#include "src/base/distance.h"

#include <string.h>

starsolve_status ss_names_find(const char *noun, const char *name, const void *table, size_t stride,
                               int32_t count, int32_t *index) {
  const char *nearest = "";
  for (*index = 0; *index < count; ++*index)
    if (strcmp(name, *(const char *const *)((const char *)table + *index * stride)) == 0)
      return STARSOLVE_SUCCESS;
  for (int32_t i = 0, least = INT32_MAX; i < count; i++) {
    const char *known = *(const char *const *)((const char *)table + i * stride);
    const int32_t apart = ss_edit_distance(name, strlen(name), known);
    if (apart < least) {
      least = apart;
      nearest = known;
    }
  }
  *index = 0;
  return SS_ERROR(STARSOLVE_ERROR_OPTION, "unknown %s '%.80s'; the nearest is '%s'", noun, name,
                  nearest);
}

starsolve_status ss_stats_get(const ss_stat *stats, int32_t count, const char *name,
                              double *value) {
  int32_t index = 0;
  SS_CHECK(ss_names_find("statistic", name, stats, sizeof *stats, count, &index));
  *value = stats[index].value;
  return STARSOLVE_SUCCESS;
}
