/* Each submission on a channel is a request. It holds each of its slabs on the host, from when
 * the slab's earlier tasks end until the slab's messages complete. StarPU-MPI moves whole
 * handles, so each message has a handle of its own, which is pointed into the held slab. */
#ifndef SS_COMM_REQUEST_H
#define SS_COMM_REQUEST_H

#include "src/comm/channel.h"
#include "src/comm/communicator.h"
#include "src/comm/shared_memory.h"

typedef struct ss_request ss_request;

/* A slab that a request sends from or receives into. */
typedef struct {
  ss_request *request;
  ss_slab slab;
  enum starpu_data_access_mode mode;
  atomic_int messages; /* under way, and one more while they are being posted */
} ss_request_buffer;

typedef struct {
  ss_transfer transfer;
  ss_request_buffer *buffer;
  starpu_data_handle_t handles[2]; /* the second is for the reply to a descriptor */
  int32_t number;
  ss_shm_copy copy;
  bool mapped; /* that reply */
} ss_message;

struct ss_request {
  ss_request *next;
  ss_channel *channel;
  ss_sequence *sequence;
  int64_t tag;
  bool *tag_in_use; /* the channel's flag for that tag */
  int32_t count, round;
  atomic_int references;
  ss_message *messages;
  ss_request_buffer *buffers;
  double *incoming; /* for a sum */
};

struct ss_channel {
  ss_channel *next; /* on the same ss_starpu_comm */
  starsolve_context *context;
  int64_t number, submissions;
  int32_t capacity, requests;
  bool pairwise;
  int32_t *counts;  /* for each rank and direction: the messages so far if pairwise, else zeros */
  bool *tag_in_use; /* for each submission of a period, and if pairwise each rank and direction */
  pthread_mutex_t mutex;
  pthread_cond_t completed;
  ss_request *idle;
  ss_shm_segments segments;
};

/* Waits for an idle request. It completes when the caller and each of its buffers have released it.
 */
ss_request *ss_request_start(ss_channel *channel, ss_sequence *sequence);
/* The same on a pairwise channel, for the next message of the transfer's kind. */
ss_request *ss_request_start_pairwise(ss_channel *channel, ss_sequence *sequence,
                                      ss_transfer transfer);
void ss_request_release(ss_request *request);

/* Calls `then` once the slab is held. */
void ss_buffer_acquire(ss_request_buffer *buffer, void (*then)(void *), void *argument);
void ss_buffer_release(ss_request_buffer *buffer);

/* Calls `ended` with the message. A reply goes against the message's direction. */
void ss_message_post(ss_message *message, bool is_reply, void *address, int64_t bytes,
                     void (*ended)(void *));

static inline char *ss_host_address(ss_span span) {
  return (char *)starpu_data_handle_to_pointer(span.slab, STARPU_MAIN_RAM) + span.offset;
}

static inline const ss_starpu_comm *ss_message_comm(const ss_message *message) {
  return message->buffer->request->channel->context->communicator->starpu_comm;
}

#endif
