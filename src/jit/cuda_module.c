/* Loads compiled CUDA code on a GPU. Each call leaves the calling thread's CUDA context as it
 * found it. */
#include "src/jit/nvrtc.h"

#include "src/base/memory.h"
#include "src/task/cuda/device_scope.h"
#include "src/task/cuda/device_worker.h"
#include "src/task/runtime/machine.h"

/* What a kernel may declare statically, beside the shared memory that it asks for. */
enum { STATIC_SHARED_BYTES = 1024 };

starsolve_status ss_cuda_list_devices(ss_cuda_device *devices, int32_t *count) {
  int workers[STARPU_NMAXWORKERS];
  const uint32_t found =
      starpu_worker_get_ids_by_type(STARPU_CUDA_WORKER, workers, STARPU_NMAXWORKERS);
  *count = 0;
  for (uint32_t w = 0; w < found && *count < SS_MOST_DEVICES; w++) {
    const struct cudaDeviceProp *facts = starpu_cuda_get_device_properties((uint32_t)workers[w]);
    const int32_t id = starpu_worker_get_devid(workers[w]);
    int32_t at = 0;
    while (at < *count && devices[at].id != id)
      at++;
    devices[at] = (ss_cuda_device){id, 10 * facts->major + facts->minor,
                                   (int32_t)facts->sharedMemPerBlockOptin - STATIC_SHARED_BYTES};
    *count = SS_MAX(*count, at + 1);
  }
  if (*count == 0)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED, "the runtime has no GPU");
  return STARSOLVE_SUCCESS;
}

#if CUDART_VERSION >= 12080

static starsolve_status set_variable(cudaLibrary_t library, const ss_cuda_entry *entry) {
  void *address = NULL;
  size_t size = 0;
  if (entry->bytes == 0)
    return STARSOLVE_SUCCESS;
  const cudaError_t error = cudaLibraryGetGlobal(&address, &size, library, entry->variable);
  const starsolve_status status = ss_device_check(error);
  if (status)
    return error == cudaErrorSymbolNotFound ? STARSOLVE_SUCCESS : status;
  return ss_device_copy(address, entry->bytes, entry->value, entry->bytes, entry->bytes, 1);
}

static starsolve_status load(const void *code, const ss_cuda_entry *entry, ss_cuda_module *module) {
  cudaLibrary_t library = NULL;
  cudaKernel_t kernel = NULL;
  int blocks = 0, processors = 0;
  SS_CHECK(ss_device_check(cudaLibraryLoadData(&library, code, NULL, NULL, 0, NULL, NULL, 0)));
  module->library = library;
  SS_CHECK(ss_device_check(cudaLibraryGetKernel(&kernel, library, entry->kernel)));
  module->kernel = kernel;
  SS_CHECK(ss_device_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                entry->shared_bytes)));
  SS_CHECK(ss_device_check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, kernel, entry->threads, (size_t)entry->shared_bytes)));
  SS_CHECK(ss_device_check(
      cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, module->device)));
  if (blocks == 0)
    return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                    "GPU %d cannot run a block of %d threads with %d bytes of shared memory",
                    module->device, entry->threads, entry->shared_bytes);
  module->resident_blocks = blocks * processors;
  return set_variable(library, entry);
}

static void unload(void *library) {
  ss_device_check(cudaLibraryUnload(library));
}

#else

static starsolve_status load(const void *code, const ss_cuda_entry *entry, ss_cuda_module *module) {
  (void)code, (void)entry, (void)module;
  return SS_ERROR(STARSOLVE_ERROR_UNSUPPORTED,
                  "generated GPU kernels need the CUDA Toolkit 12.8 or later, not %d.%d",
                  CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

static void unload(void *library) {
  (void)library;
}

#endif

starsolve_status ss_cuda_module_load(const void *code, int32_t device, const ss_cuda_entry *entry,
                                     ss_cuda_module *module) {
  const ss_device_scope scope = ss_device_enter(device);
  *module = (ss_cuda_module){.device = device};
  const starsolve_status status = load(code, entry, module);
  ss_device_leave(scope);
  return status;
}

void ss_cuda_module_unload(ss_cuda_module *module) {
  if (module->library) {
    const ss_device_scope scope = ss_device_enter(module->device);
    unload(module->library);
    ss_device_leave(scope);
  }
  *module = (ss_cuda_module){0};
}
