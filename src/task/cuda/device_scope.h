/* Calling CUDA for a given GPU from any thread, and leaving the thread as it was. */
#ifndef SS_TASK_CUDA_DEVICE_SCOPE_H
#define SS_TASK_CUDA_DEVICE_SCOPE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ss_device_scope {
  int32_t device; /* the driver's handle */
  bool pushed;
} ss_device_scope;

/* Between the two, the thread's calls of the CUDA runtime go to the GPU of that number. Scopes
 * nest. */
ss_device_scope ss_device_enter(int32_t device);
void ss_device_leave(ss_device_scope scope);

#endif
