/* What the measurement of a star forest asks of a library. The values are doubles. */
#ifndef SS_BENCH_SCATTER_DRIVER_H
#define SS_BENCH_SCATTER_DRIVER_H

#include "bench/harness/harness.h"

/* Each rank has `size` roots, with the given values, and `size` leaves of zeros. */
void driver_open(int32_t size, const int32_t *root_rank, const int32_t *root_index,
                 const double *roots);
void driver_close(void);

/* Begins and ends a broadcast that replaces, or a reduce that sums. */
void driver_move(bool reduces);

/* Waits until the roots, or the leaves, can be read on the host, and adds up the first `count`. */
double driver_read(bool roots, int32_t count);

#endif
