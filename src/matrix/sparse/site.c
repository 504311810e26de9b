/* Records a set-up's tasks in a program, which runs when the host reads a result. */
#include "src/matrix/sparse/site.h"

#include "src/base/memory.h"

#include <string.h>

starsolve_status ss_site_begin(ss_site site) {
  return site.batch ? ss_program_begin(site.queue.sequence, true, &site.batch->program)
                    : STARSOLVE_SUCCESS;
}

/* The sequence keeps a failure for its owner. */
starsolve_status ss_site_end(ss_site site, starsolve_status status) {
  ss_batch *batch = site.batch;
  ss_sequence *sequence = site.queue.sequence;
  if (!batch || !batch->program)
    return status;
  ss_sequence_record(sequence, ss_program_end(batch->program, status));
  if (!status)
    ss_program_submit(batch->program, 1);
  status = ss_sequence_wait(sequence, NULL);
  ss_sequence_record(sequence, status);
  ss_program_destroy(batch->program);
  batch->program = NULL;
  while (batch->count > 0)
    ss_task_array_free(&batch->released[--batch->count]);
  return status;
}

static starsolve_status flush(ss_site site) {
  if (!site.batch || !site.batch->program)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_site_end(site, STARSOLVE_SUCCESS));
  return ss_site_begin(site);
}

/* A slab has at least a byte. */
starsolve_status ss_task_array_create(ss_site site, int64_t count, int64_t size,
                                      ss_task_array *array) {
  SS_CHECK(SS_ALLOCATE(array->home, count + 1, size, false));
  array->slab = ss_slab_create(site.pool, count * size, array->home);
  return STARSOLVE_SUCCESS;
}

void ss_task_array_free(ss_task_array *array) {
  ss_slab_destroy(array->slab);
  ss_free(array->home);
  *array = (ss_task_array){0};
}

void ss_task_array_release(ss_site site, ss_task_array *array) {
  ss_batch *batch = site.batch;
  if (batch && batch->count == SS_MOST_RELEASED)
    ss_sequence_record(site.queue.sequence, flush(site));
  if (!array->slab || !batch || !batch->program || ss_program_seconds(batch->program) == 0) {
    ss_task_array_free(array);
    return;
  }
  batch->released[batch->count++] = *array;
  *array = (ss_task_array){0};
}

starsolve_status ss_task_read(ss_site site, ss_slab slab, size_t bytes, void *target) {
  SS_CHECK(flush(site));
  const void *values = ss_slab_acquire(slab, STARPU_R);
  const starsolve_status status = ss_sequence_peek(site.queue.sequence);
  if (!status)
    memcpy(target, values, bytes);
  ss_slab_release(slab);
  return status;
}
