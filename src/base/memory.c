/* Allocates host memory with checked sizes, and finds how much of it the process may use. */
#include "src/base/memory.h"

#include "src/base/cgroup.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, PAGE = 4096, SMALL = 128 };

static atomic_int_fast64_t failure_countdown, live_count;
static atomic_bool keeps_failing;

static bool may_allocate(int64_t count, size_t size, size_t *bytes) {
  if (count < 0 || __builtin_mul_overflow((uint64_t)count, size, bytes) || *bytes > PTRDIFF_MAX)
    return false;
  *bytes = SS_MAX(*bytes, 1);
  int_fast64_t left = atomic_load_explicit(&failure_countdown, memory_order_relaxed);
  while (left > 0 && !(left == 1 && keeps_failing) &&
         !atomic_compare_exchange_weak(&failure_countdown, &left, left - 1))
    continue;
  return left != 1 || (keeps_failing && *bytes <= SMALL);
}

static void *finish(void *pointer, int64_t count, size_t size) {
  if (!pointer) {
    ss_error_set_detail("out of memory: cannot allocate %" PRId64 " items of %zu bytes", count,
                        size);
    return NULL;
  }
#ifdef MADV_HUGEPAGE
  /* Large arrays are touched once, in full: small pages would cost more than the work on them. */
  const size_t bytes = (size_t)count * size, skip = -(uintptr_t)pointer % PAGE;
  if (bytes >= 2 * (size_t)HUGE_PAGE)
    madvise((char *)pointer + skip, (bytes - skip) / PAGE * PAGE, MADV_HUGEPAGE);
#endif
  return pointer;
}

void *ss_memory_allocate(int64_t count, size_t size, bool zeroed) {
  size_t bytes = 0;
  void *pointer = NULL;
  if (may_allocate(count, size, &bytes))
    pointer = zeroed ? calloc(bytes, 1) : malloc(bytes);
  if (pointer)
    atomic_fetch_add_explicit(&live_count, 1, memory_order_relaxed);
  return finish(pointer, count, size);
}

starsolve_status ss_memory_copy_text(const char *text, char **copy) {
  const size_t size = strlen(text) + 1;
  SS_CHECK(SS_NEW(*copy, (int64_t)size));
  memcpy(*copy, text, size);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_memory_resize(void *address, int64_t count, size_t size) {
  size_t bytes = 0;
  void *array = NULL;
  memcpy(&array, address, sizeof array);
  array =
      array ? finish(may_allocate(count, size, &bytes) ? realloc(array, bytes) : NULL, count, size)
            : ss_memory_allocate(count, size, false);
  if (!array)
    return STARSOLVE_ERROR_MEMORY;
  memcpy(address, &array, sizeof array);
  return STARSOLVE_SUCCESS;
}

void ss_free(void *pointer) {
  if (pointer)
    atomic_fetch_sub_explicit(&live_count, 1, memory_order_relaxed);
  free(pointer);
}

starsolve_status ss_memory_grow(void *address, int64_t *capacity, int64_t needed, size_t size) {
  if (needed <= *capacity)
    return STARSOLVE_SUCCESS;
  const int64_t count = SS_MAX(needed, SS_MAX(2 * *capacity, 16));
  SS_CHECK(ss_memory_resize(address, count, size));
  *capacity = count;
  return STARSOLVE_SUCCESS;
}

int64_t ss_memory_host_capacity(void) {
  const int64_t physical = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const int64_t allowed = ss_cgroup_get_limits().bytes;
  int64_t bytes = SS_MIN(physical, allowed);
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < (rlim_t)bytes)
    bytes = (int64_t)limit.rlim_cur;
  return bytes;
}

starsolve_status ss_memory_check_fits(double bytes, const char *what) {
  const double certain = 64e6; /* not worth the system calls */
  if (bytes <= certain || bytes <= (double)ss_memory_host_capacity())
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY, "%s needs %.0f bytes (%.1f GB), but the host has %.1f GB",
                  what, bytes, bytes / 1e9, (double)ss_memory_host_capacity() / 1e9);
}

bool ss_memory_is_confined(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

bool ss_memory_can_map(int64_t bytes) {
  void *probe = mmap(NULL, (size_t)bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return probe != MAP_FAILED && munmap(probe, (size_t)bytes) == 0;
}

int64_t ss_memory_fail_after(int64_t countdown) {
  return atomic_exchange(&failure_countdown, countdown);
}

void ss_memory_keep_failing(bool on) {
  keeps_failing = on;
}

int64_t ss_memory_live_count(void) {
  return atomic_load(&live_count);
}
