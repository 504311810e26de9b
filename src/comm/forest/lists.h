/* A caller's lists of indices, on the host or on a device. */
#ifndef SS_COMM_FOREST_LISTS_H
#define SS_COMM_FOREST_LISTS_H

#include "src/base/error.h"

#include <starsolve/matrix.h>

typedef struct ss_list {
  const char *name;
  uint32_t flags;
  const void *data; /* on the host */
  void *copy;       /* of a device array; to be freed */
} ss_list;

static inline int32_t ss_list_base(uint32_t flags) {
  return flags & STARSOLVE_ONE_BASED ? 1 : 0;
}

starsolve_status ss_list_check_flags(uint32_t flags);

starsolve_status ss_list_open(const void *given, int64_t count, uint32_t flags, const char *name,
                              ss_list *list);

/* Entry k, counted from 0. It must be one of `limit` things, called `what`. */
starsolve_status ss_list_get(const ss_list *list, int64_t k, int64_t limit, const char *what,
                             int64_t *index);

/* Writes values[k * stride] to a caller's array. NULL does nothing. */
starsolve_status ss_list_export(const int32_t *values, int64_t stride, int64_t count,
                                uint32_t flags, void *target);

#endif
