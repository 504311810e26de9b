/* What StarSolve's drivers share. They use only the public API, and link the shared library, so
 * that one driver can time several builds of it. */
#ifndef SS_BENCH_CONTEXT_H
#define SS_BENCH_CONTEXT_H

#include "bench/harness/harness.h"

#include <starsolve.h>

/* From driver_start() to driver_stop(). It has the options, and spans the ranks. */
extern starsolve_context *context;

void check(starsolve_status status);
/* The same, but lets a solve miss its tolerance: the measurement judges the answer. */
void check_solve(starsolve_status status);
/* Records a statistic, if the solver's method has it. */
void record_stat(const char *name, const starsolve_solver *solver, const char *stat);

#endif
