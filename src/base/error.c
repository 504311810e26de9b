/* Keeps each thread's error message, names the statuses, and refuses calls in a forked child. */
#include "src/base/error.h"

#include "config.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char detail[SS_DETAIL_SIZE];
static bool inherited;

void ss_error_set_detail(const char *format, ...) {
  char text[SS_DETAIL_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  memcpy(detail, text, strlen(text) + 1);
}

const char *starsolve_error_detail(void) {
  return detail;
}

void ss_process_set_inherited(bool is_inherited) {
  inherited = is_inherited;
}

bool ss_process_is_inherited(void) {
  return inherited;
}

starsolve_status ss_process_check(void) {
  if (!inherited)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_STATE,
                  "this process was made by fork() while its parent had a context or ran StarPU, "
                  "whose threads do not survive that; fork before the first context, or start a "
                  "new program, as the \"spawn\" method of Python's multiprocessing does");
}

const char *starsolve_version_string(void) {
  return PACKAGE_VERSION;
}

const char *starsolve_status_string(starsolve_status status) {
  static const char *const names[] = {
      [STARSOLVE_SUCCESS] = "success",
      [STARSOLVE_ERROR_ARGUMENT] = "bad argument",
      [STARSOLVE_ERROR_OPTION] = "bad option",
      [STARSOLVE_ERROR_STATE] = "call out of order",
      [STARSOLVE_ERROR_FILE] = "file error",
      [STARSOLVE_ERROR_FORMAT] = "malformed file",
      [STARSOLVE_ERROR_UNSUPPORTED] = "not supported",
      [STARSOLVE_ERROR_MEMORY] = "out of memory",
      [STARSOLVE_ERROR_DEVICE] = "device failure",
      [STARSOLVE_ERROR_NOT_FINITE] = "not finite",
      [STARSOLVE_ERROR_NOT_SYMMETRIC] = "not symmetric",
      [STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE] = "not positive definite",
      [STARSOLVE_ERROR_TOLERANCE] = "tolerance not met",
      [STARSOLVE_ERROR_SINGULAR] = "singular",
      [STARSOLVE_ERROR_BREAKDOWN] = "breakdown",
      [STARSOLVE_ERROR_STOPPED] = "stopped",
  };
  return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
