/* StarSolve: solves A x = b on CPU cores, NVIDIA GPUs and MPI ranks, as one graph of StarPU tasks.
 *
 * Rules that hold for every call:
 * - It returns a status. On failure starsolve_error_detail() names the cause, an output handle is
 *   set to NULL, and every object stays usable, unless a GPU itself has failed.
 * - The object acted on comes first and the results come last.
 * - Handles are reference-counted. Destroy them in any order; destroying NULL does nothing.
 * - Arrays are copied, unless a call says otherwise: the caller may reuse them when the call
 *   returns. They may be in host memory or, when the context has a GPU, in device memory. Device
 *   arrays are copied on their own GPU's legacy default stream, so first synchronize any
 * non-blocking stream that uses them.
 * - Calls submit tasks and return. A call waits only for the tasks that produce what it reports,
 *   or that still use what it overwrites or destroys.
 * - Threads may share a context, and may read one matrix or vector at once, also through separate
 *   solvers. Changing an object must not overlap any other use of it or of its solvers.
 * - Objects do not survive fork(). In the child of a process that had a context, calls fail with
 *   STARSOLVE_ERROR_STATE. */
#ifndef STARSOLVE_H
#define STARSOLVE_H

#include <starsolve/callback.h>
#include <starsolve/context.h>
#include <starsolve/core.h>
#include <starsolve/dense.h>
#include <starsolve/factors.h>
#include <starsolve/forest.h>
#include <starsolve/matrix.h>
#include <starsolve/mesh.h>
#include <starsolve/operator.h>
#include <starsolve/problem.h>
#include <starsolve/solver.h>
#include <starsolve/vector.h>

#endif
