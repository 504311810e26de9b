/* Parallel loops and aligned arrays for the set-up of operators and spaces. */
#include "src/operator/term/host.h"

#include "src/base/memory.h"
#include "src/task/jobs.h"

typedef struct {
  int64_t count;
  int32_t runs;
  ss_items_body body;
  void *argument;
} loop;

static starsolve_status take_run(void *argument, int32_t run) {
  const loop *work = argument;
  return work->body(work->argument, (int32_t)(work->count * run / work->runs),
                    (int32_t)(work->count * (run + 1) / work->runs));
}

static starsolve_status take_all(ss_jobs *jobs, void *argument) {
  loop *work = argument;
  work->runs = (int32_t)SS_MIN(work->count, 4 * (int64_t)ss_jobs_workers(jobs));
  return ss_jobs_for(jobs, "operator_setup", work->runs, take_run, work);
}

starsolve_status ss_for_items(starsolve_context *context, int32_t count, int64_t size,
                              ss_items_body body, void *argument) {
  loop work = {count, 1, body, argument};
  if (count < 2 || !ss_jobs_pay_off(count * size / 4))
    return body(argument, 0, count);
  return ss_jobs_run(context, NULL, true, take_all, &work);
}

starsolve_status ss_host_array_create(ss_pool *pool, int64_t bytes, ss_host_array *store) {
  SS_CHECK(ss_memory_check_fits((double)bytes, "the operator's data"));
  store->allocation = ss_memory_allocate(bytes + 64, 1, true);
  if (!store->allocation)
    return STARSOLVE_ERROR_MEMORY;
  store->data = ss_align_to_line(store->allocation);
  store->slab = ss_slab_create(pool, bytes, store->data);
  return STARSOLVE_SUCCESS;
}

void ss_host_array_destroy(ss_host_array *store) {
  ss_slab_destroy(store->slab);
  ss_free(store->allocation);
  *store = (ss_host_array){NULL, NULL, NULL};
}
