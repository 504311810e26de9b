/* The process's one StarPU, shared by all contexts: started by the first, or the host program's. */
#ifndef SS_TASK_START_START_H
#define SS_TASK_START_START_H

#include "src/base/options.h"
#include "src/task/runtime/activity.h"

/* ss_options_from_environment(), but never while another thread starts StarPU, which changes the
 * environment. */
starsolve_status ss_runtime_read_options(ss_options *options);

typedef struct ss_share ss_share;

/* The arguments count if this call is the one that starts StarPU: `with_cuda` is false to leave the
 * GPUs out, `share` is NULL for a process on its own, and idle CPU workers call `idle_work`. */
starsolve_status ss_runtime_retain(bool with_cuda, const ss_share *share, ss_idle_work idle_work);
void ss_runtime_release(void);

#endif
