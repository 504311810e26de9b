/* Finds the system's C compiler and runs it, with no shell. */
#ifndef SS_JIT_COMPILER_H
#define SS_JIT_COMPILER_H

#include "src/base/error.h"
#include "src/jit/cache.h"

#include <limits.h>

enum { SS_MOST_COMPILER_OPTIONS = 40 };

/* Also adds the identity of the compiler to `key`, without running it. */
starsolve_status ss_compiler_find(char path[PATH_MAX], ss_text *key);

/* Makes a shared object of `source`. `options` ends with NULL, and `*bytes` is for ss_free. If the
 * compiler ran and refused, the status is STARSOLVE_ERROR_ARGUMENT, and the detail is what it said.
 */
starsolve_status ss_compiler_run(const char *path, const char *const options[], const char *source,
                                 void **bytes, int64_t *size);

#endif
