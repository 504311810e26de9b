/* Compiles CUDA C++ at run time with NVRTC, and loads the result. Only a build with CUDA has it. */
#ifndef SS_JIT_NVRTC_H
#define SS_JIT_NVRTC_H

#include "src/jit/sources.h"

/* A translation unit, and all the files that it may include. */
typedef struct ss_cuda_source {
  const char *text;
  const ss_embedded_file *headers;
  int32_t header_count;
} ss_cuda_source;

/* Gives the code for a compute capability such as 90, from the cache or from NVRTC, which is not
 * loaded before the first miss and needs no GPU. Functions are device functions by default.
 * `*code` is for ss_free.
 *
 * An error in the source is STARSOLVE_ERROR_ARGUMENT, with the compiler's message. Without NVRTC it
 * is STARSOLVE_ERROR_UNSUPPORTED. */
starsolve_status ss_cuda_compile(const ss_cuda_source *source, int32_t capability, void **code,
                                 int64_t *size);

typedef struct ss_cuda_device {
  int32_t id, capability;
  int32_t shared_bytes; /* the most that a thread block may ask for */
} ss_cuda_device;

/* The GPUs on which the runtime has workers: SS_MOST_DEVICES at most. */
starsolve_status ss_cuda_list_devices(ss_cuda_device *devices, int32_t *count);

/* One kernel on one GPU. */
typedef struct ss_cuda_module {
  int32_t device;
  void *library;
  const void *kernel;      /* for cudaLaunchKernel */
  int32_t resident_blocks; /* that the whole GPU runs at once */
} ss_cuda_module;

/* What to take from the code. Both names have C linkage. */
typedef struct ss_cuda_entry {
  const char *kernel;
  int32_t threads, shared_bytes;
  const char *variable; /* is set to `bytes` bytes of `value`, unless the compiler has dropped it */
  const void *value;
  int64_t bytes;
} ss_cuda_entry;

/* Leaves nothing for the first launch to do. After a failure the module can only be unloaded. */
starsolve_status ss_cuda_module_load(const void *code, int32_t device, const ss_cuda_entry *entry,
                                     ss_cuda_module *module);

/* Accepts a zeroed module. */
void ss_cuda_module_unload(ss_cuda_module *module);

#endif
