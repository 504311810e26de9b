/* Creates, wraps and destroys vectors. A vector and its views share one counted storage. */
#include "src/vector/vector.h"

#include "src/base/memory.h"
#include "src/task/cuda/device.h"

#include <inttypes.h>

struct ss_storage {
  atomic_int references;
  bool wraps;
  void *home; /* the host's copy, whose pages cost nothing until they are touched */
};

static starsolve_vector describe(starsolve_context *context, starsolve_scalar scalar,
                                 ss_layout layout, int64_t columns) {
  return (starsolve_vector){.context = context,
                            .scalar = scalar,
                            .rows = layout.own,
                            .columns = columns,
                            .stride = layout.own,
                            .layout = layout};
}

starsolve_vector ss_vector_over(starsolve_context *context, starsolve_scalar scalar,
                                ss_layout layout, ss_span span) {
  starsolve_vector over = describe(context, scalar, layout, 1);
  over.slab = span.slab;
  over.offset = span.offset;
  over.partial = span.partial;
  ss_slab_default_to_zero(span.slab);
  ss_slab_keep_notes(span.slab); /* if that fails, an acquire tries again */
  return over;
}

starsolve_status ss_vector_view(const starsolve_vector *part, ss_layout layout,
                                starsolve_vector **view) {
  SS_CHECK(SS_NEW(*view, 1));
  **view = *part;
  (*view)->references = 1;
  (*view)->layout = layout;
  if (part->storage)
    part->storage->references++;
  ss_context_retain(part->context);
  return STARSOLVE_SUCCESS;
}

/* Gives `whole` its storage: on the host if `array` is NULL, and otherwise there, on `node`. */
static starsolve_status store(starsolve_vector whole, void *array, uint32_t node,
                              starsolve_vector **vector) {
  starsolve_status status = STARSOLVE_SUCCESS;
  const ss_region region = ss_vector_region(&whole);
  ss_pool *pool = whole.context->pool;
  SS_CHECK(SS_NEW_ZEROED(whole.storage, 1));
  void *home = whole.storage->home =
      ss_memory_allocate(array && node == STARPU_MAIN_RAM ? 0 : ss_region_reach(region), 1, true);
  SS_TRY(home ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY);
  whole.storage->wraps = array != NULL;
  whole.slab = array ? ss_slab_wrap(pool, region, node, array, home)
                     : ss_slab_create(pool, ss_region_reach(region), home);
  SS_TRY(ss_slab_keep_notes(whole.slab) ? ss_vector_view(&whole, whole.layout, vector)
                                        : STARSOLVE_ERROR_MEMORY);
  ss_slab_note_use(whole.slab, node != STARPU_MAIN_RAM, STARPU_W);
  (*vector)->wraps = array != NULL;
  return STARSOLVE_SUCCESS;
done:
  ss_slab_destroy(whole.slab);
  ss_free(home);
  ss_free(whole.storage);
  return status;
}

starsolve_status ss_vector_create(starsolve_context *context, starsolve_scalar scalar,
                                  ss_layout layout, int64_t columns, starsolve_vector **vector) {
  *vector = NULL;
  SS_CHECK(ss_memory_check_fits(
      (double)layout.own * (double)columns * (double)ss_scalar_size(scalar), "the vector"));
  return store(describe(context, scalar, layout, columns), NULL, STARPU_MAIN_RAM, vector);
}

static starsolve_status wrap(starsolve_vector whole, int64_t stride, void *array,
                             starsolve_vector **vector) {
  int64_t pitch = 0;
  SS_CHECK(ss_vector_check_array(&whole, stride, array, &pitch));
  if (whole.rows == 0 || whole.columns == 0)
    return ss_vector_create(whole.context, whole.scalar, whole.layout, whole.columns, vector);
  const bool on_device = ss_device_owns(array);
  const int64_t alignment =
      ss_scalar_size(whole.scalar) / (on_device ? 1 : ss_scalar_parts(whole.scalar));
  if ((uintptr_t)array % (uintptr_t)alignment != 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the array at %p must be aligned to %" PRId64 " bytes to be wrapped; copy it",
                    array, alignment);
  uint32_t node = STARPU_MAIN_RAM;
  if (on_device) {
    SS_CHECK(ss_device_find_node(array, &node));
    SS_CHECK(ss_device_finish_default_stream(node));
  }
  if (stride > whole.rows && whole.columns > 1) {
    whole.stride = stride;
    whole.partial = true;
  }
  return store(whole, array, node, vector);
}

starsolve_status ss_vector_destroy_on_failure(starsolve_status status, starsolve_vector **vector) {
  if (status) {
    starsolve_vector_destroy(*vector);
    *vector = NULL;
  }
  return status;
}

/* The two collective steps around making a vector. */
static starsolve_status begin_creating(starsolve_context *context, starsolve_scalar scalar,
                                       int64_t rows, int64_t columns, ss_layout *layout) {
  starsolve_status status = scalar > STARSOLVE_C64 && scalar <= STARSOLVE_BYTE
                                ? STARSOLVE_SUCCESS
                                : ss_scalar_check(scalar);
  if (rows < 0 || columns < 0)
    status =
        SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                 "a vector cannot be %" PRId64 " x %" PRId64 ": a size is negative", rows, columns);
  return ss_layout_create(context, status, rows, layout);
}

static starsolve_status end_creating(starsolve_context *context, starsolve_scalar scalar,
                                     int64_t columns, starsolve_status status,
                                     starsolve_vector **vector) {
  status = ss_ranks_agree_on(context, status, "a vector's scalar type and columns",
                             (int64_t[]){scalar, columns}, 2);
  return ss_vector_destroy_on_failure(status, vector);
}

starsolve_status starsolve_vector_create(starsolve_context *context, starsolve_scalar scalar,
                                         int64_t rows, int64_t columns, starsolve_vector **vector) {
  SS_REQUIRE_RESULT(vector);
  SS_REQUIRE(context);
  ss_layout layout;
  SS_CHECK(begin_creating(context, scalar, rows, columns, &layout));
  return end_creating(context, scalar, columns,
                      ss_vector_create(context, scalar, layout, columns, vector), vector);
}

starsolve_status starsolve_vector_create_from(starsolve_context *context, starsolve_scalar scalar,
                                              int64_t rows, int64_t columns, int64_t stride,
                                              const void *values, starsolve_vector **vector) {
  SS_CHECK(starsolve_vector_create(context, scalar, rows, columns, vector));
  return end_creating(context, scalar, columns,
                      starsolve_vector_set_values(*vector, stride, values), vector);
}

starsolve_status starsolve_vector_wrap(starsolve_context *context, starsolve_scalar scalar,
                                       int64_t rows, int64_t columns, int64_t stride, void *values,
                                       starsolve_vector **vector) {
  SS_REQUIRE_RESULT(vector);
  SS_REQUIRE(context);
  ss_layout layout;
  SS_CHECK(begin_creating(context, scalar, rows, columns, &layout));
  return end_creating(context, scalar, columns,
                      wrap(describe(context, scalar, layout, columns), stride, values, vector),
                      vector);
}

bool ss_vector_is_wrapped(const starsolve_vector *vector) {
  return vector->storage && vector->storage->wraps;
}

starsolve_vector *ss_vector_retain(const starsolve_vector *vector) {
  starsolve_vector *counted = (starsolve_vector *)vector;
  if (counted->references > 0)
    counted->references++;
  return counted;
}

/* Gives the caller's array the latest values. If a slice is acquired for writing, that is left to
 * the last view's end. */
static starsolve_status write_back(const starsolve_vector *vector) {
  const ss_slab_notes *notes = ss_slab_get_notes(vector->slab);
  const bool on_device = starpu_data_get_home_node(vector->slab) != STARPU_MAIN_RAM;
  if ((notes->modes[0] | notes->modes[1]) & STARPU_W)
    return STARSOLVE_SUCCESS;
  /* As a writer it also waits for the tasks that read the array, which the caller may then free. */
  ss_slab_take(vector->slab, on_device, notes->holds > 0 ? STARPU_R : STARPU_RW);
  ss_slab_give_back(vector->slab, on_device);
  return ss_sequence_peek(&vector->context->sequence);
}

starsolve_status starsolve_vector_destroy(starsolve_vector *vector) {
  starsolve_status status = STARSOLVE_SUCCESS;
  if (!vector || vector->references == 0 || ss_process_is_inherited())
    return status;
  if (vector->references == 1 && vector->holds > 0)
    SS_CHECK(ss_vector_check_free(vector, "the vector to destroy", true));
  if (--vector->references > 0)
    return status;
  if (vector->attachment)
    vector->free_attachment(vector->attachment);
  if (vector->wraps)
    status = write_back(vector);
  if (vector->storage && --vector->storage->references == 0) {
    if (vector->storage->wraps && !vector->wraps)
      status = write_back(vector);
    ss_slab_destroy(vector->slab);
    ss_free(vector->storage->home);
    ss_free(vector->storage);
  }
  starsolve_context_destroy(vector->context);
  ss_free(vector);
  return status;
}

starsolve_status starsolve_vector_get_shape(const starsolve_vector *vector,
                                            starsolve_scalar *scalar, int64_t *rows,
                                            int64_t *columns) {
  SS_REQUIRE(vector);
  if (scalar)
    *scalar = vector->scalar;
  ss_give(rows, vector->rows);
  ss_give(columns, vector->columns);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_get_range(const starsolve_vector *vector, int64_t *first_row,
                                            int64_t *global_rows) {
  SS_REQUIRE(vector);
  ss_give(first_row, vector->layout.first);
  ss_give(global_rows, vector->layout.total);
  return STARSOLVE_SUCCESS;
}
