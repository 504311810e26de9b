/* Numbers tuples of integers in the order in which they first appear, with a hash table. */
#ifndef SS_MESH_KEYS_H
#define SS_MESH_KEYS_H

#include "src/base/error.h"

/* It starts as (ss_keys){.width = ...}. */
typedef struct ss_keys {
  int32_t width, count;
  int64_t *keys; /* [number][width] */
  int64_t capacity, slot_count;
  int32_t *slots; /* a number plus 1, or 0 */
} ss_keys;

starsolve_status ss_keys_add(ss_keys *table, const int64_t *key, int32_t *number);

/* -1 if it is not there. */
int32_t ss_keys_find(const ss_keys *table, const int64_t *key);

void ss_keys_free(ss_keys *table);

/* The table uses its low bits. */
uint64_t ss_key_hash(const int64_t *key, int32_t width);

/* The key of a part of a cell: its vertices in rising order, then -1 up to `width`. */
void ss_key_of_part(const int64_t *vertices, uint8_t part, int32_t width, int64_t *key);

#endif
