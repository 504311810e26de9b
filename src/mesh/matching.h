/* Finds the equal ones among many keys, on all cores. */
#ifndef SS_MESH_MATCHING_H
#define SS_MESH_MATCHING_H

#include "src/mesh/mesh.h"

/* Sets an item's key of `width` words, or returns false if it has none. Many threads call it. */
typedef bool (*ss_key_function)(const void *argument, int64_t item, int64_t *key);

/* Sets first[k] to the least item that has the key of item k, or to -1 if that has none. `width` is
 * at most SS_MOST_CORNERS. */
starsolve_status ss_match_keys(starsolve_context *context, int32_t count, int32_t width,
                               ss_key_function key_of, const void *argument, int32_t *first);

#endif
