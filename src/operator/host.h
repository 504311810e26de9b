/* An operator's set-up runs on the host. */
#ifndef SS_OPERATOR_HOST_H
#define SS_OPERATOR_HOST_H

#include "src/task/context.h"

typedef starsolve_status (*ss_items_body)(void *argument, int32_t first, int32_t last);

/* Calls `body` on runs that cover 0 to count - 1, on all cores if items of `size` numbers make that
 * worthwhile. */
starsolve_status ss_for_items(starsolve_context *context, int32_t count, int64_t size,
                              ss_items_body body, void *argument);

/* A slab with a home of its own, which is aligned to 64 bytes and may be written until the slab's
 * first task. */
typedef struct ss_store {
  ss_slab slab;
  void *data, *allocation;
} ss_store;

starsolve_status ss_store_create(ss_pool *pool, int64_t bytes, ss_store *store);
/* Waits for its tasks. A zeroed one is left alone. */
void ss_store_destroy(ss_store *store);

static inline char *ss_align_to_line(void *allocation) {
  return (char *)allocation + (64 - (uintptr_t)allocation % 64) % 64;
}

#endif
