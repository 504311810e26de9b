/* The codelet that prepares a GPU for a sparse factorization and its solves. */
#ifndef SS_CODELETS_WARM_UP_WARM_UP_H
#define SS_CODELETS_WARM_UP_WARM_UP_H

#include "codelets/warm_up/arguments.h"
#include "src/task/task.h"

/* Needs a GPU. */
starsolve_status ss_warm_up_submit(ss_queue queue, ss_warm_up_arguments arguments);

#endif
