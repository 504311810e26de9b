/* A nonblocking all-reduce of doubles by recursive doubling, as in MPICH (Thakur, Rabenseifner
 * and Gropp).
 *
 * The first 2^k ranks exchange and add in k rounds. Each of the others sends its values to one
 * of those in a round before, and gets the result in a round after. Two partners add the same
 * two numbers, so they get the same bits. */
#include "src/comm/request.h"

/* One round: whether this rank sends its values, and adds or takes over its partner's. */
typedef struct {
  int32_t partner;
  bool sends, adds, takes, is_past_end;
} exchange;

static exchange exchange_at(const starsolve_context *context, int32_t round) {
  const int32_t doublings = 31 - __builtin_clz((uint32_t)context->ranks), core = 1 << doublings;
  const bool outside = context->rank >= core, hosts = context->rank + core < context->ranks;
  if (round < 1)
    return (exchange){context->rank ^ core, outside, hosts, false, false};
  if (round <= doublings)
    return (exchange){context->rank ^ 1 << (round - 1), !outside, !outside, false, false};
  const bool is_last = round == doublings + 1;
  return (exchange){context->rank ^ core, hosts && is_last, false, outside && is_last, !is_last};
}

static void continue_sum(void *argument) {
  ss_request_buffer *buffer = ((ss_message *)argument)->buffer;
  ss_request *request = buffer->request;
  const starsolve_context *context = request->channel->context;
  ss_message *out = &request->messages[0], *in = &request->messages[1];
  double *values = (double *)ss_host_address(out->transfer.span);
  while (--buffer->messages == 0) {
    for (int32_t k = 0;
         request->round >= 0 && exchange_at(context, request->round).adds && k < request->count;
         k++)
      values[k] += request->incoming[k];
    const exchange next = exchange_at(context, ++request->round);
    if (next.is_past_end) {
      ss_buffer_release(buffer);
      return;
    }
    buffer->messages = 1 + (next.adds || next.takes) + next.sends;
    out->transfer.rank = in->transfer.rank = next.partner;
    out->number = in->number = request->round;
    if (next.adds || next.takes)
      ss_message_post(in, false, next.adds ? request->incoming : values, in->transfer.bytes,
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

static starsolve_status submit_sum(const void *arguments, ss_sequence *sequence) {
  const sum *work = arguments;
  ss_request *request = ss_request_start(work->channel, sequence);
  request->count = work->count;
  request->round = -1;
  for (int32_t m = 0; m < 2; m++) {
    request->messages[m].transfer =
        (ss_transfer){0, m == 0, work->values, 8 * (int64_t)work->count};
    request->messages[m].buffer = request->buffers;
  }
  request->buffers[0] = (ss_request_buffer){request, work->values.slab, STARPU_RW, 0};
  ss_buffer_acquire(request->buffers, continue_sum, request->messages);
  ss_request_release(request);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_channel_submit_sum(ss_channel *channel, ss_sequence *sequence, ss_span values,
                                       int32_t count) {
  if (!channel)
    return STARSOLVE_SUCCESS;
  return ss_program_call(sequence, submit_sum, &(sum){channel, values, count}, sizeof(sum),
                         &values.slab, 1);
}
