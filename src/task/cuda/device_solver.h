/* A CUDA worker's cuSOLVER, apart from device_worker.h because few files need it. */
#ifndef SS_TASK_CUDA_DEVICE_SOLVER_H
#define SS_TASK_CUDA_DEVICE_SOLVER_H

#include "src/task/cuda/device_worker.h"

#include <cusolverDn.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A handle on the running task's stream, made at first use. */
starsolve_status ss_device_cusolver(ss_device_worker *worker, cusolverDnHandle_t *handle);

starsolve_status ss_device_check_cusolver(cusolverStatus_t error);

#ifdef __cplusplus
}
#endif

#endif
