/* The processes of a run: one, or after ranks_start() those of MPI. Each has the whole problem. */
#ifndef SS_BENCH_RANKS_H
#define SS_BENCH_RANKS_H

#include <stdint.h>

void ranks_start(void);
void ranks_stop(void);

int32_t ranks_own(void);
int32_t ranks_count(void);

/* Also a barrier. */
double ranks_largest(double value);
void ranks_broadcast(double *values, int32_t count, int32_t root);

#endif
