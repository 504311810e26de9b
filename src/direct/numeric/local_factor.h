/* What one rank's factor has besides when several share it.
 *
 * All ranks walk through the same sequential algorithm, and each submits the tasks that write its
 * own data, and its ends of the messages. A rank that fails leaves that in the sequence, submits no
 * more tasks, and still sends and receives, so the others end too. */
#ifndef SS_DIRECT_NUMERIC_LOCAL_FACTOR_H
#define SS_DIRECT_NUMERIC_LOCAL_FACTOR_H

#include "codelets/distributed_front/distributed_front.h"
#include "src/comm/channel.h"
#include "src/direct/numeric/factor.h"
#include "src/direct/plan/distribution.h"

/* Bounds the memory of messages in one direction: a slab is admitted once enough of the earlier
 * ones have been used and freed. */
typedef struct ss_throttle {
  ss_slab token; /* a token */
  ss_slab *done; /* those whose last use has been submitted, from `head` to before `tail` */
  int64_t head, tail, bytes;
} ss_throttle;

struct ss_local_factor {
  ss_channel *channel;
  ss_slab subblocks, row_maps, entries[2], all_pivots;
  ss_slab *slices[2];   /* of each side: its own, and copies of others' */
  ss_slab *messages[2]; /* of each route between ranks */
  ss_throttle incoming, outgoing;
  /* Workspace: for each suit, the ranks that need its slice; a panel's records, and their peaks. */
  bool *needs;
  ss_pivot_record *records;
  double *peaks;
};

/* portion.c. Collective; it agrees on `status` first, and after a failure `factor` may be NULL. */
starsolve_status ss_local_create(const ss_factor_plan *plan, starsolve_status status,
                                 ss_factor *factor);
void ss_local_destroy(const ss_factor_plan *plan, ss_local_factor *local);

/* Before the slab is first written, and after its last use. */
void ss_throttle_admit(const ss_factor_plan *plan, ss_throttle *throttle, ss_slab slab);
void ss_throttle_retire(ss_throttle *throttle, ss_slab slab);

/* Submits a task unless the sequence has failed, and leaves any failure there. */
#define SS_UNLESS_FAILED(sequence, call)                                                           \
  ss_sequence_record(sequence, (sequence)->status ? STARSOLVE_SUCCESS : (call))

/* Submits this rank's end, if it has one, of a message between two different ranks. */
static inline void ss_local_post(const ss_factor *factor, ss_sequence *sequence, int32_t from,
                                 int32_t to, ss_span span, int64_t bytes) {
  const int32_t rank = factor->plan->group->rank;
  if (from != to && (rank == from || rank == to))
    ss_channel_post(factor->local->channel, sequence,
                    (ss_transfer){rank == from ? to : from, rank == from, span, bytes});
}

/* factorize_ranks.c */
void ss_local_submit(ss_factor *factor, ss_sequence *sequence, ss_slab values);

/* readback_ranks.c. These are collective. */

/* Completes the reports of the panels on grids, and sums up those of all ranks. */
void ss_local_finish_reports(const ss_factor *factor);
ss_report ss_local_merge(const ss_factor_plan *plan, ss_report own);
starsolve_status ss_local_read_records(const ss_factor *factor, int32_t cluster, int32_t part,
                                       ss_pivot_record *records);
starsolve_status ss_local_read_part(const ss_factor *factor, int32_t side, int32_t cluster,
                                    int32_t part, void *values);

#endif
