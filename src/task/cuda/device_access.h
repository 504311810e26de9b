/* What a caller's access to device memory needs from CUDA. */
#ifndef SS_TASK_CUDA_DEVICE_ACCESS_H
#define SS_TASK_CUDA_DEVICE_ACCESS_H

#include "src/base/error.h"

/* The memory node of a device pointer. It refuses a GPU that has no worker. */
starsolve_status ss_device_find_node(const void *pointer, uint32_t *node);

/* Waits for the legacy default stream of that node's GPU. */
starsolve_status ss_device_finish_default_stream(uint32_t node);

/* On a CUDA worker: zeroes device memory, and waits. */
void ss_device_clear(void *pointer, int64_t bytes);

#endif
