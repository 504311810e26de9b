/* Contexts over an MPI communicator. */
#ifndef STARSOLVE_MPI_H
#define STARSOLVE_MPI_H

#include <mpi.h>
#include <starsolve/context.h>

/** Creates a context over a duplicate of `comm`. Collective: if it fails on one rank it fails on
 * all. Call it after MPI_Init_thread, and destroy the context before MPI_Finalize.
 *
 * Objects on several ranks need MPI_THREAD_MULTIPLE, since StarPU-MPI has a thread of its own; with
 * less, creating them returns STARSOLVE_ERROR_UNSUPPORTED. A call that involves other ranks is
 * collective: all make it, in the same order and from one thread at a time, and it fails on all or
 * on none. Only a NULL context, or a NULL for the object acted on or for a new handle, fails alone.
 *
 * If this call starts StarPU, the ranks of each host divide its cores and GPUs. A program that uses
 * StarPU-MPI itself starts it before it makes any object on several ranks. */
STARSOLVE_API starsolve_status starsolve_context_create_mpi(MPI_Comm comm, const char *options,
                                                            starsolve_context **context);

/** The context's communicator, which the context owns. MPI_COMM_SELF if it was given none. */
STARSOLVE_API starsolve_status starsolve_context_get_comm(const starsolve_context *context,
                                                          MPI_Comm *comm);

#endif
