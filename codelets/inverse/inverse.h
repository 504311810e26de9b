/* The codelets that read a finished factor for more than a solve. */
#ifndef SS_CODELETS_INVERSE_H
#define SS_CODELETS_INVERSE_H

#include "codelets/inverse/arguments.h"
#include "src/task/task.h"

/* `slabs` are all the task's buffers. The token only orders tasks. */
starsolve_status ss_invert_submit(ss_queue queue, const ss_invert_arguments *arguments,
                                  ss_cost cost, const ss_slab *slabs, ss_slab token);

starsolve_status ss_pick_submit(ss_queue queue, ss_pick_arguments arguments, ss_slab places,
                                ss_slab source, ss_slab picked);

/* The CPU kernel of pick. */
void ss_pick(ss_pick_arguments arguments, const int64_t *places, const void *source, void *picked);

#endif
