/* What the harness asks of a solver. One program links the harness with one driver.
 *
 * With --device=cuda every `values`, `b` and `x` is in device memory. The pattern is on the host.
 * The harness times analyse, factor, refactor and solve, and synchronizes the device and the ranks
 * after each. Every rank gets whole arrays, and must be left with the whole solution. */
#ifndef SS_BENCH_DRIVER_H
#define SS_BENCH_DRIVER_H

#include "bench/problem.h"

#include <stdbool.h>

/* Starts the library, and describes it in `version`. `options` is the driver's own. */
void driver_start(bool on_device, const char *options, char *version, size_t size);
void driver_stop(void);

/* Takes a problem, without working on it. The arrays last until driver_unload(). */
void driver_load(const problem *matrix, double *values);
void driver_unload(void);

void driver_analyse(void);
void driver_factor(void);
void driver_refactor(double *values);
/* The solver's own counts, or 0 where it has none. */
void driver_count(double *factor_entries, double *flops);

/* Sets the steps of refinement in later solves. Returns false if the solver decides that itself. */
bool driver_refine(int32_t steps);

/* Between these two, which are not timed, any number of solves; after them x holds the solution. */
void driver_begin_solves(int32_t columns, double *b, double *x);
void driver_solve(void);
void driver_end_solves(void);

/* For driver_count(), to add figures of its own. */
void harness_print(const char *key, double value);

#endif
