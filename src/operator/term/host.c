/* Parallel loops and aligned arrays for the set-up of operators and spaces. */
#include "src/operator/term/host.h"

#include "src/base/memory.h"

starsolve_status ss_for_items(starsolve_context *context, int32_t count, int64_t size,
                              ss_run_body body, const void *argument) {
  const int64_t work = ss_jobs_pay_off(count * size / 4) ? INT64_MAX : 0;
  return ss_jobs_run_loop(context, "operator_setup", count, work, body, argument);
}

starsolve_status ss_host_array_create(ss_pool *pool, int64_t bytes, ss_host_array *array) {
  SS_CHECK(ss_memory_check_fits((double)bytes, "the operator's data"));
  SS_CHECK(SS_ALLOCATE(array->allocation, bytes + 64, 1, true));
  array->data = ss_align_to_line(array->allocation);
  array->slab = ss_slab_create(pool, bytes, array->data);
  return STARSOLVE_SUCCESS;
}

void ss_host_array_destroy(ss_host_array *array) {
  ss_slab_destroy(array->slab);
  ss_free(array->allocation);
  *array = (ss_host_array){NULL, NULL, NULL};
}
