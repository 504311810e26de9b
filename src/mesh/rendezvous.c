/* A rendezvous as two all-to-all exchanges: the records, sorted by rank, and then the replies. */
#include "src/mesh/rendezvous.h"

#include "src/base/memory.h"

#include <string.h>

/* A counting sort. places[k] is where record k goes, or -1. */
static starsolve_status sort_by_rank(int32_t ranks, ss_rendezvous how, const int64_t *records,
                                     int64_t count, int64_t **places, ss_by_rank *sorted) {
  int64_t(*items)[SS_RECORD_WORDS] = NULL;
  SS_CHECK(SS_NEW(*places, count));
  SS_CHECK(SS_NEW_ZEROED(sorted->start, ranks + 2));
  SS_CHECK(SS_NEW(items, count));
  sorted->items = items;
  int64_t *place = *places, *next = sorted->start + 1;
  for (int64_t k = 0; k < count; k++) {
    place[k] = how.rank_of(how.argument, records + k * SS_RECORD_WORDS);
    next[place[k] + 1] += place[k] >= 0;
  }
  for (int32_t rank = 0; rank < ranks; rank++)
    next[rank + 1] += next[rank];
  for (int64_t k = 0; k < count; k++)
    if (place[k] >= 0) {
      place[k] = next[place[k]]++;
      memcpy(items[place[k]], records + k * SS_RECORD_WORDS, sizeof *items);
    }
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_rendezvous_run(const starsolve_context *context, starsolve_status status,
                                   ss_rendezvous how, const int64_t *records, int64_t count,
                                   int64_t *replies, int64_t stride) {
  ss_by_rank sent = {0}, received = {0}, returned = {0};
  int64_t *places = NULL, *made = NULL;
  SS_TRY(ss_ranks_agree(
      context,
      status ? status : sort_by_rank(context->ranks, how, records, count, &places, &sent)));
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof(int64_t[SS_RECORD_WORDS]), sent, &received));
  ss_by_rank_free(&sent);
  SS_TRY(ss_ranks_agree(context, SS_NEW(made, received.start[context->ranks])));
  status = how.reply(how.argument, received.items, received.start[context->ranks], made);
  SS_TRY(ss_ranks_all_to_all(context, status, sizeof *made, (ss_by_rank){made, received.start},
                             &returned));
  for (int64_t k = 0; k < count; k++)
    if (places[k] >= 0)
      replies[k * stride] = ((const int64_t *)returned.items)[places[k]];
done:
  ss_by_rank_free(&sent);
  ss_by_rank_free(&received);
  ss_by_rank_free(&returned);
  ss_free(places);
  ss_free(made);
  return status;
}
