/* The disk cache of compiled kernels. It is only ever a short cut: whatever goes wrong is a miss.
 *
 * An entry is one file, named by a hash of its key. It holds the whole key, which a load compares,
 * so keys with the same hash cannot be confused. It appears by a rename, so processes need no lock.
 */
#ifndef SS_JIT_CACHE_H
#define SS_JIT_CACHE_H

#include "src/jit/sources.h"

/* A key is a text of all that the result depends on: source, options, compiler and target. This
 * adds one part, after its length, so that no two lists of parts give the same text. */
void ss_cache_key_add(ss_text *key, const char *part);

/* On a hit, `*bytes` is for ss_free. An entry is a miss if it fails its checksum, or if another
 * user could have written it. */
bool ss_cache_load(const char *key, void **bytes, int64_t *size);

/* Replaces any entry of this key. A full cache drops the entries that were used longest ago. */
void ss_cache_store(const char *key, const void *bytes, int64_t size);

#endif
