/* The codelets that a front on a process grid needs beside those of any large front. */
#ifndef SS_CODELETS_DISTRIBUTED_FRONT_DISTRIBUTED_FRONT_H
#define SS_CODELETS_DISTRIBUTED_FRONT_DISTRIBUTED_FRONT_H

#include "codelets/distributed_front/arguments.h"
#include "src/task/task.h"

/* `slabs` holds all of a task's buffers. `size` counts the values that it adds or packs. */
starsolve_status ss_add_block_submit(ss_queue queue, const ss_add_block_arguments *arguments,
                                     int64_t size, const ss_slab *slabs);
starsolve_status ss_trsm_submit(ss_queue queue, const ss_trsm_arguments *arguments,
                                const ss_slab *slabs);
starsolve_status ss_solve_step_submit(ss_queue queue, const ss_solve_step_arguments *arguments,
                                      const ss_slab *slabs);

#endif
