/* The codelet of the block substitution. */
#ifndef SS_CODELETS_BLOCKS_BLOCKS_H
#define SS_CODELETS_BLOCKS_BLOCKS_H

#include "codelets/blocks/arguments.h"
#include "src/task/task.h"

/* `slabs` holds those before SS_SUBSTITUTE_FACTOR, and `inputs` the rest. */
starsolve_status ss_substitute_submit(ss_queue queue, const ss_substitute_arguments *arguments,
                                      int32_t couplings, const ss_slab *slabs,
                                      const ss_slab *inputs);

#endif
