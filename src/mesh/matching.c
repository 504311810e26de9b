/* A lock-free hash table with linear probing, in which each key's slot keeps the least of its
 * items. So the result does not depend on the order in which the threads come. */
#include "src/mesh/matching.h"

#include "src/base/memory.h"
#include "src/mesh/keys.h"
#include "src/operator/term/host.h"

/* The slots of so many items are fetched together, since each is a miss of the cache. */
enum { BATCH = 32 };

typedef struct {
  int32_t width;
  ss_key_function key_of;
  const void *argument;
  uint64_t slot_count;
  atomic_uint_fast64_t *slots; /* 0, or half of the key's hash and then the item plus 1 */
  int32_t *first;              /* until the end, each item's slot */
} table;

static uint64_t home_of(const table *work, uint64_t hash) {
  return (hash & UINT32_MAX) * work->slot_count >> 32;
}

static bool has_key(const table *work, uint64_t entry, const int64_t *key) {
  int64_t other[SS_MOST_CORNERS];
  work->key_of(work->argument, (int64_t)(entry & UINT32_MAX) - 1, other);
  return memcmp(key, other, sizeof *key * work->width) == 0;
}

static int32_t insert(const table *work, int32_t item, const int64_t *key, uint64_t hash) {
  const uint64_t own = hash >> 32 << 32 | ((uint64_t)item + 1);
  for (uint64_t slot = home_of(work, hash);; slot = slot + 1 < work->slot_count ? slot + 1 : 0) {
    uint_fast64_t held = atomic_load_explicit(&work->slots[slot], memory_order_relaxed);
    if (!held && atomic_compare_exchange_strong(&work->slots[slot], &held, own))
      return (int32_t)slot;
    if (held >> 32 != hash >> 32 || !has_key(work, held, key))
      continue;
    while (own < held && !atomic_compare_exchange_weak(&work->slots[slot], &held, own))
      continue;
    return (int32_t)slot;
  }
}

static starsolve_status insert_items(const void *argument, ss_range run) {
  const table *work = argument;
  for (int32_t begin = run.begin, count; begin < run.end; begin += count) {
    int64_t keys[BATCH][SS_MOST_CORNERS];
    uint64_t hashes[BATCH];
    int32_t *first = work->first + begin;
    count = SS_MIN(BATCH, run.end - begin);
    for (int32_t k = 0; k < count; k++) {
      first[k] = work->key_of(work->argument, begin + k, keys[k]) ? 0 : -1;
      hashes[k] = first[k] < 0 ? 0 : ss_key_hash(keys[k], work->width);
      __builtin_prefetch(&work->slots[home_of(work, hashes[k])], 1);
    }
    for (int32_t k = 0; k < count; k++)
      if (first[k] == 0)
        first[k] = insert(work, begin + k, keys[k], hashes[k]);
  }
  return STARSOLVE_SUCCESS;
}

static starsolve_status look_up_items(const void *argument, ss_range run) {
  const table *work = argument;
  for (int32_t *first = work->first + run.begin; first < work->first + run.end; first++)
    if (*first >= 0)
      *first =
          (int32_t)(atomic_load_explicit(&work->slots[*first], memory_order_relaxed) & UINT32_MAX) -
          1;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_match_keys(starsolve_context *context, int32_t count, int32_t width,
                               ss_key_function key_of, const void *argument, int32_t *first) {
  table work = {width, key_of, argument, SS_MIN(count + (int64_t)count / 4 + 1, INT32_MAX),
                NULL,  NULL};
  starsolve_status status = STARSOLVE_SUCCESS;
  work.first = first;
  SS_TRY(SS_NEW_ZEROED(work.slots, (int64_t)work.slot_count));
  SS_TRY(ss_for_items(context, count, 16, insert_items, &work));
  SS_TRY(ss_for_items(context, count, 4, look_up_items, &work));
done:
  ss_free(work.slots);
  return status;
}
