/* The codelets that solve with a multifrontal factor. */
#ifndef SS_CODELETS_TRIANGULAR_H
#define SS_CODELETS_TRIANGULAR_H

#include "codelets/triangular/arguments.h"
#include "src/task/task.h"

/* `slabs` holds those before SS_SWEEP_FACTOR. `factor_size` counts the values in `factor`. */
starsolve_status ss_sweep_submit(ss_queue queue, const ss_sweep_arguments *arguments,
                                 int64_t factor_size, const ss_slab *slabs, const ss_slab *factor,
                                 const ss_slab *inputs);

/* `slabs` holds those before SS_COLLECT_WORK. The solution is only written if `whole`. */
starsolve_status ss_collect_submit(ss_queue queue, const ss_collect_arguments *arguments,
                                   bool whole, const ss_slab *slabs, const ss_slab *work);

#endif
