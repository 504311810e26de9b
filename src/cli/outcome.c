/* Records a run's first failure, and maps its status to the program's exit status. */
#include "src/cli/cli.h"

#include <stdarg.h>

bool fail(outcome *result, starsolve_status status, const char *format, ...) {
  if (result->status != STARSOLVE_SUCCESS)
    return false;
  result->status = status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result->error, sizeof result->error, format, arguments);
  va_end(arguments);
  return false;
}

bool succeeded(outcome *result, starsolve_status status) {
  if (status != STARSOLVE_SUCCESS)
    fail(result, status, "%s", starsolve_error_detail());
  return status == STARSOLVE_SUCCESS;
}

int exit_status(starsolve_status status) {
  switch (status) {
  case STARSOLVE_SUCCESS:
    return 0;
  case STARSOLVE_ERROR_NOT_POSITIVE_DEFINITE:
  case STARSOLVE_ERROR_TOLERANCE:
  case STARSOLVE_ERROR_SINGULAR:
  case STARSOLVE_ERROR_BREAKDOWN:
    return 1;
  case STARSOLVE_ERROR_MEMORY:
  case STARSOLVE_ERROR_DEVICE:
    return 3;
  default:
    return 2;
  }
}
