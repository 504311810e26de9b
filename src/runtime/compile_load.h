/* Loads a shared object from memory. */
#ifndef SS_RUNTIME_COMPILE_LOAD_H
#define SS_RUNTIME_COMPILE_LOAD_H

#include "src/runtime/error.h"

/* `*handle` is for dlsym and dlclose. The loader sees a private copy of the bytes, so no later
 * change to the cache can reach running code. A symbol that nothing defines is
 * STARSOLVE_ERROR_ARGUMENT, and a system that forbids loading is STARSOLVE_ERROR_UNSUPPORTED. */
starsolve_status ss_load_object(const void *bytes, int64_t size, void **handle);

#endif
