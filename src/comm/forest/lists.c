#include "src/comm/forest/lists.h"

#include "src/base/memory.h"
#include "src/task/cuda/device.h"

#include <inttypes.h>

static size_t entry_size(uint32_t flags) {
  return flags & STARSOLVE_INDEX64 ? 8 : 4;
}

starsolve_status ss_list_check_flags(uint32_t flags) {
  if (flags & ~(uint32_t)(STARSOLVE_INDEX64 | STARSOLVE_ONE_BASED))
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "the layout 0x%x may hold only STARSOLVE_INDEX64 and STARSOLVE_ONE_BASED",
                    flags);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_list_open(const void *given, int64_t count, uint32_t flags, const char *name,
                              ss_list *list) {
  *list = (ss_list){name, flags, given, NULL};
  SS_CHECK(ss_list_check_flags(flags));
  if (count < 0)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s cannot have %" PRId64 " entries", name, count);
  if (count > 0 && !given)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s is NULL, but must have %" PRId64 " entries", name,
                    count);
  if (count == 0 || !ss_device_owns(given))
    return STARSOLVE_SUCCESS;
  list->data = list->copy = ss_memory_allocate(count, entry_size(flags), false);
  if (!list->copy)
    return STARSOLVE_ERROR_MEMORY;
  const int64_t bytes = count * (int64_t)entry_size(flags);
  return ss_device_copy(list->copy, bytes, given, bytes, bytes, 1);
}

starsolve_status ss_list_get(const ss_list *list, int64_t k, int64_t limit, const char *what,
                             int64_t *index) {
  const int32_t base = ss_list_base(list->flags);
  const int64_t given = list->flags & STARSOLVE_INDEX64 ? ((const int64_t *)list->data)[k]
                                                        : ((const int32_t *)list->data)[k];
  if (given < base || given - base >= limit)
    return SS_ERROR(STARSOLVE_ERROR_ARGUMENT,
                    "entry %" PRId64 " of %s is %" PRId64 ", but there are %" PRId64
                    " %s, counted from %d",
                    k + base, list->name, given, limit, what, base);
  *index = given - base;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_list_export(const int32_t *values, int64_t stride, int64_t count,
                                uint32_t flags, void *target) {
  if (!target || count == 0)
    return STARSOLVE_SUCCESS;
  const int64_t bytes = count * (int64_t)entry_size(flags);
  void *host = ss_device_owns(target) ? ss_memory_allocate(bytes, 1, false) : target;
  if (!host)
    return STARSOLVE_ERROR_MEMORY;
  for (int64_t k = 0; k < count; k++) {
    const int32_t value = values[k * stride] + ss_list_base(flags);
    if (flags & STARSOLVE_INDEX64)
      ((int64_t *)host)[k] = value;
    else
      ((int32_t *)host)[k] = value;
  }
  if (host == target)
    return STARSOLVE_SUCCESS;
  const starsolve_status status = ss_device_copy(target, bytes, host, bytes, bytes, 1);
  ss_free(host);
  return status;
}
