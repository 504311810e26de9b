/* The codelets that a front on a grid of ranks needs beside those of any large front. */
#ifndef SS_CODELETS_GRID_H
#define SS_CODELETS_GRID_H

#include "codelets/grid/arguments.h"
#include "src/task/task.h"

/* `slabs` holds all of a task's buffers. `size` counts the values that it carries. */
starsolve_status ss_carry_submit(ss_queue queue, const ss_carry_arguments *arguments, int64_t size,
                                 const ss_slab *slabs);
starsolve_status ss_below_submit(ss_queue queue, const ss_below_arguments *arguments,
                                 const ss_slab *slabs);
starsolve_status ss_leg_submit(ss_queue queue, const ss_leg_arguments *arguments,
                               const ss_slab *slabs);

#endif
