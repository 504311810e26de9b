/* The one way to fail: record a detail, return a status, clean up under one label. */
#ifndef SS_RUNTIME_ERROR_H
#define SS_RUNTIME_ERROR_H

#include <starsolve/core.h>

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

/* Refuses a null argument of a public function. */
#define SS_REQUIRE(pointer)                                                                        \
  do {                                                                                             \
    if (!(pointer))                                                                                \
      return SS_ERROR(STARSOLVE_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);             \
  } while (0)

#endif
