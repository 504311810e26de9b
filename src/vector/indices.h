/* A caller's arrays, on the host or on a device, and the flags that describe them. Indices have
 * 32 or 64 bits and count from 0 or from 1. */
#ifndef SS_VECTOR_INDICES_H
#define SS_VECTOR_INDICES_H

#include "src/base/error.h"

#include <starsolve/matrix.h>
#include <stdbool.h>

/* The flags that describe indices alone. */
#define SS_INDEX_FLAGS ((uint32_t)(STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED))

/* A caller's array, readable on the host. */
typedef struct ss_array {
  const void *data;
  void *copy;       /* of a device array; to be freed */
  const char *name; /* in messages */
  uint32_t flags;   /* of an array of indices */
} ss_array;

/* Opens `count` items of `size` bytes, and copies them if they are on a device. */
starsolve_status ss_array_open(const void *given, int64_t count, int64_t size, const char *name,
                               ss_array *array);

/* A caller's array, written through the host if it is on a device. */
typedef struct ss_output_array {
  void *target, *host;
  int64_t bytes;
} ss_output_array;

starsolve_status ss_output_open(void *target, int64_t bytes, ss_output_array *array);
/* Delivers what was written to `host`, unless `status` is a failure, which it then returns. */
starsolve_status ss_output_close(const ss_output_array *array, starsolve_status status);

static inline int64_t ss_index_size(uint32_t flags) {
  return flags & STARSOLVE_INDEX64 ? 8 : 4;
}

static inline int32_t ss_index_base(uint32_t flags) {
  return flags & STARSOLVE_ONE_BASED ? 1 : 0;
}

static inline bool ss_flags_is_triangle(uint32_t flags) {
  return flags & (STARSOLVE_LOWER | STARSOLVE_UPPER);
}

/* An index as the caller wrote it. */
static inline int64_t ss_index_at(const void *indices, uint32_t flags, int64_t position) {
  return flags & STARSOLVE_INDEX64 ? ((const int64_t *)indices)[position]
                                   : ((const int32_t *)indices)[position];
}

/* Refuses flags outside `allowed`, and flags that contradict each other. */
starsolve_status ss_flags_check(uint32_t flags, uint32_t allowed);

static inline void ss_index_store(void *indices, uint32_t flags, int64_t position, int64_t index) {
  if (flags & STARSOLVE_INDEX64)
    ((int64_t *)indices)[position] = index + ss_index_base(flags);
  else
    ((int32_t *)indices)[position] = (int32_t)(index + ss_index_base(flags));
}

/* Opens an array of indices. `flags` may hold only SS_INDEX_FLAGS. */
starsolve_status ss_indices_open(const void *given, int64_t count, uint32_t flags, const char *name,
                                 ss_array *array);

/* Entry k of such an array, counted from 0. It must be one of `limit` things, called `what`. */
starsolve_status ss_indices_get(const ss_array *array, int64_t k, int64_t limit, const char *what,
                                int64_t *index);

/* Writes indices[k * stride], for k < count, to the caller's array. NULL does nothing. */
starsolve_status ss_indices_export(const int32_t *indices, int64_t stride, int64_t count,
                                   uint32_t flags, void *target);

#endif
