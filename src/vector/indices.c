/* Checks a caller's arrays and their flags, and copies them between a device and the host. */
#include "src/vector/indices.h"

#include "src/base/memory.h"
#include "src/task/cuda/device.h"

#include <inttypes.h>

starsolve_status ss_array_open(const void *given, int64_t count, int64_t size, const char *name,
                               ss_array *array) {
  *array = (ss_array){.data = given, .name = name};
  if (count < 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s cannot have %" PRId64 " entries", name, count);
  if (!given && count > 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the array %s is NULL", name);
  if (count == 0 || !ss_device_owns(given))
    return STARSOLVE_SUCCESS;
  array->data = array->copy = ss_memory_allocate(count, (size_t)size, false);
  if (!array->copy)
    return STARSOLVE_ERROR_MEMORY;
  return ss_device_copy(array->copy, 0, given, 0, count * size, 1);
}

starsolve_status ss_output_open(void *target, int64_t bytes, ss_output_array *array) {
  *array = (ss_output_array){target, target, bytes};
  if (!target || bytes == 0 || !ss_device_owns(target))
    return STARSOLVE_SUCCESS;
  array->host = ss_memory_allocate(bytes, 1, false);
  return array->host ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY;
}

starsolve_status ss_output_close(const ss_output_array *array, starsolve_status status) {
  if (array->host == array->target)
    return status;
  if (!status)
    status = ss_device_copy(array->target, 0, array->host, 0, array->bytes, 1);
  ss_free(array->host);
  return status;
}

starsolve_status ss_flags_check(uint32_t flags, uint32_t allowed) {
  const uint32_t triangles = STARSOLVE_LOWER | STARSOLVE_UPPER;
  const uint32_t mirrors = STARSOLVE_SYMMETRIC | STARSOLVE_SKEW;
  if (flags & ~allowed)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the layout 0x%x has flags 0x%x that do not apply here", flags,
                    flags & ~allowed);
  if ((flags & triangles) == triangles)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "the layout has both STARSOLVE_LOWER and "
                                              "STARSOLVE_UPPER; for a full matrix give neither");
  if ((flags & mirrors) == mirrors || ((flags & mirrors) && !(flags & triangles)))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "give STARSOLVE_SYMMETRIC or STARSOLVE_SKEW, not both, and only together with "
                    "STARSOLVE_LOWER or STARSOLVE_UPPER");
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_indices_open(const void *given, int64_t count, uint32_t flags, const char *name,
                                 ss_array *array) {
  const starsolve_status status = ss_array_open(given, count, ss_index_size(flags), name, array);
  array->flags = flags;
  return status ? status : ss_flags_check(flags, SS_INDEX_FLAGS);
}

starsolve_status ss_indices_get(const ss_array *array, int64_t k, int64_t limit, const char *what,
                                int64_t *index) {
  const int32_t base = ss_index_base(array->flags);
  const int64_t given = ss_index_at(array->data, array->flags, k);
  if (given < base || given - base >= limit)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "entry %" PRId64 " of %s is %" PRId64 ", but there are %" PRId64
                    " %s, counted from %d",
                    k + base, array->name, given, limit, what, base);
  *index = given - base;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_indices_export(const int32_t *indices, int64_t stride, int64_t count,
                                   uint32_t flags, void *target) {
  ss_output_array out;
  SS_CHECK(ss_output_open(target, count * ss_index_size(flags), &out));
  for (int64_t i = 0; target && i < count; i++)
    ss_index_store(out.host, flags, i, indices[i * stride]);
  return ss_output_close(&out, STARSOLVE_SUCCESS);
}
