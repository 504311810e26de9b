/* The Test Anything Protocol, for tests in C. End main with `return tap_finish();`. */
#ifndef TESTS_TAP_H
#define TESTS_TAP_H

#include <starsolve.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int tap_count, tap_failures;

static inline bool tap_report(bool passed, const char *format, va_list arguments) {
  printf("%sok %d - ", passed ? "" : "not ", ++tap_count);
  vprintf(format, arguments);
  putchar('\n');
  fflush(stdout);
  tap_failures += !passed;
  return passed;
}

__attribute__((format(printf, 2, 3))) static inline bool tap_ok(bool passed, const char *format,
                                                                ...) {
  va_list arguments;
  va_start(arguments, format);
  tap_report(passed, format, arguments);
  va_end(arguments);
  return passed;
}

__attribute__((format(printf, 1, 2))) static inline void tap_note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("# ", stdout);
  vprintf(format, arguments);
  putchar('\n');
  va_end(arguments);
}

/* Passes if the call failed with `expected`, and its detail holds `words`. */
__attribute__((format(printf, 4, 5))) static inline bool tap_fails(starsolve_status status,
                                                                   starsolve_status expected,
                                                                   const char *words,
                                                                   const char *format, ...) {
  const bool passed = status == expected && strstr(starsolve_error_detail(), words);
  va_list arguments;
  va_start(arguments, format);
  tap_report(passed, format, arguments);
  va_end(arguments);
  if (!passed)
    tap_note("got %s: %s", starsolve_status_string(status), starsolve_error_detail());
  return passed;
}

static inline void tap_skip(const char *name, const char *reason) {
  printf("ok %d - %s # SKIP %s\n", ++tap_count, name, reason);
}

/* Ends the test if a call that it depends on fails. */
#define MUST(call) tap_must(call, #call, __LINE__)

static inline void tap_must(starsolve_status status, const char *call, int line) {
  if (!status)
    return;
  printf("Bail out! line %d: %s: %s\n", line, call, starsolve_error_detail());
  exit(1);
}

static inline int tap_finish(void) {
  printf("1..%d\n", tap_count);
  return tap_failures > 0;
}

#endif
