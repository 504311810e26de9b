/* The settings that StarPU takes from the environment alone. They hold while it starts. */
#ifndef SS_TASK_START_SETTINGS_H
#define SS_TASK_START_SETTINGS_H

#include "src/task/start/host.h"

#include <stdbool.h>

/* Sets our defaults, never over the user's own, and points StarPU at a description of the bus.
 * It hides the user's choice of GPUs, which the caller has put into the configuration. */
starsolve_status ss_settings_apply(const ss_host *host, bool unbound);

/* Puts the environment back, also after a failure. */
void ss_settings_withdraw(void);

/* Removes the temporary folder that stood in for an unwritable home, if there is one. */
void ss_settings_clean_up(void);

#endif
