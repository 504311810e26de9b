/* Chooses StarPU's workers: how many, on which cores, and for which GPUs. */
#ifndef SS_TASK_START_WORKERS_H
#define SS_TASK_START_WORKERS_H

#include "src/task/runtime/machine.h"
#include "src/task/start/share.h"

/* Whether a GPU can run this build's kernels. If not, `reason` says so, with the remedy. */
bool ss_workers_have_code(int32_t device, char reason[SS_REASON_SIZE]);

/* Completes a configuration that holds the user's settings. GPUs that are full or have no code are
 * left out, and `reason` tells of the last such. */
starsolve_status ss_workers_configure(const ss_host *host, const ss_share *share,
                                      struct starpu_conf *configuration,
                                      char reason[SS_REASON_SIZE]);

#endif
