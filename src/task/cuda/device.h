/* All that the C code needs from CUDA. A build without CUDA links device_none.c instead. */
#ifndef SS_TASK_CUDA_DEVICE_H
#define SS_TASK_CUDA_DEVICE_H

#include "config.h"
#include "src/base/error.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef STARSOLVE_HAVE_CUDA
#define SS_DEVICE_SUPPORT 1
#define SS_IF_CUDA(function) function
#else
#define SS_DEVICE_SUPPORT 0
#define SS_IF_CUDA(function) NULL
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One CUDA worker's streams, library handles and pointer table. */
typedef struct ss_device_worker ss_device_worker;

/* A codelet's CUDA implementation. It launches and returns without waiting. */
typedef starsolve_status (*ss_device_function)(const void *arguments, void *const *buffers,
                                               ss_device_worker *worker);

/* Runs `function` as the calling CUDA worker, and checks its launches. The work of an `urgent`
 * one overtakes that of the device's other streams. */
starsolve_status ss_device_run(ss_device_function function, bool urgent, const void *arguments,
                               void *const *buffers);
void ss_device_close_workers(void);

/* A moment on the calling CUDA worker's stream, or NULL. The time between two is known once the
 * stream has passed both, and is 0 if either is NULL. */
typedef struct CUevent_st ss_device_mark;
ss_device_mark *ss_device_mark_create(void);
double ss_device_mark_seconds(ss_device_mark *first, ss_device_mark *second);
void ss_device_mark_destroy(ss_device_mark *mark);

void ss_device_get_name(uint32_t worker, char *name, size_t size);

/* The GPUs that CUDA shows, also before StarPU starts. */
int32_t ss_device_count(void);

/* Before StarPU starts: whether it would find memory on CUDA's GPU `device` for a context, its
 * streams and a measurement of the bus. */
bool ss_device_can_start(int32_t device);

/* On the PCI bus, as Linux writes it, and padded with zeros. Empty if it is unknown. */
typedef struct ss_gpu_address {
  char text[32];
} ss_gpu_address;

ss_gpu_address ss_gpu_get_address(int32_t device);

/* The GPU's compute capability, such as 75, if it cannot load this build's kernels; or else 0.
 * This makes a context there. */
int32_t ss_gpu_find_missing_code(int32_t device);

/* The bytes still to be had on a GPU: from CUDA, and under StarPU's limit. */
typedef struct ss_device_space {
  int64_t free, allowed;
} ss_device_space;

ss_device_space ss_device_get_space(uint32_t node);

/* The lesser of the two on the first GPU. */
int64_t ss_device_free_bytes(void);

/* Device memory on a StarPU node, counted against its limit. NULL when the GPU is full. */
void *ss_device_allocate(uint32_t node, int64_t bytes);
void ss_device_free(uint32_t node, void *pointer, int64_t bytes);

/* Host memory that kernels can write as well. */
starsolve_status ss_device_allocate_shared(int64_t bytes, void **pointer);
void ss_device_free_shared(void *pointer);

/* How many of our tasks a GPU has run, or -1 while it runs one. */
int64_t ss_device_finished_tasks(uint32_t node);

/* Locks host pages, so that copies run at full speed and no thread waits for them. */
bool ss_device_pin(void *pointer, int64_t bytes);
void ss_device_unpin(void *pointer);

/* Whether a caller's pointer is to device memory. Never, unless the runtime has a GPU. */
bool ss_device_owns(const void *pointer);

/* Copies `columns` runs of `bytes`, between any two memories, after the work on the legacy default
 * streams of their GPUs, and waits. */
starsolve_status ss_device_copy(void *target, int64_t target_pitch, const void *source,
                                int64_t source_pitch, int64_t bytes, int64_t columns);

/* The memory node of a device pointer. It refuses a GPU that has no worker. */
starsolve_status ss_device_find_node(const void *pointer, uint32_t *node);

/* Waits for the legacy default stream of that node's GPU. */
starsolve_status ss_device_finish_default_stream(uint32_t node);

/* On a CUDA worker: zeroes device memory, and waits. */
void ss_device_clear(void *pointer, int64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
