/* Loads a shared object from memory. */
#ifndef SS_JIT_LOAD_H
#define SS_JIT_LOAD_H

#include "src/base/error.h"

/* `*handle` is for dlsym and dlclose. The loader sees a private copy of the bytes, so no later
 * change to the cache can reach running code. A symbol that nothing defines is
 * STARSOLVE_ERROR_ARGUMENT, and a system that forbids loading is STARSOLVE_ERROR_UNSUPPORTED. */
starsolve_status ss_load_object(const void *bytes, int64_t size, void **handle);

#endif
