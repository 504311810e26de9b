/* Flights that carry a list of messages. */
#include "src/base/memory.h"
#include "src/comm/request.h"
#include "src/task/runtime/activity.h"

/* The bytes for which a handover is worth its two tasks, and its memory. */
enum { LEAST_HANDED_OVER = 1 << 17, MOST_HANDED_OVER = 1 << 28 };

static void count_down(ss_hold *held) {
  if (--held->messages == 0)
    ss_hold_release(held);
}

static void end_message(void *argument) {
  count_down(((ss_message *)argument)->held);
}

/* A pairwise channel keeps the slab until the segment is free again, so that a sender which bounds
 * its slabs also bounds its segments. */
static bool releases_early(const ss_message *one) {
  return one->handover.shared && !one->held->owner->channel->pairwise;
}

/* In a handover the sender posts a ticket, and the receiver replies whether it has found the
 * segment. If not, the values go as a message after all. */
static void end_send(void *argument) {
  ss_message *one = argument;
  ss_handover_finish(&one->handover, one->mapped);
  if (releases_early(one))
    ss_flight_let_go(one->held->owner);
  else
    end_message(one);
}

static void take_reply(void *argument) {
  ss_message *one = argument;
  const ss_handover *handover = &one->handover;
  if (one->mapped)
    end_send(one);
  else
    ss_message_post(one, false, handover->shared ? handover->shared : handover->values,
                    handover->bytes, end_send);
}

static void await_reply(void *argument) {
  ss_message *one = argument;
  ss_message_post(one, true, &one->mapped, sizeof one->mapped, take_reply);
}

static void send_ticket(void *argument) {
  ss_message *one = argument;
  ss_hold *copied = releases_early(one) ? one->held : NULL;
  one->held->owner->holding += copied != NULL;
  ss_message_post(one, false, &one->handover.ticket, sizeof one->handover.ticket, await_reply);
  if (copied)
    count_down(copied);
}

static void end_reply(void *argument) {
  ss_flight_let_go(((ss_message *)argument)->held->owner);
}

static void reply(void *argument) {
  ss_message *one = argument;
  one->held->owner->holding++;
  one->mapped = one->handover.shared != NULL;
  if (one->mapped)
    end_message(one);
  else
    ss_message_post(one, false, one->handover.values, one->handover.bytes, end_message);
  ss_message_post(one, true, &one->mapped, sizeof one->mapped, end_reply);
}

static void take_ticket(void *argument) {
  ss_handover_submit(&((ss_message *)argument)->handover, reply, argument);
}

static void start_message(ss_message *one) {
  const ss_transfer transfer = one->transfer;
  const int32_t process = ss_message_wire(one)->processes[transfer.rank];
  const ss_flight *own = one->held->owner;
  one->held->messages++;
  if (!process || transfer.bytes < LEAST_HANDED_OVER || transfer.bytes > MOST_HANDED_OVER) {
    ss_message_post(one, false, ss_held_address(transfer.span), transfer.bytes, end_message);
    return;
  }
  one->handover = (ss_handover){.sequence = own->sequence,
                                .segments = &own->channel->segments,
                                .process = process,
                                .sends = transfer.sends,
                                .is_irregular = own->channel->pairwise,
                                .values = ss_held_address(transfer.span),
                                .bytes = transfer.bytes};
  if (transfer.sends)
    ss_handover_submit(&one->handover, send_ticket, one);
  else
    ss_message_post(one, false, &one->handover.ticket, sizeof one->handover.ticket, take_ticket);
}

static void post_all(void *argument) {
  ss_hold *held = argument;
  const ss_flight *own = held->owner;
  for (int32_t sends = 0; sends < 2; sends++)
    for (ss_message *one = own->messages; one < own->messages + own->count; one++)
      if (one->held == held && one->transfer.sends == sends)
        start_message(one);
  count_down(held);
}

typedef struct {
  ss_channel *channel;
  int32_t count;
  ss_transfer transfers[];
} submission;

static enum starpu_data_access_mode mode_of(ss_transfer transfer) {
  return transfer.sends ? STARPU_R : transfer.span.partial ? STARPU_RW : STARPU_W;
}

static void fly(ss_channel *channel, ss_sequence *sequence, const ss_transfer *transfers,
                int32_t count) {
  ss_flight *own = ss_flight_take_off(channel, sequence);
  int32_t holds = 0;
  own->count = count;
  for (int32_t m = 0; m < count; m++) {
    const ss_transfer transfer = own->messages[m].transfer = transfers[m];
    own->messages[m].number = channel->counts[2 * transfer.rank + transfer.sends]++;
    ss_hold *held = own->holds;
    while (held < own->holds + holds && held->slab != transfer.span.slab)
      held++;
    if (held == own->holds + holds)
      own->holds[holds++] = (ss_hold){own, transfer.span.slab, mode_of(transfer), 0};
    own->messages[m].held = held;
    held->mode |= mode_of(transfer);
  }
  for (int32_t m = 0; m < count; m++)
    channel->counts[2 * transfers[m].rank + transfers[m].sends] = 0;
  /* Receives go first: a message that comes before its receive is copied twice. */
  for (int32_t reads = 0; reads < 2; reads++)
    for (ss_hold *held = own->holds; held < own->holds + holds; held++)
      if ((held->mode == STARPU_R) == reads)
        ss_hold_acquire(held, post_all, held);
  ss_flight_let_go(own);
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
  ss_slab *awaited = ss_memory_allocate(count, sizeof(ss_slab), false);
  int32_t awaited_count = 0;
  SS_TRY(list && awaited ? STARSOLVE_SUCCESS : STARSOLVE_ERROR_MEMORY);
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

void ss_channel_post(ss_channel *channel, ss_sequence *sequence, ss_transfer transfer) {
  for (int64_t left = transfer.bytes; left > 0; left -= transfer.bytes) {
    transfer.bytes = SS_MIN(left, MOST_HANDED_OVER);
    ss_flight *own = ss_flight_take_off_for(channel, sequence, transfer);
    const enum starpu_data_access_mode mode = sequence->status ? STARPU_W : mode_of(transfer);
    own->count = 1;
    own->holds[0] = (ss_hold){own, transfer.span.slab, mode, 0};
    own->messages[0].transfer = transfer;
    own->messages[0].held = own->holds;
    /* StarPU-MPI confuses waiting sends that cross with the same tag. */
    own->messages[0].number = transfer.sends == (transfer.rank > channel->context->rank);
    ss_hold_acquire(own->holds, post_all, own->holds);
    ss_flight_let_go(own);
    transfer.span = ss_span_within(transfer.span, transfer.bytes);
  }
}

void ss_channel_tie(ss_slab slab, ss_slab token, enum starpu_data_access_mode mode) {
  static struct starpu_codelet nothing = {
      .where = STARPU_NOWHERE, .nbuffers = STARPU_VARIABLE_NBUFFERS, .name = "tie"};
  ss_slab_limit_history(token, mode);
  struct starpu_task *task = starpu_task_create();
  task->cl = &nothing;
  task->nbuffers = 2;
  task->handles[0] = slab;
  task->handles[1] = token;
  task->modes[0] = STARPU_W;
  task->modes[1] = mode;
  if (starpu_task_submit(task) != 0)
    ss_task_abandon(task);
}
