/* A sum goes by recursive doubling among the first 2^k ranks. Each of the others hands its values
 * to one of those in a round before, and gets the result in a round after. Two partners add the
 * same two numbers, so they get the same bits. */
#include "src/comm/request.h"

typedef struct {
  int32_t partner;
  bool sends, adds, takes, is_past_end;
} meeting;

static meeting meeting_at(const starsolve_context *context, int32_t round) {
  const int32_t doublings = 31 - __builtin_clz((uint32_t)context->ranks), core = 1 << doublings;
  const bool outside = context->rank >= core, hosts = context->rank + core < context->ranks;
  if (round < 1)
    return (meeting){context->rank ^ core, outside, hosts, false, false};
  if (round <= doublings)
    return (meeting){context->rank ^ 1 << (round - 1), !outside, !outside, false, false};
  const bool is_last = round == doublings + 1;
  return (meeting){context->rank ^ core, hosts && is_last, false, outside && is_last, !is_last};
}

static void continue_sum(void *argument) {
  ss_hold *held = ((ss_message *)argument)->held;
  ss_flight *own = held->owner;
  const starsolve_context *context = own->channel->context;
  ss_message *out = &own->messages[0], *in = &own->messages[1];
  double *values = (double *)ss_held_address(out->transfer.span);
  while (--held->messages == 0) {
    for (int32_t k = 0; own->round >= 0 && meeting_at(context, own->round).adds && k < own->count;
         k++)
      values[k] += own->incoming[k];
    const meeting next = meeting_at(context, ++own->round);
    if (next.is_past_end) {
      ss_hold_release(held);
      return;
    }
    held->messages = 1 + (next.adds || next.takes) + next.sends;
    out->transfer.rank = in->transfer.rank = next.partner;
    out->number = in->number = own->round;
    if (next.adds || next.takes)
      ss_message_post(in, false, next.adds ? own->incoming : values, in->transfer.bytes,
                      continue_sum);
    if (next.sends)
      ss_message_post(out, false, values, out->transfer.bytes, continue_sum);
  }
}

typedef struct {
  ss_channel *channel;
  ss_span values;
  int32_t count;
} sum;

static starsolve_status fly_sum(const void *arguments, ss_sequence *sequence) {
  const sum *work = arguments;
  ss_flight *own = ss_flight_take_off(work->channel, sequence);
  own->count = work->count;
  own->round = -1;
  for (int32_t m = 0; m < 2; m++) {
    own->messages[m].transfer = (ss_transfer){0, m == 0, work->values, 8 * (int64_t)work->count};
    own->messages[m].held = own->holds;
  }
  own->holds[0] = (ss_hold){own, work->values.slab, STARPU_RW, 0};
  ss_hold_acquire(own->holds, continue_sum, own->messages);
  ss_flight_let_go(own);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_channel_submit_sum(ss_channel *channel, ss_sequence *sequence, ss_span values,
                                       int32_t count) {
  if (!channel)
    return STARSOLVE_SUCCESS;
  return ss_program_call(sequence, fly_sum, &(sum){channel, values, count}, sizeof(sum),
                         &values.slab, 1);
}
