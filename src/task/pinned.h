/* Pinned host memory, for copies to and from a GPU. */
#ifndef SS_TASK_PINNED_H
#define SS_TASK_PINNED_H

#include "src/task/context.h"

/* ss_pool_add_pinned(), with the context's cores to map the pages. */
starsolve_status ss_pool_reserve_pinned(ss_pool *pool, starsolve_context *context, int64_t bytes);

#endif
