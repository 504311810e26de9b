/* One rank's part of a distributed factor.
 *
 * All ranks walk through the same sequential algorithm, and the owner computes: each submits the
 * tasks that write its own data, and its sends and receives. A rank that fails records that in
 * the sequence and submits no more tasks, but still sends and receives, so the others end too. */
#ifndef SS_DIRECT_NUMERIC_LOCAL_FACTOR_H
#define SS_DIRECT_NUMERIC_LOCAL_FACTOR_H

#include "codelets/distributed_front/distributed_front.h"
#include "src/comm/channel.h"
#include "src/direct/numeric/factor.h"
#include "src/direct/plan/distribution.h"

/* Flow control, which bounds the memory of messages in one direction: a slab is admitted once
 * enough of the earlier ones have been used and freed. */
typedef struct ss_throttle {
  ss_slab token;
  ss_slab *done; /* those whose last use has been submitted, from `head` to before `tail` */
  int64_t head, tail, bytes;
} ss_throttle;

struct ss_local_factor {
  ss_channel *channel;
  ss_slab subblocks, row_maps, entries[2], all_pivots;
  ss_slab *slices[2];   /* of each side: its own, and copies of others' */
  ss_slab *messages[2]; /* of each transfer between ranks */
  ss_throttle incoming, outgoing;
  /* Workspace: for each row class, the ranks that need its slice; a panel's pivot records, and
   * the maxima of their `largest`. */
  bool *needs;
  ss_pivot_record *records;
  double *peaks;
};

/* Collective; it agrees on `status` first, and after a failure `factor` may be NULL. */
starsolve_status ss_local_create(const ss_factor_plan *plan, starsolve_status status,
                                 ss_factor *factor);
void ss_local_destroy(const ss_factor_plan *plan, ss_local_factor *local);

/* Before the slab is first written, and after its last use. */
void ss_throttle_admit(const ss_factor_plan *plan, ss_throttle *throttle, ss_slab slab);
void ss_throttle_retire(ss_throttle *throttle, ss_slab slab);

/* Submits a task unless the sequence has failed, and leaves any failure there. */
#define SS_UNLESS_FAILED(sequence, call)                                                           \
  ss_sequence_record(sequence, (sequence)->status ? STARSOLVE_SUCCESS : (call))

/* Posts this rank's send or receive, if it has one, of a message between two different ranks. */
static inline void ss_local_post(const ss_factor *factor, ss_sequence *sequence, int32_t from,
                                 int32_t to, ss_span span, int64_t bytes) {
  const int32_t rank = factor->plan->group->rank;
  if (from != to && (rank == from || rank == to))
    ss_channel_post(factor->local->channel, sequence,
                    (ss_transfer){rank == from ? to : from, rank == from, span, bytes});
}

#endif
