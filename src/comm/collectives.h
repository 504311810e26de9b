/* The few collective calls that ranks.c rests on, for a context of several ranks. A build without
 * MPI has no such context, and links mpi_none.c. */
#ifndef SS_COMM_COLLECTIVES_H
#define SS_COMM_COLLECTIVES_H

#include "src/task/context.h"

typedef enum ss_reduction { SS_REDUCE_SUM, SS_REDUCE_MAX, SS_REDUCE_MIN } ss_reduction;

/* Items of `size` bytes, grouped by rank: rank r's are start[r] to start[r+1] - 1. */
typedef struct ss_by_rank {
  void *items;
  int64_t *start;
} ss_by_rank;

/* Of int64_t if `integers`, and else of doubles. */
void ss_collective_all_reduce(const starsolve_context *context, ss_reduction how, bool integers,
                              void *values, int64_t count);
/* This one is for any context, and does nothing on one rank. */
void ss_ranks_broadcast(const starsolve_context *context, int32_t root, void *data, int64_t bytes);
/* MPI_Alltoall of one number, and MPI_Alltoallv without its limit of 2^31 items. */
void ss_collective_all_to_all(const starsolve_context *context, const int64_t *sent,
                              int64_t *received);
void ss_collective_all_to_all_v(const starsolve_context *context, int64_t size, ss_by_rank sent,
                                ss_by_rank received);

#endif
