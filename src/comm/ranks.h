/* What the ranks of a context do together, on the calling thread. Every call here is collective and
 * waits. On one rank, or without MPI, each is a local copy or nothing. */
#ifndef SS_COMM_RANKS_H
#define SS_COMM_RANKS_H

#include "src/base/range.h"
#include "src/comm/collectives.h"

enum { SS_MOST_AGREED = 8 };

/* Gives every rank the status and the detail of the first one that failed, and refuses up to
 * SS_MOST_AGREED `values` that differ between ranks. `what` names them in the message. */
starsolve_status ss_ranks_settle(const starsolve_context *context, starsolve_status status,
                                 const char *what, const int64_t *values, int32_t count);

/* That, written so that a static analyser sees that a failure never becomes a success. */
static inline starsolve_status ss_ranks_agree_on(const starsolve_context *context,
                                                 starsolve_status status, const char *what,
                                                 const int64_t *values, int32_t count) {
  const starsolve_status first = ss_ranks_settle(context, status, what, values, count);
  return first ? first : status;
}

/* The same without values. A collective call passes its own checks through here before it acts, and
 * again after any step that can fail alone. */
static inline starsolve_status ss_ranks_agree(const starsolve_context *context,
                                              starsolve_status status) {
  return ss_ranks_agree_on(context, status, "", NULL, 0);
}

/* In place. A NaN on any rank gives NaN. */
void ss_ranks_all_reduce(const starsolve_context *context, ss_reduction how, double *values,
                         int64_t count);
void ss_ranks_all_reduce_integers(const starsolve_context *context, ss_reduction how,
                                  int64_t *values, int64_t count);
/* The same for one integer. */
int64_t ss_ranks_combine(const starsolve_context *context, ss_reduction how, int64_t value);

/* Gives every rank all of `items`, of which rank r has items starts[r] to starts[r+1] - 1. */
void ss_ranks_all_gather(const starsolve_context *context, void *items, int64_t size,
                         const int64_t *starts);

/* starts[r], for r from 0 to the number of ranks, is the sum of `own` over the ranks before r.
 * It agrees on `status` first. The caller frees the array. */
starsolve_status ss_ranks_starts(const starsolve_context *context, starsolve_status status,
                                 int64_t own, int64_t **starts);

/* The rank whose range of those holds `index`. Not collective. */
static inline int32_t ss_ranks_owner(const int64_t *starts, int32_t ranks, int64_t index) {
  return (int32_t)ss_count_less(starts + 1, ranks - 1, index + 1);
}

/* Sends each rank its group, and receives one from each. It agrees on `status` first, and after a
 * failure `received` is empty. */
starsolve_status ss_ranks_all_to_all(const starsolve_context *context, starsolve_status status,
                                     int64_t size, ss_by_rank sent, ss_by_rank *received);
void ss_by_rank_free(ss_by_rank *groups);

/* Gives the first rank every rank's `count` items of `size` bytes, in the ranks' order. It agrees
 * on `status` first. */
starsolve_status ss_ranks_gather(const starsolve_context *context, starsolve_status status,
                                 const void *items, int64_t count, int64_t size,
                                 ss_by_rank *gathered);

/* Refuses a context whose MPI is not fit for distributed objects. It needs no communication. */
starsolve_status ss_ranks_check_threads(const starsolve_context *context);

/* How rows are distributed, as in a PetscLayout: each rank has a contiguous range, in rank order.
 */
typedef struct ss_layout {
  int64_t first, own, total;
  uint64_t signature; /* of every rank's count, so all ranks see the same mismatch */
} ss_layout;

/* It agrees on `status` first, and checks the threads. */
starsolve_status ss_layout_create(const starsolve_context *context, starsolve_status status,
                                  int64_t own, ss_layout *layout);

/* This rank's count when `total` rows are distributed evenly. Not collective. */
static inline int64_t ss_layout_even_share(const starsolve_context *context, int64_t total) {
  return total / context->ranks + (context->rank < total % context->ranks);
}

#endif
