/* Runs a codelet's CUDA implementation on its worker's stream, and keeps the worker's cuBLAS and
 * cuSOLVER handles and workspace. */
#include "src/task/cuda/device_worker.h"

#include "src/base/memory.h"
#include "src/task/cuda/device_scope.h"

#include <cusolverDn.h>
#include <starpu.h>
#include <stdatomic.h>
#include <string.h>

struct ss_device_worker {
  bool open;
  int32_t device, processors, generation, table_size;
  ss_device_scratch *scratch;
  cudaStream_t current, urgent;
  cudaEvent_t event;
  cublasHandle_t cublas;
  cusolverDnHandle_t cusolver;
  cudaStream_t cublas_stream, cusolver_stream;
  void **table;
  void *workspace;
};

/* What any thread may ask about a worker. */
static struct {
  _Atomic(cudaStream_t) stream;
  atomic_int_fast64_t tasks;
} launched[STARPU_NMAXWORKERS];

/* Each is touched by its worker's thread alone, until the runtime stops. */
static ss_device_worker workers[STARPU_NMAXWORKERS];

starsolve_status ss_device_check(cudaError_t error) {
  if (error == cudaSuccess)
    return STARSOLVE_SUCCESS;
  cudaGetLastError();
  return SS_ERROR(error == cudaErrorMemoryAllocation ? STARSOLVE_ERROR_MEMORY
                                                     : STARSOLVE_ERROR_DEVICE,
                  "CUDA: %s", cudaGetErrorString(error));
}

starsolve_status ss_device_check_cublas(cublasStatus_t error) {
  if (error == CUBLAS_STATUS_SUCCESS)
    return STARSOLVE_SUCCESS;
  return SS_ERROR(error == CUBLAS_STATUS_ALLOC_FAILED ? STARSOLVE_ERROR_MEMORY
                                                      : STARSOLVE_ERROR_DEVICE,
                  "cuBLAS: %s", cublasGetStatusString(error));
}

starsolve_status ss_device_check_cusolver(int32_t error) {
  if (error == CUSOLVER_STATUS_SUCCESS)
    return STARSOLVE_SUCCESS;
  if (error == CUSOLVER_STATUS_ALLOC_FAILED)
    return SS_ERROR(STARSOLVE_ERROR_MEMORY, "cuSOLVER: out of memory");
  return SS_ERROR(STARSOLVE_ERROR_DEVICE, "cuSOLVER: status %d", (int)error);
}

static starsolve_status open_worker(ss_device_worker *worker) {
  int lowest = 0, highest = 0;
  worker->open = true;
  worker->device = starpu_worker_get_devid(starpu_worker_get_id());
  if (!worker->event)
    SS_CHECK(ss_device_check(cudaEventCreateWithFlags(&worker->event, cudaEventDisableTiming)));
  const struct cudaDeviceProp *properties =
      starpu_cuda_get_device_properties((uint32_t)starpu_worker_get_id());
  worker->processors = properties->multiProcessorCount;
  worker->generation = properties->major;
  if (!worker->scratch)
    SS_CHECK(ss_device_check(cudaMalloc((void **)&worker->scratch, sizeof *worker->scratch)));
  SS_CHECK(ss_device_check(cudaMemsetAsync(worker->scratch, 0, sizeof worker->scratch->arrived,
                                           starpu_cuda_get_local_stream())));
  SS_CHECK(ss_device_check(cudaDeviceGetStreamPriorityRange(&lowest, &highest)));
  return ss_device_check(
      cudaStreamCreateWithPriority(&worker->urgent, cudaStreamNonBlocking, highest));
}

static starsolve_status order_streams(const ss_device_worker *worker, cudaStream_t first,
                                      cudaStream_t second) {
  if (first == second)
    return STARSOLVE_SUCCESS;
  SS_CHECK(ss_device_check(cudaEventRecord(worker->event, first)));
  return ss_device_check(cudaStreamWaitEvent(second, worker->event, 0));
}

starsolve_status ss_device_run(ss_device_function function, bool urgent, const void *arguments,
                               void *const *buffers) {
  ss_device_worker *worker = &workers[starpu_worker_get_id()];
  cudaStream_t own = starpu_cuda_get_local_stream();
  cudaGetLastError(); /* an earlier error on this thread is not this task's */
  launched[worker - workers].stream = own;
  launched[worker - workers].tasks++;
  if (!worker->urgent)
    SS_CHECK(open_worker(worker));
  worker->current = urgent ? worker->urgent : own;
  SS_CHECK(order_streams(worker, own, worker->current));
  starsolve_status status = function(arguments, buffers, worker);
  if (!status)
    status = ss_device_check(cudaGetLastError());
  /* Even after a failure: StarPU frees the buffers when its own stream has drained. */
  const starsolve_status rejoined = order_streams(worker, worker->current, own);
  return status ? status : rejoined;
}

int64_t ss_device_finished_tasks(uint32_t node) {
  int64_t tasks = 0;
  for (uint32_t w = 0; w < starpu_worker_get_count(); w++) {
    if (starpu_worker_get_memory_node(w) != node || launched[w].tasks == 0)
      continue;
    const ss_device_scope scope = ss_device_enter(starpu_memory_node_get_devid(node));
    const bool is_busy = cudaStreamQuery(launched[w].stream) == cudaErrorNotReady;
    ss_device_leave(scope);
    if (is_busy)
      return -1;
    tasks += launched[w].tasks;
  }
  return tasks;
}

cudaStream_t ss_device_stream(const ss_device_worker *worker) {
  return worker->current;
}

ss_device_scratch *ss_device_get_scratch(const ss_device_worker *worker) {
  return worker->scratch;
}

int32_t ss_device_processors(const ss_device_worker *worker) {
  return worker->processors;
}

int32_t ss_device_generation(const ss_device_worker *worker) {
  return worker->generation;
}

starsolve_status ss_device_cublas(ss_device_worker *worker, cublasHandle_t *handle) {
  if (!worker->cublas)
    SS_CHECK(ss_device_check_cublas(cublasCreate(&worker->cublas)));
  if (worker->cublas_stream != worker->current)
    SS_CHECK(ss_device_check_cublas(cublasSetStream(worker->cublas, worker->current)));
  worker->cublas_stream = worker->current;
  *handle = worker->cublas;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_device_cusolver(ss_device_worker *worker, cusolverDnHandle_t *handle) {
  if (!worker->cusolver)
    SS_CHECK(ss_device_check_cusolver(cusolverDnCreate(&worker->cusolver)));
  if (worker->cusolver_stream != worker->current)
    SS_CHECK(ss_device_check_cusolver(cusolverDnSetStream(worker->cusolver, worker->current)));
  worker->cusolver_stream = worker->current;
  *handle = worker->cusolver;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_device_pointer_table(ss_device_worker *worker, int32_t count, void ***table) {
  if (count > worker->table_size) {
    const int32_t size = SS_MAX(2 * count, 1024);
    cudaFree(worker->table); /* waits for the kernels that read it */
    worker->table = NULL;
    worker->table_size = 0;
    SS_CHECK(ss_device_check(cudaMalloc((void **)&worker->table, size * sizeof(void *))));
    worker->table_size = size;
  }
  *table = worker->table;
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_device_workspace(ss_device_worker *worker, void **workspace) {
  if (!worker->workspace)
    SS_CHECK(ss_device_check(cudaMalloc(&worker->workspace, SS_WORKSPACE_BYTES)));
  *workspace = worker->workspace;
  return STARSOLVE_SUCCESS;
}

void ss_device_close_workers(void) {
  for (ss_device_worker *worker = workers; worker < workers + STARPU_NMAXWORKERS; worker++) {
    if (!worker->open)
      continue;
    const ss_device_scope scope = ss_device_enter(worker->device);
    if (worker->cublas)
      cublasDestroy(worker->cublas);
    if (worker->cusolver)
      cusolverDnDestroy(worker->cusolver);
    if (worker->urgent)
      cudaStreamDestroy(worker->urgent);
    if (worker->event)
      cudaEventDestroy(worker->event);
    cudaFree(worker->table);
    cudaFree(worker->scratch);
    cudaFree(worker->workspace);
    ss_device_leave(scope);
    memset(worker, 0, sizeof *worker);
    launched[worker - workers].tasks = 0;
  }
}

ss_device_mark *ss_device_mark_create(void) {
  cudaEvent_t event = NULL;
  if (cudaEventCreate(&event) != cudaSuccess)
    return NULL;
  cudaEventRecord(event, starpu_cuda_get_local_stream());
  return event;
}

double ss_device_mark_seconds(ss_device_mark *first, ss_device_mark *second) {
  float milliseconds = 0;
  if (first && second)
    cudaEventElapsedTime(&milliseconds, first, second);
  return 1e-3 * milliseconds;
}

void ss_device_mark_destroy(ss_device_mark *mark) {
  if (mark)
    cudaEventDestroy(mark);
}

void ss_device_get_name(uint32_t worker, char *name, size_t size) {
  snprintf(name, size, "%s", starpu_cuda_get_device_properties(worker)->name);
}
