/* Sends and receives a list of point-to-point messages as one request. Long ones between the
 * ranks of a host go through shared memory. */
#include "src/base/memory.h"
#include "src/comm/request.h"
#include "src/task/runtime/activity.h"

/* The sizes for which copying through shared memory is worth its two tasks, and its segment. */
enum { LEAST_SHARED_BYTES = 1 << 17, MOST_SHARED_BYTES = 1 << 28 };

static void count_down(ss_request_buffer *buffer) {
  if (--buffer->messages == 0)
    ss_buffer_release(buffer);
}

static void end_message(void *argument) {
  count_down(((ss_message *)argument)->buffer);
}

/* A pairwise channel keeps the slab until the segment is free again, so that a sender which bounds
 * its slabs also bounds its segments. */
static bool releases_early(const ss_message *message) {
  return message->copy.shared && !message->buffer->request->channel->pairwise;
}

/* The sender of a message in shared memory posts its descriptor, and the receiver replies whether
 * it has found the segment. If not, the values go as a message after all. */
static void end_send(void *argument) {
  ss_message *message = argument;
  ss_shm_finish_copy(&message->copy, message->mapped);
  if (releases_early(message))
    ss_request_release(message->buffer->request);
  else
    end_message(message);
}

static void receive_reply(void *argument) {
  ss_message *message = argument;
  const ss_shm_copy *copy = &message->copy;
  if (message->mapped)
    end_send(message);
  else
    ss_message_post(message, false, copy->shared ? copy->shared : copy->values, copy->bytes,
                    end_send);
}

static void await_reply(void *argument) {
  ss_message *message = argument;
  ss_message_post(message, true, &message->mapped, sizeof message->mapped, receive_reply);
}

static void send_descriptor(void *argument) {
  ss_message *message = argument;
  ss_request_buffer *copied = releases_early(message) ? message->buffer : NULL;
  message->buffer->request->references += copied != NULL;
  ss_message_post(message, false, &message->copy.descriptor, sizeof message->copy.descriptor,
                  await_reply);
  if (copied)
    count_down(copied);
}

static void end_reply(void *argument) {
  ss_request_release(((ss_message *)argument)->buffer->request);
}

static void reply(void *argument) {
  ss_message *message = argument;
  message->buffer->request->references++;
  message->mapped = message->copy.shared != NULL;
  if (message->mapped)
    end_message(message);
  else
    ss_message_post(message, false, message->copy.values, message->copy.bytes, end_message);
  ss_message_post(message, true, &message->mapped, sizeof message->mapped, end_reply);
}

static void receive_descriptor(void *argument) {
  ss_shm_submit_copy(&((ss_message *)argument)->copy, reply, argument);
}

static void start_message(ss_message *message) {
  const ss_transfer transfer = message->transfer;
  const int32_t process = ss_message_comm(message)->processes[transfer.rank];
  const ss_request *request = message->buffer->request;
  message->buffer->messages++;
  if (!process || transfer.bytes < LEAST_SHARED_BYTES || transfer.bytes > MOST_SHARED_BYTES) {
    ss_message_post(message, false, ss_host_address(transfer.span), transfer.bytes, end_message);
    return;
  }
  message->copy = (ss_shm_copy){.sequence = request->sequence,
                                .segments = &request->channel->segments,
                                .process = process,
                                .sends = transfer.sends,
                                .is_irregular = request->channel->pairwise,
                                .values = ss_host_address(transfer.span),
                                .bytes = transfer.bytes};
  if (transfer.sends)
    ss_shm_submit_copy(&message->copy, send_descriptor, message);
  else
    ss_message_post(message, false, &message->copy.descriptor, sizeof message->copy.descriptor,
                    receive_descriptor);
}

static void post_all(void *argument) {
  ss_request_buffer *buffer = argument;
  const ss_request *request = buffer->request;
  for (int32_t sends = 0; sends < 2; sends++)
    for (ss_message *message = request->messages; message < request->messages + request->count;
         message++)
      if (message->buffer == buffer && message->transfer.sends == sends)
        start_message(message);
  count_down(buffer);
}

typedef struct {
  ss_channel *channel;
  int32_t count;
  ss_transfer transfers[];
} submission;

static enum starpu_data_access_mode mode_of(ss_transfer transfer) {
  return transfer.sends ? STARPU_R : transfer.span.partial ? STARPU_RW : STARPU_W;
}

static void submit_messages(ss_channel *channel, ss_sequence *sequence,
                            const ss_transfer *transfers, int32_t count) {
  ss_request *request = ss_request_start(channel, sequence);
  int32_t buffers = 0;
  request->count = count;
  for (int32_t m = 0; m < count; m++) {
    const ss_transfer transfer = request->messages[m].transfer = transfers[m];
    request->messages[m].number = channel->counts[2 * transfer.rank + transfer.sends]++;
    ss_request_buffer *buffer = request->buffers;
    while (buffer < request->buffers + buffers && buffer->slab != transfer.span.slab)
      buffer++;
    if (buffer == request->buffers + buffers)
      request->buffers[buffers++] =
          (ss_request_buffer){request, transfer.span.slab, mode_of(transfer), 0};
    request->messages[m].buffer = buffer;
    buffer->mode |= mode_of(transfer);
  }
  for (int32_t m = 0; m < count; m++)
    channel->counts[2 * transfers[m].rank + transfers[m].sends] = 0;
  /* Receives go first: a message that comes before its receive is copied twice. */
  for (int32_t reads = 0; reads < 2; reads++)
    for (ss_request_buffer *buffer = request->buffers; buffer < request->buffers + buffers;
         buffer++)
      if ((buffer->mode == STARPU_R) == reads)
        ss_buffer_acquire(buffer, post_all, buffer);
  ss_request_release(request);
}

static starsolve_status submit_recorded(const void *arguments, ss_sequence *sequence) {
  const submission *list = arguments;
  submit_messages(list->channel, sequence, list->transfers, list->count);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_channel_submit(ss_channel *channel, ss_sequence *sequence,
                                   const ss_transfer *transfers, int32_t count) {
  if (channel && !sequence->recording)
    submit_messages(channel, sequence, transfers, count);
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
  status = ss_program_call(sequence, submit_recorded, list, size, awaited, awaited_count);
done:
  ss_free(list);
  ss_free(awaited);
  return status;
}

void ss_channel_post(ss_channel *channel, ss_sequence *sequence, ss_transfer transfer) {
  for (int64_t left = transfer.bytes; left > 0; left -= transfer.bytes) {
    transfer.bytes = SS_MIN(left, MOST_SHARED_BYTES);
    ss_request *request = ss_request_start_pairwise(channel, sequence, transfer);
    const enum starpu_data_access_mode mode = sequence->status ? STARPU_W : mode_of(transfer);
    request->count = 1;
    request->buffers[0] = (ss_request_buffer){request, transfer.span.slab, mode, 0};
    request->messages[0].transfer = transfer;
    request->messages[0].buffer = request->buffers;
    /* StarPU-MPI confuses waiting sends that cross with the same tag. */
    request->messages[0].number = transfer.sends == (transfer.rank > channel->context->rank);
    ss_buffer_acquire(request->buffers, post_all, request->buffers);
    ss_request_release(request);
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
