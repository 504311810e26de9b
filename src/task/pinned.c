/* Faults new pages in on all cores before they are pinned. Most of the time that pinning takes
 * otherwise is the system's, clearing pages on one core. */
#include "src/task/pinned.h"

#include "src/task/jobs.h"

enum { PAGE = 4096, TOUCHED_AT_ONCE = 8 << 20 };

typedef struct {
  char *memory;
  int64_t bytes;
} pages;

static starsolve_status touch(const void *argument, ss_range pieces) {
  const pages *all = argument;
  const int64_t end = SS_MIN((int64_t)pieces.end * TOUCHED_AT_ONCE, all->bytes);
  for (int64_t offset = (int64_t)pieces.begin * TOUCHED_AT_ONCE; offset < end; offset += PAGE)
    all->memory[offset] = 0;
  return STARSOLVE_SUCCESS;
}

static starsolve_status map_pages(void *context, char *memory, int64_t bytes) {
  return ss_jobs_run_loop(context, "touch", (int32_t)(bytes / TOUCHED_AT_ONCE + 1), bytes, touch,
                          &(pages){memory, bytes});
}

starsolve_status ss_pool_reserve_pinned(ss_pool *pool, starsolve_context *context, int64_t bytes) {
  return ss_pool_add_pinned(pool, bytes, map_pages, context);
}
