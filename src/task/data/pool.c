/* A best-fit allocator over large chunks of each memory node. It splits blocks, and coalesces
 * free neighbours. */
#include "src/task/data/pool.h"

#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/task/cuda/device.h"

#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>

enum { PAGE = 4096 };

typedef enum { HOST, PINNED, DEVICE, OVERFLOW } chunk_kind;

typedef struct chunk {
  struct chunk *next;
  ss_block *blocks; /* in address order; they tile the chunk, and no two free ones touch */
  void *allocation;
  char *base;
  int64_t size, counted;
  uint32_t node;
  chunk_kind kind;
} chunk;

struct ss_block {
  ss_block *previous, *next;
  chunk *home;
  int64_t offset, size;
  bool taken;
  int64_t preallocated; /* the bytes for which it is set aside, or 0 */
};

/* Failures on a GPU in a row, while nothing has happened there. */
typedef struct {
  int64_t count, events;
  double since;
} failure_run;

struct ss_pool {
  pthread_mutex_t mutex;
  chunk *chunks;
  bool keeps, pins, preallocates;
  int64_t held[2], peak[2]; /* host, device */
  ss_pager *pager;
  int64_t unpaged_bytes;
  failure_run failure_runs[STARPU_MAXNODES];
};

/* The blocks of any pool that have been taken or given back on each node. */
static atomic_int_fast64_t block_events[STARPU_MAXNODES];

starsolve_status ss_pool_create(bool keeps, ss_pool **pool) {
  SS_CHECK(SS_NEW_ZEROED(*pool, 1));
  pthread_mutex_init(&(*pool)->mutex, NULL);
  (*pool)->keeps = keeps;
  return STARSOLVE_SUCCESS;
}

void ss_pool_enable_preallocation(ss_pool *pool) {
  pool->preallocates = true;
}

bool ss_pool_preallocates(const ss_pool *pool) {
  return pool && pool->preallocates;
}

static void count_up_to(ss_pool *pool, chunk *home, int64_t end) {
  const int32_t side = home->kind == DEVICE;
  pool->held[side] += SS_MAX(end - home->counted, 0);
  pool->peak[side] = SS_MAX(pool->peak[side], pool->held[side]);
  home->counted = SS_MAX(home->counted, end);
}

static void free_chunk(chunk *home) {
  if (home->kind == PINNED)
    ss_device_unpin(home->base);
  if (home->kind == DEVICE && home->allocation)
    ss_device_free(home->node, home->allocation, home->size);
  else if (home->kind == OVERFLOW && home->allocation)
    ss_device_free_shared(home->allocation);
  else
    ss_free(home->allocation);
  ss_free(home->blocks);
  ss_free(home);
}

/* On one node, or on all for -1. */
static void drop_empty_chunks(ss_pool *pool, int64_t node, bool overflow_only) {
  for (chunk **link = &pool->chunks; *link;) {
    chunk *home = *link;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a chunk always has a block */
    if (home->blocks->taken || home->blocks->next || (node >= 0 && home->node != node) ||
        (overflow_only && home->kind != OVERFLOW)) {
      link = &home->next;
      continue;
    }
    *link = home->next;
    pool->held[home->kind == DEVICE] -= home->counted;
    free_chunk(home);
  }
}

void ss_pool_destroy(ss_pool *pool) {
  if (!pool)
    return;
  for (ss_block *block; (block = ss_pool_take_preallocated(pool, -1, &(void *){NULL}));)
    ss_pool_give_back(pool, block);
  drop_empty_chunks(pool, -1, false);
  pthread_mutex_destroy(&pool->mutex);
  ss_free(pool);
}

/* What may be pinned has pages of its own. */
static chunk *make_chunk(uint32_t node, chunk_kind kind, int64_t size) {
  const int64_t alignment = kind == PINNED ? PAGE : ss_pool_rounded(1);
  chunk *home = NULL;
  if (SS_NEW_ZEROED(home, 1))
    return NULL;
  *home = (chunk){.size = size, .node = node, .kind = kind == PINNED ? HOST : kind};
  if (kind == DEVICE)
    home->allocation = ss_device_allocate(node, size);
  else if (kind != OVERFLOW)
    home->allocation = ss_memory_allocate(size + 2 * alignment, 1, false);
  else if (ss_device_allocate_shared(size, &home->allocation))
    home->allocation = NULL;
  if (!home->allocation || SS_NEW(home->blocks, 1)) {
    free_chunk(home);
    return NULL;
  }
  home->base = (char *)home->allocation + -(uintptr_t)home->allocation % (uintptr_t)alignment;
  *home->blocks = (ss_block){.home = home, .size = size};
  return home;
}

static ss_block *link_chunk(ss_pool *pool, chunk *home) {
  if (!home)
    return NULL;
  if (home->kind == HOST && pool->pins && ss_device_pin(home->base, home->size))
    home->kind = PINNED;
  home->next = pool->chunks;
  pool->chunks = home;
  count_up_to(pool, home, home->kind == HOST ? 0 : home->size);
  return home->blocks;
}

/* Pinning is slow, so such a pool grows in steps. */
static ss_block *add_chunk(ss_pool *pool, uint32_t node, int64_t size) {
  if (starpu_node_get_kind(node) != STARPU_CPU_RAM)
    return link_chunk(pool, make_chunk(node, DEVICE, size));
  if (!pool->pins)
    return link_chunk(pool, make_chunk(node, HOST, size));
  const int64_t step = ss_pool_rounded(SS_MIN(pool->held[0] / 4, 256 << 20));
  return link_chunk(pool, make_chunk(node, PINNED, SS_MAX(size, step)));
}

/* The smallest free block that is large enough, in a new chunk if need be. */
static ss_block *best_fit(ss_pool *pool, uint32_t node, int64_t size) {
  ss_block *best = NULL;
  for (const chunk *home = pool->chunks; home; home = home->next)
    for (ss_block *block = home->node == node ? home->blocks : NULL; block; block = block->next)
      if (!block->taken && block->size >= size && (!best || block->size < best->size))
        best = block;
  if (!best)
    best = add_chunk(pool, node, size);
  if (!best) {
    drop_empty_chunks(pool, node, false);
    best = add_chunk(pool, node, size);
  }
  return best;
}

starsolve_status ss_pool_reserve(ss_pool *pool, uint32_t node, int64_t bytes) {
  pthread_mutex_lock(&pool->mutex);
  const bool found = best_fit(pool, node, ss_pool_rounded(bytes)) != NULL;
  pthread_mutex_unlock(&pool->mutex);
  if (found)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of %s memory: cannot allocate %lld bytes",
                  starpu_node_get_kind(node) == STARPU_CPU_RAM ? "host" : "GPU", (long long)bytes);
}

starsolve_status ss_pool_add_pinned(ss_pool *pool, int64_t bytes, ss_page_mapper map,
                                    void *argument) {
  chunk *home = make_chunk(STARPU_MAIN_RAM, PINNED, ss_pool_rounded(bytes));
  if (!home)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of host memory: cannot allocate %lld bytes",
                    (long long)bytes);
  const starsolve_status status = map(argument, home->base, home->size);
  pthread_mutex_lock(&pool->mutex);
  pool->pins = true;
  link_chunk(pool, home);
  pthread_mutex_unlock(&pool->mutex);
  return status;
}

void ss_pool_set_pager(ss_pool *pool, ss_pager *pager, int64_t unpaged_bytes) {
  pool->pager = pager;
  pool->unpaged_bytes = unpaged_bytes;
}

ss_pager *ss_pool_pager_for(ss_pool *pool, int64_t bytes) {
  if (!pool || !pool->pager)
    return NULL;
  pthread_mutex_lock(&pool->mutex);
  const bool stays = ss_pool_rounded(bytes) <= pool->unpaged_bytes;
  pool->unpaged_bytes -= stays ? ss_pool_rounded(bytes) : 0;
  pthread_mutex_unlock(&pool->mutex);
  return stays ? NULL : pool->pager;
}

/* StarPU would ask for ever, once all that is left on a GPU belongs to tasks that wait for more. */
static bool is_out_of_memory(ss_pool *pool, uint32_t node, int64_t size) {
  const int64_t enough_failures = 16, total = starpu_memory_get_total(node);
  const double patience = 0.02, now = ss_clock_seconds();
  if (starpu_node_get_kind(node) == STARPU_CPU_RAM)
    return false;
  if (total >= 0 && size > total)
    return true;
  failure_run *run = &pool->failure_runs[node];
  const int64_t finished = ss_device_finished_tasks(node), events = finished + block_events[node];
  if (finished < 0 || run->count == 0 || run->events != events)
    *run = (failure_run){0, events, now};
  return ++run->count > enough_failures && now - run->since > patience;
}

/* If the remainder cannot be recorded, it stays part of the block. */
static void split(ss_block *block, int64_t size) {
  ss_block *rest = NULL;
  if (block->size == size || SS_NEW(rest, 1))
    return;
  *rest = (ss_block){
      block, block->next, block->home, block->offset + size, block->size - size, false, 0};
  if (rest->next)
    rest->next->previous = rest;
  block->next = rest;
  block->size = size;
}

ss_block *ss_pool_take(ss_pool *pool, uint32_t node, int64_t bytes, void **pointer) {
  const int64_t size = ss_pool_rounded(bytes);
  pthread_mutex_lock(&pool->mutex);
  ss_block *block = best_fit(pool, node, size);
  if (!block && is_out_of_memory(pool, node, size))
    block = link_chunk(pool, make_chunk(node, OVERFLOW, size));
  if (block) {
    block_events[node]++;
    split(block, size);
    block->taken = true;
    count_up_to(pool, block->home, block->offset + size);
    *pointer = block->home->base + block->offset;
  }
  pthread_mutex_unlock(&pool->mutex);
  return block;
}

starsolve_status ss_pool_preallocate(ss_pool *pool, int64_t bytes) {
  ss_block *block = ss_pool_take(pool, STARPU_MAIN_RAM, bytes, &(void *){NULL});
  if (!block)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY, "out of host memory: cannot allocate %lld bytes",
                    (long long)bytes);
  pthread_mutex_lock(&pool->mutex);
  block->preallocated = bytes;
  pthread_mutex_unlock(&pool->mutex);
  return STARSOLVE_SUCCESS;
}

ss_block *ss_pool_take_preallocated(ss_pool *pool, int64_t bytes, void **pointer) {
  ss_block *found = NULL;
  pthread_mutex_lock(&pool->mutex);
  for (const chunk *home = pool->chunks; home && !found; home = home->next)
    for (ss_block *block = home->blocks; block && !found; block = block->next)
      if (block->preallocated > 0 && (bytes < 0 || block->preallocated == bytes))
        found = block;
  if (found) {
    found->preallocated = 0;
    *pointer = found->home->base + found->offset;
  }
  pthread_mutex_unlock(&pool->mutex);
  return found;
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
  const bool overflows = ss_block_overflows(block);
  block_events[block->home->node]++;
  block->taken = false;
  merge_with_next(block);
  merge_with_next(block->previous);
  if (!pool->keeps || overflows)
    drop_empty_chunks(pool, -1, pool->keeps);
  pthread_mutex_unlock(&pool->mutex);
}

bool ss_block_overflows(const ss_block *block) {
  return block && block->home->kind == OVERFLOW;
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
