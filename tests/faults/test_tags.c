/* Channels use their tags again, and each message still reaches its own receive. For two ranks. */
#include "src/comm/channel.h"
#include "src/task/context.h"
#include "tests/ranks.h"

#include <unistd.h>

/* More than a period of each kind of channel. */
enum { SUBMISSIONS = 40, POSTS = 1100 };

static void *release_late(void *slab) {
  usleep(300000);
  ss_slab_release(slab);
  return NULL;
}

/* Rank 0 sends k from slab k, but keeps the first slab while it submits those after it. */
static bool late_message_arrives(starsolve_context *context, bool pairwise, int32_t count) {
  static int32_t values[POSTS];
  static ss_slab slabs[POSTS];
  ss_channel *channel = NULL;
  pthread_t thread;
  MUST(pairwise ? ss_channel_create_pairwise(context, STARSOLVE_SUCCESS, &channel)
                : ss_channel_create(context, STARSOLVE_SUCCESS, 1, &channel));
  for (int32_t k = 0; k < count; k++) {
    values[k] = rank == 0 ? k : -1;
    slabs[k] = ss_slab_create(context->pool, sizeof *values, &values[k]);
  }
  if (rank == 0) {
    ss_slab_acquire(slabs[0], STARPU_RW);
    if (pthread_create(&thread, NULL, release_late, slabs[0]) != 0)
      abort();
  }
  for (int32_t k = 0; k < count; k++) {
    const ss_transfer transfer = {1 - rank, rank == 0, ss_span_of(slabs[k]), sizeof *values};
    if (pairwise)
      ss_channel_post(channel, &context->sequence, transfer);
    else
      MUST(ss_channel_submit(channel, &context->sequence, &transfer, 1));
  }
  if (rank == 0)
    pthread_join(thread, NULL);
  ss_channel_destroy(channel);
  bool right = true;
  for (int32_t k = 0; k < count; k++) {
    ss_slab_destroy(slabs[k]);
    right &= values[k] == k;
  }
  return right;
}

/* Each rank keeps a channel that the other has destroyed, so neither number is free on both. */
static bool new_channel_sums(starsolve_context *context) {
  ss_channel *old[2] = {NULL}, *fresh = NULL;
  double value = rank + 1;
  ss_slab slab = ss_slab_create(context->pool, sizeof value, &value);
  for (int32_t k = 0; k < 2; k++)
    MUST(ss_channel_create(context, STARSOLVE_SUCCESS, 0, &old[k]));
  ss_channel_destroy(old[rank]);
  MUST(ss_channel_create(context, STARSOLVE_SUCCESS, 0, &fresh));
  MUST(ss_channel_submit_sum(fresh, &context->sequence, ss_span_of(slab), 1));
  ss_channel_destroy(fresh);
  ss_channel_destroy(old[1 - rank]);
  ss_slab_destroy(slab);
  return value == 3;
}

int main(void) {
  ranks_begin();
  if (ranks != 2) {
    tap_skip("tags", "it takes two ranks");
    return ranks_finish();
  }
  starsolve_context *context = ranks_context("device=cpu");
  all_ok(late_message_arrives(context, false, SUBMISSIONS), "a late submission is not overtaken");
  all_ok(late_message_arrives(context, true, POSTS), "a late pairwise message is not overtaken");
  all_ok(new_channel_sums(context), "ranks that destroy channels in another order agree on tags");
  MUST(starsolve_context_destroy(context));
  return ranks_finish();
}
