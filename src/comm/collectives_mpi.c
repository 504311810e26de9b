/* MPI's blocking collectives for 64-bit counts, in chunks that fit an int. */
#include "src/comm/collectives.h"

#include "src/base/memory.h"
#include "src/comm/communicator.h"
#include "src/task/runtime/trace.h"

/* MPI counts in int. */
enum { MOST_AT_ONCE = 1 << 27 };

static int chunk_size(int64_t count, int64_t done) {
  return (int)SS_MAX(SS_MIN(count - done, MOST_AT_ONCE), 0);
}

void ss_collective_all_reduce(const starsolve_context *context, ss_reduction how, bool integers,
                              void *values, int64_t count) {
  MPI_Op operation = how == SS_REDUCE_SUM ? MPI_SUM : how == SS_REDUCE_MAX ? MPI_MAX : MPI_MIN;
  for (int64_t done = 0; done < count; done += MOST_AT_ONCE)
    MPI_Allreduce(MPI_IN_PLACE, (char *)values + 8 * done, chunk_size(count, done),
                  integers ? MPI_INT64_T : MPI_DOUBLE, operation, context->communicator->comm);
}

void ss_ranks_broadcast(const starsolve_context *context, int32_t root, void *data, int64_t bytes) {
  if (context->ranks == 1)
    return;
  if (context->rank == root)
    ss_trace_note("sent %lld", (long long)bytes * (context->ranks - 1));
  for (int64_t done = 0; done < bytes; done += MOST_AT_ONCE)
    MPI_Bcast((char *)data + done, chunk_size(bytes, done), MPI_BYTE, root,
              context->communicator->comm);
}

void ss_collective_all_to_all(const starsolve_context *context, const int64_t *sent,
                              int64_t *received) {
  MPI_Alltoall(sent, 1, MPI_INT64_T, received, 1, MPI_INT64_T, context->communicator->comm);
}

/* In round k a rank sends k ranks up and receives from k ranks down; empty groups cost nothing. */
void ss_collective_all_to_all_v(const starsolve_context *context, int64_t size, ss_by_rank sent,
                                ss_by_rank received) {
  for (int32_t round = 0; round < context->ranks; round++) {
    const int32_t to = (context->rank + round) % context->ranks;
    const int32_t from = (context->rank + context->ranks - round) % context->ranks;
    const int64_t out = (sent.start[to + 1] - sent.start[to]) * size;
    const int64_t in = (received.start[from + 1] - received.start[from]) * size;
    if (round > 0 && out > 0)
      ss_trace_note("sent %lld", (long long)out);
    for (int64_t done = 0; done < SS_MAX(in, out); done += MOST_AT_ONCE)
      MPI_Sendrecv(done < out ? (char *)sent.items + sent.start[to] * size + done : NULL,
                   chunk_size(out, done), MPI_BYTE, done < out ? to : MPI_PROC_NULL, 0,
                   done < in ? (char *)received.items + received.start[from] * size + done : NULL,
                   chunk_size(in, done), MPI_BYTE, done < in ? from : MPI_PROC_NULL, 0,
                   context->communicator->comm, MPI_STATUS_IGNORE);
  }
}
