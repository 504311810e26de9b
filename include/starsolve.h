/* StarSolve: solves A x = b on CPU cores and NVIDIA GPUs, as one graph of StarPU tasks.
 *
 * Rules that hold for every call:
 * - It returns a status. On failure starsolve_error_detail() names the cause, an output handle is
 *   set to NULL, and every object stays usable.
 * - The object acted on comes first and the results come last.
 * - Handles are reference-counted. Destroy them in any order; destroying NULL does nothing.
 * - Arrays are copied: the caller may reuse them when the call returns. They may be in host memory
 *   or, when the context has a GPU, in device memory.
 * - Calls submit tasks and return. Only a call that reports a result waits, for its own tasks.
 * - Separate objects may be used from separate threads, even when they share a context. */
#ifndef STARSOLVE_H
#define STARSOLVE_H

#include <starsolve/context.h>
#include <starsolve/core.h>
#include <starsolve/matrix.h>
#include <starsolve/solver.h>
#include <starsolve/vector.h>

#endif
