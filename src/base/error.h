/* The one way to fail: record a detail, return a status, clean up under one label. */
#ifndef SS_BASE_ERROR_H
#define SS_BASE_ERROR_H

#include <starsolve/core.h>
#include <stdbool.h>

enum { SS_DETAIL_SIZE = 1024 };

/* Sets the calling thread's detail. The arguments may include the old detail. */
void ss_error_set_detail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Records the detail and yields the status. */
#define SS_ERROR(code, ...) (ss_error_set_detail(__VA_ARGS__), (code))

/* Propagates a failure: to the caller, or through `status` to the label `done`. */
#define SS_CHECK(call)                                                                             \
  do {                                                                                             \
    const starsolve_status checked = (call);                                                       \
    if (checked != STARSOLVE_SUCCESS)                                                              \
      return checked;                                                                              \
  } while (0)
#define SS_TRY(call)                                                                               \
  do {                                                                                             \
    status = (call);                                                                               \
    if (status != STARSOLVE_SUCCESS)                                                               \
      goto done;                                                                                   \
  } while (0)

/* Whether this process is a child of fork() whose parent was running StarPU. It can then neither
 * use that nor start its own, which the check reports. Destroying an object does nothing. */
void ss_process_set_inherited(bool is_inherited);
bool ss_process_is_inherited(void);
starsolve_status ss_process_check(void);

/* Refuses a null argument of a public function, and any argument in such a child. */
#define SS_REQUIRE(pointer)                                                                        \
  do {                                                                                             \
    if (!(pointer))                                                                                \
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);             \
    SS_CHECK(ss_process_check());                                                                  \
  } while (0)

/* The same for the place of a new object, which is NULL from here until the call has succeeded. */
#define SS_REQUIRE_RESULT(result)                                                                  \
  do {                                                                                             \
    SS_REQUIRE(result);                                                                            \
    *(result) = NULL;                                                                              \
  } while (0)

/* Sets a result of a public function, unless the caller has given NULL for it. */
static inline void ss_give(int64_t *result, int64_t value) {
  if (result)
    *result = value;
}

#endif
