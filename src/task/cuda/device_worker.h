/* What a CUDA implementation may use of its worker. */
#ifndef SS_TASK_CUDA_DEVICE_WORKER_H
#define SS_TASK_CUDA_DEVICE_WORKER_H

#include "src/task/cuda/device.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "src/task/cuda/scratch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The stream on which the running task launches. */
cudaStream_t ss_device_stream(const ss_device_worker *worker);

/* A cuBLAS handle on that stream, made at first use. */
starsolve_status ss_device_cublas(ss_device_worker *worker, cublasHandle_t *handle);

/* A cusolverDnHandle_t on that stream, made at first use. Few files need cuSOLVER's header. */
struct cusolverDnContext;
starsolve_status ss_device_cusolver(ss_device_worker *worker, struct cusolverDnContext **handle);

/* Device memory for `count` pointers, the running task's until it returns. */
starsolve_status ss_device_pointer_table(ss_device_worker *worker, int32_t count, void ***table);

enum { SS_WORKSPACE_BYTES = 1 << 24 };

/* That much device memory, made at first use, and the running task's until it returns. */
starsolve_status ss_device_workspace(ss_device_worker *worker, void **workspace);

ss_device_scratch *ss_device_get_scratch(const ss_device_worker *worker);

/* The multiprocessors of the worker's GPU. */
int32_t ss_device_processors(const ss_device_worker *worker);

/* The major number of its compute capability. */
int32_t ss_device_generation(const ss_device_worker *worker);

starsolve_status ss_device_check(cudaError_t error);
starsolve_status ss_device_check_cublas(cublasStatus_t error);
starsolve_status ss_device_check_cusolver(int32_t error);

#ifdef __cplusplus
}
#endif

#endif
