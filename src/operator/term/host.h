/* Parallel loops and aligned arrays for the set-up of operators and spaces, which runs on the
 * host. */
#ifndef SS_OPERATOR_TERM_HOST_H
#define SS_OPERATOR_TERM_HOST_H

#include "src/task/context.h"
#include "src/task/data/span.h"
#include "src/task/jobs.h"

#include <string.h>

/* Calls `body` on runs that cover 0 to count - 1, on all cores if items of `size` numbers make that
 * worthwhile. */
starsolve_status ss_for_items(starsolve_context *context, int32_t count, int64_t size,
                              ss_run_body body, const void *argument);

/* The same for runs that cover a count of any size, of items that are one number each. */
typedef void (*ss_numbers_body)(const void *argument, int64_t first, int64_t end);
starsolve_status ss_for_numbers(starsolve_context *context, int64_t count, ss_numbers_body body,
                                const void *argument);

/* ss_span_store() for a real type, on all cores. */
starsolve_status ss_store_values(starsolve_context *context, ss_span span, starsolve_scalar scalar,
                                 int64_t count, const double *values);

/* The first flag that is set from `first` on, or else `end`. `flags` may be NULL, for none. */
static inline int64_t ss_next_set(const bool *flags, int64_t first, int64_t end) {
  const bool *found = flags ? memchr(flags + first, true, (size_t)(end - first)) : NULL;
  return found ? found - flags : end;
}

/* A slab with a home of its own, which is aligned to 64 bytes and may be written until the slab's
 * first task. */
typedef struct ss_host_array {
  ss_slab slab;
  void *data, *allocation;
} ss_host_array;

starsolve_status ss_host_array_create(ss_pool *pool, int64_t bytes, ss_host_array *array);
/* Makes it a slab without a home, with its value on the GPU, and frees the host's. That is for an
 * array that no task has used yet. Where the GPU has no room it stays as it is. */
starsolve_status ss_host_array_move_to_gpu(ss_pool *pool, ss_host_array *array);
/* Waits for its tasks. A zeroed one is left alone. */
void ss_host_array_destroy(ss_host_array *array);

static inline char *ss_align_to_line(void *allocation) {
  return (char *)allocation + (64 - (uintptr_t)allocation % 64) % 64;
}

#endif
