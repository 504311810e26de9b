/* Faults new pages in on all cores before they are pinned. Most of the time that pinning takes
 * otherwise is the system's, clearing pages on one core. */
#include "src/task/pinned.h"

#include "src/task/jobs.h"

enum { PAGE = 4096, TOUCHED_AT_ONCE = 8 << 20 };

typedef struct {
  char *memory;
  int64_t bytes;
} pages;

static starsolve_status touch_part(void *argument, int32_t part) {
  const pages *all = argument;
  const int64_t begin = (int64_t)part * TOUCHED_AT_ONCE;
  for (int64_t offset = begin; offset < SS_MIN(begin + TOUCHED_AT_ONCE, all->bytes); offset += PAGE)
    all->memory[offset] = 0;
  return STARSOLVE_SUCCESS;
}

static starsolve_status touch_all(ss_jobs *jobs, void *argument) {
  const pages *all = argument;
  return ss_jobs_for(jobs, "touch", (int32_t)(all->bytes / TOUCHED_AT_ONCE + 1), touch_part,
                     argument);
}

static starsolve_status map_pages(void *context, char *memory, int64_t bytes) {
  return ss_jobs_run(context, NULL, bytes > TOUCHED_AT_ONCE, touch_all, &(pages){memory, bytes});
}

starsolve_status ss_pool_reserve_pinned(ss_pool *pool, starsolve_context *context, int64_t bytes) {
  return ss_pool_add_pinned(pool, bytes, map_pages, context);
}
