/* The life of a channel and of its flights. */
#include "src/comm/request.h"

#include "src/base/memory.h"

#include <starpu_mpi.h>

/* A tag has the channel's number, the submission's, a bit for replies, and the message's number
 * among those of its two ranks.
 *
 * StarPU-MPI keeps a record of every tag that it has seen, so tags are used again: a channel takes
 * the least number that is free on all ranks, and submissions are counted modulo a period. Messages
 * with one tag pair up in the order in which they are posted. Each rank therefore lets a flight
 * land before the next one with its tag takes off. */
enum { MESSAGE_BITS = 13, SUBMISSION_BITS = 10, REPLY = 1 << 12 };
enum { PERIOD = 4 * SS_MOST_REQUESTS, PAIRWISE_PERIOD = 1 << SUBMISSION_BITS };

enum { MOST_PAIRWISE_FLIGHTS = 1 << 14, LEAST_AWAITED = 1 << 16 };

static pthread_mutex_t numbers_mutex = PTHREAD_MUTEX_INITIALIZER; /* for the wires' channels */

static int64_t first_free_number(const ss_wire *wire, int64_t number) {
  pthread_mutex_lock(&numbers_mutex);
  for (const ss_channel *other = wire->channels; other; other = other->next)
    number += other->number == number;
  pthread_mutex_unlock(&numbers_mutex);
  return number;
}

/* Collective. Ranks may have destroyed different channels so far. */
static void take_number(ss_wire *wire, ss_channel *channel) {
  int64_t bounds[2] = {0, 0}; /* the greatest of the ranks' proposals, and minus the least */
  do {
    bounds[0] = first_free_number(wire, bounds[0]);
    bounds[1] = -bounds[0];
    ss_ranks_all_reduce_integers(channel->context, SS_REDUCE_MAX, bounds, 2);
  } while (bounds[0] != -bounds[1]);
  channel->number = bounds[0];
  pthread_mutex_lock(&numbers_mutex);
  ss_channel **link = &wire->channels;
  while (*link && (*link)->number < channel->number)
    link = &(*link)->next;
  channel->next = *link;
  *link = channel;
  pthread_mutex_unlock(&numbers_mutex);
}

static void give_back_number(ss_wire *wire, const ss_channel *channel) {
  pthread_mutex_lock(&numbers_mutex);
  ss_channel **link = &wire->channels;
  while (*link && *link != channel)
    link = &(*link)->next;
  if (*link)
    *link = channel->next;
  pthread_mutex_unlock(&numbers_mutex);
}

static void destroy_flight(ss_flight *old, int32_t capacity) {
  for (int32_t m = 0; old->messages && m < capacity; m++)
    for (int32_t w = 0; w < 2 && old->messages[m].windows[w]; w++)
      starpu_data_unregister_no_coherency(old->messages[m].windows[w]);
  ss_free(old->messages);
  ss_free(old->holds);
  ss_free(old->incoming);
  ss_free(old);
}

static starsolve_status add_flight(ss_channel *channel) {
  ss_flight *made = NULL;
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  if (SS_NEW_ZEROED(made->messages, channel->capacity) || SS_NEW(made->holds, channel->capacity) ||
      SS_NEW(made->incoming, channel->pairwise ? 1 : SS_MOST_SUMMED)) {
    destroy_flight(made, channel->capacity);
    return STARSOLVE_ERROR_MEMORY;
  }
  for (int32_t w = 0; w < 2 * channel->capacity; w++) {
    starpu_data_handle_t *window = &made->messages[w / 2].windows[w % 2];
    starpu_vector_data_register(window, STARPU_MAIN_RAM, (uintptr_t)made->incoming, 1, 1);
    starpu_data_set_sequential_consistency_flag(*window, 0);
  }
  made->channel = channel;
  made->next = channel->idle;
  channel->idle = made;
  channel->flights++;
  return STARSOLVE_SUCCESS;
}

static starsolve_status create(starsolve_context *context, starsolve_status status,
                               int32_t capacity, bool pairwise, ss_channel **channel) {
  ss_channel *made = *channel = NULL;
  if (context->ranks == 1)
    return status;
  if (!status)
    status = ss_ranks_check_threads(context);
  if (!status)
    status = SS_NEW_ZEROED(made, 1);
  if (!status) {
    made->context = context;
    made->capacity = capacity;
    made->pairwise = pairwise;
    pthread_mutex_init(&made->mutex, NULL);
    pthread_cond_init(&made->landed, NULL);
    ss_segments_init(&made->segments);
    status = SS_NEW_ZEROED(made->counts, 2 * (int64_t)context->ranks);
  }
  if (!status)
    status = SS_NEW_ZEROED(made->in_flight,
                           pairwise ? 2 * (int64_t)context->ranks * PAIRWISE_PERIOD : PERIOD);
  for (int32_t k = 0; k < SS_MOST_REQUESTS && !status; k++)
    status = add_flight(made);
  status = ss_ranks_agree(context, status);
  if (!status && !context->communicator->wire)
    status = ss_wire_take(context, &context->communicator->wire);
  ss_wire *wire = context->communicator->wire;
  if (!status && !wire->processes)
    status = ss_handover_find_processes(context, &wire->processes);
  if (status) {
    ss_channel_destroy(made);
    return status;
  }
  take_number(wire, made);
  *channel = made;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_channel_create(starsolve_context *context, starsolve_status status,
                                   int32_t transfers, ss_channel **channel) {
  return create(context, status, SS_MAX(transfers, 2), false, channel);
}

starsolve_status ss_channel_create_pairwise(starsolve_context *context, starsolve_status status,
                                            ss_channel **channel) {
  return create(context, status, 1, true, channel);
}

/* Waits for an idle flight and for the tag that `in_flight` stands for, and takes both. */
static ss_flight *await_flight(ss_channel *channel, bool *in_flight) {
  pthread_mutex_lock(&channel->mutex);
  while (!channel->idle || *in_flight)
    pthread_cond_wait(&channel->landed, &channel->mutex);
  ss_flight *taken = channel->idle;
  channel->idle = taken->next;
  *in_flight = true;
  pthread_mutex_unlock(&channel->mutex);
  return taken;
}

void ss_channel_destroy(ss_channel *channel) {
  if (!channel)
    return;
  for (; channel->flights > 0; channel->flights--)
    destroy_flight(await_flight(channel, &(bool){false}), channel->capacity);
  if (channel->context->communicator->wire)
    give_back_number(channel->context->communicator->wire, channel);
  ss_segments_free(&channel->segments);
  pthread_cond_destroy(&channel->landed);
  pthread_mutex_destroy(&channel->mutex);
  ss_free(channel->counts);
  ss_free(channel->in_flight);
  ss_free(channel);
}

static ss_flight *take_off(ss_channel *channel, ss_sequence *sequence, int64_t submission,
                           bool *in_flight) {
  ss_flight *taken = await_flight(channel, in_flight);
  taken->in_flight = in_flight;
  taken->tag = (channel->number << SUBMISSION_BITS | submission) << MESSAGE_BITS;
  taken->sequence = sequence;
  taken->holding = 1;
  ss_sequence_enter(sequence, 0, true);
  return taken;
}

ss_flight *ss_flight_take_off(ss_channel *channel, ss_sequence *sequence) {
  const int64_t submission = channel->submissions++ % PERIOD;
  return take_off(channel, sequence, submission, &channel->in_flight[submission]);
}

ss_flight *ss_flight_take_off_for(ss_channel *channel, ss_sequence *sequence,
                                  ss_transfer transfer) {
  const int64_t lane = 2 * (int64_t)transfer.rank + transfer.sends;
  int32_t *count = &channel->counts[lane];
  pthread_mutex_lock(&channel->mutex);
  if (!channel->idle && channel->flights < MOST_PAIRWISE_FLIGHTS)
    add_flight(channel); /* without memory for it, the message waits for an earlier one's */
  pthread_mutex_unlock(&channel->mutex);
  *count = (*count + 1) % PAIRWISE_PERIOD;
  return take_off(channel, sequence, *count, &channel->in_flight[lane * PAIRWISE_PERIOD + *count]);
}

void ss_flight_let_go(ss_flight *own) {
  if (--own->holding > 0)
    return;
  ss_channel *channel = own->channel;
  ss_sequence *sequence = own->sequence;
  pthread_mutex_lock(&channel->mutex);
  *own->in_flight = false;
  own->next = channel->idle;
  channel->idle = own;
  pthread_cond_signal(&channel->landed);
  pthread_mutex_unlock(&channel->mutex);
  ss_sequence_leave(sequence, 0);
}

void ss_hold_release(ss_hold *held) {
  starpu_data_release_on_node(held->slab, STARPU_MAIN_RAM);
  ss_flight_let_go(held->owner);
}

void ss_message_post(ss_message *one, bool is_reply, void *address, int64_t bytes,
                     void (*ended)(void *)) {
  struct starpu_vector_interface *window =
      starpu_data_get_interface_on_node(one->windows[is_reply], STARPU_MAIN_RAM);
  window->ptr = window->dev_handle = (uintptr_t)address;
  window->allocsize = window->nx = (uint32_t)bytes;
  /* StarPU-MPI keeps a copy of a message that comes before its receive, unless the send waits. */
  const bool waits = one->held->owner->channel->pairwise && bytes >= LEAST_AWAITED;
  (one->transfer.sends == is_reply ? starpu_mpi_irecv_detached
   : waits
       ? starpu_mpi_issend_detached
       : starpu_mpi_isend_detached)(one->windows[is_reply], one->transfer.rank,
                                    one->held->owner->tag + one->number + (is_reply ? REPLY : 0),
                                    ss_message_wire(one)->comm, ended, one);
}

void ss_hold_acquire(ss_hold *held, void (*then)(void *), void *argument) {
  held->messages = 1;
  held->owner->holding++;
  ss_slab_skip_preallocation(held->slab);
  ss_slab_note_use(held->slab, false, held->mode);
  starpu_data_acquire_on_node_cb(held->slab, STARPU_MAIN_RAM, held->mode, then, argument);
}
