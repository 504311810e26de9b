/* What a CUDA implementation may use of its worker. */
#ifndef SS_RUNTIME_DEVICE_WORKER_H
#define SS_RUNTIME_DEVICE_WORKER_H

#include "src/runtime/device.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The stream on which the running task launches. */
cudaStream_t ss_device_stream(const ss_device_worker *worker);

/* A cuBLAS handle on that stream, made at first use. */
starsolve_status ss_device_cublas(ss_device_worker *worker, cublasHandle_t *handle);

/* Device room for `count` pointers, the running task's until it returns. */
starsolve_status ss_device_pointer_table(ss_device_worker *worker, int32_t count, void ***table);

starsolve_status ss_device_check(cudaError_t error);
starsolve_status ss_device_check_cublas(cublasStatus_t error);

#ifdef __cplusplus
}
#endif

#endif
