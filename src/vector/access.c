/* Acquire and release: the caller's direct access to a vector's values, on the host or on a
 * device. Views share a slab, so the acquires of all of them are counted there. */
#include "src/task/cuda/device.h"
#include "src/vector/vector.h"

#include <starsolve/starpu.h>

static starsolve_status check_request(starsolve_memory memory, starsolve_access access) {
  if (memory != STARSOLVE_MEMORY_HOST && memory != STARSOLVE_MEMORY_DEVICE)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%d is not a memory; give STARSOLVE_MEMORY_HOST or _DEVICE", (int)memory);
  if (access < STARSOLVE_ACCESS_READ || access > STARSOLVE_ACCESS_READ_WRITE)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "%d is not an access; give STARSOLVE_ACCESS_READ, _WRITE or _READ_WRITE",
                    (int)access);
  if (memory == STARSOLVE_MEMORY_DEVICE && ss_runtime_machine()->cuda_workers == 0)
    return SS_ERROR(STARSOLVE_ERROR_DEVICE, "there is no GPU to acquire the vector on");
  return STARSOLVE_SUCCESS;
}

/* Another slice is acquired for reading, and must keep its address. */
static void make_writable(ss_slab slab, bool on_device) {
  ss_slab_add_pins(slab, on_device);
  ss_slab_give_back(slab, on_device);
  ss_slab_take(slab, on_device, STARPU_RW);
  ss_slab_add_pins(slab, -on_device);
}

static starsolve_status begin_hold(starsolve_vector *vector, ss_slab_notes *notes, bool on_device,
                                   enum starpu_data_access_mode mode) {
  const int32_t here = notes->modes[on_device], there = notes->modes[!on_device];
  if (vector->holds > 0 && (mode & STARPU_W))
    return ss_vector_check_free(vector, "the vector", true);
  if (there != 0 && ((there | mode) & STARPU_W))
    return SS_ERROR(STARSOLVE_ERROR_STATE,
                    "the vector, or a view of the same values, is acquired on the %s; call "
                    "starsolve_vector_release first",
                    on_device ? "host" : "device");
  if (here == 0) {
    SS_CHECK(ss_slab_reserve(vector->slab, on_device));
    notes->pointers[on_device] = ss_slab_take(vector->slab, on_device, mode);
  } else if ((mode & STARPU_W) && !(here & STARPU_W)) {
    make_writable(vector->slab, on_device);
  }
  notes->modes[on_device] |= (int32_t)mode;
  notes->holds++;
  vector->holds++;
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_vector_acquire(const starsolve_vector *vector, starsolve_memory memory,
                                          starsolve_access access, int64_t *stride, void **values) {
  SS_REQUIRE_RESULT(values);
  SS_REQUIRE(vector);
  SS_CHECK(check_request(memory, access));
  const bool on_device = memory == STARSOLVE_MEMORY_DEVICE;
  enum starpu_data_access_mode mode = access == STARSOLVE_ACCESS_READ ? STARPU_R : STARPU_RW;
  if (access == STARSOLVE_ACCESS_WRITE && !vector->partial)
    mode = STARPU_W;
  ss_slab_notes *notes = ss_slab_keep_notes(vector->slab);
  if (!notes)
    return STARSOLVE_ERROR_MEMORY;
  pthread_mutex_lock(&notes->mutex);
  starsolve_status status = begin_hold((starsolve_vector *)vector, notes, on_device, mode);
  char *start = notes->pointers[on_device];
  pthread_mutex_unlock(&notes->mutex);
  SS_CHECK(status);
  if (vector->context->sequence.status) {
    starsolve_vector_release(vector);
    return ss_sequence_peek(&vector->context->sequence);
  }
  *values = start + vector->offset;
  ss_give(stride, vector->stride);
  return STARSOLVE_SUCCESS;
}

static void end_holds(ss_slab slab, ss_slab_notes *notes, int32_t count) {
  notes->holds -= count;
  for (int32_t side = 0; side < 2 && notes->holds == 0; side++) {
    if (notes->modes[side] != 0)
      ss_slab_give_back(slab, side);
    notes->modes[side] = 0;
  }
}

starsolve_status ss_vector_end_hold(const starsolve_vector *vector, ss_release_order order,
                                    void *argument) {
  starsolve_status status = STARSOLVE_SUCCESS;
  if (vector->holds == 0)
    return SS_ERROR(STARSOLVE_ERROR_STATE, "the vector is not acquired; each release needs a "
                                           "starsolve_vector_acquire of the same handle");
  ss_slab_notes *notes = ss_slab_get_notes(vector->slab);
  pthread_mutex_lock(&notes->mutex);
  ((starsolve_vector *)vector)->holds--;
  if (notes->modes[true] != 0)
    status = order(vector, notes->holds == 1, argument);
  end_holds(vector->slab, notes, notes->holds > 0); /* a callback's slice may have been withdrawn */
  pthread_mutex_unlock(&notes->mutex);
  return status;
}

static starsolve_status follow_default_stream(const starsolve_vector *vector, bool is_last,
                                              void *unused) {
  (void)is_last, (void)unused;
  return ss_device_finish_default_stream(ss_slab_node(vector->slab, true));
}

starsolve_status starsolve_vector_release(const starsolve_vector *vector) {
  SS_REQUIRE(vector);
  return ss_vector_end_hold(vector, follow_default_stream, NULL);
}

/* Other threads may be reading a caller's own slab, so there only this handle's acquires end. */
starsolve_status ss_vector_force_release(starsolve_vector *over) {
  ss_slab_notes *notes = ss_slab_get_notes(over->slab);
  if (!notes)
    return STARSOLVE_SUCCESS;
  pthread_mutex_lock(&notes->mutex);
  const bool is_shared = starpu_data_get_home_node(over->slab) >= 0 &&
                         !((notes->modes[0] | notes->modes[1]) & STARPU_W);
  const int32_t left = is_shared && notes->holds > over->holds ? over->holds : notes->holds;
  if (left > 0 && notes->modes[true] != 0)
    follow_default_stream(over, true, NULL);
  end_holds(over->slab, notes, left);
  over->holds = 0;
  pthread_mutex_unlock(&notes->mutex);
  if (left == 0)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(
      STARSOLVE_ERROR_STATE,
      "the callback has returned with a vector acquired; it must call starsolve_vector_release");
}

starsolve_status starsolve_vector_get_handle(const starsolve_vector *vector,
                                             starpu_data_handle_t *handle, int64_t *offset,
                                             int64_t *stride) {
  SS_REQUIRE_RESULT(handle);
  SS_REQUIRE(vector);
  SS_REQUIRE(offset);
  ss_slab_notes *notes = ss_slab_get_notes(vector->slab);
  if (notes)
    notes->residence = 0; /* the caller's tasks go where we do not see */
  *handle = vector->slab;
  *offset = vector->offset;
  ss_give(stride, vector->stride);
  return STARSOLVE_SUCCESS;
}

starsolve_status starsolve_buffer_get_values(void *buffer, int64_t offset, void **values) {
  SS_REQUIRE_RESULT(values);
  SS_REQUIRE(buffer);
  *values = (char *)ss_slab_pointer(buffer) + offset;
  return STARSOLVE_SUCCESS;
}
