/* The StarPU data interface of slabs: plain bytes, whose copy on each memory node is cut from a
 * pool. */
#ifndef SS_TASK_DATA_REPLICA_H
#define SS_TASK_DATA_REPLICA_H

#include "src/task/data/pool.h"

#include <starpu.h>

typedef starpu_data_handle_t ss_slab;

/* A slab's copy on one memory node. */
typedef struct ss_replica {
  void *pointer;
  int64_t bytes;
  ss_pool *pool;
  ss_block *block;
  int64_t run, pitch; /* 0 unless only a run of each pitch is ours */
  ss_pager *pager;
  int32_t preallocation; /* of the host's copy */
  int32_t reads;         /* in the host's copy: those that StarPU may remember, roughly */
} ss_replica;

static inline ss_replica *ss_replica_on(ss_slab slab, uint32_t node) {
  return starpu_data_get_interface_on_node(slab, node);
}

/* `model` describes the copy on the home node, which is -1 if there is none. */
ss_slab ss_slab_register(ss_replica model, int home_node);

/* A token is a void handle, and has no replicas. */
bool ss_slab_is_token(ss_slab slab);

/* NULL unless the slab is paged. It is then reached on a GPU by tasks alone. */
ss_pager *ss_slab_pager(ss_slab slab);
/* For the pager: where the copy on a GPU is from now on. */
void ss_slab_point(ss_slab slab, uint32_t node, void *address);

/* The address in one of a task's buffers. */
void *ss_slab_pointer(void *buffer);

int64_t ss_slab_bytes(ss_slab slab);

/* Sets memory aside for the host's copy, if the pool preallocates. StarPU could only wait for
 * some, and may need it for a GPU's task too: to clear the slab first, or to evict it. */
starsolve_status ss_slab_preallocate(ss_slab slab);

/* Call it before an acquire on the host that does not wait. A worker may then be allocating the
 * copy at any time, and would miss a block that is preallocated meanwhile, which would then be
 * lost. */
void ss_slab_skip_preallocation(ss_slab slab);

#endif
