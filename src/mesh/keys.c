/* The library's hash table: open addressing with linear probing, at most half full. */
#include "src/mesh/keys.h"

#include "src/base/memory.h"

#include <string.h>

uint64_t ss_key_hash(const int64_t *key, int32_t width) {
  uint64_t hash = 0;
  for (int32_t k = 0; k < width; k++) {
    hash = (hash ^ (uint64_t)key[k]) * UINT64_C(0x9e3779b97f4a7c15);
    hash ^= hash >> 32;
  }
  return hash;
}

/* The slot that holds `key`, or the empty one where it belongs. */
static int32_t *slot_of(const ss_keys *table, const int64_t *key) {
  for (uint64_t hash = ss_key_hash(key, table->width);; hash++) {
    int32_t *slot = &table->slots[hash & (uint64_t)(table->slot_count - 1)];
    if (!*slot || memcmp(table->keys + (int64_t)(*slot - 1) * table->width, key,
                         sizeof *key * table->width) == 0)
      return slot;
  }
}

static starsolve_status enlarge(ss_keys *table) {
  const int64_t slot_count = SS_MAX(2 * table->slot_count, 64);
  int32_t *slots = NULL;
  if (slot_count > INT64_C(1) << 31)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "one rank would hold more than 2^30 nodes or cells of the mesh");
  SS_CHECK(SS_NEW_ZEROED(slots, slot_count));
  ss_free(table->slots);
  table->slots = slots;
  table->slot_count = slot_count;
  for (int64_t number = 0; number < table->count; number++)
    *slot_of(table, table->keys + number * table->width) = (int32_t)number + 1;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_keys_add(ss_keys *table, const int64_t *key, int32_t *number) {
  const int64_t end = (int64_t)table->count * table->width;
  if (table->count >= table->slot_count / 2)
    SS_CHECK(enlarge(table));
  int32_t *slot = slot_of(table, key);
  if (!*slot) {
    SS_CHECK(SS_GROW(table->keys, table->capacity, end + table->width));
    memcpy(table->keys + end, key, sizeof *key * table->width);
    *slot = ++table->count;
  }
  *number = *slot - 1;
  return STARSOLVE_SUCCESS;
}

int32_t ss_keys_find(const ss_keys *table, const int64_t *key) {
  return table->count ? *slot_of(table, key) - 1 : -1;
}

void ss_keys_free(ss_keys *table) {
  ss_free(table->keys);
  ss_free(table->slots);
  *table = (ss_keys){.width = table->width};
}

void ss_key_of_part(const int64_t *vertices, uint8_t part, int32_t width, int64_t *key) {
  int32_t count = 0;
  for (uint32_t left = part; left; left &= left - 1) {
    const int64_t vertex = vertices[__builtin_ctz(left)];
    int32_t place = count++;
    for (; place > 0 && key[place - 1] > vertex; place--)
      key[place] = key[place - 1];
    key[place] = vertex;
  }
  while (count < width)
    key[count++] = -1;
}
