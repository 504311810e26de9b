/* A submission is a flight. It holds each of its slabs on the host, from when the slab's earlier
 * tasks end until the slab's messages have gone or come. StarPU-MPI moves whole handles, so each
 * message has a handle of its own, which is pointed into the held slab. */
#ifndef SS_COMM_REQUEST_H
#define SS_COMM_REQUEST_H

#include "src/comm/channel.h"
#include "src/comm/communicator.h"
#include "src/comm/shared_memory.h"

typedef struct ss_flight ss_flight;

typedef struct {
  ss_flight *owner;
  ss_slab slab;
  enum starpu_data_access_mode mode;
  atomic_int messages; /* under way, and one more while they are being posted */
} ss_hold;

typedef struct {
  ss_transfer transfer;
  ss_hold *held;
  starpu_data_handle_t windows[2]; /* the second is for the reply to a ticket */
  int32_t number;
  ss_handover handover;
  bool mapped; /* that reply */
} ss_message;

struct ss_flight {
  ss_flight *next;
  ss_channel *channel;
  ss_sequence *sequence;
  int64_t tag;
  bool *in_flight; /* the channel's flag for that tag */
  int32_t count, round;
  atomic_int holding;
  ss_message *messages;
  ss_hold *holds;
  double *incoming; /* for a sum */
};

struct ss_channel {
  ss_channel *next; /* on the wire */
  starsolve_context *context;
  int64_t number, submissions;
  int32_t capacity, flights;
  bool pairwise;
  int32_t *counts; /* for each rank and direction: the messages so far if pairwise, else zeros */
  bool *in_flight; /* for each submission of a period, and if pairwise each rank and direction */
  pthread_mutex_t mutex;
  pthread_cond_t landed;
  ss_flight *idle;
  ss_segments segments;
};

/* Waits for an idle flight. It lands when the caller and each of its holds have let go. */
ss_flight *ss_flight_take_off(ss_channel *channel, ss_sequence *sequence);
/* The same on a pairwise channel, for the next message of the transfer's kind. */
ss_flight *ss_flight_take_off_for(ss_channel *channel, ss_sequence *sequence, ss_transfer transfer);
void ss_flight_let_go(ss_flight *own);

/* Calls `then` once the slab is held. */
void ss_hold_acquire(ss_hold *held, void (*then)(void *), void *argument);
void ss_hold_release(ss_hold *held);

/* Calls `ended` with the message. A reply goes against the message's direction. */
void ss_message_post(ss_message *one, bool is_reply, void *address, int64_t bytes,
                     void (*ended)(void *));

static inline char *ss_held_address(ss_span span) {
  return (char *)starpu_data_handle_to_pointer(span.slab, STARPU_MAIN_RAM) + span.offset;
}

static inline const ss_wire *ss_message_wire(const ss_message *one) {
  return one->held->owner->channel->context->communicator->wire;
}

#endif
