/* A pager pages slabs between the host and a fixed arena on each GPU.
 *
 * StarPU on its own evicts when an allocation fails, and its driver then waits for the copy. The
 * pager decides as tasks are submitted, long before they run: it gives each slab its address, and
 * asks StarPU for the copies and the dependencies that make the place free in time. A copy to the
 * host thus starts when the last write ends, and no task ever holds memory while it waits for more.
 */
#ifndef SS_TASK_DATA_PAGER_H
#define SS_TASK_DATA_PAGER_H

#include "src/task/data/arena.h"

/* A task's access to a slab. */
typedef struct ss_use {
  ss_slab slab;
  int64_t offset;
  enum starpu_data_access_mode mode;
  int32_t buffer; /* its place among the buffers of the StarPU task that runs it */
} ss_use;

/* Takes `bytes` on each of the first `devices` GPUs. */
starsolve_status ss_pager_create(int32_t devices, int64_t bytes, ss_pager **pager);
/* Its slabs must be gone. NULL does nothing. */
void ss_pager_destroy(ss_pager *pager);

/* The number of arenas, and the size of each. */
int32_t ss_pager_devices(const ss_pager *pager);
int64_t ss_pager_bytes(const ss_pager *pager);

/* The pager of any of these slabs, or NULL. */
ss_pager *ss_pager_of(const ss_use *uses, int32_t count);

/* What the paged ones among them take of an arena. */
int64_t ss_pager_count_bytes(const ss_use *uses, int32_t count);

/* starpu_task_submit(), after the task's paged slabs are assigned extents on the GPU `device`,
 * which is -1 for a core. */
int ss_pager_submit(struct starpu_task *task, const ss_use *uses, int32_t count, int32_t device);

/* What ss_slab_discard(), ss_slab_wont_use() and ss_slab_destroy() do for a paged slab. */
void ss_pager_discard(ss_pager *pager, ss_slab slab);
void ss_pager_wont_use(ss_pager *pager, ss_slab slab);
void ss_pager_forget(ss_pager *pager, ss_slab slab);

#endif
