/* What the harness needs from a library: one forest at a time, over doubles. A failure exits. */
#ifndef BENCH_SCATTER_DRIVER_H
#define BENCH_SCATTER_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

/* Starts and stops MPI too. */
void driver_start(void);
void driver_stop(void);

/* Each rank has `size` roots, with the given values, and `size` leaves of zeros. */
void driver_open(int32_t size, const int32_t *root_rank, const int32_t *root_index,
                 const double *roots);
void driver_close(void);

/* Begins and ends a broadcast that replaces, or a reduce that sums. */
void driver_move(bool reduces);

/* Waits until the roots, or the leaves, can be read on the host, and adds up the first `count`. */
double driver_read(bool roots, int32_t count);

#endif
