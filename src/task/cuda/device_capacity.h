/* What working with too little GPU memory needs from CUDA. */
#ifndef SS_TASK_CUDA_DEVICE_CAPACITY_H
#define SS_TASK_CUDA_DEVICE_CAPACITY_H

#include <stdbool.h>
#include <stdint.h>

/* The bytes still to be had on a GPU: from CUDA, and under StarPU's limit. */
typedef struct ss_device_space {
  int64_t free, allowed;
} ss_device_space;

ss_device_space ss_device_get_space(uint32_t node);

/* Before StarPU starts: whether it would find room on CUDA's GPU `device` for a context, its
 * streams and a measurement of the bus. */
bool ss_device_can_start(int32_t device);

/* How many of our tasks a GPU has run, or -1 while it runs one. */
int64_t ss_device_finished_tasks(uint32_t node);

/* Locks host pages, so that copies run at full speed and no thread waits for them. */
bool ss_device_pin(void *pointer, int64_t bytes);
void ss_device_unpin(void *pointer);

#endif
