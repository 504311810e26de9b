/* The few collective calls that ranks.c rests on, for a context of several ranks. A build without
 * MPI has no such context, and links mpi_none.c. */
#ifndef SS_COMM_COLLECTIVES_H
#define SS_COMM_COLLECTIVES_H

#include "src/comm/ranks.h"

/* Of int64_t if `integers`, and else of doubles. */
void ss_collective_combine(const starsolve_context *context, ss_reduction how, bool integers,
                           void *values, int64_t count);
void ss_collective_broadcast(const starsolve_context *context, int32_t root, void *data,
                             int64_t bytes);
/* One number to and from each rank. */
void ss_collective_swap(const starsolve_context *context, const int64_t *sent, int64_t *received);
void ss_collective_deliver(const starsolve_context *context, int64_t size, ss_by_rank sent,
                           ss_by_rank received);
/* Whether StarPU-MPI can run beside the calling thread. */
bool ss_collective_is_threaded(const starsolve_context *context);

#endif
