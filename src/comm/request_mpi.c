/* Creates channels, gives their requests tags, and posts their messages to StarPU-MPI. */
#include "src/comm/request.h"

#include "src/base/memory.h"

#include <starpu_mpi.h>

/* A tag has the channel's number, the submission's, a bit for replies, and the message's number
 * among those of its two ranks.
 *
 * StarPU-MPI keeps a record of every tag that it has seen, so tags are used again: a channel takes
 * the least number that is free on all ranks, and submissions are counted modulo a period. Messages
 * with one tag pair up in the order in which they are posted. Each rank therefore completes a
 * request before it starts the next one with the same tag. */
enum { MESSAGE_BITS = 13, SUBMISSION_BITS = 10, REPLY = 1 << 12 };
enum { PERIOD = 4 * SS_MOST_REQUESTS, PAIRWISE_PERIOD = 1 << SUBMISSION_BITS };

enum { MOST_PAIRWISE_REQUESTS = 1 << 14, LEAST_SYNCHRONOUS_BYTES = 1 << 16 };

static pthread_mutex_t numbers_mutex = PTHREAD_MUTEX_INITIALIZER; /* for the lists of channels */

static int64_t first_free_number(const ss_starpu_comm *starpu_comm, int64_t number) {
  pthread_mutex_lock(&numbers_mutex);
  for (const ss_channel *other = starpu_comm->channels; other; other = other->next)
    number += other->number == number;
  pthread_mutex_unlock(&numbers_mutex);
  return number;
}

/* Collective. Ranks may have destroyed different channels so far. */
static void take_number(ss_starpu_comm *starpu_comm, ss_channel *channel) {
  int64_t bounds[2] = {0, 0}; /* the greatest of the ranks' proposals, and minus the least */
  do {
    bounds[0] = first_free_number(starpu_comm, bounds[0]);
    bounds[1] = -bounds[0];
    ss_ranks_all_reduce_integers(channel->context, SS_REDUCE_MAX, bounds, 2);
  } while (bounds[0] != -bounds[1]);
  channel->number = bounds[0];
  pthread_mutex_lock(&numbers_mutex);
  ss_channel **link = &starpu_comm->channels;
  while (*link && (*link)->number < channel->number)
    link = &(*link)->next;
  channel->next = *link;
  *link = channel;
  pthread_mutex_unlock(&numbers_mutex);
}

static void give_back_number(ss_starpu_comm *starpu_comm, const ss_channel *channel) {
  pthread_mutex_lock(&numbers_mutex);
  ss_channel **link = &starpu_comm->channels;
  while (*link && *link != channel)
    link = &(*link)->next;
  if (*link)
    *link = channel->next;
  pthread_mutex_unlock(&numbers_mutex);
}

static void destroy_request(ss_request *old, int32_t capacity) {
  for (int32_t m = 0; old->messages && m < capacity; m++)
    for (int32_t w = 0; w < 2 && old->messages[m].handles[w]; w++)
      starpu_data_unregister_no_coherency(old->messages[m].handles[w]);
  ss_free(old->messages);
  ss_free(old->buffers);
  ss_free(old->incoming);
  ss_free(old);
}

static starsolve_status add_request(ss_channel *channel) {
  ss_request *made = NULL;
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  if (SS_NEW_ZEROED(made->messages, channel->capacity) ||
      SS_NEW(made->buffers, channel->capacity) ||
      SS_NEW(made->incoming, channel->pairwise ? 1 : SS_MOST_SUMMED)) {
    destroy_request(made, channel->capacity);
    return STARSOLVE_ERROR_MEMORY;
  }
  for (int32_t w = 0; w < 2 * channel->capacity; w++) {
    starpu_data_handle_t *handle = &made->messages[w / 2].handles[w % 2];
    starpu_vector_data_register(handle, STARPU_MAIN_RAM, (uintptr_t)made->incoming, 1, 1);
    starpu_data_set_sequential_consistency_flag(*handle, 0);
  }
  made->channel = channel;
  made->next = channel->idle;
  channel->idle = made;
  channel->requests++;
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
    pthread_cond_init(&made->completed, NULL);
    ss_shm_segments_init(&made->segments);
    status = SS_NEW_ZEROED(made->counts, 2 * (int64_t)context->ranks);
  }
  if (!status)
    status = SS_NEW_ZEROED(made->tag_in_use,
                           pairwise ? 2 * (int64_t)context->ranks * PAIRWISE_PERIOD : PERIOD);
  for (int32_t k = 0; k < SS_MOST_REQUESTS && !status; k++)
    status = add_request(made);
  status = ss_ranks_agree(context, status);
  if (!status && !context->communicator->starpu_comm)
    status = ss_starpu_comm_acquire(context, &context->communicator->starpu_comm);
  ss_starpu_comm *starpu_comm = context->communicator->starpu_comm;
  if (!status && !starpu_comm->processes)
    status = ss_shm_find_processes(context, &starpu_comm->processes);
  if (status) {
    ss_channel_destroy(made);
    return status;
  }
  take_number(starpu_comm, made);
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

/* Waits for an idle request and for the tag that `tag_in_use` stands for, and takes both. */
static ss_request *await_request(ss_channel *channel, bool *tag_in_use) {
  pthread_mutex_lock(&channel->mutex);
  while (!channel->idle || *tag_in_use)
    pthread_cond_wait(&channel->completed, &channel->mutex);
  ss_request *taken = channel->idle;
  channel->idle = taken->next;
  *tag_in_use = true;
  pthread_mutex_unlock(&channel->mutex);
  return taken;
}

void ss_channel_destroy(ss_channel *channel) {
  if (!channel)
    return;
  for (; channel->requests > 0; channel->requests--)
    destroy_request(await_request(channel, &(bool){false}), channel->capacity);
  if (channel->context->communicator->starpu_comm)
    give_back_number(channel->context->communicator->starpu_comm, channel);
  ss_shm_segments_free(&channel->segments);
  pthread_cond_destroy(&channel->completed);
  pthread_mutex_destroy(&channel->mutex);
  ss_free(channel->counts);
  ss_free(channel->tag_in_use);
  ss_free(channel);
}

static ss_request *start_request(ss_channel *channel, ss_sequence *sequence, int64_t submission,
                                 bool *tag_in_use) {
  ss_request *taken = await_request(channel, tag_in_use);
  taken->tag_in_use = tag_in_use;
  taken->tag = (channel->number << SUBMISSION_BITS | submission) << MESSAGE_BITS;
  taken->sequence = sequence;
  taken->references = 1;
  ss_sequence_enter(sequence, 0, true);
  return taken;
}

ss_request *ss_request_start(ss_channel *channel, ss_sequence *sequence) {
  const int64_t submission = channel->submissions++ % PERIOD;
  return start_request(channel, sequence, submission, &channel->tag_in_use[submission]);
}

ss_request *ss_request_start_pairwise(ss_channel *channel, ss_sequence *sequence,
                                      ss_transfer transfer) {
  const int64_t direction = 2 * (int64_t)transfer.rank + transfer.sends;
  int32_t *count = &channel->counts[direction];
  pthread_mutex_lock(&channel->mutex);
  if (!channel->idle && channel->requests < MOST_PAIRWISE_REQUESTS)
    add_request(channel); /* without memory for it, the message waits for an earlier one's */
  pthread_mutex_unlock(&channel->mutex);
  *count = (*count + 1) % PAIRWISE_PERIOD;
  return start_request(channel, sequence, *count,
                       &channel->tag_in_use[direction * PAIRWISE_PERIOD + *count]);
}

void ss_request_release(ss_request *request) {
  if (--request->references > 0)
    return;
  ss_channel *channel = request->channel;
  ss_sequence *sequence = request->sequence;
  pthread_mutex_lock(&channel->mutex);
  *request->tag_in_use = false;
  request->next = channel->idle;
  channel->idle = request;
  pthread_cond_signal(&channel->completed);
  pthread_mutex_unlock(&channel->mutex);
  ss_sequence_leave(sequence, 0);
}

void ss_buffer_release(ss_request_buffer *buffer) {
  starpu_data_release_on_node(buffer->slab, STARPU_MAIN_RAM);
  ss_request_release(buffer->request);
}

void ss_message_post(ss_message *message, bool is_reply, void *address, int64_t bytes,
                     void (*ended)(void *)) {
  struct starpu_vector_interface *handle =
      starpu_data_get_interface_on_node(message->handles[is_reply], STARPU_MAIN_RAM);
  handle->ptr = handle->dev_handle = (uintptr_t)address;
  handle->allocsize = handle->nx = (uint32_t)bytes;
  /* StarPU-MPI keeps a copy of a message that comes before its receive, unless the send waits. */
  const bool waits =
      message->buffer->request->channel->pairwise && bytes >= LEAST_SYNCHRONOUS_BYTES;
  (message->transfer.sends == is_reply ? starpu_mpi_irecv_detached
   : waits                             ? starpu_mpi_issend_detached
           : starpu_mpi_isend_detached)(message->handles[is_reply], message->transfer.rank,
                                        message->buffer->request->tag + message->number +
                                            (is_reply ? REPLY : 0),
                                        ss_message_comm(message)->comm, ended, message);
}

void ss_buffer_acquire(ss_request_buffer *buffer, void (*then)(void *), void *argument) {
  buffer->messages = 1;
  buffer->request->references++;
  ss_slab_skip_preallocation(buffer->slab);
  ss_slab_note_use(buffer->slab, false, buffer->mode);
  starpu_data_acquire_on_node_cb(buffer->slab, STARPU_MAIN_RAM, buffer->mode, then, argument);
}
