/* Parallel loops and aligned arrays for the set-up of operators and spaces, which runs on the
 * host. */
#ifndef SS_OPERATOR_TERM_HOST_H
#define SS_OPERATOR_TERM_HOST_H

#include "src/task/context.h"
#include "src/task/jobs.h"

/* Calls `body` on runs that cover 0 to count - 1, on all cores if items of `size` numbers make that
 * worthwhile. */
starsolve_status ss_for_items(starsolve_context *context, int32_t count, int64_t size,
                              ss_run_body body, const void *argument);

/* A slab with a home of its own, which is aligned to 64 bytes and may be written until the slab's
 * first task. */
typedef struct ss_host_array {
  ss_slab slab;
  void *data, *allocation;
} ss_host_array;

starsolve_status ss_host_array_create(ss_pool *pool, int64_t bytes, ss_host_array *array);
/* Waits for its tasks. A zeroed one is left alone. */
void ss_host_array_destroy(ss_host_array *array);

static inline char *ss_align_to_line(void *allocation) {
  return (char *)allocation + (64 - (uintptr_t)allocation % 64) % 64;
}

#endif
