/* Parallel loops and aligned arrays for the set-up of operators and spaces. */
#include "src/operator/term/host.h"

#include "src/base/memory.h"
#include "src/task/cuda/device.h"

starsolve_status ss_for_items(starsolve_context *context, int32_t count, int64_t size,
                              ss_run_body body, const void *argument) {
  const int64_t work = ss_jobs_pay_off(count * size / 4) ? INT64_MAX : 0;
  return ss_jobs_run_loop(context, "operator_setup", count, work, body, argument);
}

enum { CHUNK = 4096 };

typedef struct {
  int64_t count;
  ss_numbers_body body;
  const void *argument;
} numbers_loop;

static starsolve_status run_chunks(const void *argument, ss_range run) {
  const numbers_loop *loop = argument;
  loop->body(loop->argument, (int64_t)run.begin * CHUNK,
             SS_MIN((int64_t)run.end * CHUNK, loop->count));
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_for_numbers(starsolve_context *context, int64_t count, ss_numbers_body body,
                                const void *argument) {
  return ss_for_items(context, (int32_t)((count + CHUNK - 1) / CHUNK), CHUNK, run_chunks,
                      &(numbers_loop){count, body, argument});
}

typedef struct {
  starsolve_scalar scalar;
  const double *values;
  void *target;
} storing;

static void store(const void *argument, int64_t first, int64_t end) {
  const storing *work = argument;
  for (int64_t k = first; work->scalar == STARSOLVE_F32 && k < end; k++)
    ((float *)work->target)[k] = (float)work->values[k];
  if (work->scalar == STARSOLVE_F64 && first < end)
    memcpy((double *)work->target + first, work->values + first, sizeof(double) * (end - first));
}

starsolve_status ss_store_values(starsolve_context *context, ss_span span, starsolve_scalar scalar,
                                 int64_t count, const double *values) {
  char *data = ss_slab_acquire(span.slab, span.partial ? STARPU_RW : STARPU_W);
  const starsolve_status status =
      ss_for_numbers(context, count, store, &(storing){scalar, values, data + span.offset});
  ss_slab_release(span.slab);
  return status;
}

starsolve_status ss_host_array_create(ss_pool *pool, int64_t bytes, ss_host_array *array) {
  SS_CHECK(ss_memory_check_fits((double)bytes, "the operator's data"));
  SS_CHECK(SS_ALLOCATE(array->allocation, bytes + 64, 1, true));
  array->data = ss_align_to_line(array->allocation);
  array->slab = ss_slab_create(pool, bytes, array->data);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_host_array_move_to_gpu(ss_pool *pool, ss_host_array *array) {
  const int64_t bytes = ss_slab_bytes(array->slab);
  if (bytes > ss_device_free_bytes() / 2)
    return STARSOLVE_SUCCESS;
  ss_slab moved = ss_slab_create(pool, bytes, NULL);
  starsolve_status status = STARSOLVE_SUCCESS;
  SS_TRY(ss_slab_reserve(moved, true));
  status = ss_device_copy(ss_slab_take(moved, true, STARPU_W), bytes, array->data, bytes, bytes, 1);
  ss_slab_give_back(moved, true);
  SS_TRY(status);
  ss_host_array_destroy(array);
  array->slab = moved;
  moved = NULL;
done:
  ss_slab_destroy(moved);
  return status;
}

void ss_host_array_destroy(ss_host_array *array) {
  ss_slab_destroy(array->slab);
  ss_free(array->allocation);
  *array = (ss_host_array){NULL, NULL, NULL};
}
