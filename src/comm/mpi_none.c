/* A build without MPI, where every context has one rank and none of these has anything to do. */
#include "src/comm/channel.h"
#include "src/comm/collectives.h"

void ss_collective_all_reduce(const starsolve_context *context, ss_reduction how, bool integers,
                              void *values, int64_t count) {
  (void)context, (void)how, (void)integers, (void)values, (void)count;
}

void ss_ranks_broadcast(const starsolve_context *context, int32_t root, void *data, int64_t bytes) {
  (void)context, (void)root, (void)data, (void)bytes;
}

void ss_collective_all_to_all(const starsolve_context *context, const int64_t *sent,
                              int64_t *received) {
  (void)context;
  *received = *sent;
}

void ss_collective_all_to_all_v(const starsolve_context *context, int64_t size, ss_by_rank sent,
                                ss_by_rank received) {
  (void)context, (void)size, (void)sent, (void)received;
}

starsolve_status ss_channel_create(starsolve_context *context, starsolve_status status,
                                   int32_t transfers, ss_channel **channel) {
  (void)context, (void)transfers;
  *channel = NULL;
  return status;
}

starsolve_status ss_channel_create_pairwise(starsolve_context *context, starsolve_status status,
                                            ss_channel **channel) {
  return ss_channel_create(context, status, 0, channel);
}

void ss_channel_post(ss_channel *channel, ss_sequence *sequence, ss_transfer transfer) {
  (void)channel, (void)sequence, (void)transfer;
}

void ss_channel_tie(ss_slab slab, ss_slab token, enum starpu_data_access_mode mode) {
  (void)slab, (void)token, (void)mode;
}

void ss_channel_destroy(ss_channel *channel) {
  (void)channel;
}

starsolve_status ss_channel_submit(ss_channel *channel, ss_sequence *sequence,
                                   const ss_transfer *transfers, int32_t count) {
  (void)channel, (void)sequence, (void)transfers, (void)count;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_channel_submit_sum(ss_channel *channel, ss_sequence *sequence, ss_span values,
                                       int32_t count) {
  (void)channel, (void)sequence, (void)values, (void)count;
  return STARSOLVE_SUCCESS;
}
