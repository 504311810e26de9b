/* Allocates, pins and copies device memory. Each call leaves the calling thread's CUDA context
 * as it found it. */
#include "src/base/memory.h"
#include "src/task/cuda/device.h"
#include "src/task/cuda/device_scope.h"
#include "src/task/cuda/device_worker.h"
#include "src/task/runtime/machine.h"
#include "src/task/runtime/trace.h"

#include <pthread.h>

int32_t ss_device_count(void) {
  int count = 0;
  return ss_device_check(cudaGetDeviceCount(&count)) ? 0 : count;
}

int64_t ss_device_free_bytes(void) {
  const ss_device_space space = ss_device_get_space(ss_runtime_machine()->device_node);
  return SS_MIN(space.free, space.allowed);
}

ss_device_space ss_device_get_space(uint32_t node) {
  size_t available = 0, total = 0;
  const ss_device_scope scope = ss_device_enter(starpu_memory_node_get_devid(node));
  ss_device_check(cudaMemGetInfo(&available, &total));
  ss_device_leave(scope);
  const int64_t allowed = starpu_memory_get_available(node);
  return (ss_device_space){(int64_t)available, allowed < 0 ? INT64_MAX : allowed};
}

static void *probe(void *device) {
  const size_t least = 64 << 20;
  size_t available = 0, total = 0;
  const bool has_space = cudaSetDevice(*(const int32_t *)device) == cudaSuccess &&
                         cudaMemGetInfo(&available, &total) == cudaSuccess && available >= least;
  return has_space ? device : NULL;
}

/* On a thread of its own, since going back to the caller's device would make a context there. */
bool ss_device_can_start(int32_t device) {
  pthread_t thread;
  void *has_space = &device;
  if (pthread_create(&thread, NULL, probe, &device) == 0)
    pthread_join(thread, &has_space);
  return has_space != NULL;
}

void *ss_device_allocate(uint32_t node, int64_t bytes) {
  if (starpu_memory_allocate(node, (size_t)bytes, 0) != 0)
    return NULL;
  void *pointer = NULL;
  const ss_device_scope scope = ss_device_enter(starpu_memory_node_get_devid(node));
  if (ss_device_check(cudaMalloc(&pointer, (size_t)bytes))) {
    pointer = NULL;
    starpu_memory_deallocate(node, (size_t)bytes);
  }
  ss_device_leave(scope);
  return pointer;
}

void ss_device_free(uint32_t node, void *pointer, int64_t bytes) {
  const ss_device_scope scope = ss_device_enter(starpu_memory_node_get_devid(node));
  cudaFree(pointer);
  ss_device_leave(scope);
  starpu_memory_deallocate(node, (size_t)bytes);
}

starsolve_status ss_device_allocate_shared(int64_t bytes, void **pointer) {
  const ss_device_scope scope = ss_device_enter(ss_runtime_machine()->device_id);
  const cudaError_t error =
      cudaHostAlloc(pointer, (size_t)SS_MAX(bytes, 1), cudaHostAllocPortable | cudaHostAllocMapped);
  ss_device_leave(scope);
  return ss_device_check(error);
}

void ss_device_free_shared(void *pointer) {
  const ss_device_scope scope = ss_device_enter(ss_runtime_machine()->device_id);
  cudaFreeHost(pointer);
  ss_device_leave(scope);
}

bool ss_device_pin(void *pointer, int64_t bytes) {
  const ss_device_scope scope = ss_device_enter(ss_runtime_machine()->device_id);
  const cudaError_t error = cudaHostRegister(pointer, (size_t)bytes, cudaHostRegisterPortable);
  ss_device_leave(scope);
  return !ss_device_check(error);
}

void ss_device_unpin(void *pointer) {
  const ss_device_scope scope = ss_device_enter(ss_runtime_machine()->device_id);
  cudaHostUnregister(pointer);
  ss_device_leave(scope);
}

/* The GPU that has the pointer's memory, or -1 for the host. */
static int32_t owner_of(const void *pointer) {
  struct cudaPointerAttributes attributes;
  const ss_device_scope scope = ss_device_enter(ss_runtime_machine()->device_id);
  const cudaError_t error = cudaPointerGetAttributes(&attributes, pointer);
  if (error)
    cudaGetLastError();
  ss_device_leave(scope);
  return !error && (attributes.type == cudaMemoryTypeDevice ||
                    attributes.type == cudaMemoryTypeManaged)
             ? attributes.device
             : -1;
}

bool ss_device_owns(const void *pointer) {
  return ss_runtime_machine()->cuda_workers > 0 && owner_of(pointer) >= 0;
}

static starsolve_status finish_default_stream(int32_t device) {
  const ss_device_scope scope = ss_device_enter(device);
  const starsolve_status status = ss_device_check(cudaStreamSynchronize(cudaStreamLegacy));
  ss_device_leave(scope);
  return status;
}

/* Each GPU has a legacy default stream of its own, and the copy must follow those of both sides. */
starsolve_status ss_device_copy(void *target, int64_t target_pitch, const void *source,
                                int64_t source_pitch, int64_t bytes, int64_t columns) {
  const int32_t from = owner_of(source), to = owner_of(target);
  const int32_t device = to >= 0 ? to : from >= 0 ? from : ss_runtime_machine()->device_id;
  if (from >= 0 && from != device)
    SS_CHECK(finish_default_stream(from));
  if (target_pitch == bytes && source_pitch == bytes) {
    bytes *= columns;
    columns = 1;
  }
  ss_trace_note("moved %lld", (long long)bytes * columns);
  const ss_device_scope scope = ss_device_enter(device);
  cudaError_t error = cudaSuccess;
  for (int64_t j = 0; j < columns && !error; j++)
    error =
        cudaMemcpyAsync((char *)target + j * target_pitch, (const char *)source + j * source_pitch,
                        (size_t)bytes, cudaMemcpyDefault, cudaStreamLegacy);
  const starsolve_status status = error ? ss_device_check(error) : finish_default_stream(device);
  ss_device_leave(scope);
  return status;
}

starsolve_status ss_device_find_node(const void *pointer, uint32_t *node) {
  const int32_t device = owner_of(pointer);
  const int worker = starpu_worker_get_by_devid(STARPU_CUDA_WORKER, device);
  if (worker < 0)
    return SS_ERROR(STARSOLVE_ERROR_DEVICE,
                    "the array is on GPU %d, which this process's workers do not use; copy it",
                    device);
  *node = starpu_worker_get_memory_node((unsigned)worker);
  return STARSOLVE_SUCCESS;
}

starsolve_status ss_device_finish_default_stream(uint32_t node) {
  return finish_default_stream(starpu_memory_node_get_devid(node));
}

void ss_device_clear(void *pointer, int64_t bytes) {
  cudaMemsetAsync(pointer, 0, (size_t)bytes, starpu_cuda_get_local_stream());
  cudaStreamSynchronize(starpu_cuda_get_local_stream());
}
