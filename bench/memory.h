/* The memory in which a solver gets its input: the host's, or after memory_use_device() the GPU's.
 */
#ifndef SS_BENCH_MEMORY_H
#define SS_BENCH_MEMORY_H

#include <stddef.h>

void memory_use_device(void);

/* The array as the solver should see it: itself, or a copy on the device. */
void *memory_lend(void *host, size_t bytes);
/* Ends the loan, after copying the first `bytes` back. */
void memory_reclaim(void *host, void *lent, size_t bytes);

void memory_synchronize(void);
/* The bytes in use on the device, by anyone; 0 without a device. */
double memory_device_used(void);

#endif
