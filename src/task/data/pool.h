/* A pool of large chunks on each memory node, from which slabs are cut.
 *
 * Contribution blocks come and go thousands of times in a factorization. Cutting them from memory
 * that is already mapped spares the host its page faults and the device its cudaMalloc stalls. */
#ifndef SS_TASK_DATA_POOL_H
#define SS_TASK_DATA_POOL_H

#include "src/base/error.h"

#include <stdbool.h>

typedef struct ss_pool ss_pool;
typedef struct ss_block ss_block;
typedef struct ss_pager ss_pager;

/* What a block takes from its pool. */
static inline int64_t ss_pool_rounded(int64_t bytes) {
  const int64_t alignment = 256;
  return bytes > 0 ? (bytes + alignment - 1) / alignment * alignment : alignment;
}

/* Unless it `keeps` them, a pool returns each chunk to the system as soon as it is empty. */
starsolve_status ss_pool_create(bool keeps, ss_pool **pool);
/* All its blocks must have been given back. */
void ss_pool_destroy(ss_pool *pool);

/* Makes sure of `bytes` in one piece. Lack of memory is then found here, by the caller, and not by
 * a worker, which could only wait for more. */
starsolve_status ss_pool_reserve(ss_pool *pool, uint32_t node, int64_t bytes);

/* The same on the host, for copies to and from a GPU. From now on the pool pins its host memory, as
 * far as the system lets it. `map` first gets the new memory, to fault its pages in. */
typedef starsolve_status (*ss_page_mapper)(void *argument, char *memory, int64_t bytes);
starsolve_status ss_pool_add_pinned(ss_pool *pool, int64_t bytes, ss_page_mapper map,
                                    void *argument);

/* Slabs without a home that are made from now on are paged, but for `unpaged_bytes` of them. */
void ss_pool_set_pager(ss_pool *pool, ss_pager *pager, int64_t unpaged_bytes);
/* The pager for one more such slab, or NULL. */
ss_pager *ss_pool_pager_for(ss_pool *pool, int64_t bytes);

/* NULL when the node is full, and StarPU should evict something and ask again. When that has
 * stopped helping, a GPU gets host memory that its kernels can reach: the block overflows. */
ss_block *ss_pool_take(ss_pool *pool, uint32_t node, int64_t bytes, void **pointer);
void ss_pool_give_back(ss_pool *pool, ss_block *block);
bool ss_block_overflows(const ss_block *block);

/* Preallocation sets a block of the host aside, for a slab that a worker will need later. That
 * would defeat a pool whose slabs reuse the same memory, so it is off at first. */
void ss_pool_enable_preallocation(ss_pool *pool);
bool ss_pool_preallocates(const ss_pool *pool);
starsolve_status ss_pool_preallocate(ss_pool *pool, int64_t bytes);
/* A block that was preallocated for `bytes`, or for any size if that is -1. NULL if there is none.
 */
ss_block *ss_pool_take_preallocated(ss_pool *pool, int64_t bytes, void **pointer);

/* The bytes held, now and at most: touched on the host, allocated on devices. */
int64_t ss_pool_held(ss_pool *pool, bool on_device);
int64_t ss_pool_peak(ss_pool *pool, bool on_device);

#endif
