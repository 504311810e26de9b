/* Where a set-up's tasks run and get their memory. A dependent task costs more than most of their
 * kernels, so a site can hold tasks back, and submit them as one when the host needs a result. */
#ifndef SS_MATRIX_SPARSE_SITE_H
#define SS_MATRIX_SPARSE_SITE_H

#include "src/task/program.h"

/* A slab and its home, whose pages stay untouched while the tasks run on a GPU. */
typedef struct ss_task_array {
  ss_slab slab;
  void *home;
} ss_task_array;

enum { SS_MOST_RELEASED = 32 };

/* The tasks that are held back, and the arrays that only they still need. It starts as zeros. */
typedef struct ss_batch {
  ss_program *program;
  int32_t count;
  ss_task_array released[SS_MOST_RELEASED];
} ss_batch;

typedef struct ss_site {
  ss_queue queue;
  ss_pool *pool, *scratch; /* for results, and for workspace */
  ss_batch *batch;         /* NULL, or what holds the queue's tasks back */
} ss_site;

/* For results that are only workspace to the caller. */
static inline ss_site ss_scratch_site(ss_site site) {
  site.pool = site.scratch;
  return site;
}

/* Between these two, the host touches the slabs of the tasks only through the calls below. The
 * second runs what is held back, and returns the queue's first failure or else `status`. */
starsolve_status ss_site_begin(ss_site site);
starsolve_status ss_site_end(ss_site site, starsolve_status status);

starsolve_status ss_task_array_create(ss_site site, int64_t count, int64_t size,
                                      ss_task_array *array);
/* Frees it once its tasks have run, and zeroes the structure. */
void ss_task_array_release(ss_site site, ss_task_array *array);
/* The same for one that no task which is held back uses. */
void ss_task_array_free(ss_task_array *array);

/* Waits for a slab, and copies it unless a task of the queue has failed. */
starsolve_status ss_task_read(ss_site site, ss_slab slab, size_t bytes, void *target);

#endif
