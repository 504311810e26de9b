/* Our defaults for the settings that StarPU takes from the environment alone.
 * They are set for the length of starpu_init(), and never over the user's own. */
#ifndef SS_RUNTIME_SETTINGS_H
#define SS_RUNTIME_SETTINGS_H

#include "src/runtime/error.h"

#include <stdbool.h>

starsolve_status ss_settings_apply(bool crowded);
void ss_settings_withdraw(void);

/* Between those two: whether StarPU has measured this host's bus before. */
bool ss_settings_bus_is_measured(void);

/* Removes the temporary folder that stood in for an unwritable home, if there is one. */
void ss_settings_clean_up(void);

#endif
