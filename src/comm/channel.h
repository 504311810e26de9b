/* Messages between ranks, through StarPU-MPI, ordered with tasks by the slabs that they touch.
 * They leave from and arrive in host memory, and StarPU moves a whole slab to or from a GPU: there,
 * give messages slabs of their own. */
#ifndef SS_COMM_CHANNEL_H
#define SS_COMM_CHANNEL_H

#include "src/task/program.h"

/* Every rank submits on a channel the same number of times, in the same order. A submission
 * can be recorded, and waits if SS_MOST_REQUESTS are under way, or one that is far older. On one
 * rank a channel is NULL, and these calls do nothing. */
typedef struct ss_channel ss_channel;

enum { SS_MOST_REQUESTS = 4 };

/* One message. Those between two ranks in one direction pair up in the order of their lists, at
 * most 4096, and must have the same size. Slabs that are only received into, by spans that are not
 * partial, lose their other values: give every span of such a slab as not partial if together they
 * fill it. */
typedef struct ss_transfer {
  int32_t rank; /* not the caller's own */
  bool sends;
  ss_span span;
  int64_t bytes; /* from 1 to INT32_MAX */
} ss_transfer;

/* The context must outlive it. Collective; it agrees on `status` first. A submission may have up to
 * `transfers` of them. */
starsolve_status ss_channel_create(starsolve_context *context, starsolve_status status,
                                   int32_t transfers, ss_channel **channel);
/* Waits for its messages. Not collective. */
void ss_channel_destroy(ss_channel *channel);

/* Copies the list. Messages go even after the sequence has failed, so that no rank hangs. Only
 * recording can fail. */
starsolve_status ss_channel_submit(ss_channel *channel, ss_sequence *sequence,
                                   const ss_transfer *transfers, int32_t count);

/* A channel for ss_channel_post() alone. Collective; it agrees on `status` first. */
starsolve_status ss_channel_create_pairwise(starsolve_context *context, starsolve_status status,
                                            ss_channel **channel);

/* One message of any size, which only its two ranks submit, and which cannot be recorded. Those in
 * one direction pair up in order. A thousand may be under way; beyond that it waits, so all ranks
 * must follow one common order. After the sequence has failed the slab needs no value, and loses
 * the one it has. */
void ss_channel_post(ss_channel *channel, ss_sequence *sequence, ss_transfer transfer);

/* Orders a slab that has no value with a token, as a task that wrote the slab would, but takes no
 * memory for it and no worker. */
void ss_channel_tie(ss_slab slab, ss_slab token, enum starpu_data_access_mode mode);

enum { SS_MOST_SUMMED = 4096 };

/* Replaces `count` doubles by their sums over the ranks, with the same bits on all. */
starsolve_status ss_channel_submit_sum(ss_channel *channel, ss_sequence *sequence, ss_span values,
                                       int32_t count);

#endif
