/* The one host allocator. It checks its size arithmetic, and tests can make it fail. */
#ifndef SS_BASE_MEMORY_H
#define SS_BASE_MEMORY_H

#include "src/base/error.h"
#include "src/base/range.h"

#include <stdbool.h>
#include <stddef.h>

/* Returns NULL, with the detail set, only on failure: a count of 0 is fine. */
void *ss_memory_allocate(int64_t count, size_t size, bool zeroed);
void ss_free(void *pointer);

/* Point `pointer` at `count` new elements, uninitialised or zero, and yield a status. */
#define SS_ALLOCATE(pointer, count, size, zeroed)                                                  \
  (((pointer) = ss_memory_allocate(count, (size_t)(size), zeroed)) ? STARSOLVE_SUCCESS             \
                                                                   : STARSOLVE_ERROR_MEMORY)
#define SS_NEW(pointer, count) SS_ALLOCATE(pointer, count, sizeof *(pointer), false)
#define SS_NEW_ZEROED(pointer, count) SS_ALLOCATE(pointer, count, sizeof *(pointer), true)

/* strdup(), for ss_free. */
starsolve_status ss_memory_copy_text(const char *text, char **copy);

/* Gives the array at `*address` another length. After a failure it is as it was. */
starsolve_status ss_memory_resize(void *address, int64_t count, size_t size);

/* Grows the array at `*address` geometrically until `*capacity` is at least `needed`. */
starsolve_status ss_memory_grow(void *address, int64_t *capacity, int64_t needed, size_t size);
#define SS_GROW(pointer, capacity, needed)                                                         \
  ss_memory_grow(&(pointer), &(capacity), needed, sizeof *(pointer))

/* The bytes this process may use: physical memory, less under a cgroup or address-space limit. */
int64_t ss_memory_host_capacity(void);

/* Refuses, before anything is allocated, a need for more than that. `what` starts the message. */
starsolve_status ss_memory_check_fits(double bytes, const char *what);

/* Whether the address space is limited, and whether `bytes` more of it can be had. */
bool ss_memory_is_confined(void);
bool ss_memory_can_map(int64_t bytes);

/* For tests: makes the `countdown`-th allocation from now fail (0: none), and returns what was
 * left of the previous countdown. */
int64_t ss_memory_fail_after(int64_t countdown);
/* For tests: whether all after that one fail too, but for small ones, as under a real limit. */
void ss_memory_keep_failing(bool on);
/* For tests: the allocations not yet freed. */
int64_t ss_memory_live_count(void);

#endif
