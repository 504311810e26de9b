/* A submission is a flight. It holds each of its slabs on the host, from when the slab's earlier
 * tasks end until the slab's messages have gone or come. StarPU-MPI moves whole handles, so each
 * message has a handle of its own, which is pointed into the held slab. */
#include "src/runtime/channel.h"

#include "src/runtime/communicator.h"
#include "src/runtime/handover.h"
#include "src/runtime/memory.h"

#include <starpu_mpi.h>

/* A tag has the channel's number, the submission's, a bit for replies, and the message's number
 * among those of its two ranks. */
enum { MESSAGE_BITS = 13, SUBMISSION_BITS = 20, CHANNEL_BITS = 29, REPLY = 1 << 12 };

/* The bytes for which a handover is worth its two tasks, and its memory. */
enum { LEAST_HANDED_OVER = 1 << 17, MOST_HANDED_OVER = 1 << 28 };

typedef struct flight flight;

typedef struct {
  flight *owner;
  ss_slab slab;
  enum starpu_data_access_mode mode;
  atomic_int messages; /* under way, and one more while they are being posted */
} hold;

typedef struct {
  ss_transfer transfer;
  hold *held;
  starpu_data_handle_t windows[2]; /* the second is for the reply to a ticket */
  int32_t number;
  ss_handover handover;
  bool mapped; /* that reply */
} message;

struct flight {
  flight *next;
  ss_channel *channel;
  ss_sequence *sequence;
  int64_t tag;
  int32_t count, round;
  atomic_int holding;
  message *messages;
  hold *holds;
  double *incoming; /* for a sum */
};

struct ss_channel {
  starsolve_context *context;
  int64_t number, submissions;
  int32_t capacity, flights;
  int32_t *counts; /* zeros: workspace for each rank and direction */
  pthread_mutex_t mutex;
  pthread_cond_t landed;
  flight *idle;
  ss_segments segments;
};

static void destroy_flight(flight *old, int32_t capacity) {
  for (int32_t m = 0; old->messages && m < capacity; m++)
    for (int32_t w = 0; w < 2 && old->messages[m].windows[w]; w++)
      starpu_data_unregister_no_coherency(old->messages[m].windows[w]);
  ss_free(old->messages);
  ss_free(old->holds);
  ss_free(old->incoming);
  ss_free(old);
}

static starsolve_status add_flight(ss_channel *channel) {
  flight *made = NULL;
  SS_CHECK(SS_NEW_ZEROED(made, 1));
  if (SS_NEW_ZEROED(made->messages, channel->capacity) || SS_NEW(made->holds, channel->capacity) ||
      SS_NEW(made->incoming, SS_MOST_SUMMED)) {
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

starsolve_status ss_channel_create(starsolve_context *context, starsolve_status status,
                                   int32_t transfers, ss_channel **channel) {
  ss_channel *made = *channel = NULL;
  if (context->ranks == 1)
    return status;
  if (!status)
    status = ss_ranks_check_threads(context);
  if (!status)
    status = SS_NEW_ZEROED(made, 1);
  if (!status) {
    made->context = context;
    made->capacity = SS_MAX(transfers, 2);
    pthread_mutex_init(&made->mutex, NULL);
    pthread_cond_init(&made->landed, NULL);
    ss_segments_init(&made->segments);
    status = SS_NEW_ZEROED(made->counts, 2 * (int64_t)context->ranks);
  }
  for (int32_t k = 0; k < SS_FLIGHTS && !status; k++)
    status = add_flight(made);
  status = ss_ranks_agree(context, status);
  ss_wire *wire = context->communicator->wire;
  if (!status && !wire->processes)
    status = ss_handover_find_processes(context, &wire->processes);
  if (status) {
    ss_channel_destroy(made);
    return status;
  }
  made->number = wire->channels++ % (1 << CHANNEL_BITS);
  *channel = made;
  return STARSOLVE_SUCCESS;
}

static flight *await_flight(ss_channel *channel) {
  pthread_mutex_lock(&channel->mutex);
  while (!channel->idle)
    pthread_cond_wait(&channel->landed, &channel->mutex);
  flight *taken = channel->idle;
  channel->idle = taken->next;
  pthread_mutex_unlock(&channel->mutex);
  return taken;
}

void ss_channel_destroy(ss_channel *channel) {
  if (!channel)
    return;
  for (; channel->flights > 0; channel->flights--)
    destroy_flight(await_flight(channel), channel->capacity);
  ss_segments_free(&channel->segments);
  pthread_cond_destroy(&channel->landed);
  pthread_mutex_destroy(&channel->mutex);
  ss_free(channel->counts);
  ss_free(channel);
}

static flight *take_off(ss_channel *channel, ss_sequence *sequence) {
  flight *taken = await_flight(channel);
  const int64_t submission = channel->submissions++ % (1 << SUBMISSION_BITS);
  taken->tag = (channel->number << SUBMISSION_BITS | submission) << MESSAGE_BITS;
  taken->sequence = sequence;
  taken->holding = 1;
  ss_sequence_enter(sequence, 0, true);
  return taken;
}

static void let_go(flight *own) {
  if (--own->holding > 0)
    return;
  ss_channel *channel = own->channel;
  ss_sequence *sequence = own->sequence;
  pthread_mutex_lock(&channel->mutex);
  own->next = channel->idle;
  channel->idle = own;
  pthread_cond_signal(&channel->landed);
  pthread_mutex_unlock(&channel->mutex);
  ss_sequence_leave(sequence, 0);
}

static void release(hold *held) {
  starpu_data_release_on_node(held->slab, STARPU_MAIN_RAM);
  let_go(held->owner);
}

static char *address_of(ss_span span) {
  return (char *)starpu_data_handle_to_pointer(span.slab, STARPU_MAIN_RAM) + span.offset;
}

static const ss_wire *wire_of(const message *one) {
  return one->held->owner->channel->context->communicator->wire;
}

/* A reply goes against the message's direction. */
static void post(message *one, bool is_reply, void *address, int64_t bytes, void (*ended)(void *)) {
  struct starpu_vector_interface *window =
      starpu_data_get_interface_on_node(one->windows[is_reply], STARPU_MAIN_RAM);
  window->ptr = window->dev_handle = (uintptr_t)address;
  window->allocsize = window->nx = (uint32_t)bytes;
  (one->transfer.sends != is_reply ? starpu_mpi_isend_detached : starpu_mpi_irecv_detached)(
      one->windows[is_reply], one->transfer.rank,
      one->held->owner->tag + one->number + (is_reply ? REPLY : 0), wire_of(one)->comm, ended, one);
}

static void count_down(hold *held) {
  if (--held->messages == 0)
    release(held);
}

static void end_message(void *argument) {
  count_down(((message *)argument)->held);
}

/* In a handover the sender posts a ticket, and the receiver replies whether it has found the
 * segment. If not, the values go as a message after all. */
static void end_send(void *argument) {
  message *one = argument;
  ss_handover_finish(&one->handover, one->mapped);
  if (one->handover.shared)
    let_go(one->held->owner);
  else
    end_message(one);
}

static void take_reply(void *argument) {
  message *one = argument;
  const ss_handover *handover = &one->handover;
  if (one->mapped)
    end_send(one);
  else
    post(one, false, handover->shared ? handover->shared : handover->values, handover->bytes,
         end_send);
}

static void await_reply(void *argument) {
  message *one = argument;
  post(one, true, &one->mapped, sizeof one->mapped, take_reply);
}

static void send_ticket(void *argument) {
  message *one = argument;
  hold *copied = one->handover.shared ? one->held : NULL;
  one->held->owner->holding += copied != NULL;
  post(one, false, &one->handover.ticket, sizeof one->handover.ticket, await_reply);
  if (copied)
    count_down(copied);
}

static void end_reply(void *argument) {
  let_go(((message *)argument)->held->owner);
}

static void reply(void *argument) {
  message *one = argument;
  one->held->owner->holding++;
  one->mapped = one->handover.shared != NULL;
  if (one->mapped)
    end_message(one);
  else
    post(one, false, one->handover.values, one->handover.bytes, end_message);
  post(one, true, &one->mapped, sizeof one->mapped, end_reply);
}

static void take_ticket(void *argument) {
  ss_handover_submit(&((message *)argument)->handover, reply, argument);
}

static void start_message(message *one) {
  const ss_transfer transfer = one->transfer;
  const int32_t process = wire_of(one)->processes[transfer.rank];
  const flight *own = one->held->owner;
  one->held->messages++;
  if (!process || transfer.bytes < LEAST_HANDED_OVER || transfer.bytes > MOST_HANDED_OVER) {
    post(one, false, address_of(transfer.span), transfer.bytes, end_message);
    return;
  }
  one->handover = (ss_handover){.sequence = own->sequence,
                                .segments = &own->channel->segments,
                                .process = process,
                                .sends = transfer.sends,
                                .values = address_of(transfer.span),
                                .bytes = transfer.bytes};
  if (transfer.sends)
    ss_handover_submit(&one->handover, send_ticket, one);
  else
    post(one, false, &one->handover.ticket, sizeof one->handover.ticket, take_ticket);
}

static void post_all(void *argument) {
  hold *held = argument;
  const flight *own = held->owner;
  for (int32_t sends = 0; sends < 2; sends++)
    for (message *one = own->messages; one < own->messages + own->count; one++)
      if (one->held == held && one->transfer.sends == sends)
        start_message(one);
  count_down(held);
}

static void acquire(hold *held, void (*then)(void *), void *argument) {
  held->messages = 1;
  held->owner->holding++;
  ss_slab_note_use(held->slab, false, held->mode);
  starpu_data_acquire_on_node_cb(held->slab, STARPU_MAIN_RAM, held->mode, then, argument);
}

typedef struct {
  ss_channel *channel;
  int32_t count;
  ss_transfer transfers[];
} submission;

static void fly(ss_channel *channel, ss_sequence *sequence, const ss_transfer *transfers,
                int32_t count) {
  flight *own = take_off(channel, sequence);
  int32_t holds = 0;
  own->count = count;
  for (int32_t m = 0; m < count; m++) {
    const ss_transfer transfer = own->messages[m].transfer = transfers[m];
    own->messages[m].number = channel->counts[2 * transfer.rank + transfer.sends]++;
    hold *held = own->holds;
    while (held < own->holds + holds && held->slab != transfer.span.slab)
      held++;
    if (held == own->holds + holds)
      own->holds[holds++] = (hold){own, transfer.span.slab, STARPU_NONE, 0};
    own->messages[m].held = held;
    held->mode |= transfer.sends ? STARPU_R : transfer.span.partial ? STARPU_RW : STARPU_W;
  }
  for (int32_t m = 0; m < count; m++)
    channel->counts[2 * transfers[m].rank + transfers[m].sends] = 0;
  /* Receives go first: a message that comes before its receive is copied twice. */
  for (int32_t reads = 0; reads < 2; reads++)
    for (hold *held = own->holds; held < own->holds + holds; held++)
      if ((held->mode == STARPU_R) == reads)
        acquire(held, post_all, held);
  let_go(own);
}

static starsolve_status fly_recorded(const void *arguments, ss_sequence *sequence) {
  const submission *list = arguments;
  fly(list->channel, sequence, list->transfers, list->count);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_channel_submit(ss_channel *channel, ss_sequence *sequence,
                                   const ss_transfer *transfers, int32_t count) {
  if (channel && !sequence->recording)
    fly(channel, sequence, transfers, count);
  if (!channel || !sequence->recording)
    return STARSOLVE_SUCCESS;
  starsolve_status status = STARSOLVE_SUCCESS;
  const size_t size = sizeof(submission) + (size_t)count * sizeof *transfers;
  submission *list = ss_memory_allocate(1, size, false);
  ss_slab *awaited = NULL;
  int32_t awaited_count = 0;
  SS_TRY(list ? SS_NEW(awaited, count) : STARSOLVE_ERROR_MEMORY);
  *list = (submission){channel, count};
  for (int32_t m = 0; m < count; m++) {
    list->transfers[m] = transfers[m];
    if (!transfers[m].sends)
      awaited[awaited_count++] = transfers[m].span.slab;
  }
  status = ss_program_call(sequence, fly_recorded, list, size, awaited, awaited_count);
done:
  ss_free(list);
  ss_free(awaited);
  return status;
}

/* A sum goes by recursive doubling among the first 2^k ranks. Each of the others hands its values
 * to one of those in a round before, and gets the result in a round after. Two partners add the
 * same two numbers, so they get the same bits. */
typedef struct {
  int32_t partner;
  bool sends, adds, takes, is_past_end;
} meeting;

static meeting meeting_at(const starsolve_context *context, int32_t round) {
  const int32_t doublings = 31 - __builtin_clz((uint32_t)context->ranks), core = 1 << doublings;
  const bool outside = context->rank >= core, hosts = context->rank + core < context->ranks;
  if (round == 0)
    return (meeting){context->rank ^ core, outside, hosts, false, false};
  if (round <= doublings)
    return (meeting){context->rank ^ 1 << (round - 1), !outside, !outside, false, false};
  const bool is_last = round == doublings + 1;
  return (meeting){context->rank ^ core, hosts && is_last, false, outside && is_last, !is_last};
}

static void continue_sum(void *argument) {
  hold *held = ((message *)argument)->held;
  flight *own = held->owner;
  const starsolve_context *context = own->channel->context;
  message *out = &own->messages[0], *in = &own->messages[1];
  double *values = (double *)address_of(out->transfer.span);
  while (--held->messages == 0) {
    for (int32_t k = 0; own->round >= 0 && meeting_at(context, own->round).adds && k < own->count;
         k++)
      values[k] += own->incoming[k];
    const meeting next = meeting_at(context, ++own->round);
    if (next.is_past_end) {
      release(held);
      return;
    }
    held->messages = 1 + (next.adds || next.takes) + next.sends;
    out->transfer.rank = in->transfer.rank = next.partner;
    out->number = in->number = own->round;
    if (next.adds || next.takes)
      post(in, false, next.adds ? own->incoming : values, in->transfer.bytes, continue_sum);
    if (next.sends)
      post(out, false, values, out->transfer.bytes, continue_sum);
  }
}

typedef struct {
  ss_channel *channel;
  ss_span values;
  int32_t count;
} sum;

static starsolve_status fly_sum(const void *arguments, ss_sequence *sequence) {
  const sum *work = arguments;
  flight *own = take_off(work->channel, sequence);
  own->count = work->count;
  own->round = -1;
  for (int32_t m = 0; m < 2; m++) {
    own->messages[m].transfer = (ss_transfer){0, m == 0, work->values, 8 * (int64_t)work->count};
    own->messages[m].held = own->holds;
  }
  own->holds[0] = (hold){own, work->values.slab, STARPU_RW, 0};
  acquire(own->holds, continue_sum, own->messages);
  let_go(own);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_channel_submit_sum(ss_channel *channel, ss_sequence *sequence, ss_span values,
                                       int32_t count) {
  if (!channel)
    return STARSOLVE_SUCCESS;
  return ss_program_call(sequence, fly_sum, &(sum){channel, values, count}, sizeof(sum),
                         &values.slab, 1);
}
