/* The disk cache of compiled kernels. It is only ever a short cut: whatever goes wrong is a miss.
 *
 * An entry is one file, named after its key, that holds a checksum of key and content and then the
 * content. It appears by a rename, so processes need no lock. */
#ifndef SS_JIT_CACHE_H
#define SS_JIT_CACHE_H

#include "src/jit/digest.h"

#include <stdbool.h>

/* A key takes in all that the result depends on: source, options, compiler and target. */
typedef ss_digest ss_cache_key;

void ss_cache_key_start(ss_cache_key *key);
void ss_cache_key_add(ss_cache_key *key, const void *bytes, size_t size);
void ss_cache_key_add_text(ss_cache_key *key, const char *text);

/* On a hit, `*bytes` is for ss_free. An entry is a miss if it fails its checksum, or if another
 * user could have written it. */
bool ss_cache_load(const ss_cache_key *key, void **bytes, int64_t *size);

/* Replaces any entry of this key. A full cache drops the entries that were used longest ago. */
void ss_cache_store(const ss_cache_key *key, const void *bytes, int64_t size);

#endif
