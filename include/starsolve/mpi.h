/* Contexts over an MPI communicator. */
#ifndef STARSOLVE_MPI_H
#define STARSOLVE_MPI_H

#include <mpi.h>
#include <starsolve/context.h>

/** Creates a context over a duplicate of `comm`. Collective: if it fails on one rank it fails on
 * all. Call it after MPI_Init_thread, and destroy the context before MPI_Finalize.
 *
 * Vectors and matrices need a context of one rank; on a larger one, creating them returns
 * STARSOLVE_ERROR_UNSUPPORTED. */
STARSOLVE_API starsolve_status starsolve_context_create_mpi(MPI_Comm comm, const char *options,
                                                            starsolve_context **context);

/** The context's communicator, which the context owns. MPI_COMM_SELF if it was given none. */
STARSOLVE_API starsolve_status starsolve_context_get_comm(const starsolve_context *context,
                                                          MPI_Comm *comm);

#endif
