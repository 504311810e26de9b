#include "src/runtime/pool.h"

#include "src/runtime/device.h"
#include "src/runtime/memory.h"

#include <pthread.h>
#include <starpu.h>

typedef struct chunk {
  struct chunk *next;
  ss_block *blocks; /* in address order; they tile the chunk, and no two free ones touch */
  void *allocation;
  char *base;
  int64_t size, counted;
  uint32_t node;
  bool on_device;
} chunk;

struct ss_block {
  ss_block *previous, *next;
  chunk *home;
  int64_t offset, size;
  bool taken;
};

struct ss_pool {
  pthread_mutex_t mutex;
  chunk *chunks;
  bool keeps;
  int64_t held[2], peak[2]; /* host, device */
};

starsolve_status ss_pool_create(bool keeps, ss_pool **pool) {
  SS_CHECK(SS_NEW_ZEROED(*pool, 1));
  pthread_mutex_init(&(*pool)->mutex, NULL);
  (*pool)->keeps = keeps;
  return STARSOLVE_SUCCESS;
}

static void count_up_to(ss_pool *pool, chunk *home, int64_t end) {
  const int32_t side = home->on_device;
  pool->held[side] += SS_MAX(end - home->counted, 0);
  pool->peak[side] = SS_MAX(pool->peak[side], pool->held[side]);
  home->counted = SS_MAX(home->counted, end);
}

static void free_chunk(chunk *home) {
  if (home->on_device && home->allocation)
    ss_device_free(home->node, home->allocation, home->size);
  else
    ss_free(home->allocation);
  ss_free(home->blocks);
  ss_free(home);
}

static void drop_empty_chunks(ss_pool *pool) {
  for (chunk **link = &pool->chunks; *link;) {
    chunk *home = *link;
    if (home->blocks->taken || home->blocks->next) {
      link = &home->next;
      continue;
    }
    *link = home->next;
    pool->held[home->on_device] -= home->counted;
    free_chunk(home);
  }
}

void ss_pool_destroy(ss_pool *pool) {
  if (!pool)
    return;
  drop_empty_chunks(pool);
  pthread_mutex_destroy(&pool->mutex);
  ss_free(pool);
}

static ss_block *add_chunk(ss_pool *pool, uint32_t node, int64_t size) {
  const int64_t alignment = ss_pool_rounded(1);
  chunk *home = NULL;
  if (SS_NEW_ZEROED(home, 1))
    return NULL;
  home->node = node;
  home->size = size;
  home->on_device = starpu_node_get_kind(node) != STARPU_CPU_RAM;
  home->allocation = home->on_device ? ss_device_allocate(node, size)
                                     : ss_memory_allocate(size + alignment, 1, false);
  if (!home->allocation || SS_NEW(home->blocks, 1)) {
    free_chunk(home);
    return NULL;
  }
  home->base = (char *)home->allocation + -(uintptr_t)home->allocation % (uintptr_t)alignment;
  *home->blocks = (ss_block){.home = home, .size = size};
  home->next = pool->chunks;
  pool->chunks = home;
  count_up_to(pool, home, home->on_device ? size : 0);
  return home->blocks;
}

/* The smallest free block that is large enough, in a new chunk if need be. */
static ss_block *find_room(ss_pool *pool, uint32_t node, int64_t size) {
  ss_block *best = NULL;
  for (const chunk *home = pool->chunks; home; home = home->next)
    for (ss_block *block = home->node == node ? home->blocks : NULL; block; block = block->next)
      if (!block->taken && block->size >= size && (!best || block->size < best->size))
        best = block;
  if (!best)
    best = add_chunk(pool, node, size);
  if (!best) {
    drop_empty_chunks(pool);
    best = add_chunk(pool, node, size);
  }
  return best;
}

starsolve_status ss_pool_reserve(ss_pool *pool, uint32_t node, int64_t bytes) {
  pthread_mutex_lock(&pool->mutex);
  const bool found = find_room(pool, node, ss_pool_rounded(bytes)) != NULL;
  pthread_mutex_unlock(&pool->mutex);
  if (found)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of %s memory: cannot allocate %lld bytes",
                  starpu_node_get_kind(node) == STARPU_CPU_RAM ? "host" : "GPU", (long long)bytes);
}

/* If the remainder cannot be recorded, it stays part of the block. */
static void split(ss_block *block, int64_t size) {
  ss_block *rest = NULL;
  if (block->size == size || SS_NEW(rest, 1))
    return;
  *rest =
      (ss_block){block, block->next, block->home, block->offset + size, block->size - size, false};
  if (rest->next)
    rest->next->previous = rest;
  block->next = rest;
  block->size = size;
}

ss_block *ss_pool_take(ss_pool *pool, uint32_t node, int64_t bytes, void **pointer) {
  const int64_t size = ss_pool_rounded(bytes);
  pthread_mutex_lock(&pool->mutex);
  ss_block *block = find_room(pool, node, size);
  if (block) {
    split(block, size);
    block->taken = true;
    count_up_to(pool, block->home, block->offset + size);
    *pointer = block->home->base + block->offset;
  }
  pthread_mutex_unlock(&pool->mutex);
  return block;
}

static void merge_with_next(ss_block *block) {
  ss_block *next = block ? block->next : NULL;
  if (!next || block->taken || next->taken)
    return;
  block->size += next->size;
  block->next = next->next;
  if (block->next)
    block->next->previous = block;
  ss_free(next);
}

void ss_pool_give_back(ss_pool *pool, ss_block *block) {
  pthread_mutex_lock(&pool->mutex);
  block->taken = false;
  merge_with_next(block);
  merge_with_next(block->previous);
  if (!pool->keeps)
    drop_empty_chunks(pool);
  pthread_mutex_unlock(&pool->mutex);
}

int64_t ss_pool_held(ss_pool *pool, bool on_device) {
  pthread_mutex_lock(&pool->mutex);
  const int64_t held = pool->held[on_device];
  pthread_mutex_unlock(&pool->mutex);
  return held;
}

int64_t ss_pool_peak(ss_pool *pool, bool on_device) {
  pthread_mutex_lock(&pool->mutex);
  const int64_t peak = pool->peak[on_device];
  pthread_mutex_unlock(&pool->mutex);
  return peak;
}
