/* A slab is a StarPU handle over plain bytes: any size, with its copies cut from a pool.
 * Its host copies are not pinned, since pinning costs thirty times the transfer it speeds up. */
#ifndef SS_RUNTIME_SLAB_H
#define SS_RUNTIME_SLAB_H

#include "src/runtime/pool.h"

#include <starpu.h>

typedef starpu_data_handle_t ss_slab;

/* With `home`, that host memory holds the slab's first value and must outlive it. Without, the slab
 * is born where a task first writes it. */
ss_slab ss_slab_create(ss_pool *pool, int64_t bytes, void *home);

/* A slab without a value, which only orders the tasks that name it. */
ss_slab ss_slab_create_token(void);

/* Waits for the slab's tasks, and drops its value. NULL does nothing. */
void ss_slab_destroy(ss_slab slab);

/* Returns the slab's memory to the pool once the tasks submitted so far are done with it. */
void ss_slab_discard(ss_slab slab);

/* The address in one of a task's buffers. */
void *ss_slab_pointer(void *buffer);

/* Waits for the slab's tasks and gives its host copy, until the release. */
void *ss_slab_acquire(ss_slab slab, enum starpu_data_access_mode mode);
void ss_slab_release(ss_slab slab);

/* Copy the whole slab, `columns` packed runs of `bytes`, from or to a caller's host or device
 * array whose runs are `pitch` bytes apart. */
starsolve_status ss_slab_write(ss_slab slab, int64_t bytes, int64_t columns, const void *source,
                               int64_t pitch);
starsolve_status ss_slab_read(ss_slab slab, int64_t bytes, int64_t columns, void *target,
                              int64_t pitch);

#endif
