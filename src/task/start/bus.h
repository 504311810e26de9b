/* The description of the host's memory bus that StarPU reads as it starts.
 *
 * If StarPU finds none that fits the host, it measures one. That resets every GPU, which frees the
 * program's data there, and aborts on a full GPU, a damaged file or another process doing the same.
 * So each start gets a fresh description, in a folder of its own, and StarPU never measures. */
#ifndef SS_TASK_START_BUS_H
#define SS_TASK_START_BUS_H

#include "src/task/start/host.h"

#include <stdbool.h>

/* Writes the files `folder`/bus/`name`.*, or returns false and leaves the cause in errno. */
bool ss_bus_describe(const ss_host *host, const char *folder, const char *name);

#endif
