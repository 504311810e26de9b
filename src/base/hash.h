/* The hash by which ranks compare what they were given: FNV-1a (Fowler, Noll and Vo). zlib's CRC
 * would not do, since it is linear and sums of CRCs collide too often. */
#ifndef SS_BASE_HASH_H
#define SS_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Continues `hash`, which is 0 at first, over `size` bytes. The result is never negative. */
static inline int64_t ss_hash(int64_t hash, const void *bytes, size_t size) {
  uint64_t state = (uint64_t)hash ^ UINT64_C(14695981039346656037);
  for (size_t k = 0; k < size; k++)
    state = (state ^ ((const uint8_t *)bytes)[k]) * UINT64_C(1099511628211);
  return (int64_t)(state & INT64_MAX);
}

#endif
