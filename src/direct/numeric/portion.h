/* What one rank's factor has besides when several share it.
 *
 * All ranks walk through the same sequential algorithm, and each submits the tasks that write its
 * own data, and its ends of the messages. A rank that fails leaves that in the sequence, submits no
 * more tasks, and still sends and receives, so the others end too. */
#ifndef SS_DIRECT_NUMERIC_PORTION_H
#define SS_DIRECT_NUMERIC_PORTION_H

#include "codelets/grid/grid.h"
#include "src/comm/channel.h"
#include "src/direct/numeric/factor.h"
#include "src/direct/plan/division.h"

/* Bounds the memory of messages in one direction: a slab is admitted once enough of the earlier
 * ones have been used and freed. */
typedef struct ss_transit {
  ss_slab turn;  /* a token */
  ss_slab *done; /* those whose last use has been submitted, from `head` to before `tail` */
  int64_t head, tail, bytes;
} ss_transit;

struct ss_portion {
  ss_channel *channel;
  ss_slab parcels, spots, entries[2], all_pivots;
  ss_slab *slices[2];   /* of each side: its own, and copies of others' */
  ss_slab *messages[2]; /* of each route between ranks */
  ss_transit incoming, outgoing;
  /* Workspace: for each suit, the ranks that need its slice; a panel's notes, and their peaks. */
  bool *needs;
  ss_note *notes;
  double *peaks;
};

/* portion.c. Collective; it agrees on `status` first, and after a failure `factor` may be NULL. */
starsolve_status ss_portion_create(const ss_plan *plan, starsolve_status status, ss_factor *factor);
void ss_portion_destroy(const ss_plan *plan, ss_portion *portion);

/* Before the slab is first written, and after its last use. */
void ss_transit_admit(const ss_plan *plan, ss_transit *transit, ss_slab slab);
void ss_transit_retire(ss_transit *transit, ss_slab slab);

/* Submits a task unless the sequence has failed, and leaves any failure there. */
#define SS_UNLESS_FAILED(sequence, call)                                                           \
  ss_sequence_record(sequence, (sequence)->status ? STARSOLVE_SUCCESS : (call))

/* Submits this rank's end, if it has one, of a message between two different ranks. */
static inline void ss_portion_pass(const ss_factor *factor, ss_sequence *sequence, int32_t from,
                                   int32_t to, ss_span span, int64_t bytes) {
  const int32_t rank = factor->plan->group->rank;
  if (from != to && (rank == from || rank == to))
    ss_channel_post(factor->portion->channel, sequence,
                    (ss_transfer){rank == from ? to : from, rank == from, span, bytes});
}

/* factorize_ranks.c */
void ss_portion_submit(ss_factor *factor, ss_sequence *sequence, ss_slab values);

/* readback_ranks.c. These are collective. */

/* Completes the reports of the panels on grids, and sums up those of all ranks. */
void ss_portion_finish_reports(const ss_factor *factor);
ss_report ss_portion_merge(const ss_plan *plan, ss_report own);
starsolve_status ss_portion_read_notes(const ss_factor *factor, int32_t piece, int32_t part,
                                       ss_note *notes);
starsolve_status ss_portion_read_part(const ss_factor *factor, int32_t side, int32_t piece,
                                      int32_t part, void *values);

#endif
